package policyrecord

import "cmp"

// Applying returns every limit that a request in the class can meet, for a tenant with the given
// plan and override (either may be empty). The order is stable: the class's own (tenant, user,
// key, ip, field, deployment), the plan's across classes (tenant, user, key), then the deployment's (ip,
// deployment). The deployment's ip limit is for callers with no tenant only. A plan that the policy
// does not know adds nothing, and what the class is exempt from is left out.
func (p *Policy) Applying(class *Class, plan string, override Limits) []Effective {
	var applying []Effective
	for _, s := range p.stacks(class, plan, override) {
		e := s.effective()
		if !e.HasRate && !e.HasConcurrency {
			continue
		}
		if e.HasRate {
			// An override was checked against an earlier policy, whose rate may since have fallen.
			e.Burst = min(e.Burst, e.Rate.maxBurst())
		}
		applying = append(applying, e)
	}
	return applying
}

// ForTestKeys returns the limits that a test key meets in the class. First comes the test rate,
// which is always enforced. The class's field limit follows, and of the limits that all callers
// share only the concurrency, since a test request occupies the upstream like any other.
func (p *Policy) ForTestKeys(class *Class) []Effective {
	rate := p.Identity.TestRate
	limits := []Effective{{
		Level: LevelTest, Scope: ScopeTenant, Counted: PerDeployment,
		HasRate: true, Rate: rate, Algorithm: TokenBucket, Burst: rate.Units, RateFrom: LevelTest, BurstFrom: LevelTest,
	}}
	for _, e := range p.Applying(class, "", nil) {
		switch {
		case e.Scope == ScopeField:
			limits = append(limits, e)
		case e.Scope == ScopeDeployment && e.HasConcurrency:
			limits = append(limits, Effective{
				Level: e.Level, Class: e.Class, Scope: e.Scope, Observed: e.Observed, Counted: e.Counted,
				HasConcurrency: true, Concurrency: e.Concurrency, ConcurrencyFrom: e.ConcurrencyFrom,
			})
		}
	}
	return limits
}

// NeedsCredential reports whether the class answers 401 to a caller who proves no tenant.
func (p *Policy) NeedsCredential(class *Class) bool {
	return p.wantsIdentity(class) && !p.Identity.PassUnverified
}

// wantsIdentity reports whether the class can refuse a request for who its caller is, or may be.
func (p *Policy) wantsIdentity(class *Class) bool {
	return !class.Public && (class.Mode == Enforce || p.Deployment.Mode == Enforce)
}

// Ceiling returns the extra cap on each tenant during a fallback, given the limits that apply to
// it: the class's stated ceiling; none if an enforced tenant rate already caps it; or else
// DefaultCeiling.
func (c *Class) Ceiling(applying []Effective) (Rate, bool) {
	if c.Outage.Ceiling != nil {
		return *c.Outage.Ceiling, true
	}
	for _, e := range applying {
		if e.Scope == ScopeTenant && e.HasRate && !e.Observed {
			return Rate{}, false
		}
	}
	return DefaultCeiling(), true
}

// defaultAlgorithm for a field is the one that never admits more than the rate says: three codes
// in ten minutes must be three.
func (s Scope) defaultAlgorithm() Algorithm {
	if s == ScopeField {
		return SlidingWindow
	}
	return TokenBucket
}

// IsWindow reports whether the algorithm counts in windows, which have no burst of their own.
func (a Algorithm) IsWindow() bool { return a == FixedWindow || a == SlidingWindow }

// layer is what one level states about a limit, and the section that states it.
type layer struct {
	Limit
	level   Level
	section string
}

// stack is one limit before its levels are merged, the lowest level first.
type stack struct {
	class  string
	scope  Scope
	mode   Mode
	layers []layer
}

// overrideSection is where the problems of an override lie, for the caller to place further.
const overrideSection = "override"

// stacks lists the limits that any level says something about, in the order of Applying.
func (p *Policy) stacks(class *Class, plan string, override Limits) []stack {
	var stacks []stack
	add := func(s stack, layers ...layer) {
		for _, l := range layers {
			if !l.IsZero() {
				s.layers = layers
				stacks = append(stacks, s)
				return
			}
		}
	}
	own, forPlan := "classes."+class.Name+".limits", "classes."+class.Name+".plans."+plan
	for _, scope := range classScopes() {
		add(stack{class: class.Name, scope: scope, mode: class.Mode},
			layer{class.Limits[scope], LevelClass, own},
			layer{class.Plans[plan][scope], LevelClassPlan, forPlan},
			layer{override[scope], LevelOverride, overrideSection})
	}
	if known := p.Plans[plan]; known != nil && !class.IsExempt(ExemptPlan) && !class.Background {
		for _, scope := range CallerScopes() {
			add(stack{scope: scope, mode: p.Deployment.Mode}, layer{known.Limits[scope], LevelPlan, "plans." + plan + ".limits"})
		}
	}
	for _, scope := range deploymentScopes() {
		if !class.IsExempt(Exemption(scope)) {
			add(stack{scope: scope, mode: p.Deployment.Mode}, layer{p.Deployment.Limits[scope], LevelDeployment, "deployment.limits"})
		}
	}
	return stacks
}

// effective merges the levels field by field and fills in the defaults.
func (s stack) effective() Effective {
	e := Effective{Level: s.layers[0].level, Class: s.class, Scope: s.scope, Observed: s.mode == Observe, Counted: PerDeployment}
	algorithm, maxWait := s.scope.defaultAlgorithm(), DefaultMaxWait
	for _, l := range s.layers {
		if l.Rate != nil {
			e.HasRate, e.Rate, e.RateFrom = true, *l.Rate, l.level
		}
		if l.Burst != nil {
			e.Burst, e.BurstFrom = *l.Burst, l.level
		}
		if l.MaxWait != nil {
			maxWait = *l.MaxWait
		}
		if l.Concurrency != nil {
			e.HasConcurrency, e.Concurrency, e.ConcurrencyFrom = true, *l.Concurrency, l.level
		}
		algorithm = cmp.Or(l.Algorithm, algorithm)
		e.Counted = cmp.Or(l.Counted, e.Counted)
	}
	if e.BurstFrom == "" || algorithm.IsWindow() || e.Rate.Units == 0 {
		e.Burst, e.BurstFrom = e.Rate.Units, e.RateFrom
	}
	if e.HasRate {
		e.Algorithm = algorithm
	}
	if e.Algorithm == LeakyBucket {
		e.MaxWait = maxWait
	}
	return e
}

// path is where a layer states one of the limit's fields.
func (s stack) path(l layer, name string) string {
	return l.section + "." + string(s.scope) + "." + name
}
