package enforce

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// loweredSuffix names the second check that stands beside a limit while its class is lowered.
const loweredSuffix = ".lowered"

// Lowered says whether the limit is one that load has put beside a stated one.
func (l *Limit) Lowered() bool { return l.Multiplier != 0 && l.Multiplier < policyrecord.AsStated }

// adaptedLimits is a class's own limits under one multiplier.
type adaptedLimits struct {
	multiplier policyrecord.Multiplier
	own        []*Limit
}

// bindGauges gives the version's classes their gauges. It must not be in use yet.
func (g *Gate) bindGauges(v *Version) {
	for name, c := range v.classes {
		if c.Adaptive != nil {
			c.gauge = g.Gauges.Of(name)
		}
		if c.Objective.P95 > 0 {
			c.throughput = g.Throughputs.Of(name)
		}
	}
}

// ownLimits returns the class's limits in a set, under the multiplier in force. A raised limit takes
// the place of the stated one, on the same counter, which is restated when it is next spent. A
// lowered one has a counter of its own, so the stated one still says what is the caller's fault.
func (c *class) ownLimits(set *limitSet, v *Version, now time.Time) []*Limit {
	if c.gauge == nil || set == c.test {
		return set.own
	}
	multiplier := c.gauge.Multiplier(now, c.Adaptive)
	if multiplier == policyrecord.AsStated {
		return set.own
	}
	if adapted := set.adapted.Load(); adapted != nil && adapted.multiplier == multiplier {
		return adapted.own
	}
	own := slices.Clone(set.own)
	for i, stated := range set.own {
		effective := stated.Times(multiplier, c.Heaviest())
		if !stated.Scales() || effective == stated.Effective {
			continue
		}
		adapted := *stated
		adapted.Effective, adapted.Multiplier, adapted.stated = effective, multiplier, stated
		if adapted.Lowered() {
			adapted.Name += loweredSuffix
			adapted.id, own = tenant.Hash(adapted.Name), append(own, &adapted)
			if adapted.place == limit.InGlobal { // The load is this deployment's.
				adapted.place, adapted.Counted = limit.InDeployment, policyrecord.PerDeployment
			}
		} else {
			own[i] = &adapted
		}
		adapted.rule = limit.NewRule(adapted.id, adapted.Effective, v.Policy.Deployment.Zone)
	}
	set.adapted.Store(&adaptedLimits{multiplier, own})
	return own
}

// noteAdapted counts the demand that a request's checks show, and corrects their waits.
func noteAdapted(now time.Time, matches []Match, checks []Check) {
	for _, match := range matches {
		c := match.class
		if c.gauge == nil {
			continue
		}
		wanted := false
		for i := range checks {
			if check := &checks[i]; (check.OverRate || check.OverSlots) && check.Limit.Class == c.Name && check.Limit.Scales() {
				wanted = true
				c.allowForSlowerRefill(now, check)
			}
		}
		if wanted {
			c.gauge.CountDemand()
		}
	}
}

// allowForSlowerRefill lengthens a wait just after a step up. A refusal restates no counter, so a
// bucket goes on refilling at the rate under which it was last spent.
func (c *class) allowForSlowerRefill(now time.Time, check *Check) {
	adapted := check.Limit
	if adapted.stated == nil || check.Wait == 0 || adapted.Algorithm.IsWindow() {
		return
	}
	unitsAt := func(multiplier policyrecord.Multiplier) float64 {
		if !adapted.Lowered() {
			multiplier = max(multiplier, policyrecord.AsStated)
		}
		return float64(adapted.stated.Times(multiplier, 0).Rate.Units)
	}
	// A bucket that was last spent before this would have room by now.
	refill := float64(adapted.Rate.Period) * float64(c.Heaviest()) / unitsAt(c.Adaptive.Min)
	lowest := c.gauge.LowestSince(now.Add(-time.Duration(min(refill, float64(policyrecord.MaxRefill)))))
	if slower := float64(adapted.Rate.Units) / unitsAt(lowest); slower > 1 {
		check.Wait = time.Duration(float64(check.Wait+time.Microsecond) * slower)
	}
}
