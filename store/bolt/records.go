package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	recordsBucket = "records"
	// recordsFill is how full a page is left when it splits. Most records are appended, and
	// bbolt's one half would leave their pages half empty for good.
	recordsFill = 0.85
)

// Records is a records.Store in one file. Updates run one at a time, whichever locks they name.
type Records struct {
	path string
	db   *bbolt.DB
	// turn is held by the running update. Unlike bbolt's own lock, a wait for it can be given up.
	turn    chan struct{}
	fault   func() error
	mapping mapping
}

// RecordsOptions say how a file of records is opened.
type RecordsOptions struct {
	// Large is for a file that grows with the traffic. It opens without being read through, so
	// damage shows only when the damaged record is read.
	Large bool
	// Format is the one that the file must have; zero for this release's.
	Format int
	// Fault, if set, runs before each update and may fail or stall it, to rehearse an outage.
	Fault func() error
}

// OpenRecords opens or creates the file at path. It reads every record once, so that damage is
// found at the start rather than in the middle of someone's work.
func OpenRecords(path string) (*Records, error) { return OpenRecordsWith(path, RecordsOptions{}) }

// OpenRecordsWith is OpenRecords with options.
func OpenRecordsWith(path string, options RecordsOptions) (*Records, error) {
	db, err := openFile(path, options.Format, func(tx *bbolt.Tx) error { return loadRecords(tx, options.Large) })
	if err != nil {
		return nil, err
	}
	return &Records{path: path, db: db, turn: make(chan struct{}, 1), fault: options.Fault}, nil
}

func loadRecords(tx *bbolt.Tx, large bool) error {
	err := tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
		if string(name) != recordsBucket && string(name) != formatBucket {
			return ErrForeign
		}
		return nil
	})
	if err != nil {
		return err
	}
	bucket, err := tx.CreateBucketIfNotExists([]byte(recordsBucket))
	if err != nil || large {
		return err
	}
	defer readAhead(tx)()
	var previous []byte
	pages := new(mapping).meter(tx)
	defer pages.unmap()
	return bucket.ForEach(func(key, sealed []byte) error {
		if bytes.Compare(key, previous) <= 0 {
			return damage{"its records are out of order"}
		}
		previous = key
		pages.read(len(key) + len(sealed))
		_, err := unsealRecord(key, sealed)
		return err
	})
}

// readAhead brings the file into the system's cache in one pass, beside the walk. bbolt turns
// read-ahead off, so after a reboot the walk would otherwise wait for the disk at every page. If a
// page cannot be read, the walk says so.
func readAhead(tx *bbolt.Tx) (wait func()) {
	var reading sync.WaitGroup
	path, size := tx.DB().Path(), tx.Size()
	reading.Go(func() {
		if file, err := os.Open(path); err == nil {
			_, _ = io.CopyN(io.Discard, file, size)
			_ = file.Close()
		}
	})
	return reading.Wait
}

// Close waits for running transactions and releases the file.
func (r *Records) Close() error { return r.db.Close() }

// View implements records.Store.
func (r *Records) View(ctx context.Context, read func(records.Reader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.nameDamage(guard(func() error {
		return r.db.View(func(tx *bbolt.Tx) error {
			return read(&recordsTx{bucket: tx.Bucket([]byte(recordsBucket)), pages: r.mapping.meter(tx)})
		})
	}))
}

// errNothingWritten rolls back an update that has nothing to commit, which saves two syncs.
var errNothingWritten = errors.New("nothing was written")

// Update implements records.Store.
func (r *Records) Update(ctx context.Context, _ []string, change func(records.Tx) error) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.fault != nil {
		if err := r.fault(); err != nil {
			return err
		}
	}
	committing := false
	err := guardedUpdate(r.db, func(tx *bbolt.Tx) error {
		writer := &recordsTx{bucket: tx.Bucket([]byte(recordsBucket)), pages: r.mapping.meter(tx), pendingAt: map[string]int{}}
		writer.bucket.FillPercent = recordsFill
		if err := change(writer); err != nil {
			return err
		}
		if err := writer.flush(); err != nil {
			return err
		}
		if !writer.wrote {
			return errNothingWritten
		}
		committing = true
		return nil
	})
	switch {
	case errors.Is(err, errNothingWritten):
		return nil
	case err != nil && committing:
		return fmt.Errorf("%w: %w", records.ErrOutcomeUnknown, explain(r.path, err))
	}
	return r.nameDamage(err)
}

func (r *Records) nameDamage(err error) error {
	if errors.Is(err, ErrDamaged) {
		return explain(r.path, err)
	}
	return err
}

type recordsTx struct {
	bucket *bbolt.Bucket
	pages  pageMeter
	// pending holds writes until a scan or the commit. bbolt splits pages only as it commits, so
	// many writes take quadratic time unless they are in order.
	pending   []pendingWrite
	pendingAt map[string]int
	wrote     bool
}

type pendingWrite struct {
	key string
	// sealed is nil for a deletion.
	sealed []byte
}

func (t *recordsTx) write(key string, sealed []byte) {
	if at, found := t.pendingAt[key]; found {
		t.pending[at].sealed = sealed
		return
	}
	t.pendingAt[key] = len(t.pending)
	t.pending = append(t.pending, pendingWrite{key, sealed})
}

func (t *recordsTx) Get(key string) ([]byte, error) {
	var sealed []byte
	if at, found := t.pendingAt[key]; found {
		sealed = t.pending[at].sealed
	} else {
		sealed = t.bucket.Get([]byte(key))
		t.pages.read(seekBytes + len(sealed))
	}
	if sealed == nil {
		return nil, nil
	}
	value, err := unsealRecord([]byte(key), sealed)
	return bytes.Clone(value), err
}

func (t *recordsTx) Put(key string, value []byte) error {
	if key == "" || len(key) > bbolt.MaxKeySize {
		return fmt.Errorf("a record's key takes 1 to %d bytes, not %d", bbolt.MaxKeySize, len(key))
	}
	t.write(key, sealRecord([]byte(key), value))
	return nil
}

func (t *recordsTx) Delete(key string) error {
	t.write(key, nil)
	return nil
}

func (t *recordsTx) flush() error {
	writes := t.pending
	t.pending = nil
	clear(t.pendingAt)
	slices.SortFunc(writes, func(a, b pendingWrite) int { return strings.Compare(a.key, b.key) })
	for _, w := range writes {
		var err error
		if w.sealed != nil {
			err = t.bucket.Put([]byte(w.key), w.sealed)
		} else {
			err = t.bucket.Delete([]byte(w.key))
		}
		if err != nil {
			return err
		}
		t.wrote = true
		t.pages.read(seekBytes)
	}
	return nil
}

func (t *recordsTx) Scan(span records.Span, visit func(string, []byte) (bool, error)) error {
	if err := t.flush(); err != nil {
		return err
	}
	cursor := t.bucket.Cursor()
	var key, sealed []byte
	step := cursor.Next
	if span.Reverse {
		back := &backward{cursor: cursor}
		key, sealed = back.below(endOf(span))
		step = back.previous
	} else {
		key, sealed = seekForward(cursor, span)
	}
	t.pages.read(seekBytes)
	for prefix := []byte(span.Prefix); key != nil && bytes.HasPrefix(key, prefix); key, sealed = step() {
		t.pages.read(len(key) + len(sealed))
		value, err := unsealRecord(key, sealed)
		if err != nil {
			return err
		}
		if more, err := visit(string(key), value); err != nil || !more {
			return err
		}
	}
	return nil
}

func seekForward(cursor *bbolt.Cursor, span records.Span) (key, value []byte) {
	key, value = cursor.Seek([]byte(max(span.Prefix, span.After)))
	if key != nil && string(key) == span.After {
		return cursor.Next()
	}
	return key, value
}

// endOf is the first key above a reverse span, or empty if there is none.
func endOf(span records.Span) []byte {
	end := []byte(span.Prefix)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	if len(end) > 0 {
		end[len(end)-1]++
	}
	if span.After != "" && (len(end) == 0 || span.After < string(end)) {
		end = []byte(span.After)
	}
	return end
}

// sealRecord returns value followed by a checksum of key and value. bbolt has none of its own,
// and a flipped bit in a limit or a balance must not pass for the truth.
func sealRecord(key, value []byte) []byte {
	sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
	return binary.BigEndian.AppendUint32(sealed, recordChecksum(key, value))
}

func unsealRecord(key, sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(sealed[end:]) != recordChecksum(key, sealed[:end]) {
		return nil, damage{"a record does not match its checksum"}
	}
	return sealed[:end:end], nil
}

func recordChecksum(key, value []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // Made once by the library.
	return crc32.Update(crc32.Checksum(key, table), table, value)
}
