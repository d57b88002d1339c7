package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// An opening is how a transaction begins. It travels with the first statements, at no trip of its own.
type opening struct {
	writes bool
	// locks are sorted, so that no two transactions wait for each other.
	locks []int64
	// idle is how long the server waits for the next statement.
	idle time.Duration
}

// reading opens one read-only snapshot. It holds no lock that an update needs, so it may idle for longer.
func (db *DB) reading() opening { return opening{idle: 12 * db.options.Patience} }

// writing opens a transaction each of whose statements sees what earlier holders of its locks committed.
func (db *DB) writing(locks ...int64) opening {
	slices.Sort(locks)
	return opening{writes: true, locks: slices.Compact(locks), idle: db.options.Patience}
}

// lockID must give the same number in every release, since releases run side by side in an upgrade.
func (db *DB) lockID(name string) int64 { return int64(xxhash.Sum64String(db.schema + "/" + name)) }

func (db *DB) queueOpening(batch *pgx.Batch, o opening) {
	if o.writes {
		batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	} else {
		batch.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
	}
	// Every query is meant to walk an index. A plan made while a table was small would otherwise
	// go on reading or sorting all of it.
	batch.Queue(`SELECT set_config('idle_in_transaction_session_timeout', $1, true), set_config('tcp_user_timeout', $1, true),
		set_config('lock_timeout', $2, true), set_config('statement_timeout', '0', true),
		set_config('synchronous_commit', CASE WHEN $3 THEN 'off'
			WHEN current_setting('synchronous_commit') = 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
		set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true)`,
		fmt.Sprint(o.idle.Milliseconds()), fmt.Sprint(db.lockWait().Milliseconds()), db.options.Scratch)
	if len(o.locks) > 0 {
		batch.Queue(`SELECT count(pg_advisory_xact_lock(id)) FROM unnest($1::bigint[]) AS id`, o.locks)
	}
}

func (db *DB) tripWait() time.Duration { return 2 * db.options.Patience }
func (db *DB) lockWait() time.Duration { return 3 * db.options.Patience }

// A transaction gives each round trip a deadline of its own, so that long work may take long and
// a silent server is still noticed.
type transaction struct {
	db      *DB
	ctx     context.Context
	pool    *pgxpool.Pool
	opening opening

	// conn is nil until the first trip.
	conn  *pgxpool.Conn
	heard time.Time
	// failed is kept, so that work that overlooks an error cannot commit.
	failed error
	// last is sent with the commit.
	last pgx.Batch
	// unchanged says that there is nothing to commit.
	unchanged bool
}

// transact runs work in a transaction, and commits it if it was opened for writing. The error of
// a commit that may have been stored wraps records.ErrOutcomeUnknown.
func (db *DB) transact(ctx context.Context, pool *pgxpool.Pool, o opening, work func(*transaction) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t := &transaction{db: db, ctx: ctx, pool: pool, opening: o, unchanged: !o.writes}
	defer t.end()
	if o.writes { // Work runs under its locks from its first line.
		if err := t.send(&pgx.Batch{}); err != nil {
			return err
		}
	}
	if err := work(t); err != nil {
		return err
	}
	if t.failed != nil || t.unchanged {
		return t.failed
	}
	return t.commit()
}

// send makes one round trip. Results go to the callbacks of the batch's statements.
func (t *transaction) send(batch *pgx.Batch) error {
	if t.failed != nil {
		return t.failed
	}
	var err error
	if t.conn == nil {
		err = t.begin(batch)
	} else {
		err = t.trip(t.ctx, t.db.tripWait(), batch)
	}
	if err != nil {
		t.failed = t.db.explain(err)
	}
	return t.failed
}

// begin tries a second connection if the first has died in the pool, as all do when the server restarts.
func (t *transaction) begin(batch *pgx.Batch) error {
	wait := t.db.tripWait()
	if len(t.opening.locks) > 0 {
		wait = t.db.lockWait() + t.db.options.Patience
	}
	for again := true; ; again = false {
		ctx, cancel := context.WithTimeout(t.ctx, t.db.tripWait())
		conn, err := t.pool.Acquire(ctx)
		cancel()
		if err != nil {
			return err
		}
		t.conn = conn
		var whole pgx.Batch
		t.db.queueOpening(&whole, t.opening)
		begun := false
		whole.QueuedQueries[0].Exec(func(pgconn.CommandTag) error { begun = true; return nil })
		for _, query := range batch.QueuedQueries {
			whole.Queue(query.SQL, query.Arguments...).Fn = query.Fn
		}
		err = t.trip(t.ctx, wait, &whole)
		if err == nil || !again || begun || !conn.Conn().IsClosed() || pgconn.Timeout(err) || t.ctx.Err() != nil {
			return err
		}
		conn.Release()
		t.conn = nil
		t.pool.Reset()
	}
}

func (t *transaction) trip(ctx context.Context, wait time.Duration, batch *pgx.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err := t.conn.SendBatch(ctx, batch).Close()
	t.heard = time.Now()
	return err
}

func (t *transaction) exec(statement string, arguments ...any) error {
	var batch pgx.Batch
	batch.Queue(statement, arguments...)
	return t.send(&batch)
}

func (t *transaction) queryRow(query string, arguments []any, into ...any) error {
	var batch pgx.Batch
	batch.Queue(query, arguments...).QueryRow(func(row pgx.Row) error { return row.Scan(into...) })
	return t.send(&batch)
}

// stayAlive tells the server that a transaction that has long worked from memory is not frozen.
func (t *transaction) stayAlive() error {
	if t.conn != nil && time.Since(t.heard) > t.opening.idle/5 {
		return t.exec(`SELECT`)
	}
	return t.failed
}

// commit heeds the caller's deadline but not its leaving, which would only make the outcome unknown.
func (t *transaction) commit() error {
	wait := t.db.tripWait()
	if deadline, has := t.ctx.Deadline(); has {
		wait = min(wait, time.Until(deadline))
	}
	if wait <= 0 {
		return t.db.explain(context.DeadlineExceeded)
	}
	t.last.Queue(`COMMIT`)
	err := t.trip(context.WithoutCancel(t.ctx), wait, &t.last)
	switch {
	case err == nil:
		return nil
	case rolledBack(err):
		return t.db.explain(err)
	}
	return fmt.Errorf("%w: %w", records.ErrOutcomeUnknown, t.db.explain(err))
}

// rolledBack says whether the server itself refused the transaction. Class 08 is how a pooler
// reports a lost server; 25P03 ends a session that was idle, and so had not begun to commit.
func rolledBack(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (refusal.SeverityUnlocalized == "ERROR" && !strings.HasPrefix(refusal.Code, "08") || refusal.Code == "25P03")
}

func (t *transaction) end() {
	if t.conn == nil {
		return
	}
	if conn := t.conn.Conn(); !conn.IsClosed() && conn.PgConn().TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), t.db.options.Patience/5)
		_, _ = conn.Exec(ctx, `ROLLBACK`) // If it fails, the pool closes the connection, to the same effect.
		cancel()
	}
	t.conn.Release()
}
