package history

import (
	"context"
	"time"
)

// EventKind says what happened to the deployment.
type EventKind string

// The kinds of event. The last four are gaps.
const (
	Started EventKind = "started"
	Stopped EventKind = "stopped"
	// OutageBegan and OutageEnded concern the counter store, and come from Note.
	OutageBegan EventKind = "outage_began"
	OutageEnded EventKind = "outage_ended"
	// Unwritable is a time in which history waited in memory for its store. What did not fit
	// there has an Overflowed event.
	Unwritable EventKind = "unwritable"
	// Crashed lasts from shortly before a run's last complete write until another run noticed
	// that it was gone.
	Crashed EventKind = "crashed"
	// Overflowed is a time of which some requests were dropped because memory was full.
	Overflowed EventKind = "overflowed"
	// Trimmed is a time within retention that was deleted, as the size cap does.
	Trimmed EventKind = "trimmed"
	// Restored lasts from a backup until it was restored.
	Restored EventKind = "restored"
)

// Event is a moment, with From equal to To, or a stretch on the deployment's timeline.
type Event struct {
	// ID tells events apart, and orders those of one moment.
	ID   uint64
	Kind EventKind
	// Replica names the one that it befell; empty for a single binary, and for the whole deployment.
	Replica string
	Range
}

// eventBits is how many of an id's bits number the events of one run.
const eventBits = 32

// GapID is the id of a run's Crashed event. The ids of the run's other events follow it.
func GapID(run uint64) uint64 { return run << eventBits }

func newEvent(id uint64, kind EventKind, replica string, span Range) Event {
	return Event{ID: id, Kind: kind, Replica: replica, Range: Range{
		From: span.From.Truncate(time.Millisecond).UTC(), To: span.To.Truncate(time.Millisecond).UTC(),
	}}
}

// Gap reports whether counts may be too low during the event.
func (e Event) Gap() bool {
	return e.Kind == Crashed || e.Kind == Overflowed || e.Kind == Trimmed || e.Kind == Restored
}

// mayHide reports whether the event is a gap in the record of a request that a seat's run answered.
func (e Event) mayHide(at time.Time, seat uint64) bool {
	return e.Gap() && e.Touches(Range{at, at.Add(1)}) && (e.Replica == "" || Seat(e.ID>>eventBits) == seat)
}

// Touches reports whether any of the event lies in the range.
func (e Event) Touches(span Range) bool {
	return e.From.Before(span.To) && (e.To.After(span.From) || e.From.Equal(span.From))
}

// Note puts a moment on the timeline. It never waits for the store.
func (r *Recorder) Note(at time.Time, kind EventKind) {
	r.mu.Lock()
	r.backlog.note(kind, Range{From: at, To: at})
	r.mu.Unlock()
	r.wake.Raise()
}

// Events returns the timeline of a range, oldest first.
func (r *Recorder) Events(ctx context.Context, span Range) ([]Event, error) {
	return query(ctx, r, drainCounts, func(v *view) ([]Event, error) { return v.events(v.resolve(span)) })
}
