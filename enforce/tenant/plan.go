package tenant

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// PlanChange is a downgrade that waits for the end of a billing period.
type PlanChange struct {
	// Plan is empty for a move to no plan.
	Plan string
	// At is the first moment on that plan.
	At time.Time
}

func (c *PlanChange) due(now time.Time) bool { return c != nil && !now.Before(c.At) }

func (c *PlanChange) equal(other *PlanChange) bool {
	return c == other || c != nil && other != nil && c.Plan == other.Plan && c.At.Equal(other.At)
}

// Downgrade is the one rule for changes of plan. It returns the change that must wait if the tenant
// is moved to plan now, or nil if the move applies at once.
//
// A move waits if it lowers any of the tenant's limits, its quota or its budget, even if it raises others, and if it adds a
// limit and raises none. It never waits for a service, nor for a tenant on no plan or on one that
// the policy is losing.
func (t *Tenant) Downgrade(policy *policyrecord.Policy, plan string, now time.Time) *PlanChange {
	if t.Service || plan == t.Plan || policy == nil || policy.Plans[t.Plan] == nil {
		return nil
	}
	change := &PlanChange{Plan: plan, At: t.Period(now, policy.Deployment.Zone).End.UTC()}
	var moved limitMoves
	for name, class := range policy.Classes {
		// An override that ends within the period would hide a loss only until then.
		override := t.Override(name, change.At.Add(-time.Nanosecond))
		moved.compare(policy.Applying(class, plan, override), policy.Applying(class, t.Plan, override))
	}
	moved.compareTerms(cmp.Or(policy.Plans[plan], new(policyrecord.Plan)), policy.Plans[t.Plan])
	if moved.lowered || moved.added && !moved.raised {
		return change
	}
	return nil
}

// limitMoves is what a change of plan does to a tenant's limits. An added limit is told from a
// lowered one because a larger plan often has a cap across classes that a smaller one never needed.
type limitMoves struct{ lowered, raised, added bool }

func (m *limitMoves) compare(next, current []policyrecord.Effective) {
	for _, is := range next {
		var was policyrecord.Effective
		if at := slices.IndexFunc(current, func(e policyrecord.Effective) bool { return e.Level == is.Level && e.Scope == is.Scope }); at >= 0 {
			was = current[at]
		}
		// The burst decides only between equal rates: one that nobody stated is the rate's whole
		// count, so that 1000/h would otherwise beat 100/s.
		pace := cmp.Compare(is.Rate.Units*was.Rate.Period.Milliseconds(), was.Rate.Units*is.Rate.Period.Milliseconds())
		m.note(is.HasRate, was.HasRate, cmp.Or(pace, cmp.Compare(is.Burst, was.Burst)))
		m.note(is.HasConcurrency, was.HasConcurrency, cmp.Compare(is.Concurrency, was.Concurrency))
	}
}

// compareTerms counts the hard one of two equal quotas as the lower.
func (m *limitMoves) compareTerms(next, current *policyrecord.Plan) {
	is, was := cmp.Or(next.Quota, new(policyrecord.Quota)), cmp.Or(current.Quota, new(policyrecord.Quota))
	order := compareShares(is.Units, is.Per, was.Units, was.Per)
	if order == 0 && was.Soft && !is.Soft {
		order = -1
	}
	m.note(next.Quota != nil, current.Quota != nil, order)
	has, had := cmp.Or(next.Budget, new(policyrecord.Budget)), cmp.Or(current.Budget, new(policyrecord.Budget))
	m.note(next.Budget != nil, current.Budget != nil, compareShares(int64(has.Amount), has.Per, int64(had.Amount), had.Per))
}

// compareShares compares two amounts for a period, taking a month for 30 days.
func compareShares(a int64, aPer policyrecord.Cycle, b int64, bPer policyrecord.Cycle) int {
	const days = 30
	switch aPer {
	case bPer:
		return cmp.Compare(a, b)
	case policyrecord.Daily: // Multiplying could overflow.
		return cmp.Or(cmp.Compare(a, b/days), cmp.Compare(0, b%days))
	}
	return cmp.Or(cmp.Compare(a/days, b), cmp.Compare(a%days, 0))
}

func (m *limitMoves) note(has, had bool, order int) {
	m.added = m.added || has && !had
	m.lowered = m.lowered || has && had && order < 0
	m.raised = m.raised || has && had && order > 0
}

// askedPlan is the plan that the tenant is on once nothing is pending.
func (r *record) askedPlan() string {
	if r.pending != nil {
		return r.pending.Plan
	}
	return r.Plan
}

// movePlan puts the tenant on a plan of the policy, now or when Downgrade says, in place of any
// pending change. It leaves the audit of an ordinary move that applies at once to its caller.
func (e *edit) movePlan(policy *policyrecord.Policy, plan string, force bool, asked time.Time) {
	terms := Tenant{Plan: e.Plan, Service: e.Service, BillingDay: uint8(e.BillingDay), Overrides: e.overrides}
	was := e.pending
	e.pending = terms.Downgrade(policy, plan, asked)
	switch {
	case e.pending == nil:
		if was != nil && was.Plan != plan {
			e.did("plan_change_cancelled", detail{"plan": was.Plan})
		}
		e.Plan = plan
	case force:
		e.did("plan_change_forced", detail{"old_plan": e.Plan, "plan": plan})
		e.Plan, e.pending = plan, nil
	case !e.pending.equal(was):
		e.did("plan_change_scheduled", detail{"old_plan": e.Plan, "plan": plan, "effective": e.pending.At.Format(time.RFC3339)})
	}
}

// CancelPlanChange keeps a tenant on its plan.
func (d *Directory) CancelPlanChange(ctx context.Context, actor records.Actor, id string) error {
	return d.endPlanChange(ctx, actor, id, func(e *edit) {
		e.did("plan_change_cancelled", detail{"plan": e.pending.Plan})
	})
}

// ForcePlanChange makes a tenant's pending change now.
func (d *Directory) ForcePlanChange(ctx context.Context, actor records.Actor, id string) error {
	return d.endPlanChange(ctx, actor, id, func(e *edit) {
		e.did("plan_change_forced", detail{"old_plan": e.Plan, "plan": e.pending.Plan})
		e.Plan = e.pending.Plan
	})
}

func (d *Directory) endPlanChange(ctx context.Context, actor records.Actor, id string, end func(*edit)) error {
	return d.edit(ctx, actor, id, func(e *edit) error {
		if e.pending == nil {
			return records.NotFound("no_plan_change", records.Args{"Tenant": id})
		}
		end(e)
		e.pending = nil
		return nil
	})
}

// openEdit begins to change a stored record. A plan change whose moment has come is made first, as
// the system's, so that no edit starts from a plan that requests no longer meet.
func openEdit(c *records.Change, stored *record) (e *edit, err error) {
	storedPlan := stored.Plan
	if pending := stored.pending; pending.due(c.Time) {
		system := *c
		system.Actor = records.Actor{Kind: records.ActorSystem}
		due := &edit{record: stored, change: &system}
		due.did("plan_change_applied", detail{"old_plan": stored.Plan, "plan": pending.Plan, "effective": pending.At.Format(time.RFC3339)})
		stored.Plan, stored.pending = pending.Plan, nil
		err = due.save()
	}
	return &edit{record: stored, change: c, opened: stored.terms(), storedPlan: storedPlan}, err
}
