package limits

import (
	"slices"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// allowance is the limits of one kind of caller.
type allowance struct {
	who    line
	limits []policyrecord.Effective
}

// told returns the enforced limits of its own that a caller on a plan meets in a class, at one level.
func (o *outline) told(class *policyrecord.Class, plan string, level policyrecord.Level) []policyrecord.Effective {
	limits := slices.DeleteFunc(o.policy.Applying(class, plan, nil), func(e policyrecord.Effective) bool {
		return e.Level != level || e.Observed || e.Scope == policyrecord.ScopeDeployment
	})
	for i := range limits { // Limits are the same to a caller wherever the policy states them.
		limits[i].RateFrom, limits[i].BurstFrom, limits[i].ConcurrencyFrom = "", "", ""
	}
	return limits
}

// byPlan has an allowance for each plan, or one for all where they do not differ.
func (o *outline) byPlan(class *policyrecord.Class, level policyrecord.Level) (all []allowance) {
	for _, plan := range o.plans {
		all = append(all, allowance{code(plan), o.told(class, plan, level)})
	}
	differ := slices.ContainsFunc(all, func(a allowance) bool { return !slices.Equal(a.limits, all[0].limits) })
	if o.plans[0] == noPlan || len(all) > 1 && !differ {
		return []allowance{{o.say("who.all", nil), all[0].limits}}
	}
	return all
}

// anonymous is the allowance of a caller with no credential.
func (o *outline) anonymous(class *policyrecord.Class) allowance {
	own := slices.DeleteFunc(o.told(class, noPlan, policyrecord.LevelClass), func(e policyrecord.Effective) bool {
		return slices.Contains(policyrecord.CallerScopes(), e.Scope)
	})
	return allowance{o.say("who.anonymous", nil), append(own, o.told(class, noPlan, policyrecord.LevelDeployment)...)}
}

func (a allowance) isLimited() bool { return len(a.limits) > 0 }

func (a allowance) isOpen() bool {
	return !slices.ContainsFunc(a.limits, func(e policyrecord.Effective) bool {
		// A limit by user or key spares callers whose credential names none.
		return e.Scope != policyrecord.ScopeUser && e.Scope != policyrecord.ScopeKey &&
			(e.HasRate && e.Rate.Units == 0 || e.HasConcurrency && e.Concurrency == 0)
	})
}

func (o *outline) writePlans() {
	// A class with no settings meets exactly the limits that hold across classes.
	all := o.byPlan(&policyrecord.Class{}, policyrecord.LevelPlan)
	if slices.ContainsFunc(all, allowance.isLimited) {
		o.section("plans")
		o.add(paragraph(o.say("plans.lead", nil)), o.allowances(all, nil))
	}
}

func (o *outline) allowances(all []allowance, field *policyrecord.FieldSource) table {
	t := table{head: o.sayEach("column", "plan", "limit", "counted")}
	for _, a := range all {
		switch {
		case !a.isOpen():
			t.rows = append(t.rows, []line{a.who, o.say("limit.closed", nil), nil})
		case !a.isLimited():
			t.rows = append(t.rows, []line{a.who, o.say("limit.none", nil), nil})
		default:
			for _, e := range a.limits {
				t.rows = append(t.rows, []line{a.who, o.amount(e), o.countedFor(e, field)})
			}
		}
	}
	return t
}

func (o *outline) amount(e policyrecord.Effective) line {
	amount := phrase.Amount(o.printer, e)
	switch e.Counted {
	case policyrecord.PerInstance:
		return o.say("limit.per_instance", locales.Args{"Amount": amount})
	case policyrecord.Global:
		return o.say("limit.global", locales.Args{"Amount": amount})
	default:
		return words(amount)
	}
}

func (o *outline) countedFor(e policyrecord.Effective, field *policyrecord.FieldSource) line {
	switch {
	case e.Scope == policyrecord.ScopeField:
		return o.say("counted.field", locales.Args{"Name": literal(field.Name)})
	case e.Level == policyrecord.LevelDeployment:
		return o.say("counted.ip_everywhere", nil)
	}
	return o.say("counted."+string(e.Scope), nil)
}
