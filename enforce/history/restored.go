package history

import (
	"context"
	"time"
)

// MarkRestored puts a Restored gap into a store that has been loaded from a backup, and that no
// Recorder is using. The gap also covers what the runs of that time had not yet written, so that
// none of them is said to have crashed.
func MarkRestored(ctx context.Context, store Store, taken, now time.Time) error {
	state, err := read(ctx, store, func(reader Reader) (State, error) { return reader.State(0) })
	if err != nil {
		return err
	}
	lost := Range{From: taken, To: now}
	for _, mark := range state.Running {
		lost = lost.including(minuteAt(mark.Complete.Add(-lateAllowance)))
		if err := store.Abandon(ctx, mark, Event{}); err != nil {
			return err
		}
	}
	own := Mark{Running: true, Complete: now}
	if own.Run, err = store.Join(ctx, own); err != nil {
		return err
	}
	return store.Abandon(ctx, own, newEvent(GapID(own.Run), Restored, "", Range{From: lost.From, To: now}))
}
