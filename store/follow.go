package store

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// pollEvery covers a lost notification. It is real time, like the network that loses it.
const pollEvery = 250 * time.Millisecond

// Follow brings other replicas' changes to the feed's followers, until stop is called. A single
// binary needs none of it.
func (s *Stores) Follow(feed *records.Feed) (stop func()) {
	if !s.Shared() {
		return func() {}
	}
	tasks, changed := background.NewTasks(context.Background()), background.NewSignal()
	tasks.Go(func(ctx context.Context) { s.postgres.Listen(ctx, changed.Raise) })
	tasks.Go(func(ctx context.Context) {
		poll := time.NewTicker(pollEvery)
		defer poll.Stop()
		var failures background.Failures
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-changed:
			case <-poll.C:
			}
			if err := feed.CatchUp(ctx); failures.Begin(ctx, err) {
				s.options.Log.Warn("other replicas' changes cannot be read; the last known policy and tenants stay in force", "cause", err)
			}
		}
	})
	return tasks.Stop
}
