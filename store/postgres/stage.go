package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const stagePrefix = "restoring_"

// Replace has fill write into new tables beside those in use, and then puts them all in place in
// one transaction. A store that fill does not use is left alone. One caller may run it at a time,
// and nobody may use the stores that it replaces.
func (db *DB) Replace(ctx context.Context, fill func(staged *DB) error) error {
	drop := func(table string) string { return `DROP TABLE ` + db.table(stagePrefix+table) }
	if err := db.forStaged(ctx, drop); err != nil {
		return err
	}
	staged := &DB{
		options: db.options, config: db.config, schema: db.schema, prefix: stagePrefix,
		pools: map[string]*pgxpool.Pool{}, stores: map[string]*Records{},
	}
	err := fill(staged)
	_ = staged.Close()
	if err != nil {
		_ = db.forStaged(context.WithoutCancel(ctx), drop) // What is left goes at the next try.
		return err
	}
	return db.forStaged(ctx, func(table string) string {
		return fmt.Sprintf(`DO $$ BEGIN DROP TABLE IF EXISTS %s; ALTER TABLE %s RENAME TO %s; ALTER INDEX IF EXISTS %s RENAME TO %s; END $$`,
			db.table(table), db.table(stagePrefix+table), pgx.Identifier{table}.Sanitize(),
			db.table(stagePrefix+table+"_pkey"), pgx.Identifier{table + "_pkey"}.Sanitize())
	})
}

// forStaged runs a statement for each staged table, in one transaction.
func (db *DB) forStaged(ctx context.Context, statement func(table string) string) error {
	return db.transact(ctx, db.pool("records"), db.writing(db.lockID("schema")), func(t *transaction) error {
		var tables []string
		err := t.queryRow(`SELECT array_agg(substr(tablename, length($2) + 1)) FROM pg_tables WHERE schemaname = $1 AND starts_with(tablename, $2)`,
			[]any{db.schema, stagePrefix}, &tables)
		for i := 0; i < len(tables) && err == nil; i++ {
			err = t.exec(statement(tables[i]))
		}
		return err
	})
}
