package history

import (
	"context"
	"time"
)

// EventKind says what happened to the deployment.
type EventKind string

// The kinds of event. The last three are gaps.
const (
	Started EventKind = "started"
	Stopped EventKind = "stopped"
	// OutageBegan and OutageEnded concern the counter store, and come from Note.
	OutageBegan EventKind = "outage_began"
	OutageEnded EventKind = "outage_ended"
	// Unwritable is a time in which history waited in memory for its store. What did not fit
	// there has an Overflowed event.
	Unwritable EventKind = "unwritable"
	// Crashed lasts from shortly before the last complete write until the next start.
	Crashed EventKind = "crashed"
	// Overflowed is a time of which some requests were dropped because memory was full.
	Overflowed EventKind = "overflowed"
	// Trimmed is a time within retention that was deleted, as the size cap does.
	Trimmed EventKind = "trimmed"
)

// Event is a moment, with From equal to To, or a stretch on the deployment's timeline.
type Event struct {
	// ID tells events apart, and orders those of one moment.
	ID   uint64
	Kind EventKind
	Range
}

// Gap reports whether counts may be too low during the event.
func (e Event) Gap() bool { return e.Kind == Crashed || e.Kind == Overflowed || e.Kind == Trimmed }

// Touches reports whether any of the event lies in the range.
func (e Event) Touches(span Range) bool {
	return e.From.Before(span.To) && (e.To.After(span.From) || e.From.Equal(span.From))
}

// Note puts a moment on the timeline. It never waits for the store.
func (r *Recorder) Note(at time.Time, kind EventKind) {
	r.mu.Lock()
	r.backlog.note(kind, Range{From: at, To: at})
	r.mu.Unlock()
	r.wakeWriter()
}

// Events returns the timeline of a range, oldest first.
func (r *Recorder) Events(ctx context.Context, span Range) ([]Event, error) {
	return query(ctx, r, drainCounts, func(v *view) ([]Event, error) { return v.events(v.resolve(span)) })
}
