package policyrecord

import (
	"maps"
	"slices"
)

// validate judges the settings together, on the values that really apply to each class and plan.
func (p *Policy) validate(found *findings) {
	for _, field := range table {
		if _, stated := p.Settings[field.Path]; field.Required && !stated && found.intact(field.Path) {
			found.report(field.Path, problem("required", nil))
		}
	}
	if len(p.Classes) > MaxClasses {
		found.report("classes", problem("too_many", Args{"Max": int64(MaxClasses)}))
		return
	}
	if len(p.Plans) > MaxPlans {
		found.report("plans", problem("too_many", Args{"Max": int64(MaxPlans)}))
		return
	}
	p.validateRoutes(found)
	review := newLimitReview(found)
	plans := append([]string{""}, p.PlanNames()...)
	for _, name := range p.ClassNames() {
		class := p.Classes[name]
		p.validateClass(found, class)
		var tightest room
		for _, plan := range plans {
			tightest = tightest.least(review.visit(class, p.stacks(class, plan, nil)))
		}
		for i, route := range class.Routes {
			if tooHeavy := tightest.refuses(route); tooHeavy != nil {
				found.reportItem("classes."+name+".routes", i, tooHeavy)
			}
		}
	}
	review.finish()
}

// validateRoutes refuses two routes that match the same requests, and a class that nothing can
// reach although it has settings.
func (p *Policy) validateRoutes(found *findings) {
	type owner struct{ class, match string }
	owners := map[string]owner{}
	for _, name := range p.ClassNames() {
		for i, route := range p.Classes[name].Routes {
			shape := route.Shape()
			if first, taken := owners[shape]; taken {
				found.reportItem("classes."+name+".routes", i,
					problem("duplicate_route", Args{"Route": route.Match, "Other": first.match, "Class": first.class}))
				continue
			}
			owners[shape] = owner{name, route.Match}
		}
	}
	configured := map[string]bool{}
	for path := range p.Settings {
		if entry, ok := EntryOf(path); ok && path != entry && path != entry+".owner" {
			configured[entry] = true
		}
	}
	for _, name := range p.ClassNames() {
		entry := "classes." + name
		if name != DefaultClass && len(p.Classes[name].Routes) == 0 && configured[entry] && found.intact(entry+".routes") {
			found.report(entry+".routes", problem("no_routes", Args{"Class": name}))
		}
	}
}

func (p *Policy) validateClass(found *findings, class *Class) {
	entry := "classes." + class.Name
	for _, plan := range slices.Sorted(maps.Keys(class.Plans)) {
		if p.Plans[plan] == nil && found.intact("plans."+plan) {
			found.report(entry+".plans."+plan, unknownName("plan", plan, p.PlanNames()))
		}
	}
	for _, path := range []string{entry + ".outage.ceiling", entry + ".outage.for"} {
		if _, stated := p.Settings[path]; stated && class.Outage.Action == Reject {
			found.report(path, problem("needs_fallback", nil))
		}
	}
}

func unknownName(kind, name string, known []string) *Problem {
	if near, ok := nearMiss(name, known); ok {
		return problem("unknown_"+kind+"_near", Args{"Name": quoted(name), "Near": near})
	}
	return problem("unknown_"+kind, Args{"Name": quoted(name)})
}

// CheckPlan says why a tenant cannot be on a plan. A tenant may have none.
func (p *Policy) CheckPlan(plan string) Problems {
	if plan == "" || p.Plans[plan] != nil {
		return nil
	}
	return unknownName("plan", plan, p.PlanNames()).at("plan")
}

// CheckOverride says why a tenant on a plan cannot have an override in a class. The paths of its
// problems are within the override: "tenant.burst", or empty for the override as a whole.
func (p *Policy) CheckOverride(class, plan string, override Limits) Problems {
	c := p.Classes[class]
	if c == nil {
		return unknownName("class", class, p.ClassNames()).at("")
	}
	if problems := checkLimits(override); problems != nil {
		return problems
	}
	var found findings
	review := newLimitReview(&found)
	review.only = LevelOverride
	tightest := review.visit(c, p.stacks(c, plan, override))
	review.finish()
	for _, route := range c.Routes {
		if tooHeavy := tightest.refuses(route); tooHeavy != nil {
			tooHeavy.Code = "override_too_small"
			delete(tooHeavy.Args, "Limit")
			found.report(tightest.path, tooHeavy)
			break
		}
	}
	for i := range found.problems {
		found.problems[i].Path = found.problems[i].Path[len(overrideSection)+1:]
	}
	return found.problems
}

// checkLimits holds limits that were made in code to the table, as if they had been typed.
func checkLimits(override Limits) Problems {
	var problems Problems
	for _, scope := range slices.Sorted(maps.Keys(override)) {
		if !slices.Contains(CallerScopes(), scope) {
			known := schema.find([]string{"tenants", anyName, "overrides", anyName}).names
			problems = append(problems, unknownField(string(scope), known, known).at(string(scope))...)
			continue
		}
		for _, field := range LimitFields() {
			_, p := field.parseOne(override[scope].Text(field.Path))
			problems = append(problems, p.at(string(scope)+"."+field.Path)...)
		}
	}
	return problems
}
