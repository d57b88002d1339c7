package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Counts are deliveries by their state. Delivered counts only those that are still kept.
type Counts struct {
	Waiting   int64 `json:"waiting,omitempty"`
	Failed    int64 `json:"failed,omitempty"`
	Delivered int64 `json:"delivered,omitempty"`
}

func (c *Counts) add(state State, n int64) {
	switch state {
	case Waiting:
		c.Waiting += n
	case Failed:
		c.Failed += n
	case Delivered:
		c.Delivered += n
	}
}

// Totals are the whole deployment's.
type Totals struct {
	Counts
	// Accepted is how many deliveries there have ever been, and so the last Number.
	Accepted uint64 `json:"accepted"`
	// Calls is the last number under callPrefix.
	Calls uint64 `json:"calls"`
}

// Standing is how a destination is doing.
type Standing struct {
	Counts
	// HeldBytes are the payloads of its waiting and failed deliveries.
	HeldBytes int64 `json:"held_bytes,omitempty"`
	Last      Tried `json:"last,omitzero"`
	// Failures counts the attempts since the last that succeeded.
	Failures      int64     `json:"failures,omitempty"`
	LastDelivered time.Time `json:"last_delivered,omitzero"`
	// PausedUntil is the end of the last pause that it asked for.
	PausedUntil time.Time `json:"paused_until,omitzero"`
	// Call is its number under callPrefix, and zero while it has none.
	Call uint64 `json:"call,omitempty"`
}

// Troubled reports whether its last attempt failed, or it has failed deliveries.
func (s Standing) Troubled() bool { return s.Failures > 0 || s.Failed > 0 }

// A job is one caller's change to the deliveries. As a records.Group asks, it may run more than
// once, and a refusal is a result of its own rather than its error.
type job func(*books) error

// commit runs a job, which will read the keys. All jobs take one lock, which numbers deliveries
// and calls in the order of their commits; the group makes up for it.
func (q *Queue) commit(ctx context.Context, keys []string, run job) error {
	return q.group.Do(ctx, records.Submission[job]{Locks: []string{totalsKey}, Keys: append(keys, totalsKey), Item: run})
}

// books is one update. It keeps the lists and the counts in step with the deliveries.
type books struct {
	tx     records.Tx
	totals Totals
	opened map[string]*account
}

// account is a destination's standing during an update.
type account struct {
	Standing
	before Standing
	called bool
}

func keepBooks(tx records.Tx, jobs []job) error {
	before, _, err := records.Get[Totals](tx, totalsKey)
	b := &books{tx: tx, totals: before, opened: map[string]*account{}}
	for i := 0; i < len(jobs) && err == nil; i++ {
		err = jobs[i](b)
	}
	for destination, a := range b.opened {
		if err == nil {
			err = b.close(destination, a)
		}
	}
	if err != nil || b.totals == before {
		return err
	}
	return records.Put(tx, totalsKey, b.totals)
}

func (b *books) open(destination string) (*account, error) {
	if a := b.opened[destination]; a != nil {
		return a, nil
	}
	standing, _, err := records.Get[Standing](b.tx, standingPrefix+destination)
	b.opened[destination] = &account{Standing: standing, before: standing}
	return b.opened[destination], err
}

// call brings a destination to the leader's notice.
func (b *books) call(destination string) (*account, error) {
	a, err := b.open(destination)
	a.called = true
	return a, err
}

func (b *books) close(destination string, a *account) (err error) {
	if a.before.Call != 0 && (a.called || a.Waiting == 0) {
		a.Call, err = 0, b.tx.Delete(records.Numbered(callPrefix, a.before.Call))
	}
	if a.called {
		b.totals.Calls++
		a.Call = b.totals.Calls
		err = errors.Join(err, b.tx.Put(records.Numbered(callPrefix, a.Call), []byte(destination)))
	}
	switch {
	case a.Troubled() == a.before.Troubled():
	case a.Troubled():
		err = errors.Join(err, b.tx.Put(troubledPrefix+destination, []byte(destination)))
	default:
		err = errors.Join(err, b.tx.Delete(troubledPrefix+destination))
	}
	switch a.Standing {
	case a.before:
		return err
	case Standing{}:
		return errors.Join(err, b.tx.Delete(standingPrefix+destination))
	}
	return errors.Join(err, records.Put(b.tx, standingPrefix+destination, a.Standing))
}

func (d *Delivery) listKeys() []string {
	place := d.entry().place()
	keys := []string{listOf(DestinationOf(d.ID), d.State) + place}
	if d.State != Waiting {
		keys = append(keys, endedOf(d.State)+place)
	}
	return keys
}

// count adds a delivery to the counts, or with -1 takes it from them.
func (b *books) count(d *Delivery, n int64) error {
	a, err := b.open(DestinationOf(d.ID))
	a.add(d.State, n)
	b.totals.add(d.State, n)
	if d.State != Delivered {
		a.HeldBytes += n * d.Bytes
	}
	return err
}

// enter stores a delivery that is on no list.
func (b *books) enter(d *Delivery) error {
	err := errors.Join(b.count(d, 1), records.Put(b.tx, deliveryPrefix+d.ID, d))
	for _, key := range d.listKeys() {
		err = errors.Join(err, b.tx.Put(key, []byte(d.ID)))
	}
	return err
}

func (b *books) strike(d *Delivery) error {
	err := b.count(d, -1)
	for _, key := range d.listKeys() {
		err = errors.Join(err, b.tx.Delete(key))
	}
	return err
}

func (b *books) move(d *Delivery, to State, at time.Time) error {
	err := b.strike(d)
	if d.State, d.At = to, at; to == Delivered {
		err = errors.Join(err, b.tx.Delete(d.entry().payloadKey()))
	}
	return errors.Join(err, b.enter(d))
}

func (b *books) drop(d *Delivery) error {
	err := errors.Join(b.strike(d), b.tx.Delete(deliveryPrefix+d.ID))
	if d.State != Delivered {
		err = errors.Join(err, b.tx.Delete(d.entry().payloadKey()))
	}
	return err
}

// chunk is how many deliveries one job of a long task changes, so that hand-overs get their turns.
const chunk = 250

// walk changes the deliveries at the start of a list, for as long as wanted says, and returns how
// many. wanted is told how many are before this one and not yet changed. change must take each off the list.
func (q *Queue) walk(ctx context.Context, prefix string, wanted func(b *books, e entry, ahead int64) bool, change func(*books, *Delivery) error) (changed int64, err error) {
	for {
		var entries []entry
		err := q.commit(ctx, nil, func(b *books) error {
			entries = nil
			var keys []string
			err := scanEntries(b.tx, prefix, func(e entry) bool {
				if !wanted(b, e, int64(len(entries))) {
					return false
				}
				entries, keys = append(entries, e), append(keys, deliveryPrefix+e.id, standingPrefix+DestinationOf(e.id))
				return len(entries) < chunk
			})
			if err == nil {
				err = records.Prefetch(b.tx, keys)
			}
			for i := 0; i < len(entries) && err == nil; i++ {
				var d Delivery
				if d, err = listed(b.tx, entries[i].id); err == nil {
					err = change(b, &d)
				}
			}
			return err
		})
		if err != nil {
			return changed, err
		}
		if changed += int64(len(entries)); len(entries) < chunk {
			return changed, nil
		}
	}
}

// listed reads a delivery that a list names.
func listed(r records.Reader, id string) (Delivery, error) {
	d, found, err := records.Get[Delivery](r, deliveryPrefix+id)
	if err == nil && !found {
		err = records.Unreadable(deliveryPrefix+id, errors.New("it is listed, but missing"))
	}
	return d, err
}
