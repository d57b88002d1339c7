package inspect

import (
	"bytes"
	"encoding/hex"
	"slices"
	"unicode"

	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

// parameters is one reading of the fields of a query, a form or a multipart body.
type parameters struct {
	tally   *tally
	records int64
	// lastIndex is that of the record before, which items[0][id] and items[0][note] share.
	lastIndex []byte

	// The rest is about the current field.
	isPageSize, isField bool
	text                []byte
	// isList is set for a field with the very name of the records. Its value may hold many, as JSON
	// or between commas; list is set once it has begun as JSON.
	isList, begun bool
	list          *jsonReader
}

// name is given each name of the field that begins.
func (p *parameters) name(name []byte) {
	t := p.tally
	if m, ok := p.reach(t.recordsAt, name); ok {
		p.isList = p.isList || len(m.name) == 0
		p.countRecord(m, len(name) == maxNameBytes)
	} else if n := jsonscan.LeadingDigits(name); t.countsTopLevel() && n > 0 && n < len(name) && isNesting[name[n]] {
		p.countRecord(match{name: append([]byte{'['}, name...)}, len(name) == maxNameBytes)
	}
	if _, ok := p.reach(t.pageSizeAt, name); ok {
		p.isPageSize = true
	}
	if m, ok := p.reach(t.fieldAt, name); ok {
		if p.isField = true; m.indexed || len(m.name) > 0 {
			t.giveUp()
		}
	}
}

func (p *parameters) reach(at trail, name []byte) (match, bool) {
	if !at.on {
		return match{}, false
	}
	m := follow(at.rest, name)
	if len(name) == maxNameBytes && len(m.name) == 0 { // What was cut off could complete it.
		p.tally.giveUp()
	}
	return m, m.reaches()
}

func (p *parameters) countRecord(m match, cut bool) {
	index := m.index()
	if len(index) == 0 || cut || m.indexed || !bytes.Equal(index, p.lastIndex) {
		p.records++
		p.tally.countRecords(p.records)
	}
	p.lastIndex = append(p.lastIndex[:0], index...)
}

func (p *parameters) wantsValue() bool { return p.isList || p.isPageSize || p.isField }

func (p *parameters) write(data []byte) {
	if p.isPageSize || p.isField {
		p.text = jsonscan.Keep(p.text, data)
	}
	if !p.isList {
		return
	}
	if !p.begun {
		data = bytes.TrimLeft(data, " \t\r\n")
		if p.begun = len(data) > 0; p.begun && (data[0] == '[' || data[0] == '{') {
			p.list = newJSONReader(p.tally, place{records: trail{on: true}})
			p.records-- // The field's name was counted as one.
		}
	}
	if p.list != nil {
		p.list.scanner.Scan(data)
		p.tally.countRecords(p.records + p.list.atPath)
	} else {
		p.records += int64(bytes.Count(data, []byte{','}))
		p.tally.countRecords(p.records)
	}
}

func (p *parameters) end() {
	if p.list != nil {
		if p.list.scanner.End(); p.list.scanner.Broken {
			p.tally.giveUp()
		}
		p.records += max(1, p.list.atPath)
		p.tally.countRecords(p.records)
	}
	text := p.text
	if noise := bytes.IndexFunc(text, unicode.IsControl); p.tally.undecoded && noise >= 0 {
		text = text[:noise]
	}
	if p.isPageSize {
		p.tally.notePageSize(text)
	}
	if p.isField {
		p.tally.noteField(string(text))
	}
	*p = parameters{tally: p.tally, records: p.records, lastIndex: p.lastIndex, text: p.text[:0]}
}

// formReader reads a query or a urlencoded body both ways: with ";" as a separator, and as text.
type formReader struct{ split, unsplit formReading }

func newFormReader(t *tally) *formReader {
	f := new(formReader)
	f.split.tally, f.unsplit.tally, f.unsplit.scanner.ampersandOnly = t, t, true
	return f
}

func (f *formReader) scan(chunk []byte) {
	f.split.scan(chunk)
	f.unsplit.scan(chunk)
}

func (f *formReader) end() { f.scan([]byte(formEnd)) }

type formReading struct {
	parameters
	scanner formScanner
	// pending is an escape that the end of a chunk may have cut.
	pending []byte
}

func (f *formReading) scan(chunk []byte) {
	for len(chunk) > 0 {
		var piece formPiece
		if piece, chunk = f.scanner.next(chunk); piece.opens {
			f.name(piece.name)
		}
		if !f.wantsValue() {
			continue
		}
		for part := range slices.Chunk(piece.value, maxTextBytes) {
			f.unescape(part)
		}
		if piece.closes {
			f.write(f.pending)
			f.pending = f.pending[:0]
			f.end()
		}
	}
}

// unescape leaves a bad escape as it is, as most servers do.
func (f *formReading) unescape(value []byte) {
	text := append(f.pending, value...)
	decoded, rest := text[:0], text
	for len(rest) > 0 && (rest[0] != '%' || len(rest) >= len("%00")) {
		c, size := [1]byte{rest[0]}, 1
		switch c[0] {
		case '+':
			c[0] = ' '
		case '%':
			if n, _ := hex.Decode(c[:], rest[1:3]); n == 1 {
				size = len("%00")
			}
		}
		decoded, rest = append(decoded, c[0]), rest[size:]
	}
	f.write(decoded)
	f.pending = append(text[:0], rest...)
}
