package capacity

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Change is a change that loosens enforced limits.
type Change struct {
	// Before is the live policy and After the proposed one. They are the same for overrides alone.
	Before, After *policyrecord.Policy
	// Overrides are those asked for with it. One with no limits removes the tenant's own.
	Overrides []evidence.Override
	// Loosened has the paths of the settings that loosen each class. Those under Deployment loosen
	// every class.
	Loosened map[string][]string
	// Census is of the tenants as they stand.
	Census Census
}

// Judge sets each loosened class's demand, before and after, beside the capacity shown for it. The
// change has its evidence if every raise is Supported.
//
// A class that only limits across classes loosen, and that its own evidence does not cover, may
// rest on the deployment's. All such classes then make one raise, of the deployment's whole demand.
func Judge(r records.Reader, now time.Time, change Change) ([]evidence.Raise, error) {
	shown, err := inForce(r, now, change.Before, change.After)
	if err != nil {
		return nil, err
	}
	j := judge{newDemands(change.Before, change.Census), newDemands(change.After, change.Census.With(change.Overrides)), shown}
	loosened := change.byClass()
	var raises, resting []evidence.Raise
	var restingPaths []string
	for _, class := range slices.Sorted(maps.Keys(loosened)) {
		if raise := j.raise(class, loosened[class]); raise.Supported || !acrossClasses(raise.Paths) {
			raises = append(raises, raise)
		} else {
			resting, restingPaths = append(resting, raise), append(restingPaths, raise.Paths...)
		}
	}
	if resting == nil {
		return raises, nil
	}
	switch whole := j.raise(Deployment, restingPaths); {
	case whole.Supported:
		return append(raises, whole), nil
	case whole.Shown != nil:
		resting = append(resting, whole)
	}
	return append(raises, resting...), nil
}

func (c Change) byClass() map[string][]string {
	loosened := maps.Clone(c.Loosened)
	if everywhere, stated := loosened[Deployment]; stated {
		delete(loosened, Deployment)
		for class := range c.After.Classes {
			loosened[class] = slices.Concat(loosened[class], everywhere)
		}
	}
	return loosened
}

func acrossClasses(paths []string) bool {
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool {
		section, _, _ := strings.Cut(path, ".")
		return !slices.Contains([]string{"deployment", "plans", "identity"}, section)
	})
}

type judge struct {
	before, after demands
	shown         []evidence.Capacity
}

func (j judge) raise(class string, paths []string) evidence.Raise {
	raise := evidence.Raise{Class: class, Paths: slices.Compact(slices.Sorted(slices.Values(paths)))}
	before, after := j.before.of(class), j.after.of(class)
	if class != Deployment {
		// The evidence is in today's units, so requests that become lighter are counted in those.
		lighter := weightsOf(j.before.class(class)).lighterBy(weightsOf(j.after.class(class)))
		after.perSecond, raise.Reweighed = product(after.perSecond, lighter), exceeds(lighter, big.NewRat(1, 1))
		class = j.after.class(class).Name
	}
	raise.Before, raise.After, raise.Shown = before.load(), after.load(), about(class, j.shown)
	raise.Shortfall = shortfall(before, after, raise.Shown)
	raise.Supported = raise.Shortfall == ""
	return raise
}

func about(class string, all []evidence.Capacity) (shown []evidence.Capacity) {
	for _, each := range all {
		if each.Class == class {
			shown = append(shown, each)
		}
	}
	return shown
}

// shortfall is empty if the evidence covers whatever rises. If neither rate nor concurrency does,
// it must cover one of them. A rate with no limit passes only behind slots that all callers share.
func shortfall(before, after demand, shown []evidence.Capacity) evidence.Shortfall {
	most := amountOf(evidence.Most(shown))
	covers := func(capacity, wanted *big.Rat) bool { return capacity != nil && !exceeds(wanted, capacity) }
	needsRate, needsSlots := exceeds(after.perSecond, before.perSecond), exceeds(after.slots, before.slots)
	if needsRate && after.perSecond == nil && after.sharedSlots {
		needsRate, needsSlots = false, true
	}
	if !needsRate && !needsSlots {
		needsRate = after.slots == nil || after.perSecond != nil && !covers(most.slots, after.slots) && (most.perSecond != nil || most.slots == nil)
		needsSlots = !needsRate
	}
	switch {
	case needsRate && after.perSecond == nil, needsSlots && after.slots == nil:
		return evidence.NoLimit
	case len(shown) == 0:
		return evidence.NoEvidence
	case needsRate && !covers(most.perSecond, after.perSecond):
		return evidence.ShortRate
	case needsSlots && !covers(most.slots, after.slots):
		return evidence.ShortConcurrency
	}
	return ""
}

// Survey sets the demand of each class of a policy beside its capacity, as a raise that changes
// nothing. The deployment's comes last.
func Survey(r records.Reader, now time.Time, policy *policyrecord.Policy, census Census) ([]evidence.Raise, error) {
	shown, err := InForce(r, now, policy)
	if err != nil {
		return nil, err
	}
	standing := newDemands(policy, census)
	var survey []evidence.Raise
	for _, class := range append(policy.ClassNames(), Deployment) {
		survey = append(survey, judge{standing, standing, shown}.raise(class, nil))
	}
	return survey, nil
}
