package blocks

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/falaj-gateway/falaj/enforce/history"
)

// History is a history.Store on an Engine.
type History struct {
	engine Engine
	// names is nil until they are read.
	names atomic.Pointer[edition]
}

// New returns the history that an engine keeps. It reads nothing yet.
func New(engine Engine) *History { return &History{engine: engine} }

const headerKey = "header"

// header is stored as it stands, so its fields are only appended to.
type header struct {
	LastRun uint64
	_       [9]byte
	// PrunedAll and PrunedDetail are zero until something is pruned.
	PrunedAll, PrunedDetail epochMinute
	DetailBytes             int64
	// NamesSum grows by the hash of each new name, and is drawn anew when any is deleted.
	NamesSum uint64
	// Newest is the latest time for which a name was used, and NamesSwept the time up to which
	// unused ones have been deleted.
	Newest, NamesSwept epochMinute
	// Loading is set from the start of a Load until its end.
	Loading bool
}

func decodeHeader(value []byte) (h header) {
	whole := make([]byte, binary.Size(h))
	copy(whole, value)
	_, _ = binary.Decode(whole, binary.BigEndian, &h) // It has the right size.
	return h
}

func (h *header) encode() []byte {
	encoded, _ := binary.Append(nil, binary.BigEndian, h) // It has a fixed size.
	return encoded
}

// transaction implements history.Reader.
type transaction struct {
	Tx
	header header
	// edition holds every name that the transaction's rows can refer to.
	*edition
	unsaved unsavedNames
	// events is the whole timeline, once it has been read: an explanation asks for each incident's.
	events []history.Event
}

// begin takes names that were known before the transaction began, and so are not ahead of it.
func (h *History) begin(tx Tx, known *edition) (*transaction, error) {
	t := &transaction{Tx: tx, header: decodeHeader(tx.Get(headerShelf, []byte(headerKey))[0])}
	if err := tx.Err(); err != nil {
		return nil, err
	}
	if t.edition = known; known == nil || known.sum != t.header.NamesSum {
		if t.edition = readNames(tx, known, t.header.NamesSum); tx.Err() != nil {
			return nil, tx.Err()
		}
		h.names.Store(t.edition)
	}
	return t, nil
}

// View implements history.Store.
func (h *History) View(ctx context.Context, read func(history.Reader) error) error {
	known := h.names.Load()
	return h.engine.View(ctx, func(tx Tx) error {
		t, err := h.begin(tx, known)
		if err != nil {
			return err
		}
		return read(t)
	})
}

// errNothingWritten rolls back an update that has nothing to commit.
var errNothingWritten = errors.New("nothing was written")

// update commits what change wrote, unless it returns an error.
func (h *History) update(ctx context.Context, change func(*transaction) error) (wrote bool, err error) {
	var t *transaction
	known := h.names.Load()
	err = h.engine.Update(ctx, func(tx Tx) (err error) {
		if t, err = h.begin(tx, known); err != nil {
			return err
		}
		if err = change(t); err == nil {
			t.putNames()
			t.Put(headerShelf, []byte(headerKey), t.header.encode())
		}
		if tx.Err() != nil { // What change concluded from reading nothing does not count.
			return tx.Err()
		}
		return err
	})
	switch {
	case errors.Is(err, errNothingWritten):
		return false, nil
	case err == nil && len(t.unsaved.names) > 0:
		h.names.Store(t.with(slices.Values(t.unsaved.names), t.header.NamesSum))
	}
	return err == nil, err
}

// Write implements history.Store.
func (h *History) Write(ctx context.Context, batch *history.Batch) error {
	_, err := h.update(ctx, func(t *transaction) error {
		stored, found := t.mark(batch.Mark.Run)
		if batch.Mark.Batch <= stored.Batch {
			// Its commit failed after it could be read. Committing again puts it safely on disk.
			return nil
		}
		if found && !stored.Running {
			t.Delete(eventsShelf, eventKey(history.GapID(stored.Run)))
		}
		t.putMark(batch.Mark)
		t.putEpisodes(batch.Episodes)
		t.addCounts(batch.Counts)
		t.putEvents(batch.Events...)
		t.putSummaries(batch)
		return nil
	})
	return err
}

// first returns the first entry of a shelf from a key on; the key is nil if there is none.
func (t *transaction) first(shelf Shelf, from []byte) (key, value []byte) {
	t.Scan(Span{Shelf: shelf, From: from, First: true}, func(k, v []byte) bool {
		key, value = k, v
		return false
	})
	return key, value
}

type entry struct{ key, value []byte }

// all returns the entries of a span that is known to be short.
func (t *transaction) all(span Span) (entries []entry) {
	t.Scan(span, func(key, value []byte) bool {
		entries = append(entries, entry{key, value})
		return true
	})
	return entries
}
