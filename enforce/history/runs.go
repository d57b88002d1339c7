package history

import (
	"context"
	"slices"
	"time"
)

const (
	// lateAllowance starts a crash's gap early, because a request that failed late in the last moment
	// is dated by its arrival.
	lateAllowance = time.Minute
	// silence is how old a replica's last complete write must be before it can be taken for dead. It
	// spares one that has only just started, or whose sign of life is a little late.
	silence = 3 * summaryEvery
)

func (r *Recorder) shared() bool { return r.alive != nil }

func (r *Recorder) markStart(ctx context.Context) (err error) {
	now := r.clock.Now()
	if err := r.abandonTheDead(ctx, now); err != nil {
		return err
	}
	r.mark.Complete = now
	if r.number, err = r.store.Join(ctx, r.mark); err != nil {
		return err
	}
	r.mark.Run, r.backlog = r.number, newBacklog(r.number, r.mark.Replica)
	r.backlog.note(Started, Range{From: now, To: now})
	return r.Flush(ctx)
}

// abandonTheDead marks a gap for each run that ended without a clean stop. One that was only cut
// off has lost nothing, and takes its gap back when it next writes.
func (r *Recorder) abandonTheDead(ctx context.Context, now time.Time) error {
	state, err := read(ctx, r.store, func(reader Reader) (State, error) { return reader.State(r.number) })
	if err != nil {
		return err
	}
	for _, mark := range state.Running {
		if mark.Run == r.number || r.shared() && mark.Name != "" && (now.Sub(mark.Complete) < silence || r.alive(mark.Name)) {
			continue
		}
		var gap Event
		if mark.Batch > 0 { // Otherwise it never finished starting.
			lost := minuteAt(mark.Complete.Add(-lateAllowance)).including(Range{From: now, To: later(now, mark.Complete)})
			gap = newEvent(GapID(mark.Run), Crashed, mark.Replica, lost)
		}
		if err := r.store.Abandon(ctx, mark, gap); err != nil {
			return err
		}
	}
	return nil
}

// awaits reports whether an episode that the view lacks may yet be written by another run.
func (v *view) awaits(id EpisodeID, arrived time.Time) bool {
	return id != 0 && slices.ContainsFunc(v.stored.Running, func(mark Mark) bool {
		return mark.Run != v.run && Seat(mark.Run) == id.seat() && mark.Complete.Before(arrived.Add(lateAllowance))
	})
}
