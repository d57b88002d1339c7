package inspect

import (
	"encoding/hex"
	"strings"

	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

// The scanners take a body in chunks cut anywhere, and keep a fixed amount of it. The standard
// parsers hold a whole value in memory, and give up at faults that other servers read past.

const (
	// maxNameBytes is how much of a form field's name is kept.
	maxNameBytes = 256
	// maxTextBytes is the longest value that is looked at.
	maxTextBytes = jsonscan.MaxTextBytes
)

// formats says how a body may be parsed. Frameworks look for a word in Content-Type rather than
// parse it, so one body can be in several.
type formats struct{ form, json, multipart bool }

func formatsOf(contentTypes []string) formats {
	contentType := strings.ToLower(strings.Join(contentTypes, ","))
	return formats{
		// Rack takes a POST of no stated type for a form.
		form:      contentType == "" || strings.Contains(contentType, "x-www-form-urlencoded"),
		json:      strings.Contains(contentType, "/json") || strings.Contains(contentType, "+json"),
		multipart: strings.Contains(contentType, "multipart/"),
	}
}

func (f formats) any() bool { return f != formats{} }

// token keeps the start of a field's name, or of a method.
type token struct {
	start [maxNameBytes]byte
	size  int
}

// add skips leading spaces and brackets, as PHP and Rack do in a name.
func (t *token) add(c byte) {
	if t.size < len(t.start) && (t.size > 0 || c != ' ' && c != '[') {
		t.start[t.size] = c
		t.size++
	}
}

// addEscaped adds c as a form spells it, and decodes the escape that it may complete.
func (t *token) addEscaped(c byte) {
	if c == '+' {
		c = ' '
	}
	t.add(c)
	at := t.size - len("%00")
	if at < 0 || t.start[at] != '%' {
		return
	}
	var value [1]byte
	if n, _ := hex.Decode(value[:], t.start[at+1:t.size]); n == 1 {
		t.size = at
		t.add(value[0])
	}
}

func (t *token) take() []byte {
	text := t.start[:t.size]
	t.size = 0
	return text
}

// formScanner reads a query or a urlencoded body. Scanning formEnd completes its last field.
type formScanner struct {
	name    token
	inValue bool
	// ampersandOnly reads ";" as text, as newer frameworks do, rather than as a separator.
	ampersandOnly bool
}

const formEnd = "&"

// formPiece is as much of one field as a chunk holds.
type formPiece struct {
	opens, closes bool
	// name is decoded, and set only in the piece that opens the field. value is as it was sent.
	name, value []byte
}

// formSyntax is what ends a name and a value.
type formSyntax struct{ name, value [256]bool }

var (
	eitherSeparator = formSyntax{jsonscan.ByteSet("=&;"), jsonscan.ByteSet("&;")}
	onlyAmpersand   = formSyntax{jsonscan.ByteSet("=&"), jsonscan.ByteSet("&")}
)

func (s *formScanner) next(chunk []byte) (piece formPiece, rest []byte) {
	ends := &eitherSeparator
	if s.ampersandOnly {
		ends = &onlyAmpersand
	}
	if !s.inValue {
		name, end := before(chunk, &ends.name)
		for i := 0; i < len(name) && s.name.size < maxNameBytes; i++ {
			s.name.addEscaped(name[i])
		}
		if len(end) == 0 {
			return piece, nil
		}
		piece.name, chunk = s.name.take(), end[1:]
		if s.inValue = end[0] == '='; !s.inValue {
			piece.opens, piece.closes = len(piece.name) > 0, len(piece.name) > 0
			return piece, chunk
		}
		piece.opens = true
	}
	if piece.value, rest = before(chunk, &ends.value); len(rest) > 0 {
		s.inValue, piece.closes, rest = false, true, rest[1:]
	}
	return piece, rest
}

// before cuts a chunk in front of the first byte that is in a set.
func before(chunk []byte, set *[256]bool) (start, rest []byte) {
	for i, c := range chunk {
		if set[c] {
			return chunk[:i], chunk[i:]
		}
	}
	return chunk, nil
}
