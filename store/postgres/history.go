package postgres

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/falaj-gateway/falaj/store/blocks"
)

// History returns the history that every replica shares. Its tables are made at its first use.
func (db *DB) History() *blocks.History { return blocks.New(db.historyEngine()) }

func (db *DB) historyEngine() *historyEngine {
	return &historyEngine{
		db: db, pool: db.pool("history"),
		tables: strings.NewReplacer("{entries}", db.table("history"), "{marks}", db.table("history_marks"), "{state}", db.table("history_state")),
	}
}

// The marks have a table of their own so that a month's lie in few pages. The state is one row.
// It counts the bytes in use because a table's size on disk does not fall when rows are deleted.
var historyTables = []string{
	`CREATE TABLE IF NOT EXISTS {entries} (shelf smallint, key bytea, value bytea NOT NULL, PRIMARY KEY (shelf, key))
		WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.02)`,
	`CREATE TABLE IF NOT EXISTS {marks} (key bytea PRIMARY KEY, marks bit varying NOT NULL)
		WITH (autovacuum_vacuum_scale_factor = 0.02)`,
	`CREATE TABLE IF NOT EXISTS {state} (one boolean PRIMARY KEY DEFAULT true CHECK (one), bytes bigint NOT NULL, sequences bigint[] NOT NULL)`,
	`INSERT INTO {state} (bytes, sequences) SELECT 0, '{}' WHERE NOT EXISTS (SELECT FROM {state})`,
}

// historyEngine implements blocks.Engine.
type historyEngine struct {
	db      *DB
	pool    *pgxpool.Pool
	tables  *strings.Replacer
	defined atomic.Bool
}

func (e *historyEngine) define(ctx context.Context) error {
	if e.defined.Load() {
		return nil
	}
	var statements []string
	for _, statement := range historyTables {
		statements = append(statements, e.tables.Replace(statement))
	}
	err := e.db.define(ctx, e.pool, statements...)
	e.defined.Store(err == nil)
	return err
}

func (e *historyEngine) View(ctx context.Context, read func(blocks.Tx) error) error {
	return e.transact(ctx, e.db.reading(), func(tx *historyTx) error { return read(tx) })
}

func (e *historyEngine) Update(ctx context.Context, change func(blocks.Tx) error) error {
	return e.transact(ctx, e.db.writing(e.db.lockID("history")), func(tx *historyTx) error {
		if err := change(tx); err != nil {
			return err
		}
		tx.queueWrites(&tx.last)
		return nil
	})
}

func (e *historyEngine) transact(ctx context.Context, o opening, work func(*historyTx) error) (err error) {
	if err := e.define(ctx); err != nil {
		return err
	}
	// The decoders trust what they are given, and meet a value that was edited with a panic.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the history in %s is damaged (%.120v): restore it from a backup", e.db, fmt.Sprint(cause))
		}
	}()
	return e.db.transact(ctx, e.pool, o, func(t *transaction) error {
		tx, err := e.within(t)
		if err != nil {
			return err
		}
		return work(tx)
	})
}

func (e *historyEngine) within(t *transaction) (*historyTx, error) {
	tx := &historyTx{transaction: t, tables: e.tables, places: map[historyKey]int{}}
	return tx, tx.readState()
}

// readState is a view's first trip. Someone is waiting for the page, so a silent server is soon given up.
func (t *historyTx) readState() error {
	whole := t.ctx
	first, cancel := context.WithTimeout(whole, t.db.options.Patience/2)
	defer cancel()
	if !t.opening.writes {
		t.ctx = first
	}
	var batch pgx.Batch
	batch.Queue(t.tables.Replace(`SELECT bytes, sequences FROM {state}`)).QueryRow(func(row pgx.Row) error {
		return row.Scan(&t.bytes, &t.sequences)
	})
	err := t.send(&batch)
	t.ctx, t.sequences = whole, append(t.sequences, make([]int64, max(int(blocks.Shelves)-len(t.sequences), 0))...)
	return err
}
