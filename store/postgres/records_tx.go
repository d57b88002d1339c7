package postgres

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// maxKeyBytes fits an index entry.
	maxKeyBytes = 2600

	// One statement reads or writes at most chunkRows rows, and stops at the row that passes
	// chunkBytes. A scan starts smaller, since most want a page.
	firstChunkRows = 64
	chunkRows      = 8192
	chunkBytes     = 4 << 20
)

// recordsTx is one table within a transaction.
type recordsTx struct {
	*transaction
	table string
	// known has what was read or written, with nil for a key that has no value.
	known map[string][]byte
	// unsent are the written keys that wait for a scan or the commit.
	unsent map[string]struct{}
	// wrote is set by any write, and announces by one that advances the feed.
	wrote, announces bool
}

func (r *Records) within(t *transaction) *recordsTx {
	return &recordsTx{transaction: t, table: r.table, known: map[string][]byte{}, unsent: map[string]struct{}{}}
}

func (t *recordsTx) Get(key string) ([]byte, error) {
	if err := t.Prefetch([]string{key}); err != nil {
		return nil, err
	}
	return bytes.Clone(t.known[key]), nil
}

// Prefetch implements records.Prefetcher.
func (t *recordsTx) Prefetch(keys []string) error {
	var wanted [][]byte
	for _, key := range keys {
		if _, known := t.known[key]; !known {
			t.known[key], wanted = nil, append(wanted, []byte(key))
		}
	}
	for chunk := range slices.Chunk(wanted, chunkRows) {
		var batch pgx.Batch
		queueRead(&batch, func(key string, value []byte) { t.known[key] = value },
			`SELECT key, value FROM `+t.table+` WHERE key = ANY($1)`, chunk)
		if err := t.send(&batch); err != nil {
			return err
		}
	}
	return t.stayAlive()
}

func queueRead(batch *pgx.Batch, found func(key string, value []byte), query string, arguments ...any) {
	batch.Queue(query, arguments...).Query(func(rows pgx.Rows) error {
		var key, value []byte
		_, err := pgx.ForEachRow(rows, []any{&key, &value}, func() error {
			found(string(key), value)
			return nil
		})
		return err
	})
}

func (t *recordsTx) Put(key string, value []byte) error {
	if key == "" || len(key) > maxKeyBytes {
		return fmt.Errorf("a record's key takes 1 to %d bytes, not %d", maxKeyBytes, len(key))
	}
	return t.write(key, append([]byte{}, value...))
}

func (t *recordsTx) Delete(key string) error { return t.write(key, nil) }

func (t *recordsTx) write(key string, value []byte) error {
	t.known[key], t.unsent[key] = value, struct{}{}
	t.wrote, t.announces = true, t.announces || key == records.FeedCountKey
	return t.stayAlive()
}

// flush queues the unsent writes on batch. If they are more than a chunk, it sends all but the last.
func (t *recordsTx) flush(batch *pgx.Batch) error {
	for unsent := slices.Sorted(maps.Keys(t.unsent)); len(unsent) > 0; {
		var keys, values, deleted [][]byte
		for size := 0; len(unsent) > 0 && len(keys)+len(deleted) < chunkRows && size < chunkBytes; unsent = unsent[1:] {
			if value := t.known[unsent[0]]; value != nil {
				keys, values, size = append(keys, []byte(unsent[0])), append(values, value), size+len(value)
			} else {
				deleted = append(deleted, []byte(unsent[0]))
			}
		}
		statement := `WITH deleted AS (DELETE FROM ` + t.table + ` WHERE key = ANY($3))
			INSERT INTO ` + t.table + ` SELECT unnest($1::bytea[]), unnest($2::bytea[]) ON CONFLICT (key) DO UPDATE SET value = excluded.value`
		if len(unsent) == 0 {
			batch.Queue(statement, keys, values, deleted)
		} else if err := t.exec(statement, keys, values, deleted); err != nil {
			return err
		}
	}
	clear(t.unsent)
	return nil
}

// finish leaves the unsent writes to travel with the commit.
func (t *recordsTx) finish() error {
	t.unchanged = !t.wrote
	err := t.flush(&t.last)
	if t.announces {
		t.last.Queue(`SELECT pg_notify($1, '')`, t.db.schema)
	}
	return err
}

func (t *recordsTx) Scan(span records.Span, visit func(string, []byte) (bool, error)) error {
	type entry struct {
		key   string
		value []byte
	}
	var chunk []entry
	for limit := firstChunkRows; ; limit = min(4*limit, chunkRows) {
		var batch pgx.Batch
		if err := t.flush(&batch); err != nil {
			return err
		}
		size := 0
		chunk = chunk[:0]
		from, below := bounds(span)
		queueRead(&batch, func(key string, value []byte) { chunk, size = append(chunk, entry{key, value}), size+len(value) },
			scanQuery(t.table, span.Reverse), from, below, limit, chunkBytes)
		if err := t.send(&batch); err != nil {
			return err
		}
		for _, e := range chunk {
			if more, err := visit(e.key, e.value); err != nil || !more {
				return err
			}
			if err := t.stayAlive(); err != nil {
				return err
			}
			span.After = e.key
		}
		if len(chunk) < limit && size < chunkBytes {
			return nil
		}
	}
}

func scanQuery(table string, reverse bool) string {
	order := "ORDER BY key"
	if reverse {
		order += " DESC"
	}
	return `SELECT key, value FROM (
		SELECT key, value, sum(octet_length(value)) OVER (` + order + ` ROWS UNBOUNDED PRECEDING) - octet_length(value) AS before
		FROM ` + table + ` WHERE key >= $1 AND key < $2 ` + order + ` LIMIT $3) AS chunk WHERE before < $4 ` + order
}

// bounds is Span.Bounds as a statement takes them.
func bounds(span records.Span) (from, below []byte) {
	lowest, above := span.Bounds()
	if above == "" {
		return []byte(lowest), bytes.Repeat([]byte{0xff}, maxKeyBytes+1)
	}
	return []byte(lowest), []byte(above)
}
