package policyrecord

import (
	"cmp"
	"iter"
)

// Applying returns every limit that a request in the class can meet, for a tenant with the given
// plan and override (either may be empty). The order is stable: the class's own (tenant, user,
// key, ip, field, deployment), the plan's across classes (tenant, user, key), then the deployment's (ip,
// deployment). The deployment's ip limit is for callers with no tenant only. A plan that the policy
// does not know adds nothing, and what the class is exempt from is left out.
func (p *Policy) Applying(class *Class, plan string, override Limits) []Effective {
	var applying []Effective
	for s := range p.stacks(class, plan, override) {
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

// layer is what one level states about a limit.
type layer struct {
	Limit
	level Level
}

// stack is one limit before its levels are merged, the lowest level first. One across classes has
// a single layer, and the rest are zero.
type stack struct {
	class, plan string
	scope       Scope
	mode        Mode
	layers      [3]layer
}

// overrideSection is where the problems of an override lie, for the caller to place further.
const overrideSection = "override"

// stacks lists the limits that any level says something about, in the order of Applying. It names
// no path, since judging a change asks for those of every class, plan and override several times.
func (p *Policy) stacks(class *Class, plan string, override Limits) iter.Seq[stack] {
	return func(yield func(stack) bool) {
		across := func(scope Scope, stated Limit, level Level) bool {
			return stated.IsZero() || yield(stack{"", plan, scope, p.Deployment.Mode, [3]layer{{stated, level}}})
		}
		forPlan := class.Plans[plan]
		for _, scope := range classScopes() {
			own, plans, overridden := class.Limits[scope], forPlan[scope], override[scope]
			if own.IsZero() && plans.IsZero() && overridden.IsZero() {
				continue
			}
			if !yield(stack{class.Name, plan, scope, class.Mode, [3]layer{{own, LevelClass}, {plans, LevelClassPlan}, {overridden, LevelOverride}}}) {
				return
			}
		}
		if known := p.Plans[plan]; known != nil && !class.IsExempt(ExemptPlan) && !class.Background {
			for _, scope := range CallerScopes() {
				if !across(scope, known.Limits[scope], LevelPlan) {
					return
				}
			}
		}
		for _, scope := range deploymentScopes() {
			if !class.IsExempt(Exemption(scope)) && !across(scope, p.Deployment.Limits[scope], LevelDeployment) {
				return
			}
		}
	}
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

// section is where a level states the limit.
func (s stack) section(level Level) string {
	switch level {
	case LevelClass:
		return "classes." + s.class + ".limits." + string(s.scope)
	case LevelClassPlan:
		return "classes." + s.class + ".plans." + s.plan + "." + string(s.scope)
	case LevelPlan:
		return "plans." + s.plan + ".limits." + string(s.scope)
	case LevelDeployment:
		return "deployment.limits." + string(s.scope)
	default:
		return overrideSection + "." + string(s.scope)
	}
}

// path is where a level states one of the limit's fields.
func (s stack) path(level Level, name string) string { return s.section(level) + "." + name }
