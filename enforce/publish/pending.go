package publish

import (
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Pending is what waits for an admin. It is shared, and must not be changed.
type Pending struct {
	// Held are the drafts that the gate has refused, without their settings, the oldest first.
	Held []Draft
	// Emergencies are in force, and in the order in which they expire.
	Emergencies []Emergency
	// Changed is closed when a later Pending replaces this one.
	Changed <-chan struct{}

	replace chan struct{}
}

// Pending is read from memory.
func (p *Publisher) Pending() *Pending { return p.pending.Load() }

// followPending is a records.Follower.
func (p *Publisher) followPending(r records.Reader, changed records.Changed) (func(), error) {
	if !changed.All && !slices.Contains(changed.Keys, trialKey) && !slices.Contains(changed.Keys, emergencyKey) {
		return nil, nil
	}
	state, _, err := records.Get[emergencies](r, emergencyKey)
	if err != nil {
		return nil, err
	}
	next := &Pending{Emergencies: state.List, replace: make(chan struct{})}
	next.Changed = next.replace
	err = records.Each(r, records.Span{Prefix: draftPrefix}, func(_ string, draft Draft) error {
		if draft.Settings = nil; !draft.Held.IsZero() {
			next.Held = append(next.Held, draft)
		}
		return nil
	})
	return func() {
		if old := p.pending.Swap(next); old != nil {
			close(old.replace)
		}
	}, err
}
