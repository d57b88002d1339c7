package history

import (
	"context"
	"time"
)

const (
	// detailRetention is how long each tenant's admissions and spenders are kept by the minute.
	detailRetention = 48 * time.Hour
	// settleTime is how long after its end an hour is rolled up, when most of its rows are in.
	settleTime = 2 * time.Minute
)

// Tidy rolls up and prunes until nothing is left to do, unless another replica leads. The background
// does the same at a gentle pace; Tidy is for a program that has just filled in past history.
func (r *Recorder) Tidy(ctx context.Context) error {
	for {
		if worked, err := r.tidyStep(ctx); err != nil || !worked {
			return err
		}
	}
}

// tidyInBackground takes one step and returns how long to rest.
func (r *Recorder) tidyInBackground(ctx context.Context) time.Duration {
	worked, err := r.tidyStep(ctx)
	if err == nil && worked {
		return tidyPause
	}
	if r.tidyFailures.Begin(ctx, err) {
		r.log.Warn("old history cannot be summed or deleted; check its disk or database", "cause", err)
	}
	return r.rest()
}

// rest is the background's longest sleep. A replica wakes often, so that the others hear from it.
func (r *Recorder) rest() time.Duration {
	if r.shared() {
		return summaryEvery
	}
	return tidyEvery
}

func (r *Recorder) tidyStep(ctx context.Context) (worked bool, err error) {
	r.writer.Lock()
	defer r.writer.Unlock()
	now := r.clock.Now()
	if r.shared() {
		if err := r.abandonTheDead(ctx, now); err != nil || r.leads != nil && !r.leads() {
			return false, err
		}
	}
	if worked, err := r.store.RollUp(ctx, now.Add(-settleTime)); worked || err != nil {
		return worked, err
	}
	usage, err := read(ctx, r.store, Reader.Usage)
	if err != nil {
		return false, err
	}
	due := func(next, limit time.Time) bool { return !next.IsZero() && !next.After(limit) }
	tooBig := usage.Bytes > r.maxBytes
	aged := now.Add(-r.leap.Doubt())
	var horizon Horizon
	switch {
	case due(usage.Next.Detail, aged.Add(-detailRetention)),
		// A great many admitted tenants must not push a month of refusals out.
		tooBig && usage.DetailBytes > r.maxBytes/2 && due(usage.Next.Detail, now):
		horizon.Detail = usage.Next.Detail
	case due(usage.Next.All, r.horizon(aged)), tooBig && !usage.Next.All.IsZero():
		horizon.All = usage.Next.All
	default:
		return false, nil
	}
	return true, r.store.Prune(ctx, horizon)
}

// horizon is where retention begins.
func (r *Recorder) horizon(now time.Time) time.Time {
	return later(now.Add(-r.retention), time.Unix(0, 0)).Truncate(time.Hour).UTC()
}

func (r *Recorder) forgetIdle() {
	before := r.clock.Now().Add(-lately).UnixMilli()
	for i := range r.shards {
		sh := &r.shards[i]
		sh.mu.Lock()
		sh.forgetLocked(before)
		sh.mu.Unlock()
	}
}
