// Package jsonscan reads JSON that comes in chunks, for the few values that matter in it.
//
// Invariants:
//   - A sink is told the same, wherever the chunks were cut.
//   - A scanner keeps a fixed amount of a document, however long its strings are.
package jsonscan

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxDepth is the deepest nesting that is read. PHP allows the same.
const MaxDepth = 512

// MaxTextBytes is the longest value that is looked at.
const MaxTextBytes = 1024

// Keep appends up to one byte more than MaxTextBytes, so that a longer text shows as one.
func Keep(text, more []byte) []byte {
	return append(text, more[:min(len(more), MaxTextBytes+1-len(text))]...)
}

// Sink follows a document. A value's depth is the number of containers around it.
type Sink interface {
	Key(depth int, name []byte)
	// Value is told a value's first byte. It returns whether it wants what is in it: a container's
	// keys and values, or a scalar's text.
	Value(depth int, first byte) bool
	// Text is decoded, unless it is longer than MaxTextBytes.
	Text(text []byte, quoted bool)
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

// Scanner reads any number of JSON values. It holds them to the grammar, except inside strings
// that the sink does not ask for, which cannot change the structure.
type Scanner struct {
	Sink Sink
	// Persistent goes on after a fault, as lenient parsers do.
	Persistent bool
	// Broken is set by the first fault; Opened, by the first container.
	Broken, Opened bool

	expect  expectation
	depth   int
	objects [MaxDepth / 64]uint64 // a bit for each open container
	// unwanted counts the open containers that the sink is told nothing about.
	unwanted int

	inString, inWord, escaped, isKey, wanted bool
	// text is the start of a string or word that an earlier chunk held.
	text []byte
	// stringBytes is the size of the latest string, and scannedBytes that of the document.
	stringBytes, scannedBytes int64
}

// Reset readies the scanner for another document.
func (s *Scanner) Reset() { *s = Scanner{Sink: s.Sink, Persistent: s.Persistent, text: s.text[:0]} }

// Depth is the number of containers that are open.
func (s *Scanner) Depth() int { return s.depth }

// StringBytes is the whole size of the string that a sink is being told, counted as by ScannedBytes.
func (s *Scanner) StringBytes() int64 { return s.stringBytes }

// ScannedBytes is the size of the document so far. A \u escape counts as three bytes, the most that
// it can stand for in UTF-8.
func (s *Scanner) ScannedBytes() int64 { return s.scannedBytes }

// A word is a number, a literal or a fault. The record separator is from RFC 7464.
var (
	isSpace    = ByteSet(" \t\r\n\x1e")
	endsWord   = ByteSet(" \t\r\n\x1e\"{}[],:")
	endsString = ByteSet(`"\`)
)

// ByteSet makes a table of the bytes in a string.
func ByteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// IsSpace says whether a byte may stand between values.
func IsSpace(c byte) bool { return isSpace[c] }

// Scan reads the next chunk.
func (s *Scanner) Scan(chunk []byte) {
	s.scannedBytes += int64(len(chunk))
	i := 0
	switch {
	case s.inString:
		i = s.readString(chunk, 0)
	case s.inWord:
		i = s.readWord(chunk, 0)
	}
	for i < len(chunk) && (!s.Broken || s.Persistent) {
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
			s.stringBytes = 0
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

// End completes a last word, and marks a document that stops short as broken.
func (s *Scanner) End() {
	if s.inWord {
		s.Scan([]byte{' '})
	}
	s.require(s.depth == 0 && !s.inString)
}

func (s *Scanner) require(condition bool) {
	if !condition {
		s.Broken = true
	}
}

func (s *Scanner) inObject() bool {
	at := uint(s.depth - 1)
	return at < MaxDepth && s.objects[at/64]>>(at%64)&1 == 1
}

func (s *Scanner) beginValue(first byte) (wanted bool) {
	s.require(s.expect <= wantFirstElement)
	s.afterValue()
	return s.unwanted == 0 && s.Sink.Value(s.depth, first)
}

func (s *Scanner) afterValue() {
	if s.expect = wantCommaOrEnd; s.depth == 0 {
		s.expect = wantValue
	}
}

func (s *Scanner) open(c byte) {
	if !s.beginValue(c) {
		s.unwanted++
	}
	var object uint64
	if s.expect = wantFirstElement; c == '{' {
		s.expect, object = wantFirstKey, 1
	}
	if at := uint(s.depth); at < MaxDepth {
		s.objects[at/64] = s.objects[at/64]&^(1<<(at%64)) | object<<(at%64)
	}
	s.depth++
	s.Opened = true
	s.require(s.depth <= MaxDepth)
}

func (s *Scanner) close(c byte) {
	s.require(s.depth > 0 && s.inObject() == (c == '}') &&
		(s.expect == wantCommaOrEnd || s.expect == wantFirstKey || s.expect == wantFirstElement))
	s.depth, s.unwanted = max(0, s.depth-1), max(0, s.unwanted-1)
	s.afterValue()
}

// readString and readWord return where to go on in the chunk.
func (s *Scanner) readString(chunk []byte, start int) int {
	i := start
	if s.escaped {
		s.countEscape(chunk, i)
		i++
	}
	for i < len(chunk) {
		if c := chunk[i]; !endsString[c] {
			i++
		} else if c == '\\' {
			s.countEscape(chunk, i+1)
			i += 2
		} else {
			break
		}
	}
	s.inString, s.escaped = i >= len(chunk), i > len(chunk)
	s.stringBytes += int64(min(i, len(chunk)) - start)
	switch {
	case s.inString && s.wanted:
		s.text = Keep(s.text, chunk[start:])
	case s.wanted:
		s.tellString(s.complete(chunk[start:i]))
	}
	return i + 1
}

func (s *Scanner) countEscape(chunk []byte, at int) {
	if at < len(chunk) && chunk[at] == 'u' {
		s.stringBytes, s.scannedBytes = s.stringBytes-3, s.scannedBytes-3
	}
}

func (s *Scanner) complete(last []byte) []byte {
	if len(s.text) == 0 {
		return last[:min(len(last), MaxTextBytes+1)]
	}
	text := Keep(s.text, last)
	s.text = text[:0]
	return text
}

func (s *Scanner) tellString(text []byte) {
	if len(text) <= MaxTextBytes && bytes.IndexByte(text, '\\') >= 0 {
		var valid bool
		text, valid = appendUnescaped(s.text, text) // in place, if text is there: no escape grows
		s.text = text[:0]
		s.require(valid)
	}
	if s.isKey {
		s.Sink.Key(s.depth, text)
	} else {
		s.Sink.Text(text, true)
	}
}

func (s *Scanner) readWord(chunk []byte, start int) int {
	i := start
	for i < len(chunk) && !endsWord[chunk[i]] {
		i++
	}
	if s.inWord = i == len(chunk); s.inWord {
		s.text = Keep(s.text, chunk[start:])
		return i
	}
	word := s.complete(chunk[start:i])
	switch {
	case s.expect > wantFirstElement || len(word) > MaxTextBytes || !isNumber(word) && !isLiteral(word):
		s.Broken = true
	case s.beginValue(word[0]):
		s.Sink.Text(word, false)
	}
	return i
}

func isLiteral(word []byte) bool {
	return string(word) == "true" || string(word) == "false" || string(word) == "null"
}

func isDigit(c byte) bool { return c-'0' < 10 }

// LeadingDigits counts the ASCII digits that a text starts with.
func LeadingDigits[Text string | []byte](text Text) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func isNumber(word []byte) bool {
	if word[0] == '-' {
		word = word[1:]
	}
	n := LeadingDigits(word)
	if n == 0 || n > 1 && word[0] == '0' {
		return false
	}
	if word = word[n:]; len(word) > 1 && word[0] == '.' && isDigit(word[1]) {
		word = word[1+LeadingDigits(word[1:]):]
	}
	if len(word) > 1 && word[0]|0x20 == 'e' {
		if word = word[1:]; len(word) > 1 && (word[0] == '+' || word[0] == '-') {
			word = word[1:]
		}
		word = word[LeadingDigits(word):]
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
