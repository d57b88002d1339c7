package advice

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// monthDays makes daily and monthly allowances comparable.
const monthDays = 30

func inMonth(amount int64, per policyrecord.Cycle) float64 {
	if per == policyrecord.Daily {
		return float64(amount) * monthDays
	}
	return float64(amount)
}

func monthQuota(plan *policyrecord.Plan) float64 {
	if plan.Quota == nil {
		return math.Inf(1)
	}
	return inMonth(plan.Quota.Units, plan.Quota.Per)
}

func monthBudget(plan *policyrecord.Plan) float64 {
	if plan.Budget == nil {
		return math.Inf(1)
	}
	return inMonth(int64(plan.Budget.Amount), plan.Budget.Per)
}

// offered returns the plans, smallest first since the policy knows no prices, without those that
// only services are on.
func (s *study) offered() []*policyrecord.Plan {
	sold := map[string]bool{}
	for of := range s.Tenants.Glance() {
		if !sold[of.Plan] {
			sold[of.Plan] = !of.Service
		}
	}
	plans := slices.DeleteFunc(slices.Collect(maps.Values(s.policy.Plans)), func(plan *policyrecord.Plan) bool {
		toCustomers, used := sold[plan.Name]
		return used && !toCustomers
	})
	slices.SortFunc(plans, func(a, b *policyrecord.Plan) int {
		return cmp.Or(cmp.Compare(monthQuota(a), monthQuota(b)), cmp.Compare(monthBudget(a), monthBudget(b)),
			s.compareRates(a, b), cmp.Compare(a.Name, b.Name))
	})
	return plans
}

// compareRates orders two plans by the first tenant's rate in which they differ.
func (s *study) compareRates(a, b *policyrecord.Plan) int {
	for _, class := range append([]string{""}, s.policy.ClassNames()...) {
		if order := cmp.Compare(s.speed(a, class), s.speed(b, class)); order != 0 {
			return order
		}
	}
	return 0
}

// speed is a plan's rate in a class, or with no class across them all. It is in units a second, and
// infinite where there is no rate.
func (s *study) speed(plan *policyrecord.Plan, class string) float64 {
	in, level := &policyrecord.Class{}, policyrecord.LevelPlan
	if class != "" {
		in, level = s.policy.Classes[class], policyrecord.LevelClass
	}
	limit, has := s.tenantRate(in, plan.Name, level)
	if !has {
		return math.Inf(1)
	}
	return float64(limit.Rate.Units) / limit.Rate.Period.Seconds()
}

// cover finds each customer's Covering plan: one that has more of all that it met, holds its use, and
// whose rates would have refused at most one in a hundred of its last day's requests.
func (s *study) cover(ctx context.Context, found []*customer) error {
	type attempt struct {
		plan *policyrecord.Plan
		*history.Rehearsal
	}
	attempts, plans := map[string][]attempt{}, s.offered()
	for _, c := range found {
		for _, plan := range plans {
			if !s.exceeds(plan, c) || !c.fitsIn(plan) {
				continue
			}
			var limits []policyrecord.Effective
			for name, class := range s.policy.Classes {
				limits = append(limits, s.policy.Applying(class, plan.Name, c.Tenant.Override(name, s.now))...)
			}
			limits = slices.DeleteFunc(limits, func(l policyrecord.Effective) bool { return l.Observed })
			attempts[c.Tenant.ID] = append(attempts[c.Tenant.ID], attempt{plan, history.NewRehearsal(limits, s.now)})
		}
	}
	err := s.History.DemandCounts(ctx, slices.Collect(maps.Keys(attempts)), func(row *history.Count) {
		for _, a := range attempts[row.Tenant] {
			a.Add(row)
		}
	})
	for _, c := range found {
		tried := attempts[c.Tenant.ID]
		if at := slices.IndexFunc(tried, func(a attempt) bool { return 100*a.Evenly <= a.Requests }); at >= 0 {
			c.Covering = tried[at].plan.Name
		}
	}
	return err
}

// exceeds reports whether a plan has more of everything that the customer keeps meeting.
func (s *study) exceeds(plan *policyrecord.Plan, c *customer) bool {
	return !slices.ContainsFunc(c.Reasons, func(r Reason) bool {
		switch r.Ground {
		case RateMet:
			return s.speed(plan, r.Limit.Class) <= s.speed(c.Plan, r.Limit.Class)
		case BudgetMet, BudgetAhead:
			return monthBudget(plan) <= monthBudget(c.Plan)
		default:
			return monthQuota(plan) <= monthQuota(c.Plan)
		}
	})
}

// fitsIn reports whether a plan's quota and budget hold what the customer used and was refused.
func (c *customer) fitsIn(plan *policyrecord.Plan) bool {
	var asked week
	for number := range asked {
		asked[number] = c.units[number] + c.quota[number] + c.budget[number]
	}
	units := max(c.monthUnits, float64(asked.sum())*monthDays/weekDays)
	if plan.Quota != nil && plan.Quota.Per == policyrecord.Daily {
		units = inMonth(slices.Max(asked[:]), policyrecord.Daily)
	}
	spend := c.monthSpend * (1 + float64(c.budget.sum())/float64(max(c.paid.sum(), 1)))
	return units <= monthQuota(plan) && spend <= monthBudget(plan)
}
