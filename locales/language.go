// Package locales holds the Arabic and English messages, and the number and time formats.
//
// Invariants:
//   - Both languages have the same keys and placeholders, and Arabic has all six plural forms.
//   - A message is a whole sentence or label; sentences are never built from pieces.
//   - Numbers use Latin digits in both languages.
//   - The Arabic text is model-written and has not been reviewed by a native speaker.
package locales

import (
	"strings"

	"golang.org/x/text/language"
)

// Language is a language that Falaj speaks, by its BCP 47 tag.
type Language string

// The languages.
const (
	English Language = "en"
	Arabic  Language = "ar"
)

// Languages lists every language, the default first.
func Languages() []Language { return []Language{English, Arabic} }

// Direction is the value of the HTML dir attribute.
func (l Language) Direction() string {
	if l == Arabic {
		return "rtl"
	}
	return "ltr"
}

// maxPreferenceBytes is far above what a browser sends, and keeps parsing cheap in a flood.
const maxPreferenceBytes = 512

// Choose returns the language that an Accept-Language value prefers, or otherwise if it names
// none of ours.
func Choose(acceptLanguage string, otherwise Language) Language {
	if acceptLanguage == "" || len(acceptLanguage) > maxPreferenceBytes {
		return otherwise
	}
	// Entries are read one by one, since the parser gives up on a whole list for one that it does not know.
	chosen, best := otherwise, float32(0)
	for entry := range strings.SplitSeq(acceptLanguage, ",") {
		tags, weights, _ := language.ParseAcceptLanguage(entry)
		if len(tags) == 0 || weights[0] <= best {
			continue
		}
		base, _, _ := tags[0].Raw()
		if l := Language(base.String()); l == English || l == Arabic {
			chosen, best = l, weights[0]
		}
	}
	return chosen
}
