package postgres

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Records is a records.Store in one table. Updates that share no lock run side by side.
type Records struct {
	db      *DB
	name    string
	table   string
	pool    *pgxpool.Pool
	defined atomic.Bool

	mu sync.Mutex
	// held has a channel for each lock that an update of this process holds or awaits on the
	// server. Others wait for it here, so that one lock's queue takes one connection, and a
	// frozen process has one place in it.
	held map[int64]chan struct{}
}

// Records returns the store of that name, whose table is made at its first use.
func (db *DB) Records(name string) *Records {
	pool := db.pool(name)
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.stores[name] == nil {
		db.stores[name] = &Records{db: db, name: name, table: db.table(name), pool: pool, held: map[int64]chan struct{}{}}
	}
	return db.stores[name]
}

func (r *Records) define(ctx context.Context) error {
	if r.defined.Load() {
		return nil
	}
	// Room in each page lets a balance be rewritten without touching the index.
	err := r.db.define(ctx, r.pool, `CREATE TABLE IF NOT EXISTS `+r.table+` (key bytea PRIMARY KEY, value bytea NOT NULL)
		WITH (fillfactor = 85, autovacuum_vacuum_scale_factor = 0.02)`)
	if err == nil {
		r.defined.Store(true)
	}
	if unconfirmed, ok := errors.AsType[failure](err); ok {
		return unconfirmed // Whatever became of the table, the caller's own change was not stored.
	}
	return err
}

// View implements records.Store.
func (r *Records) View(ctx context.Context, read func(records.Reader) error) error {
	if err := r.define(ctx); err != nil {
		return err
	}
	return r.db.transact(ctx, r.pool, r.db.reading(), func(t *transaction) error { return read(r.within(t)) })
}

// Update implements records.Store. It takes one round trip for the locks, one for each read that
// was not prefetched, and one for the writes and the commit. Records that its locks do not
// cover may change between two of its reads.
func (r *Records) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	if err := r.define(ctx); err != nil {
		return err
	}
	ids := make([]int64, len(locks))
	for i, lock := range locks {
		ids[i] = r.db.lockID(r.name + "/" + lock)
	}
	opening := r.db.writing(ids...)
	held, err := r.hold(ctx, opening.locks)
	defer r.release(held)
	if err != nil {
		return err
	}
	for tries := 1; ; tries++ {
		err := r.db.transact(ctx, r.pool, opening, func(t *transaction) error {
			tx := r.within(t)
			if err := change(tx); err != nil {
				return err
			}
			return tx.finish()
		})
		// Updates with no lock in common can still deadlock, over rows that both write.
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "40P01" || tries == 3 {
			return err
		}
	}
}

// hold takes this process's turn at each lock, and returns those that it took.
func (r *Records) hold(ctx context.Context, locks []int64) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, r.db.lockWait())
	defer cancel()
	for taken := 0; taken < len(locks); {
		r.mu.Lock()
		released, busy := r.held[locks[taken]]
		if !busy {
			r.held[locks[taken]] = make(chan struct{})
			taken++
		}
		r.mu.Unlock()
		if busy {
			select {
			case <-released:
			case <-ctx.Done():
				return locks[:taken], r.db.explain(ctx.Err())
			}
		}
	}
	return locks, nil
}

func (r *Records) release(locks []int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, lock := range locks {
		close(r.held[lock])
		delete(r.held, lock)
	}
}
