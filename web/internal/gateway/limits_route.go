package gateway

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/limits"
	"github.com/falaj-gateway/falaj/web/internal/billing"
)

// The answer to GET /.falaj/limits. It has types of its own, so that nothing added to the policy
// reaches callers by accident.
type (
	callersLimits struct {
		Tenant        string             `json:"tenant"`
		User          string             `json:"user,omitempty"`
		Plan          string             `json:"plan,omitempty"`
		PlanChange    *callersPlanChange `json:"plan_change,omitempty"`
		Quota         *callersQuota      `json:"quota,omitempty"`
		Budget        *callersBudget     `json:"budget,omitempty"`
		Test          bool               `json:"test"`
		PolicyVersion uint64             `json:"policy_version"`
		DocsURL       string             `json:"docs_url,omitempty"`
		Classes       []callersClass     `json:"classes"`
	}
	callersQuota struct {
		Limit int64              `json:"limit"`
		Per   policyrecord.Cycle `json:"per"`
		Soft  bool               `json:"soft"`
	}
	callersBudget struct {
		Amount   string             `json:"amount"`
		Currency string             `json:"currency,omitempty"`
		Per      policyrecord.Cycle `json:"per"`
	}
	callersPlanChange struct {
		Plan string    `json:"plan,omitempty"`
		At   time.Time `json:"at"`
	}
	callersClass struct {
		Name   string         `json:"name"`
		Routes []callersRoute `json:"routes"`
		Weigh  *callersWeigh  `json:"weigh,omitempty"`
		Limits []callersLimit `json:"limits"`
		Bounds map[string]any `json:"bounds"`
		Retry  callersRetry   `json:"retry"`

		Billing     policyrecord.Billing     `json:"billing"`
		Idempotency policyrecord.Idempotency `json:"idempotency"`
	}
	callersRoute struct {
		Match      string                  `json:"match"`
		Weight     int64                   `json:"weight"`
		Host       string                  `json:"host,omitempty"`
		Credential policyrecord.Credential `json:"credential,omitempty"`
	}
	callersWeigh struct {
		By  policyrecord.Bound `json:"by"`
		Per int64              `json:"per"`
	}
	callersRetry struct {
		Attempts        int64   `json:"attempts"`
		DeadlineSeconds float64 `json:"deadline_seconds"`
	}
	callersLimit struct {
		Name          string             `json:"name"`
		Scope         policyrecord.Scope `json:"scope"`
		Field         string             `json:"field,omitempty"`
		AcrossClasses bool               `json:"across_classes"`
		Rate          *callersRate       `json:"rate,omitempty"`
		Concurrency   *callersSlots      `json:"concurrency,omitempty"`
	}
	callersRate struct {
		Limit         int64                  `json:"limit"`
		PeriodSeconds float64                `json:"period_seconds"`
		Burst         int64                  `json:"burst"`
		Algorithm     policyrecord.Algorithm `json:"algorithm"`
		Remaining     *int64                 `json:"remaining,omitempty"`
		ResetSeconds  int64                  `json:"reset_seconds,omitempty"`
	}
	callersSlots struct {
		Limit     int64  `json:"limit"`
		Remaining *int64 `json:"remaining,omitempty"`
	}
)

func (x *exchange) tellLimits() {
	version, caller := x.asked.Version, &x.asked.Caller
	policy := version.Policy
	answer := callersLimits{
		Tenant: caller.Tenant.ID, User: caller.User, Plan: caller.Tenant.Plan, Test: caller.Test,
		PolicyVersion: version.Number, DocsURL: policy.Deployment.DocsURL,
	}
	if pending := caller.Tenant.Pending; pending != nil {
		answer.PlanChange = &callersPlanChange{pending.Plan, pending.At.UTC()}
	}
	// A test key uses neither the quota nor the budget.
	quota, budget := billing.Terms(policy, caller.Tenant)
	if quota != nil && !caller.Test {
		answer.Quota = &callersQuota{quota.Units, quota.Per, quota.Soft}
	}
	if currency := policy.Deployment.Currency; budget != nil && !caller.Test {
		answer.Budget = &callersBudget{billing.AmountText(budget.Amount, currency), currency, budget.Per}
	}
	for _, name := range policy.ClassNames() {
		if policy.Classes[name].Background {
			continue
		}
		class := describeClass(policy.Classes[name])
		var err error
		if class.Limits, err = x.standingIn(policy.Classes[name]); err != nil {
			x.unavailable()
			return
		}
		answer.Classes = append(answer.Classes, class)
	}
	x.tell(answer)
}

// standingIn lists the caller's own enforced limits in a class.
func (x *exchange) standingIn(class *policyrecord.Class) ([]callersLimit, error) {
	checks, err := x.gateway.gate.Standing(x.request.Context(), x.arrived, class.Name, &x.asked)
	if err != nil {
		return nil, err
	}
	described := []callersLimit{}
	for i := range checks {
		check := &checks[i]
		if !told(check) {
			continue
		}
		limit := describeLimit(check.Limit)
		if limit.Rate != nil {
			limit.Rate.Remaining, limit.Rate.ResetSeconds = &check.Remaining, wholeSeconds(check.Reset)
		}
		if limit.Concurrency != nil {
			limit.Concurrency.Remaining = new(max(0, check.Limit.Concurrency-check.Busy))
		}
		described = append(described, limit)
	}
	// A limit by field has no one remainder, since each value has its own. A test key meets the
	// class's, whatever its tenant's plan.
	of := x.asked.Caller.Tenant
	if x.asked.Caller.Test {
		of = nil
	}
	for _, met := range x.asked.Version.Limits(class.Name, of, x.arrived) {
		if met.Scope == policyrecord.ScopeField && !met.Observed {
			limit := describeLimit(met)
			limit.Field = class.Field.Name
			described = append(described, limit)
		}
	}
	return described, nil
}

func describeLimit(l *enforce.Limit) callersLimit {
	described := callersLimit{Name: l.Name, Scope: l.Scope, AcrossClasses: l.Class == ""}
	if l.HasRate {
		described.Rate = &callersRate{Limit: l.Rate.Units, PeriodSeconds: l.Rate.Period.Seconds(), Burst: l.Burst, Algorithm: l.Algorithm}
	}
	if l.HasConcurrency {
		described.Concurrency = &callersSlots{Limit: l.Concurrency}
	}
	return described
}

func describeClass(class *policyrecord.Class) callersClass {
	described := callersClass{
		Name: class.Name, Routes: []callersRoute{}, Bounds: describeBounds(limits.EnforcedBounds(class)),
		Retry:   callersRetry{class.Retry.Attempts, class.Retry.Deadline.Seconds()},
		Billing: class.Billing, Idempotency: class.Idempotency,
	}
	for _, route := range class.Routes {
		described.Routes = append(described.Routes, callersRoute{route.Match, route.Weight, route.Host, route.Credential})
	}
	if w := class.Weigh; w != nil {
		described.Weigh = &callersWeigh{w.By, w.Per}
	}
	return described
}

func describeBounds(b policyrecord.Bounds) map[string]any {
	described := map[string]any{"timeout_seconds": b.Timeout.Seconds()}
	for name, most := range map[string]*int64{
		"body_bytes": b.BodyBytes, "files": b.Files, "file_bytes": b.FileBytes, "response_bytes": b.ResponseBytes,
	} {
		if most != nil {
			described[name] = *most
		}
	}
	if b.Duration != nil {
		described["duration_seconds"] = b.Duration.Seconds()
	}
	if b.Records != nil {
		described["records"] = map[string]any{"path": b.Records.Path, "max": b.Records.Max}
	}
	if b.PageSize != nil {
		described["page_size"] = map[string]any{"param": b.PageSize.Param, "max": b.PageSize.Max}
	}
	if b.GraphQL != nil {
		described["graphql"] = map[string]any{"depth": b.GraphQL.Depth, "complexity": b.GraphQL.Complexity}
	}
	return described
}
