package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"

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
	if err := refuseOtherBuckets(tx, recordsBucket); err != nil {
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

// Close waits for running transactions and releases the file.
func (r *Records) Close() error { return r.db.Close() }

// View implements records.Store.
func (r *Records) View(ctx context.Context, read func(records.Reader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return nameDamage(r.path, guard(func() error {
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
		writer := newRecordsWriter(tx, &r.mapping)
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
	return nameDamage(r.path, err)
}
