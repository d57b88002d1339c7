package policyrecord

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestMoneyAsProgramsWriteIt(t *testing.T) {
	for text, want := range map[string]Money{
		"0": 0, "0.1": 100_000, ".5": 500_000, "3.": 3e6, "010": 10e6, "2.5e-5": 25, "1E+3": 1000e6, "0.30000000000000004": 300_000,
		"0.0000005": 1, "0.00000049": 0, "999999999999.999999": MaxMoney,
	} {
		got, err := ParseMoney(text)
		equal(t, text, []any{got, err}, []any{want, nil})
	}
	for _, text := range []string{"", ".", "-1", "+1", " 1", "1,5", "1/2", "0x10", "1_0", "NaN", "1e12", "1e999", "999999999999.9999995", "٥"} {
		if got, err := ParseMoney(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestMoneyAsPeopleTypeIt(t *testing.T) {
	for want, spellings := range map[string][]string{
		"0.25":    {"0.25", " .25\t", "+0.25", "0.2500000000", "٠٫٢٥", "۰.۲۵", "2.5e-1", "SAR 0.25", "sar0.25", "0.25SAR", "\u200f0.25\u00a0ر.س.\u200f", "ر.س 0.25", "SAR .25"},
		"1000.50": {"1,000.50", "1 000.5", "1\u202f000.5", "١٬٠٠٠٫٥", "01000.50"},
		"1250.00": {"1250", "1250.", "١٬٢٥٠", "1,250.00"},
		"1.25":    {"1.250"}, "1000000.00": {"1,000,000"}, "999999999999.999999": {"999999999999.999999"},

		"ambiguous_money":   {"1,250", "0,25", "1،250", "1.000,50", "1.000.000", "12,34.5", "1 250,50", "1,5 SAR"},
		"negative_money":    {"-1", "−0.25", "SAR -1", "-SAR 1.00"},
		"money_too_precise": {"0.0000001", "1e-7"},
		"money_too_large":   {"1000000000000", "1e99"},
		"other_currency":    {"USD 5", "5 eur", "5 د.إ"},
		"bad_money":         {"", ".", "SAR", "$5", "5%", "5k", "1/2", "0x10", "1 2", "SAR 5 SAR", "(5)", "1e999", strings.Repeat("1", 5000)},
	} {
		for _, typed := range spellings {
			amount, problems := ReadMoney(typed, "SAR")
			got := amount.String()
			if problems != nil {
				got = codes(problems)
			}
			equal(t, quoted(typed), got, want)
		}
	}
}

func TestMoneyIsWrittenExactly(t *testing.T) {
	equal(t, "texts", []string{Money(1_250_000).Text(3), Money(3e6).Text(0), Money(25).Text(2), Money(-500_000).Text(0), Money(0).Text(9)},
		[]string{"1.250", "3", "0.000025", "-0.5", "0.000000"})
	const seed = 3
	random := rand.New(rand.NewPCG(seed, seed))
	for range 300 {
		amount := Money(random.Int64N(int64(MaxMoney)) >> random.IntN(60))
		text := amount.Text(random.IntN(4))
		parsed, _ := ParseMoney(text)
		read, _ := ReadMoney(text, "")
		equal(t, text, []Money{parsed, read}, []Money{amount, amount})
	}
}

func TestAJSONNumberStaysExact(t *testing.T) {
	file := mustParse(t, `{"deployment": {"upstream": "http://a"}, "classes": {"default": {"spend": {"reserve": 123456789012.100001}}}}`)
	equal(t, "reserve", file.Policy.Classes[DefaultClass].Spend.Reserve, 123456789012_100001)
}

func TestDecimalsFollowTheCurrency(t *testing.T) {
	for code, want := range map[string]int{"SAR": 2, "AED": 2, "KWD": 3, "BHD": 3, "OMR": 3, "JPY": 0, "": 2, "ZZZ": 2} {
		equal(t, code, (&Deployment{Currency: code}).Decimals(), want)
	}
}
