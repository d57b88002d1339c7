package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/falaj-gateway/falaj/enforce/background"
)

// Listen calls changed after any replica's commit that advanced the feed, and whenever it has
// connected anew, until ctx ends. A notification can be lost, so the caller must also poll.
func (db *DB) Listen(ctx context.Context, changed func()) {
	for ctx.Err() == nil {
		db.listenOnce(ctx, changed)
		_ = background.Sleep(ctx, db.options.Patience/5) // The loop sees a stop.
	}
}

// listenOnce returns when its connection fails. The failure is not reported, since polling meets it too.
func (db *DB) listenOnce(ctx context.Context, changed func()) {
	conn, err := pgx.ConnectConfig(ctx, db.config.ConnConfig.Copy())
	if err != nil {
		return
	}
	within := func(wait time.Duration, do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		return do(ctx)
	}
	defer func() { _ = within(db.options.Patience, conn.Close) }()
	err = within(db.tripWait(), func(ctx context.Context) error {
		_, err := conn.Exec(ctx, `LISTEN `+pgx.Identifier{db.schema}.Sanitize())
		return err
	})
	for err == nil {
		changed()
		err = within(db.tripWait(), func(ctx context.Context) error {
			_, err := conn.WaitForNotification(ctx)
			return err
		})
		if pgconn.Timeout(err) { // Silence may be a server that has gone without a word.
			err = within(db.tripWait(), conn.Ping)
		}
	}
}
