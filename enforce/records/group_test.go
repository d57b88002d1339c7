package records_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

var errBadItem = errors.New("a bad item")

// heldStore lets a test hold each update, and see its locks.
type heldStore struct {
	records.Store
	began  chan []string
	resume chan error
}

func (s *heldStore) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	select {
	case s.began <- locks:
	default:
	}
	if err := <-s.resume; err != nil {
		return err
	}
	return s.Store.Update(ctx, locks, change)
}

// heldGroup stores each item as a key, and fails at the item "bad".
type heldGroup struct {
	*records.Group[string]
	*heldStore
	outcomes chan string
}

// newHeldGroup returns a group that is in the middle of an update.
func newHeldGroup(t *testing.T, maxWaiting int) heldGroup {
	file, err := bolt.OpenRecords(filepath.Join(t.TempDir(), "records.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	g := heldGroup{heldStore: &heldStore{file, make(chan []string, 1), make(chan error)}, outcomes: make(chan string, 16)}
	g.Group = records.NewGroup(g.heldStore, maxWaiting, func(tx records.Tx, items []string) error {
		for _, item := range items {
			if err := tx.Put(item, []byte(item)); err != nil || item == "bad" {
				return errBadItem
			}
		}
		return nil
	})
	g.add(t, "first")
	<-g.began
	return g
}

func (g heldGroup) submission(item string) records.Submission[string] {
	return records.Submission[string]{Item: item, Locks: []string{item, "all"}, Done: func(err error) { g.outcomes <- fmt.Sprint(item, ": ", err) }}
}

func (g heldGroup) add(t *testing.T, items ...string) {
	for _, item := range items {
		if err := g.Submit(g.submission(item)); err != nil {
			t.Fatal(err)
		}
	}
}

// finish lets the rest run, and compares what the callers were told and what is stored.
func (g heldGroup) finish(t *testing.T, outcomes, stored string) {
	t.Helper()
	close(g.resume)
	if err := g.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	var told, keys []string
	for len(g.outcomes) > 0 {
		told = append(told, <-g.outcomes)
	}
	err := g.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{}, func(key string, _ []byte) (bool, error) { keys = append(keys, key); return true, nil })
	})
	if err != nil || fmt.Sprint(told) != outcomes || fmt.Sprint(keys) != stored {
		t.Fatalf("the callers were told %v and %v is stored (%v), want %s and %s", told, keys, err, outcomes, stored)
	}
}

func TestGroupRunsAllThatWaitInOneUpdate(t *testing.T) {
	g := newHeldGroup(t, 2)
	g.add(t, "b", "a")
	if err := g.Submit(g.submission("c")); !errors.Is(err, records.ErrGroupFull) {
		t.Fatalf("a change beyond the bound got %v", err)
	}
	g.resume <- nil
	if locks := <-g.began; !slices.Equal(locks, []string{"a", "all", "b"}) {
		t.Fatalf("the second update has the locks %v", locks)
	}
	g.resume <- errors.New("no disk")
	g.finish(t, "[first: <nil> b: no disk a: no disk]", "[first]")
	if err := g.Submit(g.submission("c")); !errors.Is(err, records.ErrGroupClosed) {
		t.Fatalf("a change after Close got %v", err)
	}
}

func TestGroupKeepsOneChangesErrorFromTheOthers(t *testing.T) {
	g := newHeldGroup(t, 8)
	g.add(t, "a", "bad", "c", "d")
	g.finish(t, "[first: <nil> a: <nil> bad: a bad item c: <nil> d: <nil>]", "[a c d first]")
}

// leaving is a context that ends once it is waited on.
type leaving struct {
	context.Context
	leave context.CancelFunc
}

func (l leaving) Done() <-chan struct{} {
	l.leave()
	return l.Context.Done()
}

func TestGroupTellsOfAChangeWhoseCallerGaveUp(t *testing.T) {
	g := newHeldGroup(t, 8)
	ctx, leave := context.WithCancel(t.Context())
	if err := g.Do(leaving{ctx, leave}, g.submission("late")); !errors.Is(err, records.ErrOutcomeUnknown) {
		t.Fatalf("giving up gave %v", err)
	}
	if err := g.Do(ctx, g.submission("never")); errors.Is(err, records.ErrOutcomeUnknown) || err == nil {
		t.Fatalf("a caller who had already left got %v", err)
	}
	g.finish(t, "[first: <nil> late: <nil>]", "[first late]")
}
