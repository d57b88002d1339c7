package operations

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxSearchWords bounds the work of one search. Further words are ignored.
const maxSearchWords = 20

// searcher returns a test for text that has every word of a query.
func searcher(query string) func(text string) bool {
	words := strings.Fields(fold(query))
	words = words[:min(len(words), maxSearchWords)]
	return func(text string) bool {
		if len(words) > 0 {
			text = fold(text)
		}
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
}

// fold forgives letter case, marks, and the Arabic letters that writers use for one another.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == 'ة':
			return 'ه'
		case r == 'ى':
			return 'ي'
		case '٠' <= r && r <= '٩':
			return r - '٠' + '0'
		case r == 'ـ' || r > unicode.MaxASCII && unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}
