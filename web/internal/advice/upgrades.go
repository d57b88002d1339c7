package advice

import (
	"cmp"
	"context"
	"slices"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// Candidates bounds the list, and the tenants whose episodes are read for it.
	Candidates = 50
	// habitDays is on how many days something must happen to be more than a burst.
	habitDays = 3
	// rateRefusals is how many refusals make a day count against a rate.
	rateRefusals = 10
	// episodesOfDay is how many of a day's episodes are read to learn which limit refused.
	episodesOfDay = 10
)

// Ground names what a tenant keeps meeting.
type Ground string

// The grounds.
const (
	RateMet       Ground = "rate"
	DailyQuotaMet Ground = "daily_quota"
	QuotaMet      Ground = "quota"
	QuotaAhead    Ground = "quota_ahead"
	BudgetMet     Ground = "budget"
	BudgetAhead   Ground = "budget_ahead"
)

// Reason is one ground, with its figures.
type Reason struct {
	Ground Ground
	// Days is on how many of the last seven it happened; for QuotaMet, on which day of the period.
	Days int64
	// Limit is the rate, for RateMet.
	Limit policyrecord.Effective
	// Units is where the period is heading for QuotaAhead, and Spend for BudgetAhead.
	Units int64
	Spend policyrecord.Money
}

// Candidate is a customer that has outgrown its plan.
type Candidate struct {
	Tenant  *tenant.Tenant
	Plan    *policyrecord.Plan
	Reasons []Reason
	// Covering is the smallest plan that would have covered it; empty if none would.
	Covering string
}

// Upgrades lists candidates, those with the most reasons and then the most refusals first.
type Upgrades struct {
	Candidates []Candidate
	// Partial says that a bound may have left some out.
	Partial  bool
	Currency string
}

// week has a count for each of the last days.
type week [weekDays]int64

func (w *week) sum() (total int64) {
	for _, count := range w {
		total += count
	}
	return total
}

func (w *week) daysWith(least int64) (days int64) {
	for _, count := range w {
		if count >= least {
			days++
		}
	}
	return days
}

// customer is what is known of a tenant that may be a candidate.
type customer struct {
	Candidate
	// The first three count refusals.
	rate, quota, budget, paid, units week
	// monthUnits and monthSpend are what a whole period would take at the customer's pace.
	monthUnits, monthSpend float64
	quotaReason            *Reason
}

func (c *customer) refusals() int64 { return c.rate.sum() + c.quota.sum() + c.budget.sum() }

// customers holds nil for a tenant that cannot be a candidate.
type customers map[string]*customer

func (all customers) of(s *study, id string) *customer {
	c, known := all[id]
	if !known {
		if of := s.Tenants.Tenant(id); of != nil && !of.Service && !of.Suspended && s.policy.Plans[of.Plan] != nil {
			c = &customer{Candidate: Candidate{Tenant: of, Plan: s.policy.Plans[of.Plan]}}
		}
		all[id] = c
	}
	return c
}

// Upgrades finds the customers that keep meeting their plan's limits, or are on course to.
func (a *Adviser) Upgrades(ctx context.Context) (Upgrades, error) {
	return a.upgrades.get(ctx, a.node, (*study).upgrades)
}

func (s *study) upgrades(ctx context.Context) (u Upgrades, err error) {
	all := customers{}
	if err = s.readWeek(ctx, all); err != nil {
		return u, err
	}
	// A period that ended this week may have begun two calendar months ago.
	u.Partial, err = s.eachPeriod(ctx, quotaMonths, func(p *usage.Period) {
		if p.End.After(s.midnight(0)) {
			if c := all.of(s, p.Tenant); c != nil && p.Plan == c.Plan.Name {
				s.readPeriod(c, p)
			}
		}
	})
	if err != nil {
		return u, err
	}
	var found, refused []*customer
	for _, c := range all {
		if c != nil && (c.rate.daysWith(rateRefusals) >= habitDays || c.budget.daysWith(1) >= habitDays) {
			refused = append(refused, c)
		}
	}
	slices.SortFunc(refused, byNeed)
	if err = s.blame(ctx, refused[:min(len(refused), Candidates)]); err != nil {
		return u, err
	}
	for _, c := range all {
		if c != nil && c.conclude() {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, byNeed)
	u.Partial, found = u.Partial || max(len(found), len(refused)) > Candidates, found[:min(len(found), Candidates)]
	err = s.cover(ctx, found)
	for _, c := range found {
		u.Candidates = append(u.Candidates, c.Candidate)
	}
	u.Currency = s.policy.Deployment.Currency
	return u, err
}

func byNeed(a, b *customer) int {
	return cmp.Or(cmp.Compare(len(b.Reasons), len(a.Reasons)), cmp.Compare(b.refusals(), a.refusals()), cmp.Compare(a.Tenant.ID, b.Tenant.ID))
}

// readWeek counts each customer's refusals and paid requests, day by day.
func (s *study) readWeek(ctx context.Context, all customers) error {
	paid := map[string]bool{}
	for name, class := range s.policy.Classes {
		if class.Spend != nil {
			paid[name] = true
		}
	}
	for number := range weekDays {
		q := history.CountQuery{Set: history.Refusals, Kind: history.Refused, Coarsest: day}
		q.From, q.To = s.midnight(number), s.midnight(number+1)
		count := func(row *history.Count) {
			switch c := all.of(s, row.Tenant); {
			case c == nil:
			case row.Kind == history.Admitted:
				c.paid[number] += row.Requests
			case row.Code == enforce.RateLimited:
				c.rate[number] += row.Requests
			case row.Code == enforce.QuotaExhausted:
				c.quota[number] += row.Requests
			case row.Code == enforce.BudgetExhausted:
				c.budget[number] += row.Requests
			}
		}
		err := s.History.Counts(ctx, q, count)
		// All classes' rows are stored together, so one reading serves however many are paid.
		if q.Set, q.Kind = history.Admissions, history.Admitted; err == nil && len(paid) > 0 {
			err = s.History.Counts(ctx, q, func(row *history.Count) {
				if paid[row.Class] {
					count(row)
				}
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readPeriod finds the customer's pace. That of its units leaves the busiest day out, and ends where
// a quota stopped it.
func (s *study) readPeriod(c *customer, p *usage.Period) {
	length := p.End.Sub(p.Start).Hours() / 24
	elapsed := min(length, s.now.Sub(p.Start).Hours()/24)
	var busiest, activeDays int64
	for _, d := range p.Days {
		if number := s.dayNumber(d.Date); number >= 0 && number < weekDays {
			c.units[number] += d.QuotaUnits
		}
		busiest, activeDays = max(busiest, d.QuotaUnits), activeDays+min(d.QuotaUnits, 1)
	}
	if elapsed < habitDays {
		return
	}
	c.monthSpend = 0
	for _, amount := range p.Spent() {
		if amount.Currency == s.policy.Deployment.Currency {
			c.monthSpend = float64(amount.Money) * length / elapsed
		}
	}
	quota, free, lastDay, exhausted := c.Plan.Quota, elapsed, 0, false
	monthly := quota != nil && quota.Per == policyrecord.Monthly
	if monthly {
		if lastDay, exhausted = exhaustedOn(p, quota.Units); exhausted && !quota.Soft {
			free = min(elapsed, float64(lastDay))
		}
	}
	pace := float64(p.QuotaUnits-busiest) / max(1, free-1)
	c.monthUnits = float64(p.QuotaUnits) + pace*(length-free)
	steady := monthly && activeDays >= habitDays && pace*length > float64(quota.Units)*(length-1)/length
	switch {
	case exhausted && (steady || c.quota.daysWith(1) >= habitDays):
		c.quotaReason = &Reason{Ground: QuotaMet, Days: int64(lastDay)}
	case steady && !exhausted && c.monthUnits > float64(quota.Units):
		c.quotaReason = &Reason{Ground: QuotaAhead, Units: int64(c.monthUnits)}
	}
}

// blame reads episodes, since counts do not say whose limit refused: a test key's, a user's, an
// override's, an outage's and a smaller plan's look the same there.
func (s *study) blame(ctx context.Context, refused []*customer) error {
	var filters []history.Filter
	var whose []*customer
	for _, c := range refused {
		for number := range weekDays {
			filter := history.Filter{Subject: history.Subject{Tenant: c.Tenant.ID}, Kind: history.Refused}
			filter.From, filter.To = s.midnight(number), s.midnight(number+1)
			if filter.Code = enforce.RateLimited; c.rate[number] >= rateRefusals {
				filters, whose = append(filters, filter), append(whose, c)
			}
			if filter.Code = enforce.BudgetExhausted; c.budget[number] > 0 {
				filters, whose = append(filters, filter), append(whose, c)
			}
		}
	}
	days, err := s.History.LatestEpisodesOfEach(ctx, filters, episodesOfDay)
	for i, episodes := range days {
		c, seen := whose[i], map[Reason]bool{}
		for _, e := range episodes {
			reason, ofPlan := s.planLimit(c, e)
			if !ofPlan || seen[reason] {
				continue
			}
			seen[reason] = true
			at := slices.IndexFunc(c.Reasons, func(r Reason) bool { return r.Ground == reason.Ground && r.Limit == reason.Limit })
			if at < 0 {
				at, c.Reasons = len(c.Reasons), append(c.Reasons, reason)
			}
			c.Reasons[at].Days++
		}
	}
	return err
}

// planLimit reports whether an episode met a limit that the customer's plan has not since outgrown.
func (s *study) planLimit(c *customer, e *history.Episode) (Reason, bool) {
	check, class := e.Check(), s.policy.Classes[e.Class]
	if check == nil || class == nil || e.Scope != policyrecord.ScopeTenant || check.Limit.Ceiling {
		return Reason{}, false
	}
	met := check.Limit
	if e.Code == enforce.BudgetExhausted {
		return Reason{Ground: BudgetMet}, c.Plan.Budget != nil && met.Burst >= int64(c.Plan.Budget.Amount)
	}
	present, has := s.tenantRate(class, c.Plan.Name, met.Level)
	own := met.RateFrom == policyrecord.LevelOverride || met.Level == policyrecord.LevelClass && s.overridden(c.Tenant, e.Class)
	return Reason{Ground: RateMet, Limit: present}, has && !own && !present.Rate.Faster(met.Rate)
}

// conclude settles the customer's reasons, and reports whether it has any.
func (c *customer) conclude() bool {
	c.Reasons = slices.DeleteFunc(c.Reasons, func(r Reason) bool { return r.Days < habitDays })
	if quota := c.Plan.Quota; c.quotaReason != nil {
		c.Reasons = append(c.Reasons, *c.quotaReason)
	} else if quota != nil && quota.Per == policyrecord.Daily && c.units.daysWith(max(quota.Units, 1)) >= habitDays {
		c.Reasons = append(c.Reasons, Reason{Ground: DailyQuotaMet, Days: c.units.daysWith(max(quota.Units, 1))})
	}
	budget, steady := c.Plan.Budget, c.paid.daysWith(1) >= habitDays && 2*slices.Max(c.paid[:]) <= c.paid.sum()
	met := slices.ContainsFunc(c.Reasons, func(r Reason) bool { return r.Ground == BudgetMet })
	if budget != nil && budget.Per == policyrecord.Monthly && steady && !met && c.monthSpend > float64(budget.Amount) {
		c.Reasons = append(c.Reasons, Reason{Ground: BudgetAhead, Spend: policyrecord.Money(min(c.monthSpend, float64(policyrecord.MaxMoney)))})
	}
	return len(c.Reasons) > 0
}
