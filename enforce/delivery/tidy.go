package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// tidy forgets the deliveries that have been kept long enough. It returns when to look again,
// or zero if none is kept.
func (q *Queue) tidy(ctx context.Context, now time.Time) (next time.Time, err error) {
	bounds, doubt := q.options.Bounds, q.options.Leap.Doubt()
	if doubt > 0 { // It ends long before the time that it adds has passed.
		next = now.Add(tidyEvery)
	}
	for state, keep := range map[State]time.Duration{Delivered: bounds.KeepDelivered, Failed: bounds.KeepFailed} {
		var first time.Time
		keep += doubt
		_, err := q.walk(ctx, endedOf(state), func(b *books, e entry, ahead int64) bool {
			if !now.Before(e.at.Add(keep)) || state == Delivered && b.totals.Delivered-ahead > bounds.KeptDelivered {
				return true
			}
			first = e.at.Add(keep)
			return false
		}, (*books).drop)
		if err != nil {
			return time.Time{}, err
		}
		next = sooner(next, first)
	}
	return next, nil
}

// purge deletes all that is stored for a destination, if it has been removed rather than only
// not heard of yet.
func (q *Queue) purge(ctx context.Context, destination string) (removed bool, err error) {
	if _, err := q.Destination(ctx, destination); !errors.Is(err, records.ErrNotFound) {
		return false, err
	}
	// It stays called to the end, so that the next leader finishes what a crash interrupts.
	keepCalled := func(b *books, d *Delivery) error {
		_, err := b.call(destination)
		return errors.Join(err, b.drop(d))
	}
	if _, err := q.walk(ctx, listPrefix+destination+"/", func(*books, entry, int64) bool { return true }, keepCalled); err != nil {
		return false, err
	}
	return true, q.commit(ctx, []string{standingPrefix + destination}, func(b *books) error {
		a, err := b.open(destination)
		if a.Counts == (Counts{}) { // Otherwise a hand-over was under way, and has called again.
			a.Standing, a.called = Standing{}, false
		}
		return err
	})
}
