package history

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// demand is the requests that met the tenants' rates.
type demand struct {
	reader    Reader
	queries   []CountQuery
	unwritten map[string][]*Count
	end       time.Time
}

func (v *view) demand(span Range) demand {
	d := demand{reader: v.reader, unwritten: map[string][]*Count{}, end: span.To, queries: []CountQuery{
		{Set: Admissions, Range: span, Coarsest: time.Minute},
		{Set: Refusals, Kind: Refused, Code: enforce.RateLimited, Range: span, Coarsest: time.Minute},
	}}
	for _, q := range d.queries {
		v.unwritten(q, func(c *Count) { d.unwritten[c.Tenant] = append(d.unwritten[c.Tenant], c) })
	}
	return d
}

// loads visits each tenant once. Several loads may be of one class.
func (d demand) loads(visit func(tenant string, loads []Load)) error {
	rest := maps.Clone(d.unwritten)
	whole := func(tenant string, loads []Load) {
		for _, c := range rest[tenant] {
			loads = append(loads, Load{Class: c.Class, Kind: c.Kind, Requests: c.Requests, Units: c.Units, Peak: c.Units})
		}
		delete(rest, tenant)
		visit(tenant, loads)
	}
	err := d.reader.LoadsByTenant(d.queries, whole)
	for tenant := range rest {
		whole(tenant, nil)
	}
	return err
}

// counts visits those of some tenants: one tenant after another, and each tenant's oldest first.
func (d demand) counts(tenants []string, visit func(*Count)) error {
	var waiting []*Count
	catchUp := func(to time.Time) {
		for ; len(waiting) > 0 && waiting[0].Start.Before(to); waiting = waiting[1:] {
			visit(waiting[0])
		}
	}
	var current string
	begin := func(tenant string) {
		catchUp(d.end)
		current, waiting = tenant, d.unwritten[tenant]
		delete(d.unwritten, tenant)
		slices.SortStableFunc(waiting, func(a, b *Count) int { return a.Start.Compare(b.Start) })
	}
	err := d.reader.CountsByTenant(d.queries, tenants, func(c *Count) {
		if c.Tenant != current {
			begin(c.Tenant)
		}
		catchUp(c.Start)
		visit(c)
	})
	for _, tenant := range tenants {
		begin(tenant)
	}
	catchUp(d.end)
	return err
}

// DemandLoads visits once each tenant that had requests admitted, or refused for their rate, in the
// range that a Preview covers. It returns that range.
func (r *Recorder) DemandLoads(ctx context.Context, visit func(tenant string, loads []Load)) (Range, error) {
	return query(ctx, r, drainCounts, func(v *view) (Range, error) {
		span := v.lastDay()
		return span, v.demand(span).loads(visit)
	})
}

// DemandCounts visits the minutes of those requests for some tenants: one tenant after another,
// and each tenant's oldest first.
func (r *Recorder) DemandCounts(ctx context.Context, tenants []string, visit func(*Count)) error {
	_, err := query(ctx, r, drainCounts, func(v *view) (struct{}, error) {
		return struct{}{}, v.demand(v.lastDay()).counts(tenants, visit)
	})
	return err
}

func (v *view) lastDay() Range {
	return v.resolve(Range{From: later(v.now.Add(-day), v.stored.Pruned.Detail)})
}
