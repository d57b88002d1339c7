package tenant

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Profile is what a person says of a tenant. Only the id is required.
type Profile struct {
	ID, Name, Plan, Language string
}

// Details is what is stored of a tenant and not kept in memory.
type Details struct {
	Created          time.Time
	SuspensionReason string
	// InFile is set for a tenant that the policy file lists.
	InFile bool
}

// Put creates a tenant, or replaces its name, plan and language.
func (d *Directory) Put(ctx context.Context, actor records.Actor, profile Profile) (t *Tenant, created bool, err error) {
	return d.put(ctx, actor, profile, true)
}

// Create is Put for a tenant that must not exist yet.
func (d *Directory) Create(ctx context.Context, actor records.Actor, profile Profile) (*Tenant, error) {
	t, _, err := d.put(ctx, actor, profile, false)
	return t, err
}

func (d *Directory) put(ctx context.Context, actor records.Actor, profile Profile, replace bool) (t *Tenant, created bool, err error) {
	profile.ID = trim(profile.ID)
	err = d.feed.Update(ctx, actor, d.clock.Now(), func(c *records.Change) error {
		policy, err := d.policy(c)
		if err != nil {
			return err
		}
		e, err := beginEdit(c, profile.ID)
		if err != nil {
			return err
		}
		if created = e.isNew; !created && !replace {
			return records.Conflict("tenant_exists", records.Args{"Tenant": profile.ID})
		}
		if err := e.setProfile(policy, profile); err != nil {
			return err
		}
		// An override takes the fields that it leaves out from the plan.
		if problems := e.overrideProblems(policy, c.Time); problems != nil {
			return problems
		}
		return e.save()
	})
	if err != nil {
		return nil, false, err
	}
	return d.Tenant(profile.ID), created, nil
}

// beginEdit opens a tenant's record, or a new one that setProfile must fill in.
func beginEdit(c *records.Change, id string) (*edit, error) {
	if !policyrecord.ValidID(id) {
		return nil, records.Invalid("tenant_id", records.Args{"Max": policyrecord.MaxIDBytes})
	}
	stored, err := findRecord(c, id)
	if err != nil || stored != nil {
		return &edit{record: stored, change: c}, err
	}
	return &edit{record: &record{Profile: Profile{ID: id}, created: c.Time}, change: c, isNew: true}, nil
}

func (e *edit) setProfile(policy *policyrecord.Policy, next Profile) (err error) {
	if next.Name, err = cleanName(next.Name); err != nil {
		return err
	}
	next.Plan, next.Language = trim(next.Plan), strings.ToLower(trim(next.Language))
	if !slices.Contains([]string{"", "en", "ar"}, next.Language) {
		return records.Invalid("tenant_language", nil)
	}
	old := e.Profile
	e.Profile = next
	if next.Plan != old.Plan {
		if err := e.checkPlan(policy); err != nil {
			return err
		}
	}
	switch {
	case e.isNew:
		e.did("tenant_created", detail{"name": next.Name, "plan": next.Plan, "language": next.Language})
	case next != old:
		changes := detail{}
		for field, pair := range map[string][2]string{
			"name": {old.Name, next.Name}, "plan": {old.Plan, next.Plan}, "language": {old.Language, next.Language},
		} {
			if pair[0] != pair[1] {
				changes["old_"+field], changes[field] = pair[0], pair[1]
			}
		}
		e.did("tenant_changed", changes)
	}
	return nil
}

func (r *record) checkPlan(policy *policyrecord.Policy) error {
	switch {
	case r.Plan == "" || policy != nil && policy.Plans[r.Plan] != nil:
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
		stored, err := getRecord(r, id)
		if err != nil {
			return Details{}, err
		}
		file, _, err := records.Get[fileState](r, filePrefix+id)
		return Details{Created: stored.created, SuspensionReason: stored.suspensionReason, InFile: file.Applied != nil}, err
	})
}
