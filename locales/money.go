package locales

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

const (
	moneyDigits   = 6
	microsPerUnit = 1_000_000
)

// arabicCurrencies leaves off each abbreviation's last point, which would double a sentence's.
var arabicCurrencies = map[string]string{"SAR": "ر.س", "AED": "د.إ", "KWD": "د.ك", "BHD": "د.ب", "OMR": "ر.ع", "QAR": "ر.ق"}

// Money writes millionths of a currency exactly, with at least that many decimals: "SAR 1,250.00",
// "SAR 0.000125", "1,250.00 ر.س". With no currency it writes the number alone.
func (p *Printer) Money(micros int64, currency string, decimals int) string {
	sign, size := splitSign(micros)
	return p.money(sign, size, currency, decimals)
}

// MoneyRounded is Money to that many decimals and no more, for a figure that nobody adds up. It
// never rounds some to none: a smaller amount is "<SAR 0.01".
func (p *Printer) MoneyRounded(micros int64, currency string, decimals int) string {
	step := uint64(math.Pow10(max(moneyDigits-decimals, 0)))
	sign, size := splitSign(micros)
	switch {
	case size >= step:
		size = (size + step/2) / step * step
	case micros > 0:
		sign, size = "<", step
	}
	return p.money(sign, size, currency, decimals)
}

func splitSign(n int64) (sign string, size uint64) {
	if n < 0 {
		return "-", -uint64(n)
	}
	return "", uint64(n)
}

func (p *Printer) money(sign string, micros uint64, currency string, decimals int) string {
	fraction := fmt.Sprintf("%0*d", moneyDigits, micros%microsPerUnit)
	fraction = fraction[:max(min(decimals, moneyDigits), len(strings.TrimRight(fraction, "0")))]
	number := strings.TrimSuffix(p.Number(int64(micros/microsPerUnit))+"."+fraction, ".")
	if p.Language != Arabic {
		return sign + strings.TrimSpace(currency+" "+number)
	}
	if sign != "" {
		number = IsolateLTR(sign + number)
	}
	return strings.TrimSpace(number + " " + cmp.Or(arabicCurrencies[currency], currency))
}
