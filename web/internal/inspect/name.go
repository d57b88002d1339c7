package inspect

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

var (
	isSeparator = jsonscan.ByteSet(".[]_- ")
	// isNesting separates a name from the names inside it.
	isNesting = jsonscan.ByteSet(".[]")
)

// match is how far a name that a caller sent follows a path from the policy.
type match struct {
	// path and name are what is left of each.
	path string
	name []byte
	// indexed is set if the name passes through an array, as users[0][phone] does for users.phone.
	indexed bool
}

// follow compares as loosely as any framework does: without letter case; with page[size], page.size
// and page_size alike; with pageSize for page_size; and only as far as a NUL.
func follow(path string, name []byte) (m match) {
	for path != "" && len(name) > 0 {
		switch {
		case isSeparator[path[0]]:
			for path != "" && isSeparator[path[0]] {
				path = path[1:]
			}
			name = m.skipSeparators(name, jsonscan.LeadingDigits(path) == 0)
			continue
		case m.name != nil && (name[0] == '_' || name[0] == '-'):
			name = name[1:]
			continue
		}
		want, wantSize := utf8.DecodeRuneInString(path)
		got, gotSize := utf8.DecodeRune(name)
		if got != want && fold(got) != fold(want) {
			break
		}
		path, name = path[wantSize:], name[gotSize:]
		m.name = name
	}
	m.path, m.name = path, name
	if path == "]" {
		m.path = ""
	}
	if m.path == "" {
		name, _, _ = bytes.Cut(name, []byte{0})
		m.name = bytes.TrimRight(bytes.TrimLeft(name, "]"), " ")
	}
	return m
}

func (m *match) skipSeparators(name []byte, skipIndexes bool) []byte {
	for len(name) > 0 && isSeparator[name[0]] {
		nests := isNesting[name[0]]
		m.indexed = m.indexed || bytes.HasPrefix(name, []byte("[]"))
		if name = name[1:]; nests && skipIndexes && jsonscan.LeadingDigits(name) > 0 {
			m.indexed, name = true, name[jsonscan.LeadingDigits(name):]
		}
	}
	return name
}

// fold also takes the Kelvin sign for k and the dotless ı for i, as Go and Java do.
func fold(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// reaches says whether the name is the path's, or that of something inside it, such as items[0].
func (m match) reaches() bool { return m.path == "" && (len(m.name) == 0 || isNesting[m.name[0]]) }

// index is the first name inside the path's: "0" for items[0][id]. It is empty for items[].
func (m match) index() []byte {
	if len(m.name) == 0 {
		return nil
	}
	index, _ := before(m.name[1:], &isNesting)
	return index
}

// trail is what is left of a path at some place in a JSON document.
type trail struct {
	on   bool
	rest string
}

func (t trail) arrived() bool { return t.on && t.rest == "" }

// through is the trail at an object's member. One that has arrived goes on into all of them.
func (t trail) through(key []byte) trail {
	if t.rest == "" {
		return t
	}
	m := follow(t.rest, key)
	if len(m.name) > 0 || m.path != "" && !isNesting[m.path[0]] {
		return trail{}
	}
	return trail{on: true, rest: strings.TrimLeft(m.path, ".[]")}
}
