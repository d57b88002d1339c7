package history

import (
	"context"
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
