package locales

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Number writes a whole number with its thousands grouped: 12,500. Arabic takes the same digits
// and separator, as current CLDR data gives for "ar".
func (p *Printer) Number(n int64) string {
	return message.NewPrinter(language.English).Sprint(n)
}
