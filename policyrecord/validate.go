package policyrecord

import (
	"maps"
	"net/url"
	"slices"
)

// validate judges the settings together, on the values that really apply to each class and plan.
func (p *Policy) validate(found *findings) {
	p.validateSection(found, "deployment")
	p.validateSection(found, "identity")
	p.validateIdentity(found)
	if len(p.Classes) > MaxClasses {
		found.report("classes", problem("too_many", Args{"Max": int64(MaxClasses)}))
		return
	}
	if len(p.Plans) > MaxPlans {
		found.report("plans", problem("too_many", Args{"Max": int64(MaxPlans)}))
		return
	}
	p.validateRoutes(found)
	p.validateCurrencies(found)
	p.validateQuotas(found)
	p.validateAdaptation(found)
	p.validateUpstreams(found)
	p.validateEvidence(found)
	review := newLimitReview(found)
	review.passUnverified = p.Identity.PassUnverified
	plans := append([]string{""}, p.PlanNames()...)
	for _, name := range p.ClassNames() {
		class := p.Classes[name]
		p.validateClass(found, class)
		var tightest room
		for _, plan := range plans {
			tightest = tightest.least(review.visit(class, p.stacks(class, plan, nil)))
		}
		routesFit := true
		for i, route := range class.Routes {
			if tooHeavy := tightest.refuses(route); tooHeavy != nil {
				found.reportItem("classes."+name+".routes", i, tooHeavy)
				routesFit = false
			}
		}
		if weigh := "classes." + name + ".weigh"; routesFit && !tightest.holds(class.Heaviest()) && found.intact(weigh) && found.intact("classes."+name+".bounds") {
			found.report(weigh+".per", problem("work_never_fits", Args{"Weight": class.Heaviest(), "Room": tightest.units, "Limit": tightest.path}))
		}
	}
	review.finish()
}

// validateSection refuses a missing setting that the section, or a feature that it uses, requires.
func (p *Policy) validateSection(found *findings, section string) {
	for _, field := range placeAt(section).required {
		if field.Path = section + "." + field.Path; !p.Settings[field.Path].IsZero() || !found.intact(field.Path) {
			continue
		}
		if !field.Feature || p.Settings.IsOn(field.Section()) || found.lines[field.Section()] != 0 {
			found.report(field.Path, problem("required", nil))
		}
	}
}

func (p *Policy) validateIdentity(found *findings) {
	if jwt := p.Identity.JWT; jwt != nil {
		if u, err := url.Parse(blankSecrets(jwt.JWKSURL)); err == nil && u.Scheme == "http" && !isLoopback(u.Hostname()) {
			found.report("identity.jwt.jwks_url", problem("needs_https", nil))
		}
	}
	for _, unknown := range p.CheckPlan(p.Identity.DefaultPlan) {
		if found.intact("plans." + p.Identity.DefaultPlan) {
			found.report("identity.default_plan", &unknown)
		}
	}
}

// validateInspection refuses a setting that would look inside requests to no purpose.
func (p *Policy) validateInspection(found *findings, class *Class) {
	entry := "classes." + class.Name
	if class.Field != nil && class.Limits[ScopeField].IsZero() && found.intact(entry+".limits.field") {
		found.report(entry+".limits.field.from", problem("needs_limit", nil))
	}
	if class.Weigh != nil && class.mostWork() == 0 && found.intact(entry+".bounds") {
		found.report(entry+".weigh.by", problem("needs_bound_"+string(class.Weigh.By), nil))
	}
	for _, path := range []string{entry + ".bounds.graphql.depth", entry + ".bounds.graphql.complexity"} {
		if !p.Settings[path].IsZero() && class.Bounds.GraphQL == nil && found.intact(path) {
			found.report(path, problem("needs_graphql", nil))
		}
	}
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
					problem("duplicate_route", Args{"Route": route.Selector(), "Other": first.match, "Class": first.class}))
				continue
			}
			owners[shape] = owner{name, route.Selector()}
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
		if name != DefaultClass && len(p.Classes[name].Routes) == 0 && !p.Classes[name].Background && configured[entry] && found.intact(entry+".routes") {
			found.report(entry+".routes", problem("no_routes", Args{"Class": name}))
		}
	}
}

func (p *Policy) validateClass(found *findings, class *Class) {
	entry := "classes." + class.Name
	p.validateSection(found, entry)
	p.validateInspection(found, class)
	p.validateSpend(found, class)
	p.validateTurns(found, class)
	for _, plan := range slices.Sorted(maps.Keys(class.Plans)) {
		if p.Plans[plan] == nil && found.intact("plans."+plan) {
			found.report(entry+".plans."+plan, unknownName("plan", plan, p.PlanNames()))
		}
	}
	for _, path := range []string{entry + ".outage.ceiling", entry + ".outage.for"} {
		if _, stated := p.Settings[path]; stated && class.Outage.Action == Reject && class.Spend == nil {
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
	if problems := append(checkLimits(override), p.unkeptIn(override)...); problems != nil {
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
	if found.problems == nil && !tightest.holds(c.Heaviest()) {
		found.report(tightest.path, problem("override_below_work", Args{"Weight": c.Heaviest(), "Room": tightest.units}))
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
			known := placeAt("tenants.*.overrides.*").names
			problems = append(problems, unknownField(string(scope), known).at(string(scope))...)
			continue
		}
		for _, field := range LimitFields() {
			_, p := field.parseOne(override[scope].Text(field.Path))
			problems = append(problems, p.at(string(scope)+"."+field.Path)...)
		}
	}
	return problems
}
