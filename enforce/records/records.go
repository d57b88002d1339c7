package records

import (
	"context"
	"errors"
)

// ErrOutcomeUnknown is wrapped by the error of an update whose commit failed: it may have been
// stored all the same.
var ErrOutcomeUnknown = errors.New("the store did not confirm the change")

// ErrUnreachable is wrapped by the error of a store on another server that did not answer.
var ErrUnreachable = errors.New("the store cannot be reached")

// Store is an ordered key-value store with transactions. Keys are paths such as "tenant/acme",
// compared byte by byte.
type Store interface {
	// View runs read on one consistent snapshot.
	View(ctx context.Context, read func(Reader) error) error
	// Update runs change alone among the updates that name any of the same locks, and commits
	// all that it wrote, or nothing if it returns an error. An engine may run change more than
	// once, so it must have no effect outside the transaction.
	Update(ctx context.Context, locks []string, change func(Tx) error) error
}

// Reader reads within a transaction.
type Reader interface {
	// Get returns a copy of the value under key, or nil if there is none.
	Get(key string) ([]byte, error)
	// Scan visits the span's entries in order until visit returns false or an error. The value
	// is valid only during the call, and visit must not write.
	Scan(span Span, visit func(key string, value []byte) (more bool, err error)) error
}

// Tx reads and writes within a transaction, and sees its own writes.
type Tx interface {
	Reader
	Put(key string, value []byte) error
	Delete(key string) error
}

// Span selects the keys that begin with Prefix.
type Span struct {
	Prefix string
	// After, if set, is the key that the scan resumes from; it is not visited again.
	After   string
	Reverse bool
}

// Bounds returns the lowest key that the span may hold, and the first above it, which is empty if
// there is none.
func (s Span) Bounds() (from, below string) {
	end := []byte(s.Prefix)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	if len(end) > 0 {
		end[len(end)-1]++
	}
	from, below = s.Prefix, string(end)
	switch {
	case s.After == "":
	case !s.Reverse:
		from = max(from, s.After+"\x00")
	case below == "" || s.After < below:
		below = s.After
	}
	return from, below
}

// Read returns what read finds in one snapshot of the store.
func Read[T any](ctx context.Context, store Store, read func(Reader) (T, error)) (found T, err error) {
	err = store.View(ctx, func(r Reader) (err error) {
		found, err = read(r)
		return err
	})
	return found, err
}
