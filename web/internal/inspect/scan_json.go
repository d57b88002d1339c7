package inspect

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxJSONDepth is the deepest nesting that is read. PHP allows the same.
const maxJSONDepth = 512

// jsonSink follows a document. A value's depth is the number of containers around it.
type jsonSink interface {
	key(depth int, name []byte)
	// value is told a value's first byte. It returns whether it wants what is in it: a container's
	// keys and values, or a scalar's text.
	value(depth int, first byte) bool
	// text is decoded, unless it is longer than maxTextBytes.
	text(text []byte, quoted bool)
}

type expectation uint8

const (
	wantValue expectation = iota
	wantFirstElement
	wantCommaOrEnd
	wantColon
	wantKey
	wantFirstKey
)

// jsonScanner reads any number of JSON values. It holds them to the grammar, except inside strings
// that the sink does not ask for, which cannot change the structure.
type jsonScanner struct {
	sink jsonSink
	// persistent goes on after a fault, as lenient parsers do.
	persistent bool
	// broken is set by the first fault; opened, by the first container.
	broken, opened bool

	expect  expectation
	depth   int
	objects [maxJSONDepth / 64]uint64 // a bit for each open container
	// unwanted counts the open containers that the sink is told nothing about.
	unwanted int

	inString, inWord, escaped, isKey, wanted bool
	// text is the start of a string or word that an earlier chunk held.
	text []byte
}

// A word is a number, a literal or a fault. The record separator is from RFC 7464.
var (
	isSpace    = byteSet(" \t\r\n\x1e")
	endsWord   = byteSet(" \t\r\n\x1e\"{}[],:")
	endsString = byteSet(`"\`)
)

func (s *jsonScanner) scan(chunk []byte) {
	i := 0
	switch {
	case s.inString:
		i = s.readString(chunk, 0)
	case s.inWord:
		i = s.readWord(chunk, 0)
	}
	for i < len(chunk) && (!s.broken || s.persistent) {
		c := chunk[i]
		i++
		switch c {
		case ' ', '\t', '\r', '\n', '\x1e':
		case '"':
			if s.isKey = s.expect >= wantColon; s.isKey {
				s.require(s.expect != wantColon)
				s.wanted, s.expect = s.unwanted == 0, wantColon
			} else {
				s.wanted = s.beginValue(c)
			}
			i = s.readString(chunk, i)
		case ':':
			s.require(s.expect == wantColon)
			s.expect = wantValue
		case ',':
			s.require(s.expect == wantCommaOrEnd)
			if s.expect = wantValue; s.inObject() {
				s.expect = wantKey
			}
		case '{', '[':
			s.open(c)
		case '}', ']':
			s.close(c)
		default:
			i = s.readWord(chunk, i-1)
		}
	}
}

// end completes a last word, and marks a document that stops short as broken.
func (s *jsonScanner) end() {
	if s.inWord {
		s.scan([]byte{' '})
	}
	s.require(s.depth == 0 && !s.inString)
}

func (s *jsonScanner) require(condition bool) {
	if !condition {
		s.broken = true
	}
}

func (s *jsonScanner) inObject() bool {
	at := uint(s.depth - 1)
	return at < maxJSONDepth && s.objects[at/64]>>(at%64)&1 == 1
}

func (s *jsonScanner) beginValue(first byte) (wanted bool) {
	s.require(s.expect <= wantFirstElement)
	s.afterValue()
	return s.unwanted == 0 && s.sink.value(s.depth, first)
}

func (s *jsonScanner) afterValue() {
	if s.expect = wantCommaOrEnd; s.depth == 0 {
		s.expect = wantValue
	}
}

func (s *jsonScanner) open(c byte) {
	if !s.beginValue(c) {
		s.unwanted++
	}
	var object uint64
	if s.expect = wantFirstElement; c == '{' {
		s.expect, object = wantFirstKey, 1
	}
	if at := uint(s.depth); at < maxJSONDepth {
		s.objects[at/64] = s.objects[at/64]&^(1<<(at%64)) | object<<(at%64)
	}
	s.depth++
	s.opened = true
	s.require(s.depth <= maxJSONDepth)
}

func (s *jsonScanner) close(c byte) {
	s.require(s.depth > 0 && s.inObject() == (c == '}') &&
		(s.expect == wantCommaOrEnd || s.expect == wantFirstKey || s.expect == wantFirstElement))
	s.depth, s.unwanted = max(0, s.depth-1), max(0, s.unwanted-1)
	s.afterValue()
}

// readString and readWord return where to go on in the chunk.
func (s *jsonScanner) readString(chunk []byte, start int) int {
	i := start
	if s.escaped {
		i++
	}
	for i < len(chunk) {
		if c := chunk[i]; !endsString[c] {
			i++
		} else if c == '\\' {
			i += 2
		} else {
			break
		}
	}
	s.inString, s.escaped = i >= len(chunk), i > len(chunk)
	switch {
	case s.inString && s.wanted:
		s.text = keep(s.text, chunk[start:])
	case s.wanted:
		s.tellString(s.complete(chunk[start:i]))
	}
	return i + 1
}

func (s *jsonScanner) complete(last []byte) []byte {
	if len(s.text) == 0 {
		return last[:min(len(last), maxTextBytes+1)]
	}
	text := keep(s.text, last)
	s.text = text[:0]
	return text
}

func (s *jsonScanner) tellString(text []byte) {
	if len(text) <= maxTextBytes && bytes.IndexByte(text, '\\') >= 0 {
		var valid bool
		text, valid = appendUnescaped(s.text, text) // in place, if text is there: no escape grows
		s.text = text[:0]
		s.require(valid)
	}
	if s.isKey {
		s.sink.key(s.depth, text)
	} else {
		s.sink.text(text, true)
	}
}

func (s *jsonScanner) readWord(chunk []byte, start int) int {
	i := start
	for i < len(chunk) && !endsWord[chunk[i]] {
		i++
	}
	if s.inWord = i == len(chunk); s.inWord {
		s.text = keep(s.text, chunk[start:])
		return i
	}
	word := s.complete(chunk[start:i])
	switch {
	case s.expect > wantFirstElement || len(word) > maxTextBytes || !isNumber(word) && !isLiteral(word):
		s.broken = true
	case s.beginValue(word[0]):
		s.sink.text(word, false)
	}
	return i
}

func isLiteral(word []byte) bool {
	return string(word) == "true" || string(word) == "false" || string(word) == "null"
}

func isDigit(c byte) bool { return c-'0' < 10 }

func leadingDigits[Text string | []byte](text Text) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func isNumber(word []byte) bool {
	if word[0] == '-' {
		word = word[1:]
	}
	n := leadingDigits(word)
	if n == 0 || n > 1 && word[0] == '0' {
		return false
	}
	if word = word[n:]; len(word) > 1 && word[0] == '.' && isDigit(word[1]) {
		word = word[1+leadingDigits(word[1:]):]
	}
	if len(word) > 1 && word[0]|0x20 == 'e' {
		if word = word[1:]; len(word) > 1 && (word[0] == '+' || word[0] == '-') {
			word = word[1:]
		}
		word = word[leadingDigits(word):]
	}
	return len(word) == 0
}

// appendUnescaped decodes the inside of a string, as far as its escapes are valid.
func appendUnescaped(to, text []byte) (decoded []byte, valid bool) {
	for {
		plain, escape, found := bytes.Cut(text, []byte{'\\'})
		if to = append(to, plain...); !found {
			return to, true
		}
		if at := strings.IndexByte(`"\/bfnrt`, escape[0]); at >= 0 {
			to, text = append(to, "\"\\/\b\f\n\r\t"[at]), escape[1:]
			continue
		}
		text = text[len(plain):]
		r, ok := escapedUnit(text)
		if !ok {
			return to, false
		}
		text = text[len(`\u0000`):]
		if low, _ := escapedUnit(text); utf16.DecodeRune(r, low) != utf8.RuneError {
			r, text = utf16.DecodeRune(r, low), text[len(`\u0000`):]
		}
		to = utf8.AppendRune(to, r)
	}
}

func escapedUnit(text []byte) (unit rune, ok bool) {
	if len(text) < len(`\u0000`) || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var value [2]byte
	_, err := hex.Decode(value[:], text[2:6])
	if err != nil {
		return 0, false
	}
	return rune(value[0])<<8 | rune(value[1]), true
}
