package tenant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// keepExpired is how long an expired override stays on show before Flush removes it.
const keepExpired = 24 * time.Hour

// SetOverride gives a tenant its own limits in a class, in place of any that it had there. Limits
// that the live policy cannot take give policyrecord.Problems, with paths such as "tenant.burst".
func (d *Directory) SetOverride(ctx context.Context, actor records.Actor, id string, o Override) error {
	return d.ReviseOverride(ctx, actor, id, o.Class, func(Override) (Override, error) { return o, nil })
}

func (o Override) clean(now time.Time) (_ Override, err error) {
	if o.Reason, err = CleanReason(o.Reason); err != nil {
		return o, err
	}
	o.Limits, o.Expires = maps.Clone(o.Limits), o.Expires.UTC()
	maps.DeleteFunc(o.Limits, func(_ policyrecord.Scope, l policyrecord.Limit) bool { return l.IsZero() })
	switch {
	case len(o.Limits) == 0:
		return o, records.Invalid("override_empty", nil)
	case !o.Active(now) || o.Expires.Year() > lastExpiryYear:
		return o, records.Invalid("override_expiry", records.Args{"Year": lastExpiryYear})
	}
	return o, nil
}

// ReviseOverride is SetOverride for what revise makes of the stored override, or of the zero one if
// there is none, in one transaction. It may call revise more than once.
func (d *Directory) ReviseOverride(ctx context.Context, actor records.Actor, id, class string, revise func(Override) (Override, error)) error {
	return d.edit(ctx, actor, id, func(e *edit) (err error) {
		var o Override
		if at, found := e.findOverride(class); found {
			o = e.overrides[at]
		}
		if o, err = revise(o); err != nil {
			return err
		}
		o.Class = class
		if o, err = o.clean(e.change.Time); err != nil {
			return err
		}
		policy, err := d.policy(e.change)
		if err != nil || policy == nil {
			return cmp.Or(err, records.Conflict("no_policy", nil))
		}
		if problems := e.checkOverride(policy, o); problems != nil {
			return problems
		}
		e.setOverride(o)
		return nil
	})
}

// lastExpiryYear keeps an expiry within what Unix nanoseconds can count.
const lastExpiryYear = 2200

// RemoveOverride returns a tenant to its plan's limits in a class.
func (d *Directory) RemoveOverride(ctx context.Context, actor records.Actor, id, class string) error {
	return d.edit(ctx, actor, id, func(e *edit) error {
		if !e.removeOverride(class, "override_removed") {
			return records.NotFound("override_not_found", records.Args{"Tenant": id, "Class": class})
		}
		return nil
	})
}

func (r *record) findOverride(class string) (at int, found bool) {
	return slices.BinarySearchFunc(r.overrides, class, func(o Override, class string) int { return cmp.Compare(o.Class, class) })
}

func (e *edit) setOverride(o Override) {
	at, found := e.findOverride(o.Class)
	if !found {
		e.overrides = slices.Insert(e.overrides, at, Override{})
	}
	if e.overrides[at].Equal(o) {
		return
	}
	e.overrides[at] = o
	facts := detail{"class": o.Class, "reason": o.Reason}
	for scope, limit := range o.Limits {
		facts[string(scope)+"_limit"] = spell(limit)
	}
	if !o.Expires.IsZero() {
		facts["expires"] = o.Expires.Format(time.RFC3339)
	}
	e.did("override_set", facts)
}

// spell writes a limit for the audit log: "rate 600/min, burst 50".
func spell(limit policyrecord.Limit) string {
	var stated []string
	for _, field := range policyrecord.LimitFields() {
		if value := limit.Text(field.Path); value != "" {
			stated = append(stated, field.Path+" "+value)
		}
	}
	return strings.Join(stated, ", ")
}

func (e *edit) removeOverride(class, action string) bool {
	at, found := e.findOverride(class)
	if found {
		e.overrides = slices.Delete(e.overrides, at, at+1)
		e.did(action, detail{"class": class})
	}
	return found
}

// checkOverride judges an override under each plan that the tenant will be on while it lasts.
func (r *record) checkOverride(policy *policyrecord.Policy, o Override) policyrecord.Problems {
	problems := policy.CheckOverride(o.Class, r.Plan, o.Limits)
	if problems == nil && r.pending != nil && o.Active(r.pending.At) {
		return policy.CheckOverride(o.Class, r.pending.Plan, o.Limits)
	}
	return problems
}

// concerns reports whether the step set a tenant's override in a class, or moved the plan under it.
func (s Step) concerns(id, class string) bool {
	return s.Tenant == id && (s.Action == "override_set" && s.Detail["class"] == class || s.Detail["plan"] != "" || s.Detail["old_plan"] != "")
}

// overrideProblems judges the overrides that would be in force once steps are taken and policy has
// replaced live. Paths are those of the policy file, so that they name the tenant.
//
// The lookup may move a tenant to a plan that its override does not fit, and cannot be refused. So
// an override that was at fault already is held only against a step that concerns it.
func (r *record) overrideProblems(live, policy *policyrecord.Policy, steps []Step, now time.Time) (problems policyrecord.Problems) {
	for _, o := range r.overrides {
		if policy.Classes[o.Class] == nil || !o.Active(now) {
			continue
		}
		if live != nil && live.Classes[o.Class] != nil && r.checkOverride(live, o) != nil &&
			!slices.ContainsFunc(steps, func(s Step) bool { return s.concerns(r.ID, o.Class) }) {
			continue
		}
		for _, p := range r.checkOverride(policy, o) {
			p.Path = strings.TrimSuffix("tenants."+r.ID+".overrides."+o.Class+"."+p.Path, ".")
			problems = append(problems, p)
		}
	}
	return problems
}

func (d *Directory) removeExpiredOverrides(ctx context.Context) error {
	now := d.clock.Now()
	stale := func(o Override) bool { return !o.Active(now.Add(-keepExpired)) }
	due := slices.DeleteFunc(slices.Clone(d.Expiring()), func(t *Tenant) bool { return !slices.ContainsFunc(t.Overrides, stale) })
	if len(due) == 0 {
		return nil
	}
	return d.feed.Update(ctx, records.Actor{Kind: records.ActorSystem}, now, func(c *records.Change) error {
		for _, t := range due {
			e, err := beginEdit(c, t.ID)
			if err != nil {
				return err
			}
			for _, o := range slices.Clone(e.overrides) {
				if stale(o) {
					e.removeOverride(o.Class, "override_expired")
				}
			}
			if err := e.save(); err != nil {
				return err
			}
		}
		return nil
	})
}
