package inventory

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// kind is the sort of work that an operation does. A later one is heavier.
type kind int

const (
	reads kind = iota
	lists
	writes
	batches
	uploads
)

// bounds are those that a document states. A number is zero where it states none.
type bounds struct {
	pageParam, recordsPath                   string
	pageSize, records, files, fileSize, body int64
}

// shared returns the bounds that hold for both of two operations.
func (b bounds) shared(other bounds) bounds {
	both := bounds{files: looser(b.files, other.files), fileSize: looser(b.fileSize, other.fileSize), body: looser(b.body, other.body)}
	if most := looser(b.pageSize, other.pageSize); most > 0 && b.pageParam == other.pageParam {
		both.pageParam, both.pageSize = b.pageParam, most
	}
	if most := looser(b.records, other.records); most > 0 && b.recordsPath == other.recordsPath {
		both.recordsPath, both.records = b.recordsPath, most
	}
	return both
}

// sign is something that a document shows of expensive work. Its message is "inventory.work." + code.
type sign struct {
	code string
	// most is zero for a sign that has no number.
	most int64
}

func counted(code string, most int64) sign {
	if most == 0 {
		return sign{code: code + "_unbounded"}
	}
	return sign{code, most}
}

// work is what a document shows of an operation's cost.
type work struct {
	kind   kind
	bounds bounds
	signs  []sign
}

// shared is the work of a route that may be either of two operations, or take either of two bodies.
func (w work) shared(other work) work {
	both := work{max(w.kind, other.kind), w.bounds.shared(other.bounds), slices.Clone(w.signs)}
	for _, s := range other.signs {
		if i := slices.IndexFunc(both.signs, func(known sign) bool { return known.code == s.code }); i >= 0 {
			both.signs[i].most = max(both.signs[i].most, s.most)
		} else {
			both.signs = append(both.signs, s)
		}
	}
	return both
}

var (
	pageSizeName = regexp.MustCompile(`(?i)^\$?(?:limit|(?:items|results)?[_-]?per[_-]?page|(?:page|pagination)[\[._-]?(?:size|limit|len)\]?|max[_-]?(?:results|items|records|keys)|top|take)$`)
	// vagueSizeName is a page size only beside a position, or where the answer is a list.
	vagueSizeName = regexp.MustCompile(`(?i)^(?:size|count|first|rows|max)$`)
	positionName  = regexp.MustCompile(`(?i)page|offset|cursor|after|skip|start`)
	recordsName   = regexp.MustCompile(`(?i)^(?:data|items|records|results|rows|entries|events|messages|requests|operations|values?|content|batch|ids)$`)
	batchName     = regexp.MustCompile(`(?i)batch|bulk`)
	fileType      = regexp.MustCompile(`^(?:image|audio|video)/|octet-stream|pdf|zip|csv|excel|officedocument`)
	linesType     = regexp.MustCompile(`ndjson|jsonl|json-?lines`)
)

// workOf reads an operation, with the parameters that apply to it. name is its path and its id.
func workOf(method, name string, operation value, parameters []value) work {
	w := bodyWork(operation, parameters, batchName.MatchString(name))
	answersList, answerSigns := answerWork(operation)
	safe := slices.Contains([]string{"GET", "HEAD", "OPTIONS", "TRACE", "QUERY"}, method)
	if !safe {
		w.kind = max(w.kind, writes)
	}
	if param, most := pageSize(parameters, answersList); param != "" {
		w.signs = append(w.signs, counted("page", most))
		if most > 0 {
			w.bounds.pageParam, w.bounds.pageSize = param, most
		}
		w.kind = max(w.kind, lists)
	} else if answersList && safe {
		w.kind, w.signs = max(w.kind, lists), append(w.signs, sign{code: "list"})
	}
	w.signs = append(w.signs, answerSigns...)
	return w
}

func located(parameters []value, in string) []value {
	return slices.DeleteFunc(slices.Clone(parameters), func(p value) bool { return p.field("in").text() != in })
}

// parameterSchema has the parameter itself too, where OpenAPI 2 puts the keywords.
func parameterSchema(parameter value) schema { return schemaOf(parameter, parameter.field("schema")) }

// pageSize finds the query parameter that sets the size of a page, and prefers one with a maximum.
func pageSize(parameters []value, answersList bool) (param string, most int64) {
	query := located(parameters, "query")
	paged := answersList || slices.ContainsFunc(query, func(p value) bool { return positionName.MatchString(p.field("name").text()) })
	for _, p := range query {
		if name := p.field("name").text(); most == 0 && (pageSizeName.MatchString(name) || paged && vagueSizeName.MatchString(name)) {
			param, most = name, parameterSchema(p).largest()
		}
	}
	return param, most
}

// medium is one of the forms that a body may take.
type medium struct {
	mediaType string
	schema    schema
}

// mediaOf reads OpenAPI 3's content, or else OpenAPI 2's one schema under each of its types.
func mediaOf(holder, types value) (media []medium) {
	content := holder.field("content")
	for _, mediaType := range content.names() {
		media = append(media, medium{strings.ToLower(mediaType), schemaOf(content.get(mediaType).get("schema"))})
	}
	if only := schemaOf(holder.field("schema")); only != nil {
		for _, mediaType := range types.items() {
			media = append(media, medium{strings.ToLower(mediaType.text()), only})
		}
		if media == nil {
			media = []medium{{"application/json", only}}
		}
	}
	return media
}

// inherited is a member of an operation or, if it has none, of the document.
func inherited(operation value, name string) value {
	if own := operation.get(name); own.present() {
		return own
	}
	return value{operation.walk, operation.root}.get(name)
}

func bodyWork(operation value, parameters []value, namedBatch bool) (w work) {
	var fields []schema
	for _, field := range located(parameters, "formData") {
		fields = append(fields, parameterSchema(field))
	}
	if fields != nil {
		return formWork(fields)
	}
	body := append(located(parameters, "body"), operation.get("requestBody"))[0]
	for i, m := range mediaOf(body, inherited(operation, "consumes")) {
		if i == 0 {
			w = m.work(namedBatch)
		} else {
			w = w.shared(m.work(namedBatch))
		}
	}
	return w
}

func (m medium) work(namedBatch bool) work {
	switch {
	case strings.HasPrefix(m.mediaType, "multipart/"):
		var fields []schema
		for _, name := range m.schema.propertyNames() {
			fields = append(fields, m.schema.property(name))
		}
		return formWork(fields)
	case linesType.MatchString(m.mediaType) && !m.schema.isArray():
		return work{kind: batches, signs: []sign{counted("records", 0)}}
	case m.schema.isFile() || fileType.MatchString(m.mediaType):
		return work{uploads, bounds{body: m.schema.most("maxLength")}, []sign{{code: "file"}}}
	}
	path, array := recordsIn(m.schema, namedBatch, 2)
	if array == nil {
		return work{}
	}
	most := array.most("maxItems")
	w := work{kind: batches, signs: []sign{counted("records", most)}}
	if most > 0 && strings.Contains(m.mediaType, "json") { // Records are counted in nothing else.
		w.bounds = bounds{recordsPath: path, records: most}
	}
	return w
}

func formWork(fields []schema) (w work) {
	for _, field := range fields {
		count := int64(1)
		if field.isArray() {
			count, field = field.most("maxItems"), field.element()
		}
		switch size := field.most("maxLength"); {
		case !field.isFile():
		case w.kind != uploads:
			w = work{kind: uploads, bounds: bounds{files: count, fileSize: size}}
		case w.bounds.files == 0 || count == 0:
			w.bounds = bounds{fileSize: looser(w.bounds.fileSize, size)}
		default:
			w.bounds = bounds{files: w.bounds.files + count, fileSize: looser(w.bounds.fileSize, size)}
		}
	}
	if w.kind == uploads {
		w.signs = []sign{counted("files", w.bounds.files)}
	}
	return w
}

// recordsIn finds the array that a body is there to carry, within depth objects: not the tags of
// one thing, but many things. Of several, it takes the one with the largest stated maximum.
func recordsIn(s schema, namedBatch bool, depth int) (path string, array schema) {
	if s.isArray() {
		return "", s
	}
	if depth == 0 {
		return "", nil
	}
	names := s.propertyNames()
	for _, name := range names {
		property := s.property(name)
		carrier := namedBatch || len(names) == 1 || recordsName.MatchString(name) ||
			property.most("maxItems") > 0 && property.element().all("properties") != nil
		if !carrier || !plainName.MatchString(name) || utf8.RuneCountInString(name) > maxStepLetters {
			continue
		}
		inner, found := recordsIn(property, namedBatch, depth-1)
		if found != nil && (array == nil || found.most("maxItems") > array.most("maxItems")) {
			path, array = strings.TrimSuffix(name+"."+inner, "."), found
		}
	}
	return path, array
}

// plainName can be a step of a bound's path, which has dots between its steps.
var plainName = regexp.MustCompile(`^[\pL\pN_-]+$`)

// maxStepLetters is not in the pattern, where a count would repeat its tables in megabytes.
const maxStepLetters = 64

// answerWork reads an operation's successful answers.
func answerWork(operation value) (list bool, signs []sign) {
	responses := operation.get("responses")
	var streams, file string
	for _, status := range responses.names() {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		for _, m := range mediaOf(responses.get(status), inherited(operation, "produces")) {
			switch {
			case strings.Contains(m.mediaType, "event-stream") || linesType.MatchString(m.mediaType):
				streams = "stream"
			case m.schema.isFile() || fileType.MatchString(m.mediaType):
				file = "download"
			default:
				list = list || m.schema.isArray() || slices.ContainsFunc(m.schema.propertyNames(), func(name string) bool {
					return recordsName.MatchString(name) && m.schema.property("id") == nil && m.schema.property(name).isArray()
				})
			}
		}
	}
	if code := cmp.Or(streams, file); code != "" {
		signs = append(signs, sign{code: code})
	}
	if responses.has("202") {
		signs = append(signs, sign{code: "background"})
	}
	return list, signs
}
