package store

import (
	"context"
	"sync"
	"time"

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
	ctx, cancel := context.WithCancel(context.Background())
	changed := make(chan struct{}, 1)
	var running sync.WaitGroup
	running.Go(func() {
		s.postgres.Listen(ctx, func() {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
	})
	running.Go(func() {
		poll := time.NewTicker(pollEvery)
		defer poll.Stop()
		for behind := false; ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-changed:
			case <-poll.C:
			}
			err := feed.CatchUp(ctx)
			if err != nil && !behind && ctx.Err() == nil {
				s.options.Log.Warn("other replicas' changes cannot be read; the last known policy and tenants stay in force", "cause", err)
			}
			behind = err != nil
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
