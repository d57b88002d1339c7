package policyrecord

import (
	"strings"
	"testing"
)

// FuzzValue holds every field to this: a canonical value reads as itself.
func FuzzValue(f *testing.F) {
	for _, text := range []string{
		"600/min", "٦٠٠/10s", "1,000", "1.5MiB", "90s", "200.00/month", "20000/day", "0.25", "85%", "true", "Asia/Riyadh", "SAR", "SA",
		"https://Example.com:443/a b?c#d", "${FALAJ_SECRET_A}", "10.0.0.1/8, ::ffff:1.2.3.4", "GET /v1/{id}/{rest...}\nPOST /a weight=2",
		"body.user.phone", "header.X-Phone", "4xx 503", "ops@example.com", "small input=1 output=2", "\x00\xff",
	} {
		f.Add(text)
	}
	kinds := map[Type][]Field{}
	for _, field := range Fields() {
		if len(kinds[field.Type]) < 3 { // Fields of one type differ only in their bounds.
			kinds[field.Type] = append(kinds[field.Type], field)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, fields := range kinds {
			for _, field := range fields {
				value, problems := field.Parse(text)
				if problems != nil {
					continue
				}
				canonical := value.Text + strings.Join(value.List, "\n")
				again, problems := field.Parse(canonical)
				if got := again.Text + strings.Join(again.List, "\n"); problems != nil || got != canonical {
					t.Fatalf("%s: %q reads as %q, and that as %q, %v", field.Path, text, canonical, got, problems)
				}
			}
		}
	})
}

func FuzzMoney(f *testing.F) {
	for _, text := range []string{"0.25", "1e-6", "-3", "١٬٢٣٤٫٥ ر.س", "SAR 1,234.50", "9223372036854.775807"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		exact, err := ParseMoney(text)
		typed, problems := ReadMoney(text, "SAR")
		for amount, read := range map[*Money]bool{&exact: err == nil, &typed: problems == nil} {
			if again, err := ParseMoney(amount.String()); read && (*amount < 0 || *amount > MaxMoney || err != nil || again != *amount) {
				t.Fatalf("%q reads as %d, and that as %d, %v", text, *amount, again, err)
			}
		}
	})
}
