package history

import (
	"context"
	"time"
)

// Store keeps history for any number of Recorders. It makes their changes one after another.
type Store interface {
	// Join stores the mark of a new run, and returns its number: above every earlier run's, and
	// with a Seat that no running one has.
	Join(ctx context.Context, mark Mark) (run uint64, err error)
	// Write stores all of a batch or none. A batch whose number its run has already stored changes
	// nothing. A batch of an abandoned run takes the run's gap back.
	Write(ctx context.Context, batch *Batch) error
	// Abandon ends a run and stores its gap, if that has a kind, unless the run has written since mark.
	Abandon(ctx context.Context, mark Mark, gap Event) error
	// View runs read on one consistent snapshot, without waiting for a write.
	View(ctx context.Context, read func(Reader) error) error
	// RollUp takes one small step in summing the minutes of hours, and the hours of days, that
	// end by before. It reports false, having written nothing, when none is left.
	RollUp(ctx context.Context, before time.Time) (worked bool, err error)
	// Prune takes one small step in deleting what precedes the horizon.
	Prune(ctx context.Context, horizon Horizon) error
}

// Reader reads one snapshot. A pointer passed to visit is valid only during the call, except for
// an Episode's.
type Reader interface {
	// State describes the store as a whole, to one run.
	State(run uint64) (State, error)
	// Usage says what the store holds that Prune could delete.
	Usage() (Usage, error)
	// Episode returns nil if there is no such episode.
	Episode(id EpisodeID) (*Episode, error)
	// Episodes visits those that match and have an id below before, highest id first.
	Episodes(filter *Filter, before EpisodeID, visit func(*Episode) (more bool)) error
	// Counts visits rows, oldest first, that together cover the query's range once.
	Counts(query CountQuery, visit func(*Count)) error
	// CountsByTenant visits the rows of several queries for some tenants, one tenant after
	// another, and each tenant's oldest first. The queries are not of Spenders.
	CountsByTenant(queries []CountQuery, tenants []string, visit func(*Count)) error
	// LoadsByTenant sums the rows of several queries, and visits each tenant that has any.
	LoadsByTenant(queries []CountQuery, visit func(tenant string, loads []Load)) error
	// RequestsByTenant sums, for each tenant, the rows that Counts would visit.
	RequestsByTenant(query CountQuery, visit func(tenant string, requests int64)) error
	// Events returns those that touch the range, in any order.
	Events(span Range) ([]Event, error)
	// Summaries returns the latest on a topic of each running run, and of some that ended lately.
	Summaries(topic string) ([]Summary, error)
}

// Batch is one write. Episodes and events replace those of the same id; counts are added.
type Batch struct {
	Mark     Mark
	Episodes []*Episode
	// Counts are by the minute, and those of Routes by the hour.
	Counts []Count
	Events []Event
	// Summaries replace the run's earlier ones on the same topics.
	Summaries map[string][]byte
}

// Summary is what one run held in memory on a topic.
type Summary struct {
	Run uint64
	// At is the minute in which it last changed.
	At   time.Time
	JSON []byte
}

// Mark is how far a run, which is one life of a Recorder, had come when it made a batch.
type Mark struct {
	// Run is the number that Join gave.
	Run uint64
	// Name and Replica are Options.Run and Options.Replica.
	Name, Replica string
	// Batch numbers the run's batches from 1.
	Batch uint64
	// Running is false after a clean stop, and once the run is abandoned.
	Running bool
	// Complete is a time before which all that was recorded is stored.
	Complete time.Time
}

// Horizon says what to delete. Its times are whole UTC hours; a zero time deletes nothing.
type Horizon struct {
	// All bounds everything.
	All time.Time
	// Detail bounds the minutes of Admissions and Spenders. Their hours stay. Routes are kept
	// for a day longer.
	Detail time.Time
}

// State describes a store.
type State struct {
	// Batch is the last that the asking run has stored.
	Batch uint64
	// Running has the last mark of each run that has not ended.
	Running []Mark
	// Pruned holds the latest times that Prune has been given.
	Pruned Horizon
}

// Usage is how much a store holds, and since when.
type Usage struct {
	// Next holds the earliest times for which Prune would delete something; zero if none would.
	Next Horizon
	// Bytes is the space in use, and DetailBytes the part that Horizon.Detail can free.
	Bytes, DetailBytes int64
}
