package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// LimitsFunc returns every limit that a tenant's requests in a class meet under some policy. The
// tenant is empty for unverified callers, and the tenant or the class may no longer exist. Preview
// calls it once for each pair with traffic, and reads a slice once however often it is returned, so
// tenants of one plan should share one, and it must not change.
type LimitsFunc func(tenant, class string) []policyrecord.Effective

// BlindSpot names a part of a change that a preview cannot estimate.
type BlindSpot string

// The blind spots.
const (
	// BlindBursts: the estimate is a range, since how requests arrived within a minute is not kept.
	BlindBursts BlindSpot = "bursts"
	// BlindConcurrency: a concurrency limit is changed, and how long requests last is not kept.
	BlindConcurrency BlindSpot = "concurrency"
	// BlindScopes: a user's, key's, address's or the deployment's rate is changed, and only
	// tenants' rates are replayed.
	BlindScopes BlindSpot = "scopes"
)

// PreviewTenants is how many tenants a preview lists.
const PreviewTenants = 100

// Preview estimates what a change of policy would have done. Where a tenant's rates change, it
// replays the requests that were admitted or refused for their rate; elsewhere the record stands.
// Requests keep the class and weight that they had, and callers' retries count as demand.
type Preview struct {
	// Range is the last 24 hours, or as much of them as is kept by the minute.
	Range
	// Estimate sums over all Active tenants.
	Estimate
	Active int
	// Worse and Better count the tenants who may be refused more, and less, than now. The record
	// leaves no doubt about SurelyWorse and SurelyBetter of them.
	Worse, Better, SurelyWorse, SurelyBetter int
	// Tenants lists those who were refused or may be, the worst affected first.
	Tenants    []Impact
	BlindSpots []BlindSpot
	// Gaps are the times in the range of which some is missing.
	Gaps []Event
}

// Estimate counts requests, and how many of them were and would have been refused for their rate.
type Estimate struct {
	Requests int64
	// Live is from the record, whichever policy was live at the time.
	Live int64
	// Proposed takes each minute's requests to be spread evenly, and ProposedMost to come all at once.
	Proposed, ProposedMost int64
	// Observed and ObservedMost are how many more the changed rates would refuse but for observe mode.
	Observed, ObservedMost int64
}

func (e *Estimate) add(other Estimate) {
	e.Requests += other.Requests
	e.Live += other.Live
	e.Proposed += other.Proposed
	e.ProposedMost += other.ProposedMost
	e.Observed += other.Observed
	e.ObservedMost += other.ObservedMost
}

// Impact is one tenant's part of a preview.
type Impact struct {
	Tenant string
	Estimate
	effect effect
}

// effect is what a change does to a tenant, in the reverse of the order in which they are listed.
type effect int

const (
	untouched effect = iota
	better
	worse
)

// Preview compares the last 24 hours with what the proposed policy would have made of them. Fixed
// windows are aligned to zone.
func (r *Recorder) Preview(ctx context.Context, live, proposed LimitsFunc, zone *time.Location) (Preview, error) {
	return query(ctx, r, drainCounts, func(v *view) (Preview, error) {
		span := v.lastDay()
		_, offset := v.now.In(cmp.Or(zone, time.UTC)).Zone()
		replay := &replay{
			live: live, proposed: proposed, offsetMinutes: int64(offset / 60),
			changes: map[[2]limitsID]*rateChange{}, waiting: map[string][]classDay{},
		}
		demand := v.demand(span)
		if err := demand.loads(replay.sum); err != nil {
			return Preview{}, err
		}
		if err := demand.counts(slices.Collect(maps.Keys(replay.waiting)), replay.add); err != nil {
			return Preview{}, err
		}
		replay.settle()
		preview := replay.preview
		preview.blindIf(preview.Proposed != preview.ProposedMost || preview.Observed != preview.ObservedMost, BlindBursts)
		slices.Sort(preview.BlindSpots)
		gaps, err := v.gaps(span)
		preview.Range, preview.Gaps = span, gaps
		return preview, err
	})
}

func (p *Preview) include(impact Impact) {
	p.Active++
	p.add(impact.Estimate)
	switch impact.effect {
	case worse:
		if p.Worse++; impact.Proposed > impact.Live {
			p.SurelyWorse++
		}
	case better:
		if p.Better++; impact.ProposedMost < impact.Live {
			p.SurelyBetter++
		}
	}
	if impact.Live+impact.ProposedMost+impact.ObservedMost > 0 {
		p.Tenants = keepBest(p.Tenants, impact, PreviewTenants, byHarm)
	}
}

func byHarm(a, b Impact) int {
	change := func(i Impact) int64 { return max(i.ProposedMost-i.Live, i.Live-i.Proposed) }
	if order := cmp.Or(cmp.Compare(b.effect, a.effect), cmp.Compare(change(b), change(a)),
		cmp.Compare(b.ProposedMost+b.ObservedMost, a.ProposedMost+a.ObservedMost)); order != 0 {
		return order
	}
	return strings.Compare(a.Tenant, b.Tenant)
}
