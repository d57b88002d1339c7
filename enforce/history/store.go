package history

import (
	"context"
	"time"
)

// Store keeps history for one Recorder, which never calls two of Write, RollUp and Prune at once.
type Store interface {
	// Write stores all of a batch or none. A batch whose number is already stored changes nothing.
	Write(ctx context.Context, batch *Batch) error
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
	// State describes the store as a whole.
	State() (State, error)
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
}

// Batch is one write. Episodes and events replace those of the same id; counts are added.
type Batch struct {
	Mark     Mark
	Episodes []*Episode
	// Counts are by the minute.
	Counts []Count
	Events []Event
}

// Mark is how far a recorder had come when it made a batch.
type Mark struct {
	// Batch numbers the batches from 1, across restarts.
	Batch uint64
	// Running is false only in the batch of a clean stop.
	Running bool
	// Complete is a time before which all that was recorded is stored.
	Complete time.Time
}

// Horizon says what to delete. Its times are whole UTC hours; a zero time deletes nothing.
type Horizon struct {
	// All bounds everything.
	All time.Time
	// Detail bounds the minutes of Admissions and Spenders. Their hours stay.
	Detail time.Time
}

// State describes a store.
type State struct {
	// Mark is the last batch's.
	Mark Mark
	// Pruned holds the latest times that Prune has been given.
	Pruned Horizon
	// Next holds the earliest times for which Prune would delete something; zero if none would.
	Next Horizon
	// Bytes is the space in use, and DetailBytes the part that Horizon.Detail can free.
	Bytes, DetailBytes int64
}
