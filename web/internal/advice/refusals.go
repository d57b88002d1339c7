package advice

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

const (
	// Listed bounds each list of refusal rates.
	Listed = 20
	// RouteEpisodes bounds the episodes that are read to say why routes were refused.
	RouteEpisodes = 10_000
)

// Rate is some requests, and those of them that were refused.
type Rate struct {
	Requests, Refused int64
	// Customer, Capacity and Request split Refused by whose limit or fault it was. A route's may add
	// up to less.
	Customer, Capacity, Request Part
}

// Part is the refusals of one party.
type Part struct {
	Count int64
	// Code is the commonest reason among them.
	Code enforce.Reason
	most int64
}

// Unsplit counts the refusals whose episodes were not read.
func (r *Rate) Unsplit() int64 {
	return r.Refused - r.Customer.Count - r.Capacity.Count - r.Request.Count
}

// add takes all the refusals of one code.
func (r *Rate) add(code enforce.Reason, count int64) {
	part := &r.Capacity
	switch (&history.Episode{Cause: history.Cause{Code: code}}).Party() {
	case history.PartyCustomer:
		part = &r.Customer
	case history.PartyRequest:
		part = &r.Request
	}
	if part.Count += count; count > part.most {
		part.Code, part.most = code, count
	}
}

func rateOf(totals history.Totals) Rate {
	rate := Rate{Requests: totals.Admitted + totals.Refused, Refused: totals.Refused}
	for _, reason := range totals.Reasons {
		rate.add(enforce.Reason(reason.Name), reason.Refused)
	}
	return rate
}

// TenantRate is a tenant's Rate. The empty id stands for unverified callers.
type TenantRate struct {
	Tenant string
	Rate
}

// RouteRate is a route's Rate.
type RouteRate struct {
	history.RouteKey
	Rate
}

// Refusals is the refusal rates of a range. Each list has the most refused first.
type Refusals struct {
	history.Range
	Rate
	Tenants []TenantRate
	Routes  []RouteRate
	// TenantCount and RouteCount are how many had a refusal, listed or not.
	TenantCount, RouteCount int
	// RouteRange is the whole hours of the range for which traffic by route is kept.
	RouteRange history.Range
	Gaps       []history.Event
}

// Refusals returns the rates of a range, which is widened to whole hours if it begins over a day ago.
func (a *Adviser) Refusals(ctx context.Context, span history.Range) (Refusals, error) {
	if a.node.Clock.Since(span.From) > day {
		span = wholeHours(span)
	}
	all, err := a.node.History.Totals(ctx, history.Selection{Range: span})
	if err != nil {
		return Refusals{}, err
	}
	r := Refusals{Range: all.Range, Rate: rateOf(all), TenantCount: all.TenantCount, Gaps: all.Gaps}
	for _, tally := range all.Tenants[:min(len(all.Tenants), Listed)] {
		own, err := a.node.History.Totals(ctx, history.Selection{Tenant: tally.Name, Unverified: tally.Name == "", Range: r.Range})
		if err != nil {
			return Refusals{}, err
		}
		r.Tenants = append(r.Tenants, TenantRate{tally.Name, rateOf(own)})
	}
	err = r.addRoutes(ctx, a.node.History)
	return r, err
}

func wholeHours(span history.Range) history.Range {
	return history.Range{From: span.From.Truncate(time.Hour), To: span.To.Add(time.Hour - 1).Truncate(time.Hour)}
}

func (r *Refusals) addRoutes(ctx context.Context, recorded *history.Recorder) error {
	hours, routes := wholeHours(r.Range), map[history.RouteKey]*RouteRate{}
	r.RouteRange = history.Range{From: hours.To, To: hours.To}
	err := recorded.Counts(ctx, history.CountQuery{Set: history.Routes, Range: hours, Coarsest: time.Hour}, func(c *history.Count) {
		key := history.RouteKey{Class: c.Class, Route: c.Tenant}
		route := routes[key]
		if route == nil {
			route = &RouteRate{RouteKey: key}
			routes[key] = route
		}
		if route.Requests += c.Requests; c.OfRefusals() {
			route.Refused += c.Requests
		}
		if c.Start.Before(r.RouteRange.From) {
			r.RouteRange.From = c.Start
		}
	})
	if err != nil {
		return err
	}
	episodes, err := recorded.LatestEpisodes(ctx, history.Filter{Kind: history.Refused, Range: r.RouteRange}, RouteEpisodes)
	reasons := map[history.RouteKey]map[enforce.Reason]int64{}
	for _, e := range episodes {
		key := history.RouteKey{Class: e.Class, Route: e.Route}
		if reasons[key] == nil {
			reasons[key] = map[enforce.Reason]int64{}
		}
		reasons[key][e.Code] += e.Count
	}
	for key, route := range routes {
		for _, code := range slices.Sorted(maps.Keys(reasons[key])) {
			route.add(code, reasons[key][code])
		}
		// Episodes are stored sooner than a route's counts are.
		behind := max(0, -route.Unsplit())
		if route.Requests, route.Refused = route.Requests+behind, route.Refused+behind; route.Refused > 0 {
			r.Routes = append(r.Routes, *route)
		}
	}
	slices.SortFunc(r.Routes, func(a, b RouteRate) int {
		return cmp.Or(cmp.Compare(b.Refused, a.Refused), cmp.Compare(a.Class, b.Class), cmp.Compare(a.Route, b.Route))
	})
	r.RouteCount, r.Routes = len(r.Routes), r.Routes[:min(len(r.Routes), Listed)]
	return err
}
