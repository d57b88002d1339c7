// Package leap notices a clock that has leapt ahead, so that a wrong date deletes nothing.
//
// Invariants:
//   - The believed time follows the clock, unless the two part by more than Tolerance: while this
//     process runs, or between its last run and this one.
//   - It then advances only with the time that processes have run, until the clock comes back or
//     the leap has stood for Probation. A long stop cannot be told from a leap, and counts as one.
//   - Doubt only postpones work that cannot be undone. It decides no request.
package leap

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// Tolerance is the longest leap that is believed at once.
	Tolerance = 24 * time.Hour
	// Probation outlasts a weekend, in which nobody may notice a wrong clock.
	Probation = 3 * 24 * time.Hour
	saveEvery = time.Hour
	key       = "clock"
)

type belief struct {
	Time time.Time `json:"time"`
	// Doubted is for how much running time the clock has disagreed.
	Doubted time.Duration `json:"doubted,omitempty"`
}

// after returns the belief once some time has really passed, and the clock says now.
func (b belief) after(passed time.Duration, now time.Time) belief {
	b.Time, b.Doubted = b.Time.Add(passed), b.Doubted+passed
	if now.Sub(b.Time).Abs() <= Tolerance || b.Doubted >= Probation {
		return belief{Time: now}
	}
	return b
}

// Watch is safe for concurrent use. A nil one believes the clock.
type Watch struct {
	store records.Store
	clock clockwork.Clock
	log   *slog.Logger

	mu sync.Mutex
	belief
	// read is the clock's last reading, whose monotonic part no change of date moves.
	read   time.Time
	saved  time.Time
	warned bool
}

// Open compares the clock with what the store last believed.
func Open(ctx context.Context, store records.Store, clock clockwork.Clock, log *slog.Logger) (*Watch, error) {
	w := &Watch{store: store, clock: clock, log: log, read: clock.Now()}
	err := store.View(ctx, func(r records.Reader) (err error) {
		w.belief, _, err = records.Get[belief](r, key)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read when Falaj last ran: %w", err)
	}
	if w.saved = w.Time; w.saved.IsZero() {
		w.Time = w.read.UTC()
	}
	w.Save(ctx)
	return w, nil
}

// Doubt is how far ahead the clock may be. Whoever acts on age adds it to the age that it waits for.
func (w *Watch) Doubt() time.Duration {
	if w == nil {
		return 0
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	now := w.clock.Now()
	w.belief, w.read = w.after(max(0, now.Sub(w.read)), now.UTC()), now
	doubt := max(0, now.UTC().Sub(w.Time))
	if doubt > 0 && !w.warned {
		w.log.Warn("the clock has leapt ahead, or Falaj was stopped for long; if the date is wrong, correct it before old records are deleted by it",
			"ahead", doubt.Round(time.Minute), "believed_in", (Probation - w.Doubted).Round(time.Minute))
	}
	w.warned = doubt > 0
	return min(doubt, maxDoubt)
}

// maxDoubt leaves room for a caller to add an age to it.
const maxDoubt = 200 * 365 * 24 * time.Hour

// Save stores the belief, if it has moved by an hour. A failure leaves that to the next call.
func (w *Watch) Save(ctx context.Context) {
	w.Doubt()
	w.mu.Lock()
	current, due := w.belief, w.Time.Sub(w.saved).Abs() >= saveEvery
	w.mu.Unlock()
	if due && w.store.Update(ctx, []string{key}, func(tx records.Tx) error { return records.Put(tx, key, current) }) == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.saved = current.Time
	}
}
