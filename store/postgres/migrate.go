package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/format"
)

// Format is the schema's, as it was when the DB was opened.
func (db *DB) Format() int { return db.format }

// Migrate takes the history and the named stores to the newest format, in one transaction. Of
// replicas that call it together, one does the work and the others wait for it. No replica of an
// older format may be running.
func (db *DB) Migrate(ctx context.Context, steps format.Steps, stores ...string) (migrated bool, err error) {
	if db.format == steps.Newest() {
		return false, nil
	}
	history := db.historyEngine()
	err = history.define(ctx)
	for i := 0; i < len(stores) && err == nil; i++ {
		err = db.Records(stores[i]).define(ctx)
	}
	for waits := err == nil; waits; {
		err = db.transact(ctx, db.pool("records"), db.writing(db.lockID("format")), func(t *transaction) error {
			var from int
			if err := t.queryRow(`SELECT version FROM `+db.table("format"), nil, &from); err != nil {
				return err
			}
			if migrated = from < steps.Newest(); !migrated {
				return db.refuseNewer(from)
			}
			return db.migrateWithin(t, steps, from, stores, history)
		})
		refusal, refused := errors.AsType[*pgconn.PgError](err)
		if waits = refused && refusal.Code == "55P03" && !migrated; waits {
			db.options.Log.Info("another replica is upgrading the data; waiting for it")
		}
	}
	if err != nil && !errors.Is(err, records.ErrOutcomeUnknown) {
		err = fmt.Errorf("the schema %s could not be upgraded, and was not changed: %w", db.schema, err)
	}
	return migrated && err == nil, err
}

func (db *DB) migrateWithin(t *transaction, steps format.Steps, from int, stores []string, history *historyEngine) error {
	for _, name := range stores {
		tx := db.Records(name).within(t)
		if err := steps.ApplyToRecords(tx, name, from); err != nil {
			return err
		}
		if err := tx.flush(&t.last); err != nil {
			return err
		}
	}
	tx, err := history.within(t)
	if err != nil {
		return err
	}
	if err := steps.HistoryFrom(from).Apply(tx); err != nil {
		return err
	}
	tx.queueWrites(&t.last)
	t.last.Queue(`UPDATE `+db.table("format")+` SET version = $1`, steps.Newest())
	return nil
}

func (db *DB) refuseNewer(version int) error {
	if version <= db.options.Format {
		return nil
	}
	return fmt.Errorf("the schema %s in %s %w (format %d; this one reads %d): upgrade Falaj, or restore a backup made by this release into another database",
		db.schema, db, ErrNewer, version, db.options.Format)
}
