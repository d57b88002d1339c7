package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/store/blocks"
	"github.com/falaj-gateway/falaj/store/format"
)

// Migrate takes those of the files that exist to the newest format. Each is named after its store.
// If one is newer or unreadable, or a step fails, none changes: all steps have run before the first
// commit. A crash between two commits leaves each file whole, and the next call finishes the rest.
func Migrate(ctx context.Context, steps format.Steps, paths ...string) (migrated bool, err error) {
	var older []string
	for _, path := range paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := peekFormat(path, steps.Newest()); errors.Is(err, ErrOlder) {
			older = append(older, path)
		} else if err != nil {
			return false, explain(path, err)
		}
	}
	var open []*bbolt.Tx
	for _, path := range older {
		db, err := openExisting(path, false)
		if err != nil {
			return false, explain(path, err)
		}
		defer db.Close()
		tx, err := db.Begin(true)
		if err != nil {
			return false, explain(path, err)
		}
		defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
		if err := guard(func() error { return migrateFile(ctx, tx, steps) }); err != nil {
			return false, fmt.Errorf("%s could not be upgraded, and no file was changed: %w", path, err)
		}
		open = append(open, tx)
	}
	for i, tx := range open {
		if err := guard(tx.Commit); err != nil {
			return false, explain(older[i], err)
		}
	}
	return len(open) > 0, nil
}

// peekFormat writes nothing, where opening a file for use does.
func peekFormat(path string, wanted int) error {
	if err := ensureFile(path, wanted); err != nil {
		return err
	}
	db, err := openExisting(path, true)
	if err != nil {
		return err
	}
	defer db.Close()
	return guard(func() error { return db.View(func(tx *bbolt.Tx) error { return checkFormat(tx, wanted) }) })
}

// migrateFile leaves the entries of the counters as they are: no step can change them.
func migrateFile(ctx context.Context, tx *bbolt.Tx, steps format.Steps) error {
	from, err := formatOf(tx)
	if err == nil {
		err = checkFile(tx, min(from, steps.Newest()))
	}
	if err != nil {
		return err
	}
	if tx.Bucket([]byte(recordsBucket)) != nil {
		writer := newRecordsWriter(tx, new(mapping))
		if err = steps.ApplyToRecords(writer, strings.TrimSuffix(filepath.Base(tx.DB().Path()), ".db"), from); err == nil {
			err = writer.flush()
		}
	} else if tx.Bucket([]byte(blocks.Shelf(0).String())) != nil {
		if err = createShelves(tx); err == nil {
			err = steps.HistoryFrom(from).Apply(&historyTx{ctx: ctx, tx: tx, pages: new(mapping).meter(tx)})
		}
	}
	return errors.Join(err, ctx.Err(), putFormat(tx, steps.Newest()))
}
