package phrase

import (
	"math"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Share writes a fraction as a percentage with one decimal at most: 0.125 is "12.5%".
func Share(p *locales.Printer, fraction float64) string {
	return Decimal(p, policyrecord.Share(math.Round(fraction*1000)/1000).String())
}

// Decimal keeps the signs of a written number on their sides of it.
func Decimal(p *locales.Printer, written string) string {
	if p.Language.Direction() == "ltr" {
		return written
	}
	return locales.IsolateLTR(written)
}
