package locales

import (
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Number writes a whole number with its thousands grouped: 12,500. Arabic takes the same digits
// and separator, as current CLDR data gives for "ar".
func (p *Printer) Number(n int64) string {
	return message.NewPrinter(language.English).Sprint(n)
}

// Percent writes part as a share of whole: 42%, or 4.2% below ten. It never rounds some to none,
// or most to all.
func (p *Printer) Percent(part, whole int64) string {
	if part <= 0 || whole <= 0 {
		return p.leftToRight("0%")
	}
	share := 100 * float64(part) / float64(whole)
	switch {
	case share < 0.1:
		return p.leftToRight("<0.1%")
	case share < 10:
		share = math.Round(share*10) / 10
	case share > 99 && part < whole:
		share = min(math.Floor(share*10)/10, 99.9)
	default:
		share = math.Round(share)
	}
	return p.leftToRight(strconv.FormatFloat(share, 'f', -1, 64) + "%")
}
