package records

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// maxGroupChanges keeps a commit short when a long queue is drained.
	maxGroupChanges = 512
	// groupPatience ends an update whose engine has stopped answering. It is real time.
	groupPatience = 10 * time.Second
)

// The reasons for which a Group does not take a change.
var (
	ErrGroupFull   = errors.New("too many changes are waiting for the store")
	ErrGroupClosed = errors.New("the store is closing")
)

// Submission is one caller's part of a group's update.
type Submission[T any] struct {
	// Locks are taken for the update, and Keys are prefetched in it.
	Locks, Keys []string
	// Item is what the group's apply function is given, and where it leaves its result.
	Item T
	// Done, if set, is called once, on the group's goroutine, and must not block. Its error is nil
	// for a commit, wraps ErrOutcomeUnknown for one that was not confirmed, and otherwise means
	// that nothing was stored.
	Done func(error)
}

// Group commits the changes of many callers together: all that arrive during one update make up
// the next, in the order of their arrival. A change that finds the group idle starts at once.
type Group[T any] struct {
	store      Store
	apply      func(Tx, []T) error
	maxWaiting int
	stopped    chan struct{}

	mu      sync.Mutex
	arrived sync.Cond
	waiting []Submission[T]
	closed  bool
}

// NewGroup starts a group in which at most maxWaiting changes wait.
//
// apply makes the items' changes in order. It may run more than once for an item, so it must set
// the whole of the item's result each time, and have no other effect outside the transaction.
// A refusal is a result. If apply does return an error, the items are tried again apart, so that
// it reaches only those that cause it.
func NewGroup[T any](store Store, maxWaiting int, apply func(Tx, []T) error) *Group[T] {
	g := &Group[T]{store: store, apply: apply, maxWaiting: maxWaiting, stopped: make(chan struct{})}
	g.arrived.L = &g.mu
	go g.run()
	return g
}

// Submit queues the change without waiting. If it returns an error, Done is never called.
func (g *Group[T]) Submit(change Submission[T]) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.closed:
		return ErrGroupClosed
	case len(g.waiting) >= g.maxWaiting:
		return ErrGroupFull
	}
	g.waiting = append(g.waiting, change)
	g.arrived.Signal()
	return nil
}

// Do submits the change and waits for its outcome. If ctx ends first the change still runs, and
// the error wraps ErrOutcomeUnknown. The item's result may be read only if the error is nil.
func (g *Group[T]) Do(ctx context.Context, change Submission[T]) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	outcome, done := make(chan error, 1), change.Done
	change.Done = func(err error) {
		if done != nil {
			done(err)
		}
		outcome <- err
	}
	if err := g.Submit(change); err != nil {
		return err
	}
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", ErrOutcomeUnknown, ctx.Err())
	}
}

// Close takes no more changes, and waits until those that it has taken are done or ctx ends.
func (g *Group[T]) Close(ctx context.Context) error {
	g.mu.Lock()
	g.closed = true
	g.arrived.Signal()
	g.mu.Unlock()
	select {
	case <-g.stopped:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *Group[T]) run() {
	defer close(g.stopped)
	for changes := g.next(); len(changes) > 0; changes = g.next() {
		ctx, cancel := context.WithTimeout(context.Background(), groupPatience)
		g.commit(ctx, changes)
		cancel()
		clear(changes)
		// The callers that were just answered may have more, and a fuller group is a cheaper one.
		runtime.Gosched()
	}
}

// next waits for changes, and returns none once the group is closed and drained.
func (g *Group[T]) next() []Submission[T] {
	g.mu.Lock()
	defer g.mu.Unlock()
	for len(g.waiting) == 0 && !g.closed {
		g.arrived.Wait()
	}
	count := min(len(g.waiting), maxGroupChanges)
	changes := g.waiting[:count:count]
	g.waiting = g.waiting[count:]
	return changes
}

func (g *Group[T]) commit(ctx context.Context, changes []Submission[T]) {
	var locks, keys []string
	items := make([]T, len(changes))
	for i, change := range changes {
		locks, keys, items[i] = append(locks, change.Locks...), append(keys, change.Keys...), change.Item
	}
	slices.Sort(locks)
	applyFailed := false
	err := g.store.Update(ctx, slices.Compact(locks), func(tx Tx) error {
		applyFailed = false
		if err := Prefetch(tx, keys); err != nil {
			return err
		}
		err := g.apply(tx, items)
		applyFailed = err != nil
		return err
	})
	if half := len(changes) / 2; applyFailed && half > 0 {
		g.commit(ctx, changes[:half])
		g.commit(ctx, changes[half:])
		return
	}
	for _, change := range changes {
		if change.Done != nil {
			change.Done(err)
		}
	}
}
