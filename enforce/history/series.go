package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// Selection selects traffic for a chart or for totals. An empty field matches everything.
type Selection struct {
	Tenant string
	// Unverified selects the callers with no tenant.
	Unverified bool
	Class      string
	// Code and Kind leave out all other requests, the admitted too.
	Code enforce.Reason
	Kind Kind
	Range
}

func (s Selection) countQuery(span Range, coarsest time.Duration) CountQuery {
	return CountQuery{
		OneTenant: s.Tenant != "" || s.Unverified, Tenant: s.Tenant, Class: s.Class, Kind: s.Kind, Code: s.Code,
		Range: span, Coarsest: coarsest,
	}
}

// The sizes of a series.
const (
	usualPoints = 200
	maxPoints   = 1500
)

// Series is traffic over time, with a point for every step, silent ones too.
type Series struct {
	Range
	Step   time.Duration
	Points []Point
	// Events is the timeline of the range, gaps included.
	Events []Event
}

// Point is the traffic of one step.
type Point struct {
	Start time.Time
	Traffic
	// Reasons splits Refused and Late by code; nil if there are none.
	Reasons map[enforce.Reason]int64
}

// Series returns points for a chart. The step is the first of 1, 5, 15 and 30 minutes, 1, 3 and 6
// hours, and whole days, that is at least the one asked for and gives at most 1,500 points; zero
// asks for at most 200. A tenant's series that begins over 48 hours ago has steps of an hour or more.
func (r *Recorder) Series(ctx context.Context, selection Selection, step time.Duration) (Series, error) {
	return query(ctx, r, drainCounts, func(v *view) (series Series, err error) {
		span := v.resolve(selection.Range)
		q := selection.countQuery(span, time.Minute)
		if step <= 0 {
			step = span.To.Sub(span.From) / usualPoints
		}
		step = max(step, span.To.Sub(span.From)/(maxPoints-1))
		if q.OneTenant && v.hourly(span) {
			step = max(step, time.Hour)
		}
		series.Step = roundStep(step)
		q.Coarsest = min(series.Step, time.Hour)
		q.Range = span.widened(q.Coarsest)
		series.Range = q.Range
		for start := q.From; start.Before(q.To); start = start.Add(series.Step) {
			series.Points = append(series.Points, Point{Start: start})
		}
		err = v.traffic(q, func(c *Count) { series.Points[c.Start.Sub(q.From)/series.Step].add(c) })
		if err != nil {
			return Series{}, err
		}
		series.Events, err = v.events(q.Range)
		return series, err
	})
}

func roundStep(least time.Duration) time.Duration {
	for _, minutes := range [...]time.Duration{1, 5, 15, 30, 60, 180, 360} {
		if step := minutes * time.Minute; step >= least {
			return step
		}
	}
	return (min(least, 366*day) + day - 1).Truncate(day)
}

func (p *Point) add(c *Count) {
	p.Traffic.add(c.Kind, c.Requests, c.Units)
	if c.Kind == Refused || c.Kind == Late {
		if p.Reasons == nil {
			p.Reasons = map[enforce.Reason]int64{}
		}
		p.Reasons[c.Code] += c.Requests
	}
}

// TopTenants is how many tenants Totals lists.
const TopTenants = 50

// Totals sums a range. Each list has the most refused first.
type Totals struct {
	Range
	Traffic
	// Hourly says that Admitted and Units cover the whole hours that the range touches.
	Hourly bool
	// Reasons is named by code, and leaves the admitted out.
	Reasons, Classes []Share
	// Tenants counts the requests of the selection's Kind, or else the refused. The empty name
	// stands for unverified callers. TenantCount is how many there are, listed or not.
	Tenants     []Tally
	TenantCount int
	// Gaps are the times in the range of which some is missing.
	Gaps []Event
}

// Share is one reason's or one class's traffic.
type Share struct {
	Name string
	Traffic
}

// Totals sums traffic by reason, class and tenant.
func (r *Recorder) Totals(ctx context.Context, selection Selection) (Totals, error) {
	return query(ctx, r, drainCounts, func(v *view) (totals Totals, err error) {
		totals.Range = v.resolve(selection.Range)
		q := selection.countQuery(totals.Range, day)
		totals.Hourly = q.OneTenant && v.covered(q.Range) != q.Range
		err = v.traffic(q, func(c *Count) {
			totals.add(c.Kind, c.Requests, c.Units)
			totals.Classes = addShare(totals.Classes, c.Class, c)
			if c.Kind != Admitted {
				totals.Reasons = addShare(totals.Reasons, string(c.Code), c)
			}
		})
		if err != nil {
			return Totals{}, err
		}
		slices.SortFunc(totals.Classes, byRefusals)
		slices.SortFunc(totals.Reasons, byRefusals)
		if totals.Tenants, totals.TenantCount, err = v.topTenants(q); err != nil {
			return Totals{}, err
		}
		totals.Gaps, err = v.gaps(totals.Range)
		return totals, err
	})
}

func addShare(shares []Share, name string, c *Count) []Share {
	i := slices.IndexFunc(shares, func(s Share) bool { return s.Name == name })
	if i < 0 {
		i, shares = len(shares), append(shares, Share{Name: name})
	}
	shares[i].add(c.Kind, c.Requests, c.Units)
	return shares
}

func byRefusals(a, b Share) int {
	return cmp.Or(cmp.Compare(b.Refused+b.Late, a.Refused+a.Late), cmp.Compare(b.Observed, a.Observed),
		cmp.Compare(b.Admitted, a.Admitted), strings.Compare(a.Name, b.Name))
}

func (v *view) topTenants(q CountQuery) (top []Tally, count int, err error) {
	q.Set, q.Kind = Refusals, cmp.Or(q.Kind, Refused)
	if q.Kind == Admitted {
		q.Set, q.Range = Admissions, v.covered(q.Range)
	}
	unwritten := map[string]int64{}
	v.unwritten(q, func(c *Count) { unwritten[c.Tenant] += c.Requests })
	consider := func(tenant string, requests int64) {
		count++
		top = keepBest(top, Tally{Name: tenant, Count: requests + unwritten[tenant]}, TopTenants, byCount)
		delete(unwritten, tenant)
	}
	err = v.reader.RequestsByTenant(q, consider)
	for tenant := range unwritten {
		consider(tenant, 0)
	}
	return top, count, err
}

// keepBest adds a candidate to a sorted list that it holds to limit entries.
func keepBest[T any](best []T, candidate T, limit int, order func(a, b T) int) []T {
	if len(best) == limit && order(candidate, best[limit-1]) >= 0 {
		return best
	}
	place, _ := slices.BinarySearchFunc(best, candidate, order)
	return slices.Insert(best[:min(len(best), limit-1)], place, candidate)
}
