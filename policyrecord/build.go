package policyrecord

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Build validates settings and fills in their defaults. It returns a policy, or every problem.
// Values need not be canonical yet, and settings is not kept.
func Build(settings Settings) (*Policy, Problems) {
	var found findings
	canonical := Settings{}
	for _, path := range settings.Paths() {
		for _, p := range canonical.Set(path, settings[path].String()) {
			found.reject(path, 0, &p)
		}
	}
	policy := assemble(canonical)
	policy.validate(&found)
	if found.problems != nil {
		return nil, found.problems
	}
	return policy, nil
}

// ClassNames lists the classes by name, the default class last.
func (p *Policy) ClassNames() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Classes)), func(name string) bool { return name == DefaultClass })
	return append(names, DefaultClass)
}

// PlanNames lists the plans by name.
func (p *Policy) PlanNames() []string { return slices.Sorted(maps.Keys(p.Plans)) }

// assemble types canonical settings. The table has accepted each value, so none fails to convert.
func assemble(s Settings) *Policy {
	p := &Policy{
		Deployment: assembleDeployment(s),
		Identity:   assembleIdentity(s),
		Plans:      map[string]*Plan{},
		Classes:    map[string]*Class{DefaultClass: assembleClass(s, DefaultClass)},
		Settings:   s,
	}
	for _, path := range s.Paths() { // an entry comes before the settings in it
		field, _ := FieldAt(path)
		names := strings.Split(path, ".")
		switch {
		case field.Type == TypeEntry && names[0] == "plans":
			p.Plans[names[1]] = assemblePlan(s, names[1])
		case field.Type == TypeEntry:
			p.Classes[names[1]] = assembleClass(s, names[1])
		case field.Scope != "":
			p.limitsAt(names).put(field.Scope, field.Name(), s[path].Text)
		}
	}
	p.assembleAdaptation()
	p.assembleUpstreams()
	return p
}

func (p *Policy) limitsAt(names []string) Limits {
	switch {
	case names[0] == "deployment":
		return p.Deployment.Limits
	case names[0] == "plans":
		return p.Plans[names[1]].Limits
	case names[2] == "limits":
		return p.Classes[names[1]].Limits
	}
	plans := p.Classes[names[1]].Plans
	if plans[names[3]] == nil {
		plans[names[3]] = Limits{}
	}
	return plans[names[3]]
}

func assembleDeployment(s Settings) Deployment {
	text := func(name string) string { return s.InForce("deployment." + name).Text }
	d := Deployment{
		Name:        text("name"),
		Currency:    text("currency"),
		Mode:        Mode(text("mode")),
		DocsURL:     text("docs_url"),
		Approval:    Approval(text("approval")),
		CORSOrigins: s["deployment.cors_origins"].List,
		Limits:      Limits{},
		Budget:      assembleBudget(text("budget")),
		Evidence:    s.EvidenceIn("deployment.evidence"),
	}
	d.Zone, _ = time.LoadLocation(text("timezone"))
	d.Upstream, _ = url.Parse(text("upstream"))
	for _, item := range s["deployment.trusted_proxies"].List {
		prefix, _ := readPrefix(item)
		d.TrustedProxies = append(d.TrustedProxies, prefix)
	}
	return d
}

func assembleIdentity(s Settings) Identity {
	value := func(name string) Value { return s.InForce("identity." + name) }
	identity := Identity{PassUnverified: value("unverified").Text == "pass", DefaultPlan: value("default_plan").Text}
	identity.TestRate, _ = parseRate(value("test_keys.rate").Text)
	if s.IsOn("identity.jwt") {
		identity.JWT = &JWT{
			JWKSURL: value("jwt.jwks_url").Text, Issuer: value("jwt.issuer").Text, Audience: value("jwt.audience").Text,
			Algorithms: value("jwt.algorithms").List, TenantClaim: value("jwt.tenant_claim").Text, UserClaim: value("jwt.user_claim").Text,
		}
	}
	if s.IsOn("identity.lookup") {
		identity.Lookup = &Lookup{URL: value("lookup.url").Text, Cookies: value("lookup.cookies").List}
		identity.Lookup.Cache, _ = ParseDuration(value("lookup.cache").Text)
	}
	return identity
}

func assembleBounds(text func(field string) string) Bounds {
	size := func(field string) *int64 { return optional(parseSize(text(field), 0, MaxSize)) }
	count := func(field string) *int64 { return optional(parseCount(text(field), 0, MaxUnits)) }
	b := Bounds{
		Duration:  optional(parseDuration(text("duration"), 0, MaxPeriod)),
		BodyBytes: size("body"), Files: count("files"), FileBytes: size("file_size"), ResponseBytes: size("response"),
	}
	b.Timeout, _ = ParseDuration(text("timeout"))
	if most := count("records.max"); most != nil {
		b.Records = &RecordsBound{Path: text("records.path"), Max: *most}
	}
	if most := count("page_size.max"); most != nil {
		b.PageSize = &PageSizeBound{Param: text("page_size.param"), Max: *most}
	}
	if text("graphql") == "true" {
		b.GraphQL = &GraphQLBound{Depth: *count("graphql.depth"), Complexity: *count("graphql.complexity")}
	}
	return b
}

func assembleClass(s Settings, name string) *Class {
	text := func(field string) string { return s.InForce("classes." + name + "." + field).Text }
	duration := func(field string) time.Duration {
		d, _ := ParseDuration(text(field))
		return d
	}
	c := &Class{
		Name:   name,
		Owner:  text("owner"),
		Mode:   Mode(text("mode")),
		Public: text("public") == "true",
		Limits: Limits{},
		Plans:  map[string]Limits{},
		Bounds: assembleBounds(func(field string) string { return text("bounds." + field) }),
		Outage: Outage{Action: OutageAction(text("outage.action")), Reason: text("outage.reason")},
		Retry:  Retry{Deadline: duration("retry.deadline")},

		Spend:       assembleSpend(s, "classes."+name+".spend"),
		Billing:     Billing(text("billing")),
		Idempotency: Idempotency(text("idempotency")),
		Evidence:    s.EvidenceIn("classes." + name + ".evidence"),
	}
	c.Bounds.TimeoutStated = !s["classes."+name+".bounds.timeout"].IsZero()
	c.assembleTurns(text)
	c.Retry.Attempts, _ = parseCount(text("retry.attempts"), 0, MaxUnits)
	if c.Outage.Action == Fallback {
		c.Outage.Ceiling = optional(parseRate(text("outage.ceiling")))
		c.Outage.For = duration("outage.for")
	}
	if in, part, stated := strings.Cut(text("limits.field.from"), "."); stated {
		c.Field = &FieldSource{In: in, Name: part, Region: text("limits.field.region")}
	}
	if by := text("weigh.by"); by != "" {
		c.Weigh = &Weigh{By: Bound(by)}
		c.Weigh.Per, _ = parseCount(text("weigh.per"), 1, MaxUnits)
	}
	for _, item := range s["classes."+name+".exempt"].List {
		c.Exempt = append(c.Exempt, Exemption(item))
	}
	for _, item := range s["classes."+name+".routes"].List {
		route, _ := parseRoute(item)
		c.Routes = append(c.Routes, route)
	}
	return c
}

// plansAndNone lists the plans by name, after an empty one for tenants that have none.
func (p *Policy) plansAndNone() []*Plan {
	plans := []*Plan{{}}
	for _, name := range p.PlanNames() {
		plans = append(plans, p.Plans[name])
	}
	return plans
}
