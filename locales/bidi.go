package locales

import (
	"strings"
	"unicode"
)

// Isolate keeps a name from reordering the plain text around it. In HTML, use a bdi element
// instead; never isolate a value that is stored or copied.
func Isolate(name string) string { return "\u2068" + withoutDirectionControls(name) + "\u2069" }

// IsolateLTR is Isolate for text that always runs left to right: keys, paths and addresses.
func IsolateLTR(id string) string { return "\u2066" + withoutDirectionControls(id) + "\u2069" }

// withoutDirectionControls leaves nothing that could close an isolate early.
func withoutDirectionControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

// Typed cleans what a person typed or pasted: digits become Latin, invisible marks go, and
// spaces of any kind become single spaces between words.
func Typed(text string) string {
	latin := strings.Map(func(r rune) rune {
		switch {
		case '٠' <= r && r <= '٩':
			return r - '٠' + '0'
		case '۰' <= r && r <= '۹':
			return r - '۰' + '0'
		case r == '\u200b', r == '\u2060', r == '\ufeff':
			return -1
		}
		return r
	}, withoutDirectionControls(text))
	return strings.Join(strings.Fields(latin), " ")
}

// leftToRight protects the signs in a formatted value from a right-to-left sentence.
func (p *Printer) leftToRight(value string) string {
	if p.Language.Direction() == "rtl" {
		return IsolateLTR(value)
	}
	return value
}
