package inspect

import "github.com/falaj-gateway/falaj/web/internal/jsonscan"

// maxPathDepth is how many containers a path is followed through, arrays included.
const maxPathDepth = 32

// place is a value in a document, and how far each of a class's paths has come there.
type place struct {
	records, pageSize, field trail
	// repeated is set in an array, and in every top-level value but the first.
	repeated bool
}

// container is an open array or object.
type container struct {
	place
	array bool
	// holdsRecords is set for the container at the path of the records. An object counts too,
	// since PHP and qs read {"0": …, "1": …} as an array.
	holdsRecords bool
}

// jsonReader follows a class's paths through JSON. Arrays on the way are looked through, and what
// is found under duplicate keys or in several values is added up.
type jsonReader struct {
	scanner jsonscan.Scanner
	tally   *tally
	root    place
	open    []container
	// here is the place of the value that comes next, or is being read.
	here place
	// atPath counts the records at the path; topLevel, the top-level values and the elements of
	// those that are arrays; numbered, the members of top-level objects whose key is a number.
	atPath, topLevel, numbered int64
}

func newJSONReader(t *tally, root place) *jsonReader {
	j := &jsonReader{tally: t, root: root}
	j.scanner.Sink = j
	return j
}

func (j *jsonReader) records() int64 {
	if j.tally.countsTopLevel() {
		return max(j.atPath, j.topLevel, j.numbered)
	}
	if j.topLevel == 1 { // the document around the records
		return j.atPath
	}
	return max(j.atPath, j.topLevel)
}

func (j *jsonReader) Key(depth int, name []byte) {
	parent := &j.open[depth-1]
	j.here = place{parent.records.through(name), parent.pageSize.through(name), parent.field.through(name), parent.repeated}
	if depth == 1 && len(name) > 0 && jsonscan.LeadingDigits(name) == len(name) {
		j.numbered++
	}
}

func (j *jsonReader) Value(depth int, first byte) bool {
	j.enter(depth, first)
	here := &j.here
	if first != '[' && first != '{' {
		if here.records.arrived() && first != 'n' {
			j.atPath++
		}
		return first != 'n' && (here.pageSize.arrived() || here.field.arrived())
	}
	opened := container{place: *here, array: first == '[', holdsRecords: here.records.arrived()}
	if opened.holdsRecords || opened.array && j.tally.countsTopLevel() {
		opened.records = trail{}
	}
	wanted := depth == 0 || here.records.on || here.pageSize.on || here.field.on
	if here.field.arrived() || wanted && depth >= maxPathDepth {
		j.tally.giveUp()
		return false
	}
	if wanted {
		opened.repeated = opened.repeated || opened.array
		j.open = append(j.open[:depth], opened)
	}
	return wanted
}

// enter finds a value's place, and counts it if it is a record.
func (j *jsonReader) enter(depth int, first byte) {
	if depth == 0 {
		j.here, j.root.repeated = j.root, true
		if first != '[' {
			j.topLevel++
		}
		return
	}
	parent := &j.open[depth-1]
	if parent.holdsRecords {
		j.atPath++
	}
	if parent.array {
		j.here = parent.place
		if depth == 1 {
			j.topLevel++
		}
	}
}

func (j *jsonReader) Text(text []byte, quoted bool) {
	if j.here.pageSize.arrived() {
		j.tally.notePageSize(text)
	}
	switch {
	case !j.here.field.arrived():
	case j.here.repeated:
		j.tally.giveUp()
	case quoted:
		j.tally.noteField(string(text))
	default:
		j.tally.noteField(wholeNumber(string(text)))
	}
}
