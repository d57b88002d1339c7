package route

import (
	"bytes"
	"encoding/hex"
	"unicode"
	"unicode/utf8"
)

// maxPathBytes is the longest request line that nginx and Apache take by default.
const maxPathBytes = 8192

// ordinaryPathBytes is the longest path that is matched without allocating.
const ordinaryPathBytes = 256

// frontScript is the prefix under which PHP frameworks serve every route a second time.
const frontScript = "index.php"

// dataSlash stands for a slash that is part of a segment. No literal can hold it.
const dataSlash = 0

// A reading is a set of choices on which servers differ. The zero reading is RFC 3986's.
type reading uint8

const (
	splitAtEncodedSlash reading = 1 << iota
	splitAtBackslash
	splitAtEncodedBackslash
	decodeTwice
	// keepBareParameter takes the ";x" of /search/;x for a segment, not for an empty one's parameter.
	keepBareParameter
)

// next steps through the subsets of choices, and comes back to zero after the last.
func (r reading) next(choices reading) reading { return (r - choices) & choices }

// examine refuses a path that is unsafe to classify, and otherwise returns the choices that could
// change what it means: none, for an ordinary path.
func examine(path string) (reading, error) {
	if len(path) > maxPathBytes {
		return 0, &Error{"path_too_long", args{"Max": maxPathBytes}}
	}
	if plain(path) {
		return 0, nil
	}
	var buffer [ordinaryPathBytes]byte
	text := append(buffer[:0], path...)
	if bytes.ContainsAny(text, "?#") {
		return 0, &Error{Code: "path_fragment"}
	}
	var choices reading
	if bytes.IndexByte(text, '\\') >= 0 {
		choices |= splitAtBackslash
	}
	const splitEverywhere = splitAtEncodedSlash | splitAtEncodedBackslash
	text, met, wellFormed := unescape(text, splitEverywhere)
	if !wellFormed || !utf8.Valid(text) {
		return 0, &Error{Code: "bad_escape"}
	}
	if bytes.ContainsFunc(text, unicode.IsControl) {
		return 0, &Error{Code: "path_control"}
	}
	twice, metAgain, _ := unescape(text, splitEverywhere)
	choices |= met | metAgain
	if len(twice) < len(text) {
		choices |= decodeTwice
	}
	// A dot segment or a bare parameter in any reading is one in the reading that splits most.
	splitAtBackslashes(twice)
	for len(twice) > 0 {
		var part []byte
		part, twice = cutSegment(twice)
		name, _, hasParameter := bytes.Cut(part, []byte{';'})
		if hasParameter && len(name) == 0 {
			choices |= keepBareParameter
		}
		if name = bytes.Trim(name, " "); string(name) == "." || string(name) == ".." {
			return 0, &Error{Code: "dot_segment"}
		}
	}
	return choices, nil
}

// plain is true of most paths: those with nothing to decode, to doubt or to refuse.
func plain(path string) bool {
	previous := byte('/')
	for i := range len(path) {
		c := path[i]
		if c <= '%' || c > '~' || c == '\\' || c == ';' || c == '?' || c == '.' && previous == '/' {
			return false
		}
		previous = c
	}
	return true
}

// appendKeys appends the path as r reads it: the key of each segment, followed by a slash.
func (r reading) appendKeys(keys []byte, path string) []byte {
	var buffer [ordinaryPathBytes]byte
	text := append(buffer[:0], path...)
	if r&splitAtBackslash != 0 {
		splitAtBackslashes(text)
	}
	text, _, _ = unescape(text, r)
	if r&decodeTwice != 0 {
		text, _, _ = unescape(text, r)
	}
	for len(text) > 0 {
		var part []byte
		part, text = cutSegment(text)
		if i := bytes.IndexByte(part, ';'); i > 0 || i == 0 && r&keepBareParameter == 0 {
			part = part[:i]
		}
		if len(part) > 0 {
			keys = append(appendKey(keys, part), '/')
		}
	}
	return keys
}

// appendKey appends a decoded segment without its letter case or the spaces around it.
func appendKey(key, text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	for i := 0; i < len(text); {
		c, size := text[i], 1
		switch {
		case 'A' <= c && c <= 'Z':
			key = append(key, c+'a'-'A')
		case c < utf8.RuneSelf:
			key = append(key, c)
		default:
			var r rune
			r, size = utf8.DecodeRune(text[i:])
			// Through upper case, so that letters such as ſ meet the s that servers take them for.
			key = utf8.AppendRune(key, unicode.ToLower(unicode.ToUpper(r)))
		}
		i += size
	}
	return key
}

// unescape decodes text once, in place, leaving malformed escapes as they are. It also returns
// the choices about separators that it met.
func unescape(text []byte, r reading) (decoded []byte, met reading, wellFormed bool) {
	n := bytes.IndexByte(text, '%')
	if n < 0 {
		return text, 0, true
	}
	wellFormed = true
	for i := n; i < len(text); i, n = i+1, n+1 {
		text[n] = text[i]
		if text[i] != '%' {
			continue
		}
		var value [1]byte
		if size, _ := hex.Decode(value[:], text[i+1:min(i+3, len(text))]); size == 0 {
			wellFormed = false
			continue
		}
		text[n], i = value[0], i+2
		switch text[n] {
		case '/':
			met |= splitAtEncodedSlash
			if r&splitAtEncodedSlash == 0 {
				text[n] = dataSlash
			}
		case '\\':
			met |= splitAtEncodedBackslash
			if r&splitAtEncodedBackslash != 0 {
				text[n] = '/'
			}
		}
	}
	return text[:n], met, wellFormed
}

func splitAtBackslashes(text []byte) {
	for i, c := range text {
		if c == '\\' {
			text[i] = '/'
		}
	}
}

func cutSegment(text []byte) (first, remainder []byte) {
	if i := bytes.IndexByte(text, '/'); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}
