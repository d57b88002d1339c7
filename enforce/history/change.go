package history

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// rateChange is what a proposed policy does to the tenant's rates that one class meets.
type rateChange struct {
	// rates are the proposed ones.
	rates []policyrecord.Effective
	// A change can both tighten and loosen, or, in observe mode, do neither.
	changed, tightens, loosens bool
	// across is set if one of the rates is shared with other classes.
	across bool
	// narrower is set if a rate that is not replayed, such as a user's, can refuse too.
	narrower bool
}

// limitsID tells apart the results of a LimitsFunc without reading them.
type limitsID struct {
	first  *policyrecord.Effective
	length int
}

func idOf(limits []policyrecord.Effective) limitsID {
	if len(limits) == 0 {
		return limitsID{}
	}
	return limitsID{&limits[0], len(limits)}
}

func changeBetween(live, proposed []policyrecord.Effective) *rateChange {
	before, after := tenantRates(live), tenantRates(proposed)
	return &rateChange{
		rates: after, tightens: stricter(after, before), loosens: stricter(before, after),
		changed: !slices.EqualFunc(before, after, func(a, b policyrecord.Effective) bool {
			return a.Class == b.Class && a.Observed == b.Observed && sameRate(&a, &b)
		}),
		across: slices.ContainsFunc(after, func(l policyrecord.Effective) bool { return l.Class == "" }),
		narrower: slices.ContainsFunc(proposed, func(l policyrecord.Effective) bool {
			return l.HasRate && !l.Observed && l.Scope != policyrecord.ScopeTenant && l.Level != policyrecord.LevelDeployment &&
				l.Scope != policyrecord.ScopeDeployment
		}),
	}
}

func tenantRates(limits []policyrecord.Effective) []policyrecord.Effective {
	return slices.DeleteFunc(slices.Clone(limits), func(l policyrecord.Effective) bool {
		return !l.HasRate || l.Scope != policyrecord.ScopeTenant
	})
}

func sameRate(a, b *policyrecord.Effective) bool {
	return a.Rate == b.Rate && a.Burst == b.Burst && a.Algorithm == b.Algorithm
}

// stricter reports whether one of the rates may refuse what the others would admit.
func stricter(rates, others []policyrecord.Effective) bool {
	return slices.ContainsFunc(rates, func(rate policyrecord.Effective) bool {
		return !rate.Observed && !slices.ContainsFunc(others, func(other policyrecord.Effective) bool {
			return !other.Observed && other.Class == rate.Class && other.Algorithm == rate.Algorithm &&
				other.Burst <= rate.Burst && perMinute(other.Rate) <= perMinute(rate.Rate)
		})
	})
}

// findBlindSpots looks at the limits that one policy has and the other has not.
func (p *Preview) findBlindSpots(limits, others []policyrecord.Effective) {
	for i := range limits {
		limit, other := &limits[i], &policyrecord.Effective{}
		for j := range others {
			if others[j].Scope == limit.Scope && others[j].Level == limit.Level && others[j].Observed == limit.Observed {
				other = &others[j]
			}
		}
		p.blindIf(limit.HasConcurrency && (!other.HasConcurrency || limit.Concurrency != other.Concurrency), BlindConcurrency)
		p.blindIf(limit.HasRate && limit.Scope != policyrecord.ScopeTenant && !sameRate(limit, other), BlindScopes)
	}
}

func (p *Preview) blindIf(blind bool, spot BlindSpot) {
	if blind && !slices.Contains(p.BlindSpots, spot) {
		p.BlindSpots = append(p.BlindSpots, spot)
	}
}
