package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// LimitsFunc returns every limit that a tenant's requests in a class meet under some policy. The
// tenant is empty for unverified callers, and the tenant or the class may no longer exist. Preview
// calls it once for each pair with traffic, and keeps nothing of the result, so tenants of one
// plan can share a slice.
type LimitsFunc func(tenant, class string) []policyrecord.Effective

// BlindSpot names a part of a change that a preview cannot estimate.
type BlindSpot string

// The blind spots.
const (
	// BlindBursts: a burst or a period is changed that bites within a minute, and requests are
	// taken to arrive evenly over each minute.
	BlindBursts BlindSpot = "bursts"
	// BlindConcurrency: a concurrency limit is changed, and how long requests last is not kept.
	BlindConcurrency BlindSpot = "concurrency"
	// BlindScopes: a user's, key's, address's or the deployment's rate is changed, and only
	// tenants' rates are replayed.
	BlindScopes BlindSpot = "scopes"
)

// PreviewTenants is how many tenants a preview lists.
const PreviewTenants = 100

// Preview estimates what a change of policy would have done. It replays each tenant's requests,
// admitted or refused for their rate, minute by minute under both policies. Requests keep the
// class and weight that they had, and callers' retries count as demand.
type Preview struct {
	// Range is the last 24 hours, or as much of them as is kept by the minute.
	Range
	// Estimate sums over all Active tenants.
	Estimate
	Active int
	// Worse and Better count the tenants who would be refused more, and less, than now.
	Worse, Better int
	// Tenants lists those who would be refused under either policy, the worst affected first.
	Tenants    []Impact
	BlindSpots []BlindSpot
	// Gaps are the times in the range of which some is missing.
	Gaps []Event
}

// Estimate counts requests, and how many of them would have been refused.
type Estimate struct {
	Requests int64
	// Live and Proposed are the refusals under each policy.
	Live, Proposed int64
	// Observed is how many more the proposed policy would refuse but for observe mode.
	Observed int64
}

// Impact is one tenant's part of a preview.
type Impact struct {
	Tenant string
	Estimate
	// Minutes is in how many minutes the proposed policy would have refused, or observed, any.
	Minutes int
}

// Preview replays the last 24 hours under the live and the proposed policy. Fixed windows are
// aligned to zone.
func (r *Recorder) Preview(ctx context.Context, live, proposed LimitsFunc, zone *time.Location) (Preview, error) {
	return query(ctx, r, drainCounts, func(v *view) (Preview, error) {
		span := v.resolve(Range{From: later(v.now.Add(-day), v.stored.Pruned.Detail)})
		_, offset := v.now.In(cmp.Or(zone, time.UTC)).Zone()
		replay := &replay{live: live, proposed: proposed, offsetMinutes: int64(offset / 60)}
		if err := v.demand(span, replay.add); err != nil {
			return Preview{}, err
		}
		replay.finishTenant()
		preview := replay.preview
		slices.Sort(preview.BlindSpots)
		gaps, err := v.gaps(span)
		preview.Range, preview.Gaps = span, gaps
		return preview, err
	})
}

// demand visits the requests that met the tenants' rates: one tenant after another, and each
// tenant's oldest first.
func (v *view) demand(span Range, visit func(*Count)) error {
	queries := []CountQuery{
		{Set: Admissions, Range: span, Coarsest: time.Minute},
		{Set: Refusals, Kind: Refused, Code: enforce.RateLimited, Range: span, Coarsest: time.Minute},
	}
	unwritten := map[string][]*Count{}
	for _, q := range queries {
		v.unwritten(q, func(c *Count) { unwritten[c.Tenant] = append(unwritten[c.Tenant], c) })
	}
	var waiting []*Count
	catchUp := func(to time.Time) {
		for ; len(waiting) > 0 && waiting[0].Start.Before(to); waiting = waiting[1:] {
			visit(waiting[0])
		}
	}
	begin := func(tenant string) {
		catchUp(span.To)
		waiting = unwritten[tenant]
		delete(unwritten, tenant)
		slices.SortStableFunc(waiting, func(a, b *Count) int { return a.Start.Compare(b.Start) })
	}
	tenant, begun := "", false
	err := v.reader.CountsByTenant(queries, func(c *Count) {
		if !begun || c.Tenant != tenant {
			tenant, begun = c.Tenant, true
			begin(tenant)
		}
		catchUp(c.Start)
		visit(c)
	})
	for tenant := range unwritten {
		begin(tenant)
	}
	catchUp(span.To)
	return err
}

func (p *Preview) add(impact Impact) {
	p.Active++
	p.Requests += impact.Requests
	p.Live += impact.Live
	p.Proposed += impact.Proposed
	p.Observed += impact.Observed
	switch {
	case impact.Proposed > impact.Live:
		p.Worse++
	case impact.Proposed < impact.Live:
		p.Better++
	}
	if impact.Live+impact.Proposed+impact.Observed > 0 {
		p.Tenants = keepBest(p.Tenants, impact, PreviewTenants, byHarm)
	}
}

func byHarm(a, b Impact) int {
	// Those whom the change leaves as they are come last, after those whom it helps.
	rank := func(i Impact) int { return [...]int{1, 0, 2}[cmp.Compare(i.Proposed, i.Live)+1] }
	change := func(i Impact) int64 { return max(i.Proposed-i.Live, i.Live-i.Proposed) }
	return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(change(b), change(a)),
		cmp.Compare(b.Proposed+b.Observed, a.Proposed+a.Observed), strings.Compare(a.Tenant, b.Tenant))
}
