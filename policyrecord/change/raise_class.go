package change

import (
	"maps"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// anyClass is the name under which the settings of two classes are compared.
const anyClass = "classes.any."

// classSettings gives each class the settings that it inherits from, too.
func classSettings(policy *policyrecord.Policy) map[string]policyrecord.Settings {
	all := map[string]policyrecord.Settings{}
	for name := range policy.Classes {
		all[name] = policyrecord.Settings{}
	}
	for path, value := range policy.Settings {
		if rest, inClass := strings.CutPrefix(path, "classes."); inClass {
			if name, field, isField := strings.Cut(rest, "."); isField {
				all[name][anyClass+field] = value
			}
		}
	}
	for _, settings := range all {
		settings["deployment.timezone"] = policy.Settings.InForce("deployment.timezone")
	}
	return all
}

func (c *Comparison) judgeFlow(f flow) {
	to := "classes." + f.to.Name
	modes := []string{to + ".mode", "deployment.mode"}
	for _, plan := range append(c.before.PlanNames(), "") {
		if plan != "" && c.after.Plans[plan] == nil {
			continue // A plan goes only once no tenant is on it.
		}
		for _, loose := range c.loosened(f, plan, plan) {
			into := c.raised
			if loose.masked {
				into = c.masked
			}
			c.blame(into, f, loose.causes, []string{to + ".exempt", to + ".background", to + ".billing"}, modes)
		}
		if c.ceilingRises(f, plan) {
			c.blame(c.raised, f, []string{to + ".outage.ceiling"})
		}
	}
	if f.lighter && slices.ContainsFunc(applyingEver(c.before, f.from), func(e policyrecord.Effective) bool { return e.HasRate }) || c.splits(f) {
		c.blame(c.raised, f, []string{to + ".routes"})
	}
	if c.before.NeedsCredential(f.from) && !c.after.NeedsCredential(f.to) {
		c.blame(c.raised, f, []string{to + ".public", "identity.unverified"}, modes)
	}
	if c.limitsAnything(f.from) && f.to.IsExempt(policyrecord.ExemptSuspension) && !f.from.IsExempt(policyrecord.ExemptSuspension) {
		c.blame(c.raised, f, []string{to + ".exempt"})
	}
	for _, field := range c.loosenedFields(f) {
		if f.to.Mode == policyrecord.Observe {
			c.blame(c.raised, f, modes)
		} else {
			c.blame(c.raised, f, []string{to + "." + field})
		}
	}
}

// loosenedFields judges, by the field table's directions, all of a class that judgeFlow does not.
func (c *Comparison) loosenedFields(f flow) (fields []string) {
	if f.from.Mode == policyrecord.Observe {
		return nil
	}
	was, is := c.was[f.from.Name], c.is[f.to.Name]
	if f.to.Mode == policyrecord.Observe {
		is = policyrecord.Settings{} // It enforces no more than a class that states nothing.
	}
	for _, path := range differing(was, is) {
		name, inClass := strings.CutPrefix(path, anyClass)
		field, _ := policyrecord.FieldAt(path)
		switch {
		case !inClass, slices.Contains([]string{"routes", "mode", "public", "exempt", "billing", "outage.ceiling"}, name):
		case field.Scope != "" && !field.Feature:
		case name == "objective.p95" && f.from.Adaptive == nil: // Only limits that adapt follow it.
		case strings.HasPrefix(name, "outage.") && name != "outage.action" && f.to.Outage.Action == policyrecord.Reject:
		case name == "adaptive" && !slices.ContainsFunc(applyingEver(c.before, f.from), policyrecord.Effective.Scales):
		case loosens(path, was, is):
			fields = append(fields, name)
		}
	}
	return fields
}

// ceilingRises passes over a ceiling that is the tenant's own rate, which is judged as that rate.
func (c *Comparison) ceilingRises(f flow, plan string) bool {
	if f.from.Mode == policyrecord.Observe || f.from.Outage.Action == policyrecord.Reject || f.to.Outage.Action == policyrecord.Reject {
		return false
	}
	was, wasCapped := f.from.Ceiling(c.before.Applying(f.from, plan, nil))
	is, isCapped := f.to.Ceiling(c.after.Applying(f.to, plan, nil))
	if !isCapped {
		return f.from.Outage.Ceiling != nil
	}
	return wasCapped && (is.Faster(was) || is.Units > was.Units)
}

// splits reports whether requests that shared one allowance now have another beside it. A class
// that is only renamed has not split, and one that was there already has no new allowance.
func (c *Comparison) splits(f flow) bool {
	if c.before.Classes[f.to.Name] != nil || !slices.ContainsFunc(c.flows, func(other flow) bool { return other.from == f.from && other.to != f.to }) {
		return false
	}
	return f.from.Spend != nil && f.from.Spend.Budget != nil ||
		slices.ContainsFunc(applyingEver(c.before, f.from), func(e policyrecord.Effective) bool { return e.Level == policyrecord.LevelClass })
}

// looseLimit is an enforced limit that no longer holds.
type looseLimit struct {
	// causes are the settings that state it.
	causes []string
	// masked is set for a limit across classes that this class's own keeps its requests within.
	masked bool
}

// loosened compares what a flow's requests meet under one plan before, and under another after.
func (c *Comparison) loosened(f flow, wasPlan, isPlan string) (loose []looseLimit) {
	now := c.after.Applying(f.to, isPlan, nil)
	for _, was := range c.before.Applying(f.from, wasPlan, nil) {
		sections := map[policyrecord.Level][]string{
			policyrecord.LevelClass:      {"classes." + f.to.Name + ".limits", "classes." + f.to.Name + ".plans." + isPlan},
			policyrecord.LevelPlan:       {"plans." + isPlan + ".limits"},
			policyrecord.LevelDeployment: {"deployment.limits"},
		}[was.Level]
		is := limitAt(now, was.Level, was.Scope)
		for _, m := range measures() {
			if m.holds(is, was) {
				continue
			}
			found := looseLimit{masked: was.Level != policyrecord.LevelClass && f.to.Adaptive == nil && m.holds(limitAt(now, policyrecord.LevelClass, was.Scope), was)}
			for _, section := range sections {
				for _, name := range m.fields {
					found.causes = append(found.causes, section+"."+string(was.Scope)+"."+name)
				}
			}
			if is.Observed {
				found.causes = nil
			}
			loose = append(loose, found)
		}
	}
	for _, name := range c.loosenedTerms(f, wasPlan, isPlan) {
		loose = append(loose, looseLimit{causes: []string{"plans." + isPlan + "." + name}})
	}
	return loose
}

// loosenedTerms names the settings of a plan's quota and budget that hold a flow's requests less.
func (c *Comparison) loosenedTerms(f flow, wasPlan, isPlan string) (names []string) {
	hadQuota, hadBudget := termsOf(c.before, f.from, wasPlan)
	quota, budget := termsOf(c.after, f.to, isPlan)
	billsLess := loosens(anyClass+"billing", c.was[f.from.Name], c.is[f.to.Name])
	if hadQuota != nil && (quota == nil || billsLess || allowsMore(hadQuota.Units, quota.Units, hadQuota.Per, quota.Per)) {
		if names = append(names, "quota"); quota == nil && !same(c.before.Settings, c.after.Settings, "plans."+isPlan+".quota_mode") {
			names[0] = "quota_mode"
		}
	}
	if hadBudget != nil && (budget == nil || allowsMore(int64(hadBudget.Amount), int64(budget.Amount), hadBudget.Per, budget.Per)) {
		names = append(names, "budget")
	}
	return names
}

// termsOf returns the plan's quota and budget, each nil unless it can refuse a request of the class.
func termsOf(policy *policyrecord.Policy, class *policyrecord.Class, planName string) (quota *policyrecord.Quota, budget *policyrecord.Budget) {
	plan := policy.Plans[planName]
	if plan == nil {
		return nil, nil
	}
	if class.CountsInQuota() && plan.Quota != nil && !plan.Quota.Soft && policy.Deployment.Mode == policyrecord.Enforce {
		quota = plan.Quota
	}
	if class.Spend != nil {
		budget = plan.Budget
	}
	return quota, budget
}

// gainedByMove lists the classes in which a tenant gains by going from one plan to another.
func (c *Comparison) gainedByMove(wasPlan, isPlan string) map[string]bool {
	gained := map[string]bool{}
	for _, f := range c.flows {
		if len(c.loosened(f, wasPlan, isPlan)) > 0 {
			gained[f.to.Name] = true
		}
	}
	return gained
}

// aboveEveryPlan lists the classes in which a plan, or none, gives more than each earlier one did.
// Before the first plan, the class's own limits stand for one.
func (c *Comparison) aboveEveryPlan(plan string) []string {
	earlier := c.before.PlanNames()
	if len(earlier) == 0 {
		earlier = []string{""}
	}
	above := c.gainedByMove(earlier[0], plan)
	for _, other := range earlier[1:] {
		gained := c.gainedByMove(other, plan)
		maps.DeleteFunc(above, func(class string, _ bool) bool { return !gained[class] })
	}
	return slices.Sorted(maps.Keys(above))
}

// judgeNewPlans passes a plan where an earlier one gave as much, since any tenant can be moved to that.
func (c *Comparison) judgeNewPlans() {
	for _, plan := range c.after.PlanNames() {
		if c.before.Plans[plan] == nil {
			for _, class := range c.aboveEveryPlan(plan) {
				c.raised.Add(class, "plans."+plan)
			}
		}
	}
}

const defaultPlanPath = "identity.default_plan"

func (c *Comparison) judgeDefaultPlan() {
	if was, is := c.before.Identity.DefaultPlan, c.after.Identity.DefaultPlan; was != is {
		for class := range c.gainedByMove(was, is) {
			c.raised.Add(class, defaultPlanPath)
		}
	}
}
