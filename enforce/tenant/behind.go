package tenant

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// notesPerCommit keeps a flood of new tenants from holding up other updates for long.
	notesPerCommit = 2000
	retryStoreIn   = 5 * time.Second
)

// note is what memory knows of a tenant that the store has yet to.
type note struct {
	// isNew is set for a tenant that Admit created, with the three fields after it.
	isNew                   bool
	name, plan, defaultPlan string
	// reported is the plan that the lookup last gave, and at is when. One that it gave in between
	// is lost, as it would be in a crash.
	reported string
	at       time.Time
	// due is the moment of a plan change that memory has made.
	due time.Time
}

func (n note) profile(id string, policy *policyrecord.Policy) Profile {
	profile := Profile{ID: id, Name: n.name}
	for _, plan := range []string{n.defaultPlan, n.plan} {
		if hasPlan(policy, plan) {
			profile.Plan = plan
		}
	}
	return profile
}

// behind carries notes to the store. Directory.writing guards its first three fields.
type behind struct {
	notes map[string]note
	// busy is set while a goroutine stores notes, or retry waits to start one.
	busy  bool
	retry clockwork.Timer

	// storing keeps an older note from being stored after a newer one.
	storing sync.Mutex
	running sync.WaitGroup
}

// noteLocked starts storing at once. Notes that arrive during one commit share the next.
func (d *Directory) noteLocked(id string, n note) {
	d.behind.notes[id] = n
	if !d.behind.busy && !d.closed {
		d.behind.busy = true
		d.behind.running.Go(d.storeBehind)
	}
}

// storeBehind leaves it to Flush to report an error.
func (d *Directory) storeBehind() {
	err := d.storeNotes(context.Background())
	d.writing.Lock()
	defer d.writing.Unlock()
	switch {
	case d.closed || len(d.behind.notes) == 0:
		d.behind.busy = false
	case err == nil:
		d.behind.running.Go(d.storeBehind)
	default:
		d.behind.retry = d.clock.AfterFunc(retryStoreIn, func() {
			d.writing.Lock()
			defer d.writing.Unlock()
			if !d.closed {
				d.behind.running.Go(d.storeBehind)
			}
		})
	}
}

func (d *Directory) noteOf(id string) (note, bool) {
	d.writing.Lock()
	defer d.writing.Unlock()
	n, found := d.behind.notes[id]
	return n, found
}

// storeNoteOf goes before a person's change to a tenant, which must find the tenant and have the last word.
func (d *Directory) storeNoteOf(ctx context.Context, id string) error {
	if _, found := d.noteOf(id); !found {
		return nil
	}
	return d.storeNotes(ctx)
}

// storeNotes stores every note made before the call.
func (d *Directory) storeNotes(ctx context.Context) error {
	d.behind.storing.Lock()
	defer d.behind.storing.Unlock()
	d.writing.Lock()
	notes := maps.Clone(d.behind.notes)
	d.writing.Unlock()
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(notes)), notesPerCommit) {
		err := d.feed.Update(ctx, records.Actor{Kind: records.ActorSystem}, d.clock.Now(), func(c *records.Change) error {
			if err := records.PrefetchUnder(c, tenantPrefix, ids); err != nil {
				return err
			}
			policy, err := d.policy(c)
			for i := 0; i < len(ids) && err == nil; i++ {
				err = notes[ids[i]].store(c, policy, ids[i])
			}
			return err
		})
		if err != nil {
			return err
		}
		d.writing.Lock()
		for _, id := range ids {
			if d.behind.notes[id] == notes[id] {
				delete(d.behind.notes, id)
			}
		}
		d.writing.Unlock()
	}
	return nil
}

// store can be repeated, and allows for a tenant or a policy that has changed since the note.
func (n note) store(c *records.Change, policy *policyrecord.Policy, id string) error {
	e, err := beginEdit(c, id)
	if err != nil || e.isNew && !n.isNew {
		return err
	}
	if e.isNew {
		e.Profile, e.reported = n.profile(id, policy), n.plan
		e.did("tenant_admitted", detail{"name": e.Name, "plan": e.Plan})
	}
	if !e.Service && n.reported != e.reported && hasPlan(policy, n.reported) {
		first := e.reported == ""
		if e.reported = n.reported; !first || n.reported != e.Plan {
			old := e.Profile
			e.movePlan(policy, n.reported, false, n.at)
			e.didChange(old)
		}
	}
	if err := e.write(); err != nil {
		return err
	}
	_, err = openEdit(c, e.record) // The period may have ended since the lookup spoke.
	return err
}

// aheadLocked returns t with what the store has yet to learn: a plan from the lookup, or a change
// of plan whose moment has come.
func (d *Directory) aheadLocked(t *Tenant, now time.Time) *Tenant {
	t, n := d.dueLocked(t, now), d.behind.notes[t.ID]
	if policy := d.live.Load(); t.isNews(n.reported) && hasPlan(policy, n.reported) {
		// The lookup's first word, if it only confirms the plan, cancels nothing.
		if t.reported == 0 && n.reported == t.Plan {
			t = t.onPlan(t.Plan, t.Pending)
		} else if pending := t.Downgrade(policy, n.reported, n.at); pending != nil {
			t = t.onPlan(t.Plan, pending)
		} else {
			t = t.onPlan(n.reported, nil)
		}
		t.reported = planMark(n.reported)
	}
	return d.dueLocked(t, now)
}

func (d *Directory) dueLocked(t *Tenant, now time.Time) *Tenant {
	if !t.Pending.due(now) {
		return t
	}
	n := d.behind.notes[t.ID]
	n.due = t.Pending.At
	d.noteLocked(t.ID, n)
	return t.onPlan(t.Pending.Plan, nil)
}

// onPlan returns a copy of t, with keys of its own.
func (t *Tenant) onPlan(plan string, pending *PlanChange) *Tenant {
	next := *t
	next.Plan, next.Pending, next.keys = plan, pending, make([]liveKey, len(t.keys))
	for i := range t.keys {
		key := &t.keys[i]
		next.keys[i] = liveKey{fingerprint: key.fingerprint, tenant: &next, id: key.id, hash: key.hash, terms: key.terms}
	}
	return &next
}
