package advice

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// Say gives a candidate's reasons, a sentence for each.
func (c *Candidate) Say(p *locales.Printer, currency string) (sentences []string) {
	for _, r := range c.Reasons {
		key, args := "advice.reason."+string(r.Ground), locales.Args{"Days": p.Number(r.Days)}
		switch r.Ground {
		case RateMet:
			if args["Rate"], args["Class"] = phrase.Rate(p, r.Limit.Rate), r.Limit.Class; r.Limit.Class == "" {
				key += "_across"
			}
		case BudgetMet, BudgetAhead:
			args["Budget"], args["Spend"] = phrase.Budget(p, *c.Plan.Budget, currency), phrase.MoneyRounded(p, r.Spend, currency)
		default:
			args["Quota"], args["Units"] = phrase.Quota(p, *c.Plan.Quota), p.Number(r.Units)
		}
		sentences = append(sentences, p.Text(key, args))
	}
	return sentences
}

// Say gives the median, or says why there is none.
func (q *PlanQuota) Say(p *locales.Printer) string {
	switch {
	case q.Outcome != RunsOut:
		return p.Text("advice.quota."+string(q.Outcome), nil)
	case q.Quota.Per == policyrecord.Daily:
		return p.Text("advice.quota.by_time", locales.Args{"Time": p.Time(time.Time{}.Add(q.Median))})
	}
	return p.Text("advice.quota.by_day", locales.Args{"Day": p.Number(int64(q.Median / day))})
}

// Say gives the figure behind a suggestion, or what is lacking for one. span is that of its Limits.
func (g *Suggestion) Say(p *locales.Printer, span history.Range) (sentences []string) {
	say := func(key string, args locales.Args) { sentences = append(sentences, p.Text("advice.limit."+key, args)) }
	counted := int64(g.Sampled - g.Floods)
	switch g.Verdict {
	case TooLong:
		say("too_long", nil)
	case TooLittle:
		if counted < EnoughTenants {
			say("needs_tenants", locales.Args{"Has": p.Number(counted), "Needs": p.Number(EnoughTenants)})
		}
		if g.Minutes < EnoughMinutes {
			say("needs_minutes", locales.Args{"Has": p.Number(g.Minutes), "Needs": p.Number(EnoughMinutes)})
		}
		if span.To.Sub(span.From) < g.Needs {
			say("needs_span", locales.Args{"Needs": phrase.Duration(p, g.Needs)})
		}
	default:
		say("basis", locales.Args{"Demand": phrase.Rate(p, policyrecord.Rate{Units: g.P95, Period: g.Window}), "Tenants": p.Number(counted)})
	}
	if g.Verdict == Harsh {
		say("harsh", locales.Args{"Share": p.Percent(g.NewlyRefused, g.Requests)})
	}
	if g.Active > Sample {
		say("sampled", locales.Args{"Active": p.Number(int64(g.Active))})
	}
	if g.Floods > 0 {
		say("floods", locales.Args{"Floods": p.Number(int64(g.Floods))})
	}
	if g.Plan == "" && g.Changes() {
		say("inherited", nil)
	}
	return sentences
}
