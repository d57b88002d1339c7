package history

import (
	"context"
	"fmt"
	"time"
)

const (
	flushEvery = time.Second
	// rowsPerSecond paces the writing of changed episodes and of counts: after a batch of n rows,
	// the next n/rowsPerSecond seconds, at most longestPause, only append new episodes.
	rowsPerSecond = 1000
	longestPause  = 30 * time.Second
	// tidyEvery is how often an idle recorder looks for something to delete, and tidyPause is the
	// rest between two steps of that work.
	tidyEvery = time.Minute
	tidyPause = 20 * time.Millisecond
)

// Flush writes everything recorded so far. After an error it is still held, and is tried again.
func (r *Recorder) Flush(ctx context.Context) error {
	r.writer.Lock()
	defer r.writer.Unlock()
	return r.flushLocked(ctx, drainSpenders)
}

func (r *Recorder) run(ctx context.Context) {
	defer close(r.stopped)
	tidy := r.clock.NewTimer(r.rest())
	defer tidy.Stop()
	var flush <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
			if flush == nil {
				flush = r.clock.After(flushEvery)
			}
			continue
		case <-flush:
			flush = nil
			r.writer.Lock()
			// A failure is logged, put on the timeline and retried.
			_ = r.flushLocked(ctx, drainCounts)
			r.writer.Unlock()
			if r.shared() { // Looking for work takes a turn from every other replica.
				continue
			}
		case <-tidy.Chan():
			r.forgetIdle()
			r.wake.Raise()
		}
		tidy.Reset(r.tidyInBackground(ctx))
	}
}

// flushLocked writes the batch that failed, if there is one, and then the backlog.
func (r *Recorder) flushLocked(ctx context.Context, how depth) error {
	now := r.clock.Now()
	if how == drainSpenders || now.Sub(r.summarised).Abs() >= summaryEvery {
		r.summariseLocked(now)
	}
	r.mu.Lock()
	left := r.drainLocked(now, how)
	r.mu.Unlock()

	err := r.writeLocked(ctx, now)
	if err == nil {
		left = r.cutBatchLocked(now, how == drainSpenders) || left
		err = r.writeLocked(ctx, now)
	}
	if left || err != nil {
		r.wake.Raise()
	}
	return err
}

// cutBatchLocked makes the next batch, if there is anything to write, and reports whether it left
// some of the backlog for later.
func (r *Recorder) cutBatchLocked(now time.Time, everything bool) (left bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := &r.backlog
	pause := r.fullDue.Sub(now)
	switch {
	case b.empty():
		return false
	case everything || pause <= 0 || pause > longestPause || b.crowded():
		rows := len(b.episodes) - len(b.unseen) + len(b.counts)/4
		r.fullDue = now.Add(min(time.Duration(rows)*time.Second/rowsPerSecond, longestPause))
		r.writing, r.mark.Complete = b.takeAll(), now
	case len(b.unseen)+len(b.events) > 0:
		r.writing = b.takeUnseen()
	default:
		return true
	}
	r.mark.Batch++
	r.writing.Mark = r.mark
	return !b.empty()
}

func (r *Recorder) writeLocked(ctx context.Context, now time.Time) error {
	if r.writing == nil {
		return nil
	}
	err := r.store.Write(ctx, r.writing)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	failing := r.failure.ID != 0
	switch {
	case err != nil && !failing:
		r.log.Error("history cannot be written and waits in memory; check its disk or database", "cause", err)
	case err == nil && failing:
		r.log.Info("history is being written again")
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && !failing {
		r.failure = r.backlog.newEvent(Unwritable, Range{From: now, To: now})
	}
	if r.failure.ID != 0 {
		r.failure.To = later(r.failure.To, now.Truncate(time.Millisecond).UTC())
		r.backlog.events[r.failure.ID] = r.failure
	}
	if err != nil {
		return fmt.Errorf("writing history: %w", err)
	}
	r.confirmed.Store(r.writing.Mark.Batch)
	r.writing, r.failure = nil, Event{}
	return nil
}
