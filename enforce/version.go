package enforce

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// Version is a policy version, prepared for the request path. It is safe for concurrent use.
type Version struct {
	Number uint64
	Policy *policyrecord.Policy
	// ObservesAll is set when neither the deployment nor any class enforces anything.
	ObservesAll bool
	// Inspects is set if some class needs to look inside its requests, and ByHost if some route
	// names a host.
	Inspects, ByHost bool
	// HidesCosts is the policy's.
	HidesCosts bool

	// keepsOperations is set if some class does.
	keepsOperations bool
	// quotas has an entry for each plan with a hard quota.
	quotas map[string]*quotaLimits

	routes   route.Table[Match]
	classes  map[string]*class
	unrouted Match
	// across has the limits across classes, from none of which it is exempt.
	across *class
	// failures meters an address's failed credentials, at the rate of the deployment's address
	// limit but on a counter of its own, so that they cost the address's other callers nothing.
	failures *Limit
	// classOf finds the class of a class's limit, by the limit's id.
	classOf    map[uint64]*class
	overridden *xsync.Map[overrideKey, overriddenSet]
	// standIns has the limits that stand for bounds and for the identity source, made as needed.
	standIns *xsync.Map[standInKey, *Limit]
}

type class struct {
	*policyrecord.Class
	// plans has an entry for each plan, and one under "" for tenants with none.
	plans            map[string]*limitSet
	unverified, test *limitSet
	// billing is the class's place in billings, and inQuota set if its units are a quota's.
	billing int
	inQuota bool
	// gauge and circuit are nil unless the class adapts, or has a breaker, and a gate has bound them.
	gauge   *pressure.Gauge
	circuit *pressure.Circuit
	// throughput is nil unless the class has an objective.
	throughput *pressure.Throughput
}

type overrideKey struct {
	tenant uint64
	class  *class
}

// overriddenSet is good for as long as its tenant has not been replaced.
type overriddenSet struct {
	tenant *tenant.Tenant
	set    *limitSet
}

// Match is the class that a request is in, and the route that put it there.
type Match struct {
	// Route is empty for a request that matches none.
	Route  string
	Weight int64
	class  *class
}

// Class is the class that the request is in.
func (m Match) Class() *policyrecord.Class { return m.class.Class }

// Prepare makes a validated policy ready to decide requests.
func Prepare(number uint64, policy *policyrecord.Policy) (*Version, error) {
	v := &Version{
		Number: number, Policy: policy, ObservesAll: policy.Deployment.Mode == policyrecord.Observe, HidesCosts: policy.HidesCosts(),
		classes: map[string]*class{}, classOf: map[uint64]*class{}, quotas: map[string]*quotaLimits{},
		overridden: xsync.NewMap[overrideKey, overriddenSet](), standIns: xsync.NewMap[standInKey, *Limit](),
	}
	for name, plan := range policy.Plans {
		if limits := newQuotaLimits(plan.Quota, &policy.Deployment); limits != nil {
			v.quotas[name] = limits
		}
	}
	for name, stated := range policy.Classes {
		c := v.prepareClass(stated)
		v.classes[name] = c
		v.ObservesAll = v.ObservesAll && stated.Mode == policyrecord.Observe
		v.Inspects = v.Inspects || stated.Inspects()
		v.keepsOperations = v.keepsOperations || stated.KeepsOperations()
		for _, statedRoute := range stated.Routes {
			pattern, err := route.Parse(statedRoute.Match)
			if err != nil {
				return nil, fmt.Errorf("class %s: %w", name, err)
			}
			v.ByHost = v.ByHost || statedRoute.Host != ""
			needs := route.Where{Host: statedRoute.Host, Credential: string(statedRoute.Credential)}
			v.routes.Add(pattern, needs, Match{Route: statedRoute.Match, Weight: statedRoute.Weight, class: c})
		}
	}
	v.unrouted = Match{Weight: 1, class: v.classes[policyrecord.DefaultClass]}
	v.across = v.prepareClass(&policyrecord.Class{Mode: policyrecord.Observe})
	for _, outer := range v.across.unverified.outer {
		if outer.Scope == policyrecord.ScopeIP && outer.HasRate && !outer.Observed {
			rateOnly := outer.Effective
			rateOnly.HasConcurrency = false
			v.failures = newLimit(TooManyFailures, rateOnly, policy.Deployment.Zone)
		}
	}
	return v, nil
}

func (v *Version) prepareClass(stated *policyrecord.Class) *class {
	policy := v.Policy
	planless := policy.Applying(stated, "", nil)
	c := &class{
		Class:      stated,
		plans:      map[string]*limitSet{"": newLimitSet(policy, stated, planless, true)},
		unverified: newLimitSet(policy, stated, planless, false),
		test:       newLimitSet(policy, stated, policy.ForTestKeys(stated), true),
	}
	c.billing = slices.Index(billings[:], cmp.Or(stated.Billing, policyrecord.BillCompleted))
	c.inQuota = c.billing > 0 && !stated.IsExempt(policyrecord.ExemptPlan)
	c.test.ceiling = nil // The test limit is ceiling enough, and the class's is production's.
	for i, own := range c.test.own {
		if own.Scope == policyrecord.ScopeField { // Each tenant's test keys have counters of their own.
			c.test.own[i] = newLimit(own.Name+".test", own.Effective, policy.Deployment.Zone)
		}
	}
	for plan := range policy.Plans {
		c.plans[plan] = newLimitSet(policy, stated, policy.Applying(stated, plan, nil), true)
	}
	// An override may add a scope that the class itself does not limit.
	for _, suffix := range [...]string{"", ".user", ".key", ".ip", ".field", ".field.test", ".deployment", ".fallback"} {
		v.classOf[tenant.Hash(stated.Name+suffix)] = c
	}
	return c
}

// Limits returns every limit that a tenant meets in a class: the class's own, then those across
// classes. A nil tenant is a caller who proved none. It returns nil for an unknown class.
func (v *Version) Limits(className string, of *tenant.Tenant, now time.Time) []*Limit {
	c := v.classes[className]
	if c == nil {
		return nil
	}
	set := v.limitSet(c, of, now)
	return slices.Concat(set.own, set.outer)
}

func (v *Version) callersSet(c *class, caller *tenant.Caller, now time.Time) *limitSet {
	if caller.Test {
		return c.test
	}
	return v.limitSet(c, caller.Tenant, now)
}

func (v *Version) limitSet(c *class, of *tenant.Tenant, now time.Time) *limitSet {
	if of == nil {
		return c.unverified
	}
	for i := range of.Overrides {
		if override := &of.Overrides[i]; override.Class == c.Name && override.Active(now) {
			return v.overriddenSet(c, of, override.Limits)
		}
	}
	if set, known := c.plans[of.Plan]; known {
		return set
	}
	return c.plans[""]
}

func (v *Version) overriddenSet(c *class, of *tenant.Tenant, override policyrecord.Limits) *limitSet {
	key := overrideKey{of.Hash, c}
	if cached, _ := v.overridden.Load(key); cached.tenant == of {
		return cached.set
	}
	set := newLimitSet(v.Policy, c.Class, v.Policy.Applying(c.Class, of.Plan, override), true)
	v.overridden.Store(key, overriddenSet{of, set})
	return set
}

// rule returns the rule that a stored counter of a tenant, or of no tenant, is now under.
func (v *Version) rule(of *tenant.Tenant, id uint64, now time.Time) *limit.Rule {
	if v.failures != nil && v.failures.id == id {
		return v.failures.rule
	}
	if quota := v.quotaOf(of); quota != nil && quota.id == id {
		return quota.rule
	}
	if c := v.classOf[id]; c != nil {
		return cmp.Or(v.limitSet(c, of, now).rule(id), c.test.rule(id))
	}
	return cmp.Or(v.limitSet(v.across, of, now).rule(id), v.across.test.rule(id))
}
