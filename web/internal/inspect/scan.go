package inspect

import (
	"bytes"
	"encoding/hex"
	"mime"
	"regexp"
	"strings"
)

// The scanners take a body in chunks cut anywhere, and keep a fixed amount of it. The standard
// parsers hold a whole value in memory, and give up at faults that other servers read past.

// token keeps the start of a name or value, which is enough to recognise "_method" or a method.
type token struct {
	start [32]byte
	size  int
}

// add skips leading spaces and brackets, as PHP and Rack do in a name.
func (t *token) add(c byte) {
	if t.size < len(t.start) && (t.size > 0 || c != ' ' && c != '[') {
		t.start[t.size] = c
		t.size++
	}
}

// addEscaped adds c, and decodes the escape that it may complete: opening and two hex digits.
func (t *token) addEscaped(c byte, opening string) {
	t.add(c)
	at := t.size - 2 - len(opening)
	if at < 0 || t.start[at] != opening[0] || string(t.start[at:t.size-2]) != opening {
		return
	}
	var value [1]byte
	if n, _ := hex.Decode(value[:], t.start[t.size-2:t.size]); n == 1 {
		t.size = at
		t.add(value[0])
	}
}

func (t *token) take() []byte {
	text := t.start[:t.size]
	t.size = 0
	return text
}

// isOverrideField also takes ".method", which PHP renames; "_method[]", which Express unwraps; and
// a name that goes on after a NUL, where PHP ends it.
func isOverrideField(name []byte) bool {
	const size = len("_method")
	return len(name) >= size && (name[0] == '_' || name[0] == '.') &&
		bytes.EqualFold(name[1:size], []byte("method")) &&
		(len(name) == size || name[size] == '[' || name[size] == ']' || name[size] == 0)
}

// formScanner reads a query or a urlencoded body.
type formScanner struct {
	token             token
	inValue, override bool
}

func (s *formScanner) scan(chunk []byte, found *overrides) {
	for _, c := range chunk {
		switch {
		case c == '&' || c == ';':
			s.end(found)
		case s.inValue && !s.override:
		case c == '=' && !s.inValue:
			s.inValue, s.override = true, isOverrideField(s.token.take())
			if s.override {
				found.opened++
			}
		case c == '+':
			s.token.add(' ')
		default:
			s.token.addEscaped(c, "%")
		}
	}
}

func (s *formScanner) end(found *overrides) {
	if value := s.token.take(); s.override {
		found.closeField(value)
	}
	s.inValue, s.override = false, false
}

// jsonScanner reads the members of a top-level object.
type jsonScanner struct {
	token                       token
	depth                       int
	inString, escaped, override bool
}

func (s *jsonScanner) scan(chunk []byte, found *overrides) {
	for _, c := range chunk {
		switch {
		case s.inString && (s.escaped || c != '"'):
			s.escaped = !s.escaped && c == '\\'
			if s.depth == 1 && s.token.size < len(s.token.start) {
				s.token.addEscaped(c, `\u00`)
			}
		case c == '"':
			s.inString = !s.inString
		case c == '{' || c == '[':
			s.depth++
		case c == '}' || c == ']':
			if s.depth--; s.depth == 0 {
				s.end(found)
			}
		case s.depth == 1 && c == ',':
			s.end(found)
		case s.depth == 1 && c == ':' && !s.override:
			if s.override = string(s.token.take()) == "_method"; s.override {
				found.opened++
			}
		}
	}
}

func (s *jsonScanner) end(found *overrides) {
	if value := s.token.take(); s.override {
		found.closeField(value)
	}
	s.override = false
}

// maxPartHeaderBytes is far above a part's headers with the longest file name.
const maxPartHeaderBytes = 8 << 10

var partName = regexp.MustCompile(`(?i)[;:\s]name\*?\s*=\s*(?:[\w-]+'\w*')?["']?([^"';\r\n]*)`)

// multipartScanner reads the headers of each part, and the first line of a part named _method.
type multipartScanner struct {
	delimiter []byte
	// text is the current part's delimiter and headers while they are read;
	// otherwise the start of the current line.
	text                []byte
	inHeaders, override bool
}

// newMultipartScanner falls back on any line that starts with "--" where servers might disagree
// on which boundary was stated.
func newMultipartScanner(contentType string) *multipartScanner {
	_, parameters, _ := mime.ParseMediaType(contentType)
	boundary := parameters["boundary"]
	mentions := func(text string) int { return strings.Count(strings.ToLower(text), "boundary") }
	if mentions(contentType) != mentions(boundary)+1 || strings.Contains(contentType, `\`) {
		boundary = ""
	}
	return &multipartScanner{delimiter: []byte("--" + boundary)}
}

func (s *multipartScanner) scan(chunk []byte, found *overrides) {
	for line := range bytes.Lines(chunk) {
		room := maxPartHeaderBytes - len(s.text)
		s.text = append(s.text, line[:min(len(line), room)]...)
		switch {
		case s.inHeaders && len(line) > room:
			found.opened++ // never closed: the rest of these headers could name anything
			return
		case line[len(line)-1] != '\n':
		case s.inHeaders:
			s.endHeaderLine(found)
		default:
			s.end(found)
			if s.inHeaders = bytes.HasPrefix(s.text, s.delimiter); !s.inHeaders {
				s.text = s.text[:0]
			}
		}
	}
}

func (s *multipartScanner) endHeaderLine(found *overrides) {
	if !bytes.HasSuffix(s.text, []byte("\n\r\n")) && !bytes.HasSuffix(s.text, []byte("\n\n")) {
		return
	}
	for _, match := range partName.FindAllSubmatch(s.text, -1) {
		var name token
		for _, c := range bytes.TrimSpace(match[1]) {
			if c != '\\' {
				name.addEscaped(c, "%")
			}
		}
		s.override = s.override || isOverrideField(name.take())
	}
	if s.override {
		found.opened++
	}
	s.inHeaders, s.text = false, s.text[:0]
}

func (s *multipartScanner) end(found *overrides) {
	if s.override {
		found.closeField(s.text)
	}
	s.override = false
}
