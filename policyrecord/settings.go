package policyrecord

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Bounds on a policy's size. A policy beyond them is refused.
const (
	MaxClasses   = 1000
	MaxPlans     = 200
	MaxListItems = 5000
)

// Settings is a policy as written, flat: from a dotted path such as
// "classes.reads.limits.tenant.rate" to its canonical value. It holds no defaults and no tenants.
// Each class and plan has an entry of its own with an empty value ("classes.reads"), so that one
// with no settings still exists. Its encoding/json form is what policy versions store.
type Settings map[string]Value

// Value is a setting in canonical form: a list if the field's type is one, or else text.
type Value struct {
	Text string
	List []string
}

// IsZero reports whether the value is empty.
func (v Value) IsZero() bool { return v.Text == "" && len(v.List) == 0 }

// Equal reports whether two values are the same.
func (v Value) Equal(other Value) bool {
	return v.Text == other.Text && slices.Equal(v.List, other.List)
}

// String gives the text that Field.Parse reads back: a list has one item a line.
func (v Value) String() string { return v.Text + strings.Join(v.List, "\n") }

// MarshalJSON writes a string or an array of strings.
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v.List) > 0 {
		return json.Marshal(v.List)
	}
	return json.Marshal(v.Text)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = Value{}
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &v.List)
	}
	// A stored version has thousands of values, nearly all of them plain.
	if len(data) >= 2 && data[0] == '"' && !bytes.ContainsRune(data, '\\') && utf8.Valid(data) {
		v.Text = string(data[1 : len(data)-1])
		return nil
	}
	return json.Unmarshal(data, &v.Text)
}

// Clone returns a copy that can be edited, with an entry for every class and plan that has a
// setting.
func (s Settings) Clone() Settings {
	clone := make(Settings, len(s))
	for path, value := range s {
		clone.put(path, Value{Text: value.Text, List: slices.Clone(value.List)})
	}
	return clone
}

// Equal reports whether two policies say the same.
func (s Settings) Equal(other Settings) bool {
	return maps.EqualFunc(s, other, Value.Equal) || maps.EqualFunc(s.Clone(), other.Clone(), Value.Equal)
}

// Set stores a value as a person typed it; blank text removes the setting. Setting "classes.NAME"
// or "plans.NAME" to blank creates that class or plan. With a problem, nothing changes. Only Build
// judges the settings together.
func (s Settings) Set(path, text string) Problems {
	field, p := policyField(path)
	if p != nil {
		return p.at(path)
	}
	value, problems := field.Parse(text)
	switch {
	case problems != nil:
		return problems
	case value.IsZero() && field.Type != TypeEntry:
		delete(s, path)
	default:
		s.put(path, s.withoutCurrency(field, value))
	}
	return nil
}

func (s Settings) put(path string, value Value) {
	if entry, ok := EntryOf(path); ok {
		s[entry] = Value{}
	}
	s[path] = value
}

// policyField finds the field of a path that Settings may hold.
func policyField(path string) (Field, *Problem) {
	at, section := schema, ""
	for name := range strings.SplitSeq(path, ".") {
		var p *Problem
		if at, p = at.enter(section, name); p != nil {
			return Field{}, p
		}
		section = name
	}
	if at.field == nil || within(path, "tenants") {
		return Field{}, problem("not_a_setting", nil)
	}
	field := *at.field
	field.Path = path
	return field, nil
}

// Remove deletes a setting or a whole section. A plan takes the classes' entries for it along.
func (s Settings) Remove(section string) {
	maps.DeleteFunc(s, func(path string, _ Value) bool {
		return within(path, section) || slices.Contains(Needs(path), section)
	})
}

// EntryOf returns the class or plan that a path lies in, such as "classes.reads".
func EntryOf(path string) (string, bool) {
	kind, rest, named := strings.Cut(path, ".")
	if !named || kind != "classes" && kind != "plans" {
		return "", false
	}
	name, _, _ := strings.Cut(rest, ".")
	return path[:len(kind)+1+len(name)], true
}

// Needs lists the classes and plans without which a setting cannot exist: "classes.reads" and
// "plans.pro" for "classes.reads.plans.pro.tenant.rate".
func Needs(path string) []string {
	entry, ok := EntryOf(path)
	if !ok {
		return nil
	}
	if plan, ok := EntryOf(strings.TrimPrefix(path[len(entry):], ".")); ok {
		return []string{entry, plan}
	}
	return []string{entry}
}

// within reports whether path is section or lies under it.
func within(path, section string) bool {
	rest, ok := strings.CutPrefix(path, section)
	return ok && (rest == "" || rest[0] == '.' || section == "")
}

// Paths lists the settings in the order of the policy file, classes and plans by name.
func (s Settings) Paths() []string {
	return slices.SortedFunc(maps.Keys(s), ComparePaths)
}

// PlanNames lists the plans that have an entry, by name.
func (s Settings) PlanNames() (names []string) {
	for path := range s {
		if name, ok := strings.CutPrefix(path, "plans."); ok && !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// ComparePaths orders two paths as the policy file does.
func ComparePaths(a, b string) int {
	for at := schema; at != nil && a != "" && b != ""; {
		nameA, restA, _ := strings.Cut(a, ".")
		nameB, restB, _ := strings.Cut(b, ".")
		if nameA != nameB {
			return cmp.Or(cmp.Compare(slices.Index(at.names, nameA), slices.Index(at.names, nameB)), cmp.Compare(nameA, nameB))
		}
		at, a, b = at.child(nameA), restA, restB
	}
	return cmp.Compare(a, b)
}

// InForce returns the value that applies at a path: its own, else the one it inherits, else its
// default. It is zero if nothing supplies one, which for a limit means unlimited.
func (s Settings) InForce(path string) Value {
	if value, ok := s.stated(path); ok {
		return value
	}
	field, _ := FieldAt(path)
	if field.Feature && !s.IsOn(field.Section()) {
		return Value{}
	}
	switch field.Key {
	case "field.field_region":
		return Value{Text: regionOf(s.InForce("deployment.timezone").Text)}
	case "field.class_mode":
		return s.InForce("deployment.mode")
	case "field.class_upstream":
		return s["deployment.upstream"]
	case "field.priority", "field.billing":
		if text, has := s.backgroundDefault(field); has {
			return Value{Text: text}
		}
	case "field.outage_action":
		if s.IsOn(parent(field.Section()) + ".spend") {
			return Value{Text: string(Reject)}
		}
	case "field.idempotency":
		if spend := field.Section() + ".spend"; s.IsOn(spend) {
			return s.InForce(spend + ".idempotency")
		}
	case "field.spend_idempotency":
		if value, ok := s[parent(field.Section())+".idempotency"]; ok {
			return value
		}
	case "field.burst":
		if rate, p := parseRate(s.InForce(strings.TrimSuffix(path, "burst") + "rate").Text); p == nil {
			return Value{Text: strconv.FormatInt(rate.Units, 10)}
		}
	}
	if field.Type.IsList() && field.Default != "" {
		return Value{List: field.split(field.Default)}
	}
	return Value{Text: field.Default}
}

// IsOn reports whether the policy uses a feature's section, such as "identity.jwt": its switch is
// on or, if it has none, one of its settings is stated.
func (s Settings) IsOn(section string) bool {
	at := placeAt(section)
	switch {
	case at == nil:
		return false
	case at.field != nil:
		return s[section].Text == "true"
	}
	return slices.ContainsFunc(at.names, func(name string) bool { return !s[section+"."+name].IsZero() })
}

// stated looks a path up, and for a class's entry for a plan falls back on the class's own limit.
func (s Settings) stated(path string) (Value, bool) {
	value, ok := s[path]
	if needs := Needs(path); !ok && len(needs) == 2 {
		value, ok = s[needs[0]+".limits"+strings.TrimPrefix(path, needs[0]+"."+needs[1])]
	}
	return value, ok
}
