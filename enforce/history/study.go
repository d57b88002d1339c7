package history

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Counts visits rows that together cover the query's range once, in no order. The Count is valid
// only during the call, and one may come in several parts.
func (r *Recorder) Counts(ctx context.Context, q CountQuery, visit func(*Count)) error {
	if q.Set == Routes {
		r.drainRoutes()
	}
	_, err := query(ctx, r, drainCounts, func(v *view) (struct{}, error) {
		q.Range = v.resolve(q.Range)
		return struct{}{}, v.counts(q, visit)
	})
	return err
}

// OfRefusals reports whether a count of Routes is of refused requests.
func (k *CountKey) OfRefusals() bool { return k.Code == refusedCode }

// LatestEpisodesOfEach is LatestEpisodes for several filters, in one reading.
func (r *Recorder) LatestEpisodesOfEach(ctx context.Context, filters []Filter, limit int) ([][]*Episode, error) {
	return query(ctx, r, drainCounts, func(v *view) (found [][]*Episode, err error) {
		found = make([][]*Episode, len(filters))
		for i := 0; i < len(filters) && err == nil; i++ {
			filter := filters[i]
			filter.Range = v.resolve(filter.Range)
			found[i], err = v.episodes(&filter, anyEpisode, limit)
		}
		return found, err
	})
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

// Rehearsal runs one tenant's minutes through its rates, as a Preview does.
type Rehearsal struct {
	// Evenly and AtOnce are how many Requests the rates refuse or observe, if each minute's are
	// spread over it, and if they all come in one instant.
	Requests, Evenly, AtOnce int64

	evenly, atOnce []meter
	offsetMinutes  int64
}

// NewRehearsal meters the tenant's rates among the limits. Fixed windows are aligned to now's zone.
func NewRehearsal(limits []policyrecord.Effective, now time.Time) *Rehearsal {
	_, offset := now.Zone()
	rates := tenantRates(limits)
	return &Rehearsal{evenly: addMeters(nil, rates, false), atOnce: addMeters(nil, rates, true), offsetMinutes: int64(offset / 60)}
}

// Add takes a minute that is no earlier than the last.
func (r *Rehearsal) Add(c *Count) {
	over := func(meters []meter) int64 {
		refused, observed := spend(meters, c.Start.Unix()/60+r.offsetMinutes, c)
		return refused + observed
	}
	r.Requests, r.Evenly, r.AtOnce = r.Requests+c.Requests, r.Evenly+over(r.evenly), r.AtOnce+over(r.atOnce)
}
