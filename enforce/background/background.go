// Package background is what the work beside requests has in common: starting and stopping it,
// waking it, and logging its failures once.
//
// Invariants:
//   - Tasks end only with Stop or Cancel, never with the context of whoever started them.
//   - Raising a Signal never waits, and is never lost.
package background

import (
	"context"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

// Tasks are goroutines that stop together.
type Tasks struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// NewTasks returns none yet. Their context has the values of ctx.
func NewTasks(ctx context.Context) *Tasks {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	return &Tasks{ctx: ctx, cancel: cancel}
}

// Go starts a task, which must return soon after its context ends.
func (t *Tasks) Go(task func(context.Context)) { t.running.Go(func() { task(t.ctx) }) }

// Every runs work once each period, and never beside itself. The first period begins before Every
// returns, so a test may move the clock at once.
func (t *Tasks) Every(clock clockwork.Clock, period time.Duration, work func(context.Context)) {
	timer := clock.NewTimer(period)
	t.Go(func(ctx context.Context) {
		defer timer.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-timer.Chan():
				timer.Reset(period)
				work(ctx)
			}
		}
	})
}

// Cancel ends the tasks' context, for a caller whom they may be waiting for. Stop must still follow.
func (t *Tasks) Cancel() { t.cancel() }

// Stop ends the tasks' context and waits for them. It may be called again.
func (t *Tasks) Stop() {
	t.cancel()
	t.running.Wait()
}

// Signal wakes a task that receives from it. Those raised while the task is busy count as one.
type Signal chan struct{}

// NewSignal returns one that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise wakes the task, or leaves word for when it next looks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Sleep waits in real time. It returns the context's error if that ends first.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Failures follows the tries of one piece of work, so that a run of failures is logged once.
type Failures struct{ failing bool }

// Begin takes the result of a try, and says whether it is the first failure of a run. One that
// comes of stopping is not.
func (f *Failures) Begin(ctx context.Context, err error) bool {
	begins := err != nil && !f.failing && ctx.Err() == nil
	f.failing = err != nil
	return begins
}

// Turn lets one caller work at a time, and the others give up their wait.
type Turn chan struct{}

// NewTurn returns one that is free.
func NewTurn() Turn { return make(Turn, 1) }

// Take runs work once the turn is free, unless ctx ends first.
func (t Turn) Take(ctx context.Context, work func() error) error {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
