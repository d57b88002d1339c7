package tenant

import (
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// maxNamed is how many tenants or problems a refusal of a policy lists.
const maxNamed = 5

// CheckPolicy says why next cannot replace live, which may be nil: it lacks a plan that tenants
// are on or waiting for (a *records.Error), or it cannot take their overrides (policyrecord.Problems).
// The steps are what the same publication has done to tenants.
func CheckPolicy(r records.Reader, live, next *policyrecord.Policy, now time.Time, steps ...Step) error {
	// Only the removal of a plan needs every tenant read.
	if live != nil && slices.ContainsFunc(live.PlanNames(), func(plan string) bool { return next.Plans[plan] == nil }) {
		if err := checkPlansInUse(r, next); err != nil {
			return err
		}
	}
	ids, err := Overridden(r)
	if err != nil {
		return err
	}
	var problems policyrecord.Problems
	for i := 0; i < len(ids) && len(problems) < maxNamed; i++ {
		stored, err := getRecord(r, ids[i])
		if err != nil {
			return err
		}
		problems = append(problems, stored.overrideProblems(live, next, steps, now)...)
	}
	return problems.Err()
}

// checkPlansInUse reports the first missing plan that it finds a tenant on, or waiting for.
func checkPlansInUse(r records.Reader, policy *policyrecord.Policy) error {
	var plan, code string
	var named []string
	err := r.Scan(records.Span{Prefix: tenantPrefix}, func(key string, value []byte) (bool, error) {
		stored, err := decodeRecord(key, value)
		if err != nil {
			return false, err
		}
		needed, why := stored.Plan, "plan_in_use"
		if stored.checkPlan(policy, needed) == nil {
			needed, why = stored.askedPlan(), "plan_awaited"
		}
		if stored.checkPlan(policy, needed) != nil && (plan == "" || plan == needed && code == why) {
			plan, code, named = needed, why, append(named, stored.ID)
		}
		return len(named) <= maxNamed, nil
	})
	if err != nil || plan == "" {
		return err
	}
	if len(named) > maxNamed {
		named[maxNamed] = "…"
	}
	return records.Conflict(code, records.Args{"Plan": plan, "Tenants": strings.Join(named, ", ")})
}
