package policyrecord

import (
	"slices"
	"strings"
)

// File is a valid policy file.
type File struct {
	Settings Settings
	Policy   *Policy
	// Tenants are in the file's order. They are no part of the settings or of a policy version.
	Tenants []TenantEntry

	name  string
	lines map[string]int
}

// Parse reads a policy file in YAML or JSON. It returns the file, or every problem that it can
// find, in the order of their lines and each with the file's name.
func Parse(name string, data []byte) (*File, Problems) {
	file, problems := parse(data)
	if problems != nil {
		return nil, inFile(name, problems)
	}
	file.name = name
	return file, nil
}

func parse(data []byte) (*File, Problems) {
	document, problems := readDocument(data)
	if problems != nil {
		return nil, problems
	}
	found := &findings{lines: map[string]int{"": 1}}
	r := &reader{resolver: resolver{found: found, anchors: map[string]*node{}}, settings: Settings{}}
	root := r.resolve(document)
	if root.kind == scalar || root.kind == list {
		return nil, fileProblem(root.line, "not_a_policy", nil)
	}
	r.readSection(schema, nil, "", member{line: 1, value: root})
	if !r.spend(0) {
		return nil, fileProblem(1, "too_many_aliases", nil)
	}
	policy := assemble(r.settings)
	policy.validate(found)
	policy.validateTenants(found, r.tenants)
	return &File{Settings: policy.Settings.Clone(), Policy: policy, Tenants: r.tenants, lines: found.lines}, found.problems
}

// reader walks a file along the field table.
type reader struct {
	resolver
	settings Settings
	tenants  []TenantEntry
}

// expect reports whether m's value is of a kind, and refuses it if not.
func (r *reader) expect(path string, m member, kind nodeKind) bool {
	switch {
	case !r.spend(1 + len(m.value.members) + len(m.value.items) + len(m.value.text)/64):
	case m.value.kind == kind, m.value.kind == nothing && kind != scalar:
		return true
	case m.value.kind == broken:
		r.found.lose(path)
	case m.value.kind == nothing:
		r.found.reject(path, m.line, problem("no_value", nil))
	default:
		code := map[nodeKind]string{scalar: "want_value", list: "want_list", section: "want_section"}[kind]
		r.found.reject(path, m.line, problem(code, nil))
	}
	return false
}

// readSection reads the section at a place. A tenant's id may hold dots, so its names are passed
// beside its path.
func (r *reader) readSection(at *place, names []string, path string, s member) {
	if !r.expect(path, s, section) {
		return
	}
	for _, m := range s.value.members {
		childPath := join(path, quoted(m.name))
		child, p := at.enter(s.name, m.name)
		if p != nil {
			r.found.reject(childPath, m.line, p)
			continue
		}
		childNames, childPath := append(slices.Clip(names), m.name), join(path, m.name)
		r.found.lines[childPath] = m.line
		switch {
		case path == "tenants":
			r.tenants = append(r.tenants, TenantEntry{ID: m.name, Line: m.line})
		case child.field != nil && child.field.Type == TypeEntry:
			r.settings.put(childPath, Value{})
		case child.field != nil && len(child.names) > 0 && m.value.kind == section:
			r.settings.put(childPath, Value{Text: "true"}) // a switch, which its section turns on
		case child.field != nil:
			field := *child.field
			field.Path = childPath
			r.readField(field, childNames, m)
			continue
		}
		r.readSection(child, childNames, childPath, m)
	}
}

func (r *reader) readField(field Field, names []string, m member) {
	var value Value
	switch {
	case field.Type == TypeKeys:
		r.readKeys(field.Path, m)
	case field.Type == TypePrices:
		value = r.readPrices(field, m)
	case field.Type == TypeStatuses && m.value.kind == nothing:
		r.found.reject(field.Path, m.line, problem("no_value", nil))
	case field.Type == TypeStatuses && m.value.kind == list && len(m.value.items) == 0:
		value.List = []string{NoStatuses}
	case field.Type.IsList():
		value = r.readList(field, m)
	default:
		value.Text = r.readScalar(field, m)
	}
	switch {
	case value.IsZero():
	case names[0] == "tenants":
		r.tenants[len(r.tenants)-1].put(names[2:], value.Text)
	default:
		r.settings.put(field.Path, value)
	}
}

// readScalar returns a canonical value, or nothing. Only free text may be left empty: an empty
// rate, from a template perhaps, must not pass for no limit.
func (r *reader) readScalar(field Field, m member) string {
	optional := field.Type == TypeText && !field.Required
	if optional && m.value.kind == nothing || !r.expect(field.Path, m, scalar) {
		return ""
	}
	text, p := field.parseOne(m.value.text)
	if p == nil && text == "" && !optional {
		p = problem("no_value", nil)
	}
	if p != nil {
		r.found.reject(field.Path, m.line, p)
	}
	return text
}

// readList takes a list, or a single item in its place.
func (r *reader) readList(field Field, m member) Value {
	items := m.value.items
	if m.value.kind == scalar {
		items = []*node{m.value}
	} else if !r.expect(field.Path, m, list) {
		return Value{}
	}
	var value Value
	for _, item := range items {
		var text string
		switch m := (member{line: item.line, value: item}); {
		case field.Type == TypeRoutes && item.kind == section:
			text = r.readRoute(field, m)
		case r.expect(field.Path, m, scalar):
			text = item.text
		}
		for _, part := range field.split(text) {
			r.found.lines[itemKey(field.Path, len(value.List))] = item.line
			if p := field.addItem(&value, part); p != nil {
				r.found.reject(field.Path, item.line, p)
			}
		}
	}
	return value
}

// routeSchema describes a route in its long form.
var routeSchema = newSchema(slices.Concat(fieldsIn("", Field{Path: "match", Type: TypeRoutes, Required: true}), routeOptions))

func (r *reader) readRoute(field Field, item member) string {
	values, ok := r.readItem(routeSchema, field.Path, item)
	if !ok {
		return ""
	}
	// A note in the match stays last, where it cannot swallow the other options.
	route, _ := parseRoute(values["match"])
	note := Route{Note: route.Note}.String()
	return withOptions(strings.TrimSuffix(values["match"], note), func(name string) string { return values[name] }) + note
}

// readItem reads a section inside a list, whose problems belong to the list's path.
func (r *reader) readItem(at *place, path string, item member) (map[string]string, bool) {
	if !r.expect(path, item, section) {
		return nil, false
	}
	before := len(r.found.problems)
	values := map[string]string{}
	for _, m := range item.value.members {
		child, p := at.enter("", m.name)
		if p != nil {
			r.found.reject(join(path, quoted(m.name)), m.line, p)
			continue
		}
		field := *child.field
		field.Path = join(path, m.name)
		values[m.name] = r.readScalar(field, m)
	}
	for _, name := range at.names {
		if at.children[name].field.Required && values[name] == "" && len(r.found.problems) == before {
			r.found.reject(join(path, name), item.line, problem("required", nil))
		}
	}
	return values, len(r.found.problems) == before
}
