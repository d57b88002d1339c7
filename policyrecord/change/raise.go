package change

import (
	"maps"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Raised has the settings that loosen enforced limits, by the class that gets the extra work.
type Raised map[string][]string

// NoClass is the key of a raise that no class's capacity bears on: who is let in, or what approval is needed.
const NoClass = ""

// Paths lists the settings once each, in the order of the policy file.
func (r Raised) Paths() []string {
	paths := slices.Concat(slices.Collect(maps.Values(r))...)
	slices.SortFunc(paths, policyrecord.ComparePaths)
	return slices.Compact(paths)
}

// Add notes that settings loosen a class.
func (r Raised) Add(class string, paths ...string) {
	for _, path := range paths {
		if !slices.Contains(r[class], path) {
			r[class] = append(r[class], path)
		}
	}
}

// Comparison finds where one policy lets more work through an enforced limit than another. Unlike
// Change.Loosens, it passes over what is only observed, and over what no caller can reach.
type Comparison struct {
	before, after *policyrecord.Policy
	flows         []flow
	// changed has the differing paths by their class or plan; the others are under "".
	changed map[string][]string
	// was and is have each class's settings, under one name for all.
	was, is map[string]policyrecord.Settings
	// masked are loosened limits across classes, in the classes whose own limits stay below them.
	raised, masked Raised
}

// Compare prepares to judge the change from one built policy to another, which may be the same.
func Compare(before, after *policyrecord.Policy) *Comparison {
	c := &Comparison{before: before, after: after, flows: flowsBetween(before, after), changed: map[string][]string{}}
	if before == after {
		return c
	}
	for _, path := range differing(before.Settings, after.Settings) {
		entry, _ := policyrecord.EntryOf(path)
		c.changed[entry] = append(c.changed[entry], path)
	}
	return c
}

// Raises returns what loosens for tenants without overrides, and for callers with no tenant.
func (c *Comparison) Raises() Raised {
	c.raised, c.masked = Raised{}, Raised{}
	if len(c.changed) == 0 {
		return c.raised
	}
	c.was, c.is = classSettings(c.before), classSettings(c.after)
	for _, f := range c.flows {
		c.judgeFlow(f)
	}
	c.judgeNewPlans()
	c.judgeDefaultPlan()
	for _, path := range c.changed[""] {
		c.judgeShared(path)
	}
	// No class could use the looser limit alone, but together they can.
	found := setOf(c.raised.Paths())
	for class, paths := range c.masked {
		c.raised.Add(class, slices.DeleteFunc(paths, func(path string) bool { return found[path] })...)
	}
	for _, paths := range c.raised {
		slices.SortFunc(paths, policyrecord.ComparePaths)
	}
	return c.raised
}

// among returns those of the paths that differ.
func (c *Comparison) among(paths ...string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return same(c.before.Settings, c.after.Settings, path) })
}

// blame records a raise under the first of the causes that names any changed setting.
func (c *Comparison) blame(into Raised, f flow, causes ...[]string) {
	from, to := "classes."+f.from.Name, "classes."+f.to.Name
	if f.moves() {
		causes = slices.Insert(causes, 0, []string{from + ".routes", to + ".routes"})
	}
	for _, cause := range causes {
		if paths := c.among(slices.Clone(cause)...); len(paths) > 0 {
			into.Add(f.to.Name, paths...)
			return
		}
	}
	into.Add(f.to.Name, to) // Routes of a third class stood between the two, and have gone.
}

// judgeShared judges a setting that is in no class or plan, and is no limit of its own.
func (c *Comparison) judgeShared(path string) {
	field, _ := policyrecord.FieldAt(path)
	if field.Scope != "" || path == "deployment.mode" || path == defaultPlanPath || !loosens(path, c.before.Settings, c.after.Settings) {
		return
	}
	if path == policyrecord.ApprovalPath {
		c.raised.Add(NoClass, path)
	}
	for _, f := range c.flows {
		enforced := f.from.Mode == policyrecord.Enforce
		switch {
		case field.Type.HoldsMoney() || field.Type == policyrecord.TypeCurrency:
			if f.from.Spend != nil {
				c.raised.Add(f.to.Name, path)
			}
		case strings.HasPrefix(path, "deployment.signals."):
			if enforced && f.from.Adaptive != nil {
				c.raised.Add(f.to.Name, path)
			}
		case strings.HasPrefix(path, "identity.test_keys."): // A test key meets few limits but this one.
			if c.limitsTenants(f.from) {
				c.raised.Add(f.to.Name, path)
			}
		case c.limitsAnything(f.from):
			c.raised.Add(NoClass, path)
		}
	}
}

// applyingEver lists the limits of a class under each plan in turn, and under none.
func applyingEver(policy *policyrecord.Policy, class *policyrecord.Class) (limits []policyrecord.Effective) {
	for _, plan := range append(policy.PlanNames(), "") {
		limits = append(limits, policy.Applying(class, plan, nil)...)
	}
	return slices.DeleteFunc(limits, func(e policyrecord.Effective) bool { return e.Observed })
}

func (c *Comparison) limitsTenants(class *policyrecord.Class) bool {
	return len(applyingEver(c.before, class)) > 0
}

func (c *Comparison) limitsAnything(class *policyrecord.Class) bool {
	return class.Mode == policyrecord.Enforce || c.before.Deployment.Mode == policyrecord.Enforce
}
