package policyrecord

import (
	"cmp"
	"slices"
)

// MaxWarnings bounds the warnings about one policy. Further ones appear as these are dealt with.
const MaxWarnings = 100

// Warnings lists what is valid but probably not meant. A warning never keeps a policy from going live.
func (p *Policy) Warnings() Problems { return p.warnings(nil) }

// Warnings is Policy.Warnings with the file's name and lines, in the order of the lines.
func (f *File) Warnings() Problems { return inFile(f.name, f.Policy.warnings(f.lines)) }

func (p *Policy) warnings(lines map[string]int) Problems {
	found := &findings{lines: lines}
	p.warnOfSpending(found)
	p.warnOfIdentity(found)
	p.warnOfNesting(found)
	p.warnOfVersions(found)
	p.warnOfQueues(found)
	p.warnOfAdaptation(found)
	return found.problems[:min(len(found.problems), MaxWarnings)]
}

// Gives reports whether some source of identity can prove a caller by that kind of credential.
func (i *Identity) Gives(kind Credential) bool {
	switch kind {
	case CredentialJWT:
		return i.JWT != nil
	case CredentialCookie:
		return i.Lookup != nil && len(i.Lookup.Cookies) > 0
	default:
		return true
	}
}

// HasSource reports whether anything but Falaj's own keys can prove a caller.
func (i *Identity) HasSource() bool { return i.JWT != nil || i.Lookup != nil }

func (p *Policy) warnOfIdentity(found *findings) {
	if p.Identity.DefaultPlan != "" && !p.Identity.HasSource() {
		found.report("identity.default_plan", problem("default_plan_unused", nil))
	}
	for _, name := range p.ClassNames() {
		for i, route := range p.Classes[name].Routes {
			if !p.Identity.Gives(route.Credential) {
				found.reportItem("classes."+name+".routes", i, problem("no_source_of_"+string(route.Credential), Args{"Route": route.Match}))
			}
		}
	}
}

// warnOfNesting finds limits that promise more than a limit around them lets anyone reach. Each
// setting is named once, with the narrowest limit that it exceeds.
func (p *Policy) warnOfNesting(found *findings) {
	once := newLimitReview(found).once
	plans := append([]string{""}, p.PlanNames()...)
	for _, name := range p.ClassNames() {
		for _, plan := range plans {
			stacks := slices.Collect(p.stacks(p.Classes[name], plan, nil))
			limits := make([]Effective, len(stacks))
			for i, s := range stacks {
				limits[i] = s.effective()
			}
			for i, inner := range limits {
				for j, outer := range limits {
					if i == j || !encloses(outer, inner) {
						continue
					}
					if outpaces(inner.Rate, outer.Rate) {
						once(stacks[i].path(inner.RateFrom, "rate"), problem("rate_exceeds_outer",
							Args{"Rate": inner.Rate, "Outer": outer.Rate, "Limit": stacks[j].path(outer.RateFrom, "rate")}))
					}
					if outer.Concurrency > 0 && inner.Concurrency > outer.Concurrency {
						once(stacks[i].path(inner.ConcurrencyFrom, "concurrency"), problem("slots_exceed_outer",
							Args{"Slots": inner.Concurrency, "Outer": outer.Concurrency, "Limit": stacks[j].path(outer.ConcurrencyFrom, "concurrency")}))
					}
				}
			}
		}
	}
}

// encloses reports whether every request that spends one of inner's allowances also spends one
// and the same of outer's.
func encloses(outer, inner Effective) bool {
	switch {
	case outer.Class != "" && inner.Class == "", outer.Observed && !inner.Observed:
		return false
	case outer.Scope == ScopeDeployment:
		return true
	case outer.Scope == ScopeTenant:
		return slices.Contains(CallerScopes(), inner.Scope)
	}
	// The deployment's address limit spares tenants, which a class's does not.
	return outer.Scope == inner.Scope && outer.Scope != ScopeIP
}

// outpaces is false for 600/min within 1000/h, where the first shapes bursts and can be reached.
// It is also false within a zero rate, which refuses everything on purpose.
func outpaces(inner, outer Rate) bool {
	return outer.Units > 0 && inner.Units >= outer.Units && inner.Faster(outer)
}

// inFile names the problems' file, and puts them in the order of its lines.
func inFile(name string, problems Problems) Problems {
	for i := range problems {
		problems[i].File = name
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}
