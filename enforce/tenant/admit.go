package tenant

import (
	"context"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Bounds on the tenants that Admit creates. At either, it creates none.
const (
	MaxAdmittedPerMinute = 20_000
	// MaxUnstored is reached only while the store refuses writes.
	MaxUnstored = 100_000
)

// Seen is a tenant as a JWT or the lookup states it.
type Seen struct {
	// ID is a policyrecord.ValidID. Name and Plan are empty where the source gave none.
	ID, Name, Plan string
	// Hash is Hash(ID).
	Hash uint64
}

// Admit returns the tenant that a JWT or the lookup has verified, and never waits for the store.
// For a known tenant whose lookup says what it said before, it costs no more than finding one.
//
// A tenant seen for the first time is created, on the plan that the lookup gave if the policy has
// it, or else on defaultPlan. A plan of the policy other than the one that the lookup last gave is
// a change of plan, under Downgrade's rule. Both are in force at once, and stored behind.
//
// Admit returns nil for a service, and for a new tenant at one of the bounds or with an invalid id.
// Only in the first case does Tenant(seen.ID) find one.
func (d *Directory) Admit(_ context.Context, seen Seen, defaultPlan string) *Tenant {
	policy := d.live.Load()
	if !hasPlan(policy, seen.Plan) {
		seen.Plan = ""
	}
	t := d.find(seen.ID, seen.Hash)
	if t == nil || t.isNews(seen.Plan) {
		t = d.admit(policy, seen, defaultPlan)
	}
	if t != nil && t.Service {
		return nil
	}
	return t
}

func hasPlan(policy *policyrecord.Policy, plan string) bool {
	return plan != "" && policy != nil && policy.Plans[plan] != nil
}

// planMark stands for a plan's name in the four bytes that a Tenant has to spare.
func planMark(plan string) uint32 {
	if plan == "" {
		return 0
	}
	return uint32(Hash(plan)) | 1
}

// isNews reports whether a plan from the lookup differs from the one before.
func (t *Tenant) isNews(reported string) bool {
	return reported != "" && !t.Service && t.reported != planMark(reported)
}

func (d *Directory) admit(policy *policyrecord.Policy, seen Seen, defaultPlan string) *Tenant {
	d.writing.Lock()
	defer d.writing.Unlock()
	now := d.clock.Now()
	d.arrivals.advance(now)
	t := d.Tenant(seen.ID)
	if t == nil {
		return d.createLocked(policy, seen, defaultPlan, now)
	}
	if !t.isNews(seen.Plan) || d.arrivals.isStale(t.ID, seen.Plan, now) {
		return t
	}
	if lookup := policy.Identity.Lookup; lookup != nil {
		d.arrivals.superseded[t.ID] = formerReport{t.reported, now.Add(lookup.Cache)}
	}
	next := d.behind.notes[t.ID]
	next.reported, next.at = policy.Plans[seen.Plan].Name, now
	d.noteLocked(t.ID, next)
	d.installLocked([]*Tenant{t})
	return d.Tenant(t.ID)
}

func (d *Directory) createLocked(policy *policyrecord.Policy, seen Seen, defaultPlan string, now time.Time) *Tenant {
	if d.arrivals.created >= MaxAdmittedPerMinute || len(d.behind.notes) >= MaxUnstored || !policyrecord.ValidID(seen.ID) {
		return nil
	}
	d.arrivals.created++
	name, _ := cleanName(seen.Name) // A name that cannot be stored is no reason to refuse a customer.
	first := note{isNew: true, name: name, defaultPlan: defaultPlan, reported: strings.Clone(seen.Plan), at: now}
	first.plan = first.reported
	t := (&record{Profile: first.profile(seen.ID, policy), reported: first.reported}).live(vocabulary{})
	d.held.Load().tenants.swap(nil, t)
	d.noteLocked(t.ID, first)
	return t
}

// arrivals is what Admit remembers of the recent past.
type arrivals struct {
	// created counts the tenants created in minute.
	minute  int64
	created int
	// superseded has, by tenant, what the lookup said before its last change. Answers cached for the
	// tenant's other credentials go on saying it for a while, and are no change back.
	superseded map[string]formerReport
}

type formerReport struct {
	mark  uint32
	until time.Time
}

func (a *arrivals) advance(now time.Time) {
	if minute := now.Unix() / 60; minute != a.minute {
		a.minute, a.created = minute, 0
		for id, former := range a.superseded {
			if !now.Before(former.until) {
				delete(a.superseded, id)
			}
		}
	}
}

func (a *arrivals) isStale(id, reported string, now time.Time) bool {
	former := a.superseded[id]
	return now.Before(former.until) && former.mark == planMark(reported)
}
