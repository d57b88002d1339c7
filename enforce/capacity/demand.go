package capacity

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Deployment stands for all classes together, where a class is named.
const Deployment = ""

// demands works out what one policy lets the callers of a census ask for.
type demands struct {
	policy   *policyrecord.Policy
	replicas int64
	plans    map[string]int64
	// overrides is by class.
	overrides map[string][]evidence.Override
}

// demand is an amount, and whether a limit that all callers share bounds its concurrency.
type demand struct {
	amount
	sharedSlots bool
}

// newDemands counts a plan that has no tenants as having one, since a tenant can be moved to it
// with nothing shown. A policy with no plans likewise has one tenant at least.
func newDemands(policy *policyrecord.Policy, census Census) demands {
	d := demands{policy, int64(max(1, census.Replicas)), map[string]int64{}, map[string][]evidence.Override{}}
	for plan, tenants := range census.Plans {
		d.plans[d.known(plan)] += tenants
	}
	for plan := range policy.Plans {
		d.plans[plan] = max(1, d.plans[plan])
	}
	if len(policy.Plans) == 0 {
		d.plans[""] = max(1, d.plans[""])
	}
	for _, o := range census.Overrides {
		o.Plan = d.known(o.Plan)
		d.overrides[o.Class] = append(d.overrides[o.Class], o)
	}
	return d
}

func (d demands) known(plan string) string {
	if d.policy.Plans[plan] == nil {
		return ""
	}
	return plan
}

// class is where the requests of a class go under this policy, which may not have it.
func (d demands) class(name string) *policyrecord.Class {
	return cmp.Or(d.policy.Classes[name], d.policy.Classes[policyrecord.DefaultClass])
}

func (d demands) of(name string) demand {
	if name == Deployment {
		return d.total()
	}
	class := d.class(name)
	allowed, overridden := nothing(), map[string]int64{}
	for _, o := range d.overrides[class.Name] {
		allowed = allowed.plus(d.bound(class, o.Plan, o.Limits, policyrecord.ScopeTenant))
		overridden[o.Plan]++
	}
	for plan, tenants := range d.plans {
		allowed = allowed.plus(d.bound(class, plan, nil, policyrecord.ScopeTenant).times(max(0, tenants-overridden[plan])))
	}
	if d.takesStrangers(class) {
		allowed = amount{}
	}
	shared := d.bound(class, "", nil, policyrecord.ScopeDeployment)
	return demand{allowed.within(shared), shared.slots != nil}
}

func (d demands) takesStrangers(class *policyrecord.Class) bool {
	return !class.Background && !d.policy.NeedsCredential(class)
}

// bound is the tightest of the enforced limits of one scope, at the most that adaptation makes of them.
func (d demands) bound(class *policyrecord.Class, plan string, override policyrecord.Limits, scope policyrecord.Scope) (tightest amount) {
	applying := d.policy.Applying(class, plan, override)
	for _, e := range applying {
		if e.Observed || e.Scope != scope {
			continue
		}
		if class.Adaptive != nil && e.Scales() {
			e = e.Times(class.Adaptive.Max, class.Heaviest())
		}
		var stated evidence.Load
		if e.HasRate {
			stated.Rate = &e.Rate
		}
		if e.HasConcurrency {
			stated.Concurrency = &e.Concurrency
		}
		allowed := amountOf(stated)
		if e.Counted == policyrecord.PerInstance {
			allowed = allowed.times(d.replicas)
		}
		tightest = tightest.within(allowed)
	}
	// A request that is only observed to be over a limit or a bound spends no enforced rate.
	if class.Mode == policyrecord.Observe && class.Inspects() || slices.ContainsFunc(applying, func(e policyrecord.Effective) bool {
		return e.Observed && e.Level == policyrecord.LevelClass
	}) {
		tightest.perSecond = nil
	}
	return tightest
}

// total adds up the classes. Each limit across classes caps the sum of those that it holds.
func (d demands) total() demand {
	across := &policyrecord.Class{Mode: policyrecord.Enforce}
	byPlans := nothing()
	for plan, tenants := range d.plans {
		byPlans = byPlans.plus(d.bound(across, plan, nil, policyrecord.ScopeTenant).times(tenants))
	}
	shared := d.bound(across, "", nil, policyrecord.ScopeDeployment)
	underBoth, underShared, underNeither, allShared := nothing(), nothing(), nothing(), true
	for name, class := range d.policy.Classes {
		own := d.of(name).amount
		if class.IsExempt(policyrecord.ExemptDeployment) {
			underNeither, allShared = underNeither.plus(own), false
			continue
		}
		if class.Mode == policyrecord.Observe && own.perSecond == nil {
			underNeither.perSecond = nil
		}
		if class.IsExempt(policyrecord.ExemptPlan) || class.Background || d.takesStrangers(class) {
			underShared = underShared.plus(own)
		} else {
			underBoth = underBoth.plus(own)
		}
	}
	return demand{underBoth.within(byPlans).plus(underShared).within(shared).plus(underNeither), allShared && shared.slots != nil}
}

// weights is what a class counts its requests at.
type weights struct {
	Routes map[string]int64 `json:"routes,omitempty"`
	// Per is the work in a request that counts as one more of it, and Most how many it can count as.
	// Both are zero for a class that does not weigh by work.
	Per  int64 `json:"per,omitempty"`
	Most int64 `json:"most,omitempty"`
}

func weightsOf(class *policyrecord.Class) weights {
	w, heaviest := weights{Routes: map[string]int64{}}, int64(1)
	for _, route := range class.Routes {
		w.Routes[route.Match+" "+route.Host+" "+string(route.Credential)] = route.Weight
		heaviest = max(heaviest, route.Weight)
	}
	if class.Weigh != nil {
		w.Per, w.Most = class.Weigh.Per, class.Heaviest()/heaviest
	}
	return w
}

// lighterBy is how many times more requests a unit buys under next, on the route that changes most.
// It is 1 if none becomes lighter.
func (w weights) lighterBy(next weights) *big.Rat {
	most := big.NewRat(1, 1)
	for route, weight := range next.Routes {
		if was := big.NewRat(w.Routes[route], weight); was.Cmp(most) > 0 {
			most = was
		}
	}
	switch {
	case w.Per > 0 && next.Per == 0:
		most.Mul(most, big.NewRat(w.Most, 1))
	case w.Per > 0 && next.Per > w.Per:
		most.Mul(most, least(big.NewRat(next.Per, w.Per), big.NewRat(w.Most, 1)))
	}
	return most
}
