package capacity

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// storeTimeout bounds the storing of one window, which is given up rather than tried again.
const storeTimeout = 5 * time.Second

// Observer stores what this replica's upstreams served, at the end of each Window. It writes nothing
// while no class with an objective has traffic.
type Observer struct {
	Store       records.Store
	Clock       clockwork.Clock
	Log         *slog.Logger
	Throughputs *pressure.Throughputs
	Policy      func() *policyrecord.Policy

	mu sync.Mutex
	// since is when the work that is being counted began, and under the policy that was live then.
	since time.Time
	under *policyrecord.Policy
	// reached is the latest time that has been accounted for.
	reached time.Time
}

// Start observes until stop is called, which stores the part of a window that has passed.
func (o *Observer) Start(ctx context.Context) (stop func()) {
	o.since, o.under = o.Clock.Now(), o.Policy()
	untilNext := func() time.Duration {
		now := o.Clock.Now()
		return now.Truncate(Window).Add(Window).Sub(now)
	}
	timer, tasks := o.Clock.NewTimer(untilNext()), background.NewTasks(ctx)
	tasks.Go(func(ctx context.Context) {
		for {
			select {
			case <-timer.Chan():
				o.Flush(ctx)
				timer.Reset(untilNext())
			case <-ctx.Done():
				timer.Stop()
				o.Flush(ctx)
				return
			}
		}
	})
	return tasks.Stop
}

// Flush stores the work since the last flush, in the window in which it began.
func (o *Observer) Flush(ctx context.Context) {
	o.mu.Lock()
	defer o.mu.Unlock()
	now, policy := o.Clock.Now(), o.Policy()
	start, took := o.since.Truncate(Window), now.Sub(o.since)
	// A clock that stepped back would have a window counted twice. Round drops the monotonic reading.
	repeated := o.since.Round(0).Before(o.reached)
	done := map[string]pressure.Work{}
	for name, throughput := range o.Throughputs.All() {
		work, was, class := throughput.Drain(now), o.under.Classes[name], policy.Classes[name]
		if work.Requests == 0 || repeated || was == nil || class == nil || !termsOf(was).holdFor(class, class) {
			continue
		}
		if took > Window { // This flush is late, so it has more than a window's work.
			share := float64(Window) / float64(took)
			work.Units, work.Busy = int64(share*float64(work.Units)), time.Duration(share*float64(work.Busy))
		}
		done[name] = work
	}
	if o.since, o.under = now, policy; now.Round(0).After(o.reached) {
		o.reached = now.Round(0)
	}
	if len(done) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := observe(ctx, o.Store, policy, now, start, done); err != nil {
		o.Log.Warn("a minute of the upstream's work could not be stored, and is left out of its observed peak", "cause", err)
	}
}
