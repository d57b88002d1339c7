package inspect

import "bytes"

// isOverrideField also takes ".method", which PHP renames; "_method[]", which Express unwraps; and
// a name that goes on after a NUL, where PHP ends it.
func isOverrideField(name []byte) bool {
	const size = len("_method")
	return len(name) >= size && (name[0] == '_' || name[0] == '.') &&
		bytes.EqualFold(name[1:size], []byte("method")) &&
		(len(name) == size || name[size] == '[' || name[size] == ']' || name[size] == 0)
}

// formOverrides finds the overrides in a query or a urlencoded body.
type formOverrides struct {
	scanner formScanner
	method  token
	open    bool
}

func (f *formOverrides) scan(chunk []byte, found *overrides) {
	for len(chunk) > 0 {
		var piece formPiece
		if piece, chunk = f.scanner.next(chunk); piece.opens && isOverrideField(piece.name) {
			f.open = true
			found.opened++
		}
		if !f.open {
			continue
		}
		for _, c := range piece.value {
			f.method.addEscaped(c)
		}
		if piece.closes {
			f.open = false
			found.closeField(f.method.take())
		}
	}
}

// overrideField is a field of a JSON or multipart body, which is open from its name to its value.
type overrideField struct {
	found *overrides
	open  bool
}

func (f *overrideField) begin() {
	f.open = true
	f.found.opened++
}

func (f *overrideField) end(value []byte) {
	if f.open {
		f.found.closeField(value[:min(len(value), maxNameBytes)])
	}
	f.open = false
}

// jsonOverrides finds the overrides among the members of a top-level object.
type jsonOverrides struct{ overrideField }

func (j *jsonOverrides) Key(_ int, name []byte) {
	if j.end(nil); string(name) == "_method" {
		j.begin()
	}
}

func (j *jsonOverrides) Value(depth int, first byte) bool {
	return depth == 0 && first == '{' || j.open && first == '"'
}

func (j *jsonOverrides) Text(text []byte, _ bool) { j.end(text) }

// partOverrides takes the first line of each part named _method.
type partOverrides struct{ overrideField }

func (p *partOverrides) beginPart(headers []byte) {
	for name := range partNames(headers) {
		if isOverrideField(name) {
			p.begin()
			return
		}
	}
}

func (p *partOverrides) content(data []byte) { p.end(data) }
func (p *partOverrides) endPart()            { p.end(nil) }
