package lease

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// flaky is a real file that can be down, or leave its commits unconfirmed.
type flaky struct {
	records.Store
	down, unconfirmed atomic.Bool
}

func (f *flaky) View(ctx context.Context, read func(records.Reader) error) error {
	if f.down.Load() {
		return records.ErrUnreachable
	}
	return f.Store.View(ctx, read)
}

func (f *flaky) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	if err := f.Store.Update(ctx, locks, change); err != nil || !f.unconfirmed.Load() {
		return err
	}
	return records.ErrOutcomeUnknown
}

type rig struct {
	t     *testing.T
	store *flaky
	clock *clockwork.FakeClock
	busy  int
}

func newRig(t *testing.T) *rig {
	file, err := bolt.OpenRecords(filepath.Join(t.TempDir(), "records.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return &rig{t: t, store: &flaky{Store: file}, clock: clockwork.NewFakeClock()}
}

func (r *rig) occupy(context.Context, Lease) (free func()) {
	r.busy++
	return func() { r.busy-- }
}

// open returns a keeper that sweeps only when the test does, and to which every other run has ended.
func (r *rig) open(run string) *Keeper {
	k, err := Open(r.t.Context(), Options{
		Store: r.store, Clock: r.clock, Log: slog.New(slog.DiscardHandler), Occupy: r.occupy,
		Run: run, Alive: func(other string) bool { return other == run },
	})
	if err != nil {
		r.t.Fatal(err)
	}
	k.tasks.Stop()
	return k
}

func (r *rig) grant(k *Keeper) Lease {
	l, err := k.Grant(r.t.Context(), Lease{Tenant: "acme", Term: 10 * time.Second}, r.occupy(r.t.Context(), Lease{}))
	if err != nil {
		r.t.Fatal(err)
	}
	return l
}

func (r *rig) sweep(k *Keeper, after time.Duration, wantErr error, wantBusy int) {
	r.t.Helper()
	r.clock.Advance(after)
	if err := k.sweep(r.t.Context()); !errors.Is(err, wantErr) || r.busy != wantBusy {
		r.t.Fatalf("the sweep gave %v and left %d slots busy; want %v and %d", err, r.busy, wantErr, wantBusy)
	}
}

func TestALeaseRenewedJustBeforeAnOutageGetsItsSlotsBack(t *testing.T) {
	r := newRig(t)
	k := r.open("first")
	l := r.grant(k)
	r.sweep(k, 8*time.Second, nil, 1)
	if _, err := k.Renew(t.Context(), l.Tenant, l.ID); err != nil {
		t.Fatal(err)
	}
	r.store.down.Store(true)
	r.sweep(k, 3*time.Second, records.ErrUnreachable, 0)
	r.store.down.Store(false)
	r.sweep(k, time.Second, nil, 1)
	r.sweep(k, time.Second, nil, 1)
	r.sweep(k, 5*time.Second, nil, 0)
}

func TestAnUnconfirmedAdoptionStillTakesTheSlots(t *testing.T) {
	r := newRig(t)
	heir, first := r.open("heir"), r.open("first")
	r.grant(first)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	r.store.unconfirmed.Store(true)
	r.sweep(heir, time.Second, records.ErrOutcomeUnknown, 0)
	r.store.unconfirmed.Store(false)
	r.sweep(heir, time.Second, nil, 1)
	r.sweep(heir, 8*time.Second, nil, 0)
}
