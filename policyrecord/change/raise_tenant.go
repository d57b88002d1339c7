package change

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Terms are what sets one tenant's limits.
type Terms struct {
	Plan string
	// Service is set for a tenant that no quota counts.
	Service bool
	// Overrides is by class.
	Overrides map[string]policyrecord.Limits
}

// Overridden lists the classes in which a tenant's override gives it more than it had, and more
// than any plan would. Whatever a plan gives, a move to that plan gives at once.
func (c *Comparison) Overridden(was, is Terms) (classes []string) {
	if c.before.Plans[is.Plan] != nil {
		was.Plan = is.Plan
	}
	for _, f := range c.flows {
		override := is.Overrides[f.to.Name]
		if override == nil || f.to.Mode == policyrecord.Observe || slices.Contains(classes, f.to.Name) {
			continue
		}
		allowed := [][]policyrecord.Effective{c.before.Applying(f.from, was.Plan, was.Overrides[f.from.Name])}
		for _, plan := range append(c.after.PlanNames(), is.Plan) {
			allowed = append(allowed, c.after.Applying(f.to, plan, nil))
		}
		if aboveAll(c.after.Applying(f.to, is.Plan, override), allowed) {
			classes = append(classes, f.to.Name)
		}
	}
	return classes
}

// aboveAll reports whether some rate or concurrency of a class's own exceeds that of every set of
// limits. Where a set has none in the class, the one across classes counts.
func aboveAll(limits []policyrecord.Effective, sets [][]policyrecord.Effective) bool {
	for _, scope := range policyrecord.CallerScopes() {
		is := limitAt(limits, policyrecord.LevelClass, scope)
		for _, m := range measures() {
			if m.enforcedBy(is) && !slices.ContainsFunc(sets, func(set []policyrecord.Effective) bool {
				most := limitAt(set, policyrecord.LevelClass, scope)
				if !m.stated(most) {
					most = limitAt(set, policyrecord.LevelPlan, scope)
				}
				return m.holds(is, most)
			}) {
				return true
			}
		}
	}
	return false
}

// Unplanned lists the classes in which a tenant that leaves its plan for none gets more than any plan gave.
func (c *Comparison) Unplanned(was, is Terms) (classes []string) {
	if was.Plan == "" || is.Plan != "" {
		return nil
	}
	if c.was == nil {
		c.was, c.is = classSettings(c.before), classSettings(c.after)
	}
	return c.aboveEveryPlan("")
}

// Unmetered lists the classes in which a customer that becomes a service leaves a quota that every plan has.
func (c *Comparison) Unmetered(was, is Terms) (classes []string) {
	if was.Plan == "" || was.Service || !is.Service {
		return nil
	}
	for _, f := range c.flows {
		unmetered := func(plan string) bool {
			quota, _ := termsOf(c.before, f.from, plan)
			return quota == nil
		}
		if !slices.ContainsFunc(c.before.PlanNames(), unmetered) && !slices.Contains(classes, f.to.Name) {
			classes = append(classes, f.to.Name)
		}
	}
	return classes
}
