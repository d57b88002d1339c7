package tenant

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// pairSet has a bit for each pair of neighbouring letters in folded text. Text that lacks one of a
// word's bits cannot hold the word.
type pairSet uint64

func pairsOf(folded []byte) (pairs pairSet) {
	var previous uint32
	for _, b := range folded {
		if b >= 0xc0 { // The first byte of a letter is much the same throughout a script.
			continue
		}
		if previous != 0 {
			pairs |= 1 << ((previous<<8 | uint32(b)) * 0x9e3779b1 >> 26)
		}
		previous = uint32(b)
	}
	return pairs
}

func pairsOfText(text string) pairSet { return pairsOf(fold(make([]byte, 0, 128), text)) }

// Fold returns text as a search compares it: without case, marks or spaces, and with one form for
// the Arabic letters and the digits that writers use for one another.
func Fold(text string) string { return string(fold(nil, text)) }

// fold appends text with everything that a search forgives taken out.
func fold(folded []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r == ' ':
		case 'A' <= r && r <= 'Z':
			folded = append(folded, byte(r)+'a'-'A')
		case r < utf8.RuneSelf:
			folded = append(folded, byte(r))
		case r>>8 == arabicBlock>>8 && arabicFolds[byte(r)] != 0:
			folded = append(folded, byte(arabicFolds[byte(r)]>>8), byte(arabicFolds[byte(r)]))
		default:
			folded = foldAny(folded, r)
		}
	}
	return folded
}

const arabicBlock = 0x600

// arabicFolds has the result of foldAny for each Arabic letter whose result is two bytes.
var arabicFolds = func() (folds [256]uint16) {
	for i := range folds {
		if folded := foldAny(nil, arabicBlock+rune(i)); len(folded) == 2 {
			folds[i] = uint16(folded[0])<<8 | uint16(folded[1])
		}
	}
	return folds
}()

// foldAny decomposes, which turns presentation forms into letters, and parts hamzas and accents
// from theirs.
func foldAny(folded []byte, r rune) []byte {
	letter := string(r)
	parts := norm.NFKD.PropertiesString(letter).Decomposition()
	if parts == nil {
		parts = []byte(letter)
	}
	for _, part := range string(parts) {
		if part != '\u0640' && !unicode.In(part, unicode.Mn, unicode.Cf, unicode.White_Space) { // Tatweel only stretches a word.
			folded = utf8.AppendRune(folded, usualForm(unicode.ToLower(part)))
		}
	}
	return folded
}

func usualForm(r rune) rune {
	switch {
	case r == 'ة':
		return 'ه'
	case r == 'ى' || r == '\u06cc': // Alef maqsura, Persian yeh.
		return 'ي'
	case r == '\u0671': // Alef wasla.
		return 'ا'
	case r == '\u06a9': // Persian kaf.
		return 'ك'
	case '\u0660' <= r && r <= '\u0669':
		return r + '0' - '\u0660'
	case '\u06f0' <= r && r <= '\u06f9':
		return r + '0' - '\u06f0'
	}
	return r
}

func latinDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.IsDigit(r) {
			digit, _ := utf8.DecodeRune(fold(nil, string(r)))
			return digit
		}
		return r
	}, text)
}
