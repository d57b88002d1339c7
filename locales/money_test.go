package locales

import (
	"math"
	"testing"
)

func TestMoney(t *testing.T) {
	en, ar := &Printer{Language: English}, &Printer{Language: Arabic}
	for _, c := range [][2]string{
		{en.Money(1250_500000, "SAR", 2), "SAR 1,250.50"},
		{en.Money(125, "SAR", 2), "SAR 0.000125"},
		{en.Money(1_250000, "KWD", 3), "KWD 1.250"},
		{en.Money(300_000000, "JPY", 0), "JPY 300"},
		{en.Money(500000, "JPY", 0), "JPY 0.5"},
		{en.Money(0, "", 2), "0.00"},
		{en.Money(math.MinInt64, "SAR", 2), "-SAR 9,223,372,036,854.775808"},
		{ar.Money(1250_500000, "SAR", 2), "1,250.50 ر.س"},
		{ar.Money(-50000, "USD", 2), "\u2066-0.05\u2069 USD"},
		{en.MoneyRounded(999_995000, "SAR", 2), "SAR 1,000.00"},
		{en.MoneyRounded(-1_234499, "KWD", 3), "-KWD 1.234"},
		{en.MoneyRounded(1, "SAR", 2), "<SAR 0.01"},
		{en.MoneyRounded(-1, "SAR", 2), "-SAR 0.000001"},
		{en.MoneyRounded(0, "SAR", 2), "SAR 0.00"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
