package alert

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Rule is a kind of alert. It is stored, and names the messages "alerts.rule.<rule>".
type Rule string

// The rules.
const (
	Fallback          Rule = "fallback"
	FallbackExpiring  Rule = "fallback_expiring"
	LedgerDown        Rule = "ledger_down"
	Restored          Rule = "restored"
	ReplicaLost       Rule = "replica_lost"
	CircuitOpen       Rule = "circuit_open"
	RouteRefused      Rule = "route_refused"
	Discrepancy       Rule = "discrepancy"
	UncertainOld      Rule = "uncertain_old"
	FailedCredentials Rule = "failed_credentials"
	Budget            Rule = "budget"
	TenantRefused     Rule = "tenant_refused"
	Quota             Rule = "quota"
	EmergencyExpiring Rule = "emergency_expiring"
	DraftHeld         Rule = "draft_held"
)

// Terms are what is fixed about a rule.
type Terms struct {
	Rule Rule
	// Unit, Default, Min and Max are of its threshold, and zero if it has none.
	Unit              string
	Default, Min, Max int64
	// rank is part of a stored key, and puts the more urgent alerts first.
	rank string
	// calm is how long an alert outlasts its cause.
	calm time.Duration
}

// Rules lists them all, the most urgent first.
func Rules() []Terms { return slices.Clone(rules) }

var rules = []Terms{
	{Fallback, "", 0, 0, 0, "10", time.Minute},
	{FallbackExpiring, "minutes", 5, 1, 1440, "11", time.Minute},
	{LedgerDown, "", 0, 0, 0, "12", time.Minute},
	{Restored, "", 0, 0, 0, "15", 0},
	{ReplicaLost, "", 0, 0, 0, "20", time.Minute},
	{CircuitOpen, "", 0, 0, 0, "21", window},
	{EmergencyExpiring, "minutes", 60, 1, 1440, "25", 0},
	{RouteRefused, "tenants", 5, 2, 1000, "30", window},
	{Discrepancy, "", 0, 0, 0, "40", 0},
	{UncertainOld, "hours", 24, 1, 2400, "41", 0},
	{DraftHeld, "", 0, 0, 0, "45", 0},
	{FailedCredentials, "requests", 100, 10, 1_000_000, "50", window},
	{Budget, "percent", 80, 1, 100, "60", 0},
	{TenantRefused, "percent", 30, 1, 99, "70", window},
	{Quota, "percent", 80, 1, 100, "80", 0},
}

// Terms are zero for a rule that does not exist.
func (r Rule) Terms() Terms {
	if at := slices.IndexFunc(rules, func(t Terms) bool { return t.Rule == r }); at >= 0 {
		return rules[at]
	}
	return Terms{}
}

// IsOutage reports whether the rule is about a store that is down.
func (r Rule) IsOutage() bool { return r == Fallback || r == FallbackExpiring || r == LedgerDown }

func errNoRule() error { return records.NotFound("alert_rule_not_found", nil) }
