package explain

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Shortfall is a budget that an estimate did not fit, as it was then.
type Shortfall struct {
	Budget, Left, Estimate policyrecord.Money
	Currency               string
}

// ShortfallIn returns nil unless the check stands for a budget.
func ShortfallIn(check *enforce.Check, currency string) *Shortfall {
	if check == nil || !check.Limit.IsBudget() {
		return nil
	}
	return &Shortfall{policyrecord.Money(check.Limit.Burst), policyrecord.Money(check.Remaining), policyrecord.Money(check.Busy), currency}
}

// Stated says what was left of the budget, and what the request needed.
func (s *Shortfall) Stated(p *locales.Printer) Paragraph {
	money := func(amount policyrecord.Money) string { return phrase.Money(p, amount, s.Currency) }
	return Paragraph{
		say("budget.left", locales.Args{"Left": money(s.Left), "Budget": money(s.Budget)}),
		say("budget.estimate", locales.Args{"Estimate": money(s.Estimate)}),
	}
}

// QuotaIn returns nil unless the check is of a plan's quota.
func QuotaIn(check *enforce.Check) *policyrecord.Quota {
	if check == nil || !check.Limit.Quota {
		return nil
	}
	quota := &policyrecord.Quota{Units: check.Limit.Burst, Per: policyrecord.Daily}
	if check.Limit.Rate.Period > 2*day {
		quota.Per = policyrecord.Monthly
	}
	return quota
}

// CurrencyUnder returns a policy version's currency; none if the version cannot be read.
func CurrencyUnder(ctx context.Context, n *node.Node, version uint64) string {
	if live := n.Publisher.Live(); live.Number == version {
		return live.Policy.Deployment.Currency
	}
	i := newInquiry(ctx, n)
	found, _ := i.version(version)
	if policy := i.policy(found); policy != nil {
		return policy.Deployment.Currency
	}
	return ""
}

// Holds is the uncertain operations that count against a budget now.
type Holds struct {
	Count    int64
	Held     policyrecord.Money
	Currency string
	// More says that there are others, which were not counted.
	More bool
}

// Shortfall is the budget that refused, with what the recorded request saw of it; nil if none did.
func (f *Finding) Shortfall() *Shortfall {
	if f.Recorded == nil {
		return nil
	}
	return ShortfallIn(f.Recorded.Check(), f.Currency)
}

// ResetsAt is when the period of the quota or budget that refused ends; otherwise zero.
func (f *Finding) ResetsAt() time.Time {
	if !f.byAllowance() || f.Recorded.Check().Reset <= 0 {
		return time.Time{}
	}
	// Periods end on the minute, but the wait was measured a moment after the arrival.
	return f.Recorded.First.Add(f.Recorded.Check().Reset).Round(time.Minute)
}

// byAllowance reports whether a quota or a budget refused.
func (f *Finding) byAllowance() bool {
	return f.Check != nil && (f.Check.Limit.Quota || f.Check.Limit.IsBudget())
}

// addSpending adds what the policy then, and the ledger now, say of a finding.
func (i *inquiry) addSpending(f *Finding) {
	if then := i.policy(f.Policy); then != nil {
		f.Currency, f.disclosed = then.Deployment.Currency, !then.HidesCosts()
	}
	if f.Shortfall() != nil {
		f.Uncertain = i.uncertainHolds(f)
	}
}

// uncertainHolds returns nil if there are none. A refusal is explained even if the ledger cannot be read.
func (i *inquiry) uncertainHolds(f *Finding) *Holds {
	live, now := i.Publisher.Live().Policy, i.Clock.Now()
	filter, budget, billingDay := ledger.Filter{State: ledger.Uncertain}, live.Deployment.Budget, 0
	switch f.Check.Limit.Level {
	case policyrecord.LevelPlan:
		filter.Tenant, budget = &f.Tenant, nil
		if of := i.Tenants.Tenant(f.Tenant); of != nil {
			_, budget = billing.Terms(live, of)
			billingDay = int(of.BillingDay)
		}
	case policyrecord.LevelClass:
		filter.Class, budget = f.Class, nil
		if class := live.Classes[f.Class]; class != nil && class.Spend != nil {
			budget = class.Spend.Budget
		}
	}
	if budget == nil {
		return nil
	}
	if filter.From = tenant.BillingPeriod(now, live.Deployment.Zone, billingDay).Start; budget.Per == policyrecord.Daily {
		filter.From, _ = limit.Day(now, live.Deployment.Zone)
	}
	page, err := i.Ledger.Operations(i.ctx, filter, records.PageRequest{Limit: records.MaxPageSize})
	holds := &Holds{Currency: live.Deployment.Currency, More: page.Next != ""}
	for _, operation := range page.Items {
		if operation.Paid && ledger.SameCurrency(operation.Currency, holds.Currency) {
			holds.Count, holds.Held = holds.Count+1, min(holds.Held+operation.Estimate, policyrecord.MaxMoney)
		}
	}
	if err != nil || holds.Count == 0 {
		return nil
	}
	return holds
}

// allowance gives the numbers of the quota or budget that refused, if one did.
func (w writer) allowance(f *Finding, forCustomer bool) (facts Paragraph) {
	if !f.byAllowance() || forCustomer && f.Tenant == "" || forCustomer && f.Check.Limit.Level != policyrecord.LevelPlan {
		return nil
	}
	if quota := QuotaIn(f.Check); quota != nil {
		facts = Paragraph{say("quota.stated", locales.Args{"Quota": phrase.Quota(w.p, *quota)})}
	} else if short := f.Shortfall(); f.disclosed || !forCustomer {
		if w.Request != nil && f == w.own() { // The id carries the request's own remainder.
			short.Left = policyrecord.Money(w.Request.Remaining)
		}
		facts = short.Stated(w.p)
	}
	if end := f.ResetsAt(); end.After(w.Now) {
		facts = append(facts, say("period.runs", locales.Args{"Time": w.p.DateTime(w.local(end))}))
	} else if !end.IsZero() {
		facts = append(facts, say("period.ran", locales.Args{"Time": w.p.DateTime(w.local(end))}))
	}
	if holds := f.Uncertain; holds != nil && !forCustomer {
		args := locales.Args{"Held": phrase.Money(w.p, holds.Held, holds.Currency)}
		if holds.More {
			args["AtLeast"] = true
		}
		facts = append(facts, say("budget.uncertain", args))
	}
	return facts
}
