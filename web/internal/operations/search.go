package operations

import (
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/tenant"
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

// fold keeps words apart, so that no match runs from the end of one into the next.
func fold(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = tenant.Fold(word)
	}
	return strings.Join(words, " ")
}
