package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Discard drops a namespace's schema, with all that is in it.
func Discard(ctx context.Context, url, namespace string) error {
	db, err := Open(ctx, url, Options{Namespace: namespace, Scratch: true})
	if err != nil {
		return err
	}
	return errors.Join(db.define(ctx, db.pool("records"), `DROP SCHEMA `+pgx.Identifier{db.schema}.Sanitize()+` CASCADE`), db.Close())
}
