package advice

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// quotaMonths is how many calendar months' periods are read, this one included.
	quotaMonths = 3
	// PeriodsRead bounds each month's periods, which are read in the order of their tenants' ids.
	PeriodsRead = 20_000
)

// Outcome says whether a plan's quota has a median time to run out.
type Outcome string

// The outcomes.
const (
	RunsOut Outcome = "runs_out"
	// Lasts means that most periods end with some left, so that there is no median.
	Lasts Outcome = "lasts"
	// TooEarly means that too many periods are still open to tell.
	TooEarly Outcome = "too_early"
	Unused   Outcome = "unused"
)

// Quotas has each plan with a quota.
type Quotas struct {
	Plans []PlanQuota
	// Partial says that a month had more than PeriodsRead periods.
	Partial bool
}

// PlanQuota is how long a plan's quota lasts its customers. A period of a daily quota is a day.
type PlanQuota struct {
	Plan    string
	Quota   policyrecord.Quota
	Outcome Outcome
	// Median is set for RunsOut. It counts from the period's start: whole days for a monthly quota.
	Median time.Duration
	// Of the periods with any use, Exhausted used it all, Lasted ended first, and Open have done neither.
	Exhausted, Lasted, Open int
	// Tenants had such a period, and TenantsExhausted of them an exhausted one.
	Tenants, TenantsExhausted int
}

// life is one period: when its quota ran out, or else how long it has been seen not to.
type life struct {
	tenant    string
	length    time.Duration
	exhausted bool
}

// outlasted is the length of a life whose period ended first. It is longer than any period.
const outlasted = 366 * day

// Quotas reads monthly quotas over three calendar months, and daily ones over a week.
func (a *Adviser) Quotas(ctx context.Context) (Quotas, error) {
	return a.quotas.get(ctx, a.node, (*study).quotas)
}

// eachPeriod visits the periods that began in the last few calendar months, the oldest month first.
func (s *study) eachPeriod(ctx context.Context, months int, visit func(*usage.Period)) (partial bool, err error) {
	for back := months - 1; back >= 0; back-- {
		month := usage.MonthOf(time.Date(s.now.Year(), s.now.Month()-time.Month(back), 1, 0, 0, 0, 0, time.UTC))
		more, err := s.Usage.EachPeriod(ctx, month, PeriodsRead, visit)
		if err != nil {
			return false, err
		}
		partial = partial || more
	}
	return partial, nil
}

func (s *study) quotas(ctx context.Context) (q Quotas, err error) {
	refused, err := s.firstQuotaRefusals(ctx)
	if err != nil {
		return q, err
	}
	lives := map[string][]life{}
	q.Partial, err = s.eachPeriod(ctx, quotaMonths, func(p *usage.Period) {
		plan, of := s.policy.Plans[p.Plan], s.Tenants.Tenant(p.Tenant)
		switch {
		case plan == nil || plan.Quota == nil || p.Quota == nil || p.Quota.Per != plan.Quota.Per || p.QuotaUnits == 0, of != nil && of.Service:
		case p.Quota.Per == policyrecord.Monthly:
			lives[p.Plan] = append(lives[p.Plan], s.monthLife(p))
		default:
			lives[p.Plan] = append(lives[p.Plan], s.dayLives(p, refused)...)
		}
	})
	for _, name := range s.policy.PlanNames() {
		if quota := s.policy.Plans[name].Quota; quota != nil {
			q.Plans = append(q.Plans, summarise(PlanQuota{Plan: name, Quota: *quota}, lives[name]))
		}
	}
	return q, err
}

// exhaustedOn returns the day of its period, from 1, on which a monthly quota ran out.
func exhaustedOn(p *usage.Period, quota int64) (number int, exhausted bool) {
	for _, d := range p.Days {
		if quota -= d.QuotaUnits; quota <= 0 {
			return daysBetween(p.Start, d.Date) + 1, true
		}
	}
	return 0, false
}

func (s *study) monthLife(p *usage.Period) life {
	if number, exhausted := exhaustedOn(p, p.Quota.Units); exhausted {
		return life{p.Tenant, time.Duration(number) * day, true}
	}
	if s.now.Before(p.End) { // Today counts as survived, as it would count had the quota run out.
		return life{p.Tenant, time.Duration(daysBetween(p.Start, s.now)+1) * day, false}
	}
	return life{p.Tenant, outlasted, false}
}

type tenantDay struct {
	tenant string
	number int
}

// firstQuotaRefusals gives times of day, which the usage books do not keep.
func (s *study) firstQuotaRefusals(ctx context.Context) (map[tenantDay]time.Duration, error) {
	first, daily := map[tenantDay]time.Duration{}, false
	for _, plan := range s.policy.Plans {
		daily = daily || plan.Quota != nil && plan.Quota.Per == policyrecord.Daily
	}
	if !daily { // Only those need a week's minutes.
		return first, nil
	}
	err := s.History.Counts(ctx, history.CountQuery{
		Set: history.Refusals, Code: enforce.QuotaExhausted, Range: history.Range{From: s.midnight(0)}, Coarsest: time.Minute,
	}, func(c *history.Count) {
		at := c.Start.In(s.now.Location())
		key, since := tenantDay{c.Tenant, s.dayNumber(at)}, timeOfDay(at)
		if known, found := first[key]; !found || since < known {
			first[key] = since
		}
	})
	return first, err
}

func timeOfDay(t time.Time) time.Duration {
	return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute
}

// dayLives takes a quota that refused nothing to have run out as late as it can have.
func (s *study) dayLives(p *usage.Period, refused map[tenantDay]time.Duration) (lives []life) {
	for _, d := range p.Days {
		number := s.dayNumber(d.Date)
		if number < 0 || d.QuotaUnits == 0 {
			continue
		}
		l := life{p.Tenant, outlasted, d.QuotaUnits >= p.Quota.Units}
		switch at, found := refused[tenantDay{p.Tenant, number}]; {
		case l.exhausted && found:
			l.length = at
		case number == weekDays-1:
			l.length = timeOfDay(s.now)
		case l.exhausted:
			l.length = day - time.Minute
		}
		lives = append(lives, l)
	}
	return lives
}

func summarise(q PlanQuota, lives []life) PlanQuota {
	ranOut := map[string]bool{}
	for _, l := range lives {
		switch {
		case l.exhausted:
			q.Exhausted++
		case l.length == outlasted:
			q.Lasted++
		default:
			q.Open++
		}
		if l.exhausted && !ranOut[l.tenant] {
			q.TenantsExhausted++
		}
		ranOut[l.tenant] = ranOut[l.tenant] || l.exhausted
	}
	q.Tenants = len(ranOut)
	switch length, found := median(lives); {
	case len(lives) == 0:
		q.Outcome = Unused
	case found:
		q.Outcome, q.Median = RunsOut, length
	case q.Lasted > q.Exhausted:
		q.Outcome = Lasts
	default:
		q.Outcome = TooEarly
	}
	return q
}

// median is Kaplan and Meier's: an open period counts for as long as it has run, and no longer. There
// is none if over half of the periods are too young to have reached it.
func median(lives []life) (length time.Duration, found bool) {
	slices.SortFunc(lives, func(a, b life) int { return cmp.Compare(a.length, b.length) })
	surviving, young := 1.0, 0
	for first, end := 0, 0; first < len(lives) && 2*young <= len(lives); first = end {
		exhausted := 0
		for ; end < len(lives) && lives[end].length == lives[first].length; end++ {
			if lives[end].exhausted {
				exhausted++
			}
		}
		// The small term keeps rounding from missing an exact half.
		if surviving *= 1 - float64(exhausted)/float64(len(lives)-first); surviving <= 0.5+1e-9 {
			return lives[first].length, true
		}
		young += end - first - exhausted
	}
	return 0, false
}
