package phrase

import (
	"strings"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Lack says what a raise is missing, and how to supply it. For capacity it gives the figures of
// each class that falls short.
func Lack(p *locales.Printer, lack string, raises []evidence.Raise) string {
	if lack != "capacity" {
		return p.Text("approval.missing."+lack, nil)
	}
	var sentences []string
	for i, raise := range Raises(p, raises) {
		if raise.Supported {
			continue
		}
		measures := raise.Measures
		if short := raises[i].Shortfall; short == evidence.ShortRate {
			measures = measures[:1]
		} else if short == evidence.ShortConcurrency {
			measures = measures[1:]
		}
		for _, m := range measures {
			sentences = append(sentences, p.Text("approval.missing.measure", locales.Args{
				"Class": isolated(p, raise.Title), "Measure": m.Label, "Demand": m.After.Text, "Capacity": m.Capacity.Text,
			}))
		}
		sentences = append(sentences, raise.Verdict)
	}
	return strings.Join(sentences, " ")
}
