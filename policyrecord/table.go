package policyrecord

import (
	"slices"
	"time"
)

// DefaultMaxWait is how long a leaky bucket may delay a request, unless its limit says.
const DefaultMaxWait = 5 * time.Second

// table lists every setting. It is never changed.
var table = slices.Concat(deploymentFields(), identityFields(), planFields(), classFields(), tenantFields())

// CallerScopes lists the scopes that a plan, a class's entry for a plan, or an override may set.
func CallerScopes() []Scope { return []Scope{ScopeTenant, ScopeUser, ScopeKey} }

func classScopes() []Scope { return append(CallerScopes(), ScopeIP, ScopeDeployment) }

func deploymentScopes() []Scope { return []Scope{ScopeIP, ScopeDeployment} }

func modes() []string { return []string{string(Enforce), string(Observe)} }

func deploymentFields() []Field {
	return slices.Concat(built("deployment",
		Field{Path: "name", Type: TypeText, Max: 100, Default: "default", Key: "deployment_name"},
		Field{Path: "timezone", Type: TypeZone, Default: "UTC", Key: "timezone"},
		Field{Path: "currency", Type: TypeCurrency, Key: "currency"},
		Field{Path: "upstream", Type: TypeURL, Required: true, Key: "upstream"},
		Field{Path: "mode", Type: TypeChoice, Allowed: modes(), Default: string(Enforce), Key: "deployment_mode", Loosens: LaterChoice},
		Field{Path: "docs_url", Type: TypeURL, Key: "docs_url"},
		Field{Path: "approval", Type: TypeChoice, Allowed: []string{"none"}, Later: []string{"evidence", "two_person"},
			Default: "none", Key: "approval", Loosens: LaterChoice},
		Field{Path: "trusted_proxies", Type: TypeNetworks, Key: "trusted_proxies", Loosens: MoreItems},
		Field{Path: "cors_origins", Type: TypeOrigins, Key: "cors_origins"},
	), limitsUnder("deployment.limits", []Scope{ScopeDeployment, ScopeIP}))
}

func identityFields() []Field {
	return slices.Concat(built("identity",
		Field{Path: "unverified", Type: TypeChoice, Allowed: []string{"refuse"}, Later: []string{"pass"},
			Default: "refuse", Key: "unverified", Loosens: LaterChoice},
	), notBuilt("identity", "jwt", "lookup", "default_plan"))
}

func planFields() []Field {
	return slices.Concat(
		built("plans", Field{Path: anyName, Type: TypeEntry, Key: "plan"}),
		limitsUnder("plans.*.limits", CallerScopes()),
		notBuilt("plans.*", "quota", "budget"))
}

func classFields() []Field {
	return slices.Concat(
		built("classes", Field{Path: anyName, Type: TypeEntry, Key: "class"}),
		built("classes.*",
			Field{Path: "owner", Type: TypeText, Max: 200, Key: "owner"},
			Field{Path: "routes", Type: TypeRoutes, Key: "routes", Loosens: AnyChange},
			Field{Path: "mode", Type: TypeChoice, Allowed: modes(), Key: "class_mode", Loosens: LaterChoice},
			Field{Path: "public", Type: TypeBool, Allowed: []string{"false", "true"}, Default: "false", Key: "public", Loosens: LaterChoice},
		),
		limitsUnder("classes.*.limits", classScopes()),
		limitsUnder("classes.*.plans.*", CallerScopes()),
		built("classes.*",
			durationField("bounds.timeout", "timeout", time.Minute, day, Higher),
			Field{Path: "outage.action", Type: TypeChoice, Allowed: []string{string(Reject), string(Fallback)},
				Default: string(Fallback), Key: "outage_action", Loosens: LaterChoice},
			Field{Path: "outage.ceiling", Type: TypeRate, Unit: UnitWeight, Key: "outage_ceiling", Loosens: Higher},
			durationField("outage.for", "outage_for", 15*time.Minute, MaxPeriod, Higher),
			Field{Path: "outage.reason", Type: TypeText, Max: 1000, Key: "outage_reason"},
			Field{Path: "retry.attempts", Type: TypeCount, Unit: UnitAttempts, Min: 1, Max: 100, Default: "3", Key: "retry_attempts"},
			durationField("retry.deadline", "retry_deadline", 2*time.Minute, MaxPeriod, ""),
		),
		notBuilt("classes.*", "limits.field", "bounds.page_size", "bounds.body", "bounds.records", "bounds.files",
			"bounds.response", "spend", "billing", "exempt", "objective", "evidence"))
}

func tenantFields() []Field {
	return slices.Concat(built("tenants.*",
		Field{Path: "name", Type: TypeText, Max: 200, Key: "tenant_name"},
		Field{Path: "plan", Type: TypeText, Max: MaxNameBytes, Key: "tenant_plan"},
		Field{Path: "language", Type: TypeChoice, Allowed: []string{"en", "ar"}, Key: "tenant_language"},
		Field{Path: "keys", Type: TypeKeys, Key: "tenant_keys"},
	), limitsUnder("tenants.*.overrides.*", CallerScopes()))
}

// LimitFields returns the fields of one limit, each with its name alone as its path.
func LimitFields() []Field { return built("", limitRows("")...) }

func limitRows(scope Scope) []Field {
	algorithms := []string{string(TokenBucket), string(FixedWindow), string(SlidingWindow), string(LeakyBucket)}
	fields := []Field{
		{Path: "rate", Type: TypeRate, Unit: UnitWeight, Key: "rate", Loosens: Higher},
		{Path: "burst", Type: TypeCount, Unit: UnitWeight, Max: MaxUnits, Key: "burst", Loosens: Higher},
		{Path: "algorithm", Type: TypeChoice, Allowed: algorithms, Default: string(TokenBucket), Key: "algorithm", Loosens: AnyChange},
		durationField("max_wait", "max_wait", DefaultMaxWait, time.Hour, Higher),
		{Path: "concurrency", Type: TypeCount, Unit: UnitRequests, Max: MaxUnits, Key: "concurrency", Loosens: Higher},
		{Path: "counted", Type: TypeChoice, Allowed: []string{string(PerDeployment), string(PerInstance)}, Later: []string{"global"},
			Default: string(PerDeployment), Key: "counted", Loosens: LaterChoice},
	}
	for i := range fields {
		fields[i].Scope = scope
	}
	return fields
}

func limitsUnder(section string, scopes []Scope) []Field {
	var fields []Field
	for _, scope := range scopes {
		fields = append(fields, built(join(section, string(scope)), limitRows(scope)...)...)
	}
	return fields
}

func durationField(path, key string, byDefault, most time.Duration, loosens Direction) Field {
	return Field{Path: path, Type: TypeDuration, Default: FormatDuration(byDefault),
		Min: int64(time.Millisecond), Max: int64(most), Key: key, Loosens: loosens}
}

func built(section string, fields ...Field) []Field {
	for i := range fields {
		fields[i].Path = join(section, fields[i].Path)
		fields[i].Key = "field." + fields[i].Key
		fields[i].Built = true
	}
	return fields
}

func notBuilt(section string, names ...string) []Field {
	fields := make([]Field, len(names))
	for i, name := range names {
		fields[i].Path = join(section, name)
	}
	return fields
}

func join(section, name string) string {
	if section == "" {
		return name
	}
	return section + "." + name
}
