package tenant

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Profile is what a person says of a tenant. Only the id is required.
type Profile struct {
	ID, Name, Plan, Language string
	Service                  bool
	// BillingDay is 1 to MaxBillingDay, or zero for calendar months. A service has none.
	BillingDay int
	// Contact is the e-mail address that is told of changes of plan.
	Contact string
}

// Patch changes the fields of a Profile that are not nil.
type Patch struct {
	// Plan replaces any pending change, so the tenant's present plan cancels one. A downgrade
	// waits; see Tenant.Downgrade.
	Name, Plan, Language *string
	Service              *bool
	BillingDay           *int
	Contact              *string
	// Force makes a downgrade apply at once: the one in Plan, or else the one that is pending.
	Force bool
}

// Patch returns the patch that states every field.
func (p Profile) Patch() Patch {
	return Patch{Name: &p.Name, Plan: &p.Plan, Language: &p.Language, Service: &p.Service, BillingDay: &p.BillingDay, Contact: &p.Contact}
}

// Details is what is stored of a tenant and not kept in memory.
type Details struct {
	// Created is zero for a tenant that Admit has yet to store.
	Created          time.Time
	SuspensionReason string
	Contact          string
	// InFile is set for a tenant that the policy file lists.
	InFile bool
}

// Put creates a tenant, or patches every field of its profile.
func (d *Directory) Put(ctx context.Context, actor records.Actor, profile Profile) (t *Tenant, created bool, err error) {
	return d.Patch(ctx, actor, profile.ID, profile.Patch())
}

// Patch creates a tenant or changes it. What the patch leaves out is read in the same transaction.
func (d *Directory) Patch(ctx context.Context, actor records.Actor, id string, patch Patch) (t *Tenant, created bool, err error) {
	return d.put(ctx, actor, trim(id), patch, true)
}

// Revise changes a tenant's profile to what revise makes of it, in one transaction. The plan that
// revise is given is the one that the tenant waits for, if it does. It may be called more than once.
func (d *Directory) Revise(ctx context.Context, actor records.Actor, id string, revise func(Profile) (Profile, error)) error {
	return d.edit(ctx, actor, id, func(e *edit) error {
		policy, err := d.policy(e.change)
		if err != nil {
			return err
		}
		profile := e.Profile
		profile.Plan = e.askedPlan()
		if profile, err = revise(profile); err != nil {
			return err
		}
		return e.patchAndCheck(policy, profile.Patch())
	})
}

// patchAndCheck also judges the overrides, which take the fields that they leave out from the plan.
func (e *edit) patchAndCheck(policy *policyrecord.Policy, patch Patch) error {
	if err := e.patch(policy, patch); err != nil {
		return err
	}
	return e.overrideProblems(policy, policy, e.done, e.change.Time).Err()
}

// Create is Put for a tenant that must not exist yet.
func (d *Directory) Create(ctx context.Context, actor records.Actor, profile Profile) (*Tenant, error) {
	t, _, err := d.put(ctx, actor, trim(profile.ID), profile.Patch(), false)
	return t, err
}

func (d *Directory) put(ctx context.Context, actor records.Actor, id string, patch Patch, replace bool) (t *Tenant, created bool, err error) {
	err = d.update(ctx, actor, id, func(c *records.Change) error {
		policy, err := d.policy(c)
		if err != nil {
			return err
		}
		e, err := beginEdit(c, id)
		if err != nil {
			return err
		}
		if created = e.isNew; !created && !replace {
			return records.Conflict("tenant_exists", records.Args{"Tenant": id})
		}
		if err := e.patchAndCheck(policy, patch); err != nil {
			return err
		}
		return d.saveGuarded(e)
	})
	if err != nil {
		return nil, false, err
	}
	return d.Tenant(id), created, nil
}

// beginEdit opens a tenant's record, or a new one that patch must fill in.
func beginEdit(c *records.Change, id string) (*edit, error) {
	if !policyrecord.ValidID(id) {
		return nil, records.Invalid("tenant_id", records.Args{"Max": policyrecord.MaxIDBytes})
	}
	stored, err := findRecord(c, id)
	switch {
	case err != nil:
		return nil, err
	case stored != nil:
		return openEdit(c, stored)
	}
	return &edit{record: &record{Profile: Profile{ID: id}, created: c.Time}, change: c, isNew: true}, nil
}

// patch is how the console, the API, files and imports all change a profile, so that a plan
// follows the same rule by each. Afterwards e.pending is the change that waits, if any.
func (e *edit) patch(policy *policyrecord.Policy, patch Patch) error {
	old := e.Profile
	next, err := old.patched(patch)
	if err != nil {
		return err
	}
	e.Profile = next
	plan := trim(or(patch.Plan, e.askedPlan()))
	if plan != old.Plan {
		if err := e.checkPlan(policy, plan); err != nil {
			return err
		}
	}
	// A change that is pending keeps its date, unless the periods themselves have changed.
	if plan != e.askedPlan() || patch.Force || next.Service != old.Service || next.BillingDay != old.BillingDay ||
		!hasPlan(policy, old.Plan) {
		e.movePlan(policy, plan, patch.Force, e.change.Time)
	}
	if e.isNew {
		e.did("tenant_created", e.facts())
	} else {
		e.didChange(old)
	}
	return nil
}

func or[T any](stated *T, otherwise T) T {
	if stated != nil {
		return *stated
	}
	return otherwise
}

// patched applies all of a patch but its plan.
func (p Profile) patched(patch Patch) (_ Profile, err error) {
	if p.Service = or(patch.Service, p.Service); p.Service {
		p.BillingDay = 0
	}
	p.BillingDay, p.Language = or(patch.BillingDay, p.BillingDay), strings.ToLower(trim(or(patch.Language, p.Language)))
	switch {
	case !slices.Contains([]string{"", "en", "ar"}, p.Language):
		return p, records.Invalid("tenant_language", nil)
	case p.BillingDay < 0 || p.BillingDay > MaxBillingDay:
		return p, ErrBillingDay()
	case p.Service && p.BillingDay != 0:
		return p, records.Invalid("service_billing_day", records.Args{"Tenant": p.ID})
	}
	if p.Contact, err = cleanContact(or(patch.Contact, p.Contact)); err != nil {
		return p, err
	}
	p.Name, err = cleanName(or(patch.Name, p.Name))
	return p, err
}

// ErrBillingDay is the error for what is no day of a month.
func ErrBillingDay() error { return records.Invalid("billing_day", records.Args{"Max": MaxBillingDay}) }

// facts is the profile as the audit log has it, with nothing for what is usual.
func (p Profile) facts() detail {
	facts := detail{"name": p.Name, "plan": p.Plan, "language": p.Language, "contact": p.Contact, "kind": "", "billing_day": ""}
	if p.Service {
		facts["kind"] = string(KindService)
	}
	if p.BillingDay != 0 {
		facts["billing_day"] = strconv.Itoa(p.BillingDay)
	}
	return facts
}

// didChange audits how the profile differs from old, but for a forced plan, which has its own entry.
func (e *edit) didChange(old Profile) {
	if slices.ContainsFunc(e.done, func(s Step) bool { return s.Action == "plan_change_forced" }) {
		old.Plan = e.Plan
	}
	if e.Profile == old {
		return
	}
	changes, before := detail{}, old.facts()
	for field, value := range e.facts() {
		if value != before[field] {
			changes["old_"+field], changes[field] = before[field], value
		}
	}
	if e.Service != old.Service {
		changes["old_kind"], changes["kind"] = string(kindOf(old.Service)), string(kindOf(e.Service))
	}
	e.did("tenant_changed", changes)
}

func (r *record) checkPlan(policy *policyrecord.Policy, plan string) error {
	switch {
	case plan == "" || hasPlan(policy, plan):
		return nil
	case policy == nil || len(policy.Plans) == 0:
		return records.Invalid("no_plans", records.Args{"Tenant": r.ID})
	}
	return records.Invalid("unknown_plan", records.Args{"Tenant": r.ID, "Plans": strings.Join(policy.PlanNames(), ", ")})
}

// Suspend makes the gateway refuse a tenant's requests. The reason is optional.
func (d *Directory) Suspend(ctx context.Context, actor records.Actor, id, reason string) error {
	reason, err := CleanReason(reason)
	if err != nil {
		return err
	}
	return d.edit(ctx, actor, id, func(e *edit) error {
		if !e.suspended || reason != e.suspensionReason {
			e.suspended, e.suspensionReason = true, reason
			e.did("tenant_suspended", detail{"reason": reason})
		}
		return nil
	})
}

// Resume ends a suspension.
func (d *Directory) Resume(ctx context.Context, actor records.Actor, id string) error {
	return d.edit(ctx, actor, id, func(e *edit) error {
		if e.suspended {
			e.suspended, e.suspensionReason = false, ""
			e.did("tenant_resumed", nil)
		}
		return nil
	})
}

// Details reads the rest of what is known of a tenant.
func (d *Directory) Details(ctx context.Context, id string) (Details, error) {
	return records.Read(ctx, d.feed.Store(), func(r records.Reader) (Details, error) {
		stored, err := d.readRecord(r, id)
		if err != nil {
			return Details{}, err
		}
		file, _, err := records.Get[fileState](r, filePrefix+id)
		return Details{Created: stored.created, SuspensionReason: stored.suspensionReason, Contact: stored.Contact, InFile: file.Applied != nil}, err
	})
}
