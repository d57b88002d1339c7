package policyrecord

import (
	"slices"
	"strconv"
	"time"
)

// DefaultMaxWait is how long a leaky bucket may delay a request, unless its limit says.
const DefaultMaxWait = 5 * time.Second

// The bounds of a class that reads GraphQL, unless it states its own.
const (
	DefaultGraphQLDepth      = 15
	DefaultGraphQLComplexity = 10_000
)

// table lists every setting. It is never changed.
var table = slices.Concat(deploymentFields(), identityFields(), planFields(), classFields(), tenantFields())

// CallerScopes lists the scopes that a plan, a class's entry for a plan, or an override may set.
func CallerScopes() []Scope { return []Scope{ScopeTenant, ScopeUser, ScopeKey} }

func classScopes() []Scope {
	return []Scope{ScopeTenant, ScopeUser, ScopeKey, ScopeIP, ScopeField, ScopeDeployment}
}

func deploymentScopes() []Scope { return []Scope{ScopeIP, ScopeDeployment} }

func modes() []string { return []string{string(Enforce), string(Observe)} }

func deploymentFields() []Field {
	return slices.Concat(fieldsIn("deployment",
		Field{Path: "name", Type: TypeText, Max: 100, Default: "default", Key: "deployment_name", Loosens: Never},
		Field{Path: "timezone", Type: TypeZone, Default: "UTC", Key: "timezone", Loosens: Never},
		Field{Path: "currency", Type: TypeCurrency, Key: "currency", Loosens: AnyChange},
		Field{Path: "upstream", Type: TypeURL, Key: "upstream", Loosens: Never},
		Field{Path: "mode", Type: TypeChoice, Allowed: modes(), Default: string(Enforce), Key: "deployment_mode", Loosens: LaterChoice},
		Field{Path: "docs_url", Type: TypeURL, Key: "docs_url", Loosens: Never},
		Field{Path: "approval", Type: TypeChoice, Allowed: approvals(), Default: string(WithEvidence), Key: "approval", Loosens: LaterChoice},
		Field{Path: "trusted_proxies", Type: TypeNetworks, Key: "trusted_proxies", Loosens: MoreItems},
		Field{Path: "cors_origins", Type: TypeOrigins, Key: "cors_origins", Loosens: Never},
		Field{Path: "budget", Type: TypeBudget, Key: "deployment_budget", Loosens: Higher},
	), limitsUnder("deployment.limits", []Scope{ScopeDeployment, ScopeIP}), breakerFields("deployment"), signalFields(),
		evidenceFields("deployment.evidence"))
}

func identityFields() []Field {
	const claimRunes = 500
	return slices.Concat(
		feature("identity.jwt",
			Field{Path: "jwks_url", Type: TypeEndpoint, Required: true, Key: "jwks_url", Loosens: AnyChange},
			Field{Path: "issuer", Type: TypeText, Max: claimRunes, Required: true, Key: "issuer", Loosens: AnyChange},
			Field{Path: "audience", Type: TypeText, Max: claimRunes, Required: true, Key: "audience", Loosens: AnyChange},
			Field{Path: "tenant_claim", Type: TypeText, Max: claimRunes, Required: true, Key: "tenant_claim", Loosens: AnyChange},
			Field{Path: "user_claim", Type: TypeText, Max: claimRunes, Default: "sub", Key: "user_claim", Loosens: AnyChange},
			Field{Path: "algorithms", Type: TypeAlgorithms, Default: "RS256\nPS256\nES256\nEdDSA", Key: "jwt_algorithms", Loosens: MoreItems}),
		feature("identity.lookup",
			Field{Path: "url", Type: TypeEndpoint, Required: true, Key: "lookup_url", Loosens: AnyChange},
			Field{Path: "cookies", Type: TypeCookies, Key: "lookup_cookies", Loosens: MoreItems},
			durationField("cache", "lookup_cache", time.Minute, day, Higher)),
		fieldsIn("identity",
			Field{Path: "unverified", Type: TypeChoice, Allowed: []string{"refuse", "pass"}, Default: "refuse", Key: "unverified", Loosens: LaterChoice},
			Field{Path: "default_plan", Type: TypeText, Max: MaxNameBytes, Key: "default_plan", Loosens: AnyChange},
			Field{Path: "test_keys.rate", Type: TypeRate, Unit: UnitRequests, Default: "10/min", Key: "test_rate", Loosens: Higher}))
}

func planFields() []Field {
	return slices.Concat(
		fieldsIn("plans", Field{Path: anyName, Type: TypeEntry, Key: "plan", Loosens: Never}),
		limitsUnder("plans.*.limits", CallerScopes()),
		fieldsIn("plans.*",
			Field{Path: "quota", Type: TypeQuota, Key: "quota", Loosens: Higher},
			Field{Path: "quota_mode", Type: TypeChoice, Allowed: []string{"hard", "soft"}, Default: "hard", Key: "quota_mode", Loosens: LaterChoice},
			Field{Path: "budget", Type: TypeBudget, Key: "plan_budget", Loosens: Higher}))
}

func classFields() []Field {
	return slices.Concat(
		fieldsIn("classes", Field{Path: anyName, Type: TypeEntry, Key: "class", Loosens: Never}),
		fieldsIn("classes.*",
			Field{Path: "owner", Type: TypeText, Max: 200, Key: "owner", Loosens: Never},
			Field{Path: "routes", Type: TypeRoutes, Key: "routes", Loosens: AnyChange},
			Field{Path: "mode", Type: TypeChoice, Allowed: modes(), Key: "class_mode", Loosens: LaterChoice},
			Field{Path: "public", Type: TypeBool, Allowed: []string{"false", "true"}, Default: "false", Key: "public", Loosens: LaterChoice},
			Field{Path: "exempt", Type: TypeChoices, Key: "exempt", Loosens: MoreItems,
				Allowed: []string{string(ExemptIP), string(ExemptDeployment), string(ExemptPlan), string(ExemptSuspension)}},
		),
		limitsUnder("classes.*.limits", classScopes()),
		limitsUnder("classes.*.plans.*", CallerScopes()),
		boundFields(),
		feature("classes.*.weigh",
			Field{Path: "by", Type: TypeChoice, Allowed: []string{string(BoundRecords), string(BoundComplexity)},
				Required: true, Key: "weigh_by", Loosens: AnyChange},
			Field{Path: "per", Type: TypeCount, Min: 1, Max: MaxUnits, Default: "1", Key: "weigh_per", Loosens: Higher}),
		fieldsIn("classes.*",
			Field{Path: "outage.action", Type: TypeChoice, Allowed: []string{string(Reject), string(Fallback)},
				Default: string(Fallback), Key: "outage_action", Loosens: LaterChoice},
			Field{Path: "outage.ceiling", Type: TypeRate, Unit: UnitWeight, Key: "outage_ceiling", Loosens: Higher},
			durationField("outage.for", "outage_for", 15*time.Minute, MaxPeriod, Higher),
			Field{Path: "outage.reason", Type: TypeText, Max: 1000, Key: "outage_reason", Loosens: Never},
			Field{Path: "retry.attempts", Type: TypeCount, Unit: UnitAttempts, Min: 1, Max: 100, Default: "3", Key: "retry_attempts", Loosens: Never},
			durationField("retry.deadline", "retry_deadline", 2*time.Minute, MaxPeriod, Never),
		),
		turnFields(),
		spendFields(),
		adaptiveFields(),
		upstreamFields(),
		evidenceFields("classes.*.evidence"))
}

func boundFields() []Field {
	const bounds = "classes.*.bounds"
	most := func(path, key, byDefault string) Field {
		return Field{Path: path, Type: TypeCount, Min: 1, Max: MaxUnits, Default: byDefault, Required: byDefault == "", Key: key, Loosens: Higher}
	}
	size := func(path string, least int64) Field {
		return Field{Path: path, Type: TypeSize, Min: least, Max: MaxSize, Key: "bound_" + path, Loosens: Higher}
	}
	return slices.Concat(
		fieldsIn(bounds, size("body", 0)),
		feature(bounds+".records",
			Field{Path: "path", Type: TypeBodyPath, Key: "records_path", Loosens: AnyChange},
			most("max", "records_max", "")),
		fieldsIn(bounds, Field{Path: "files", Type: TypeCount, Max: MaxUnits, Key: "bound_files", Loosens: Higher}, size("file_size", 1)),
		feature(bounds+".page_size",
			Field{Path: "param", Type: TypeParameter, Required: true, Key: "page_size_param", Loosens: AnyChange},
			most("max", "page_size_max", "")),
		fieldsIn(bounds, Field{Path: "graphql", Type: TypeBool, Allowed: []string{"true", "false"}, Default: "false", Key: "graphql", Loosens: LaterChoice}),
		feature(bounds+".graphql",
			most("depth", "graphql_depth", strconv.Itoa(DefaultGraphQLDepth)),
			most("complexity", "graphql_complexity", strconv.Itoa(DefaultGraphQLComplexity))),
		fieldsIn(bounds,
			size("response", 1),
			durationField("timeout", "timeout", time.Minute, day, Higher),
			Field{Path: "duration", Type: TypeDuration, Min: int64(time.Millisecond), Max: int64(day), Key: "bound_duration", Loosens: Higher}))
}

func tenantFields() []Field {
	return slices.Concat(fieldsIn("tenants.*",
		Field{Path: "name", Type: TypeText, Max: 200, Key: "tenant_name", Loosens: Never},
		Field{Path: "plan", Type: TypeText, Max: MaxNameBytes, Key: "tenant_plan", Loosens: AnyChange},
		Field{Path: "language", Type: TypeChoice, Allowed: []string{"en", "ar"}, Key: "tenant_language", Loosens: Never},
		Field{Path: "contact", Type: TypeText, Max: maxMailboxBytes, Key: "tenant_contact", Loosens: Never},
		Field{Path: "kind", Type: TypeChoice, Allowed: []string{"customer", "service"}, Key: "tenant_kind", Loosens: Never},
		Field{Path: "billing_day", Type: TypeCount, Min: 1, Max: 31, Key: "tenant_billing_day", Loosens: Never},
		Field{Path: "keys", Type: TypeKeys, Key: "tenant_keys", Loosens: Never},
	), limitsUnder("tenants.*.overrides.*", CallerScopes()))
}

// LimitFields returns the fields of one limit, each with its name alone as its path.
func LimitFields() []Field { return fieldsIn("", limitRows("")...) }

func limitRows(scope Scope) []Field {
	algorithms := []string{string(TokenBucket), string(FixedWindow), string(SlidingWindow), string(LeakyBucket)}
	fields := []Field{
		{Path: "rate", Type: TypeRate, Unit: UnitWeight, Key: "rate", Loosens: Higher},
		{Path: "burst", Type: TypeCount, Unit: UnitWeight, Max: MaxUnits, Key: "burst", Loosens: Higher},
		{Path: "algorithm", Type: TypeChoice, Allowed: algorithms, Default: string(scope.defaultAlgorithm()), Key: "algorithm", Loosens: AnyChange},
		durationField("max_wait", "max_wait", DefaultMaxWait, time.Hour, Higher),
		{Path: "concurrency", Type: TypeCount, Unit: UnitRequests, Max: MaxUnits, Key: "concurrency", Loosens: Higher},
		{Path: "counted", Type: TypeChoice, Allowed: []string{string(Global), string(PerDeployment), string(PerInstance)},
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
		if scope == ScopeField {
			fields = append(fields, feature(join(section, string(scope)),
				Field{Path: "from", Type: TypeSource, Required: true, Key: "field_from", Scope: scope, Loosens: AnyChange},
				Field{Path: "region", Type: TypeRegion, Key: "field_region", Scope: scope, Loosens: AnyChange})...)
		}
		fields = append(fields, fieldsIn(join(section, string(scope)), limitRows(scope)...)...)
	}
	return fields
}

func durationField(path, key string, byDefault, most time.Duration, loosens Direction) Field {
	return Field{Path: path, Type: TypeDuration, Default: FormatDuration(byDefault),
		Min: int64(time.Millisecond), Max: int64(most), Key: key, Loosens: loosens}
}

// fieldsIn gives fields, which have only their own names, their whole paths and message keys.
func fieldsIn(section string, fields ...Field) []Field {
	for i := range fields {
		fields[i].Path = join(section, fields[i].Path)
		fields[i].Key = "field." + fields[i].Key
	}
	return fields
}

// feature is fieldsIn for a section that is off until the policy states it.
func feature(section string, fields ...Field) []Field {
	for i := range fields {
		fields[i].Feature = true
	}
	return fieldsIn(section, fields...)
}

func join(section, name string) string {
	if section == "" {
		return name
	}
	return section + "." + name
}
