package postgres

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/falaj-gateway/falaj/store/blocks"
)

const (
	// A scan fetches ever longer chunks, since most scans end early and some read a month.
	historyFirstChunk, historyLongestChunk = 128, 2048
	// historyWriteRows bounds a statement, so that a long backlog does not outlast a trip's deadline.
	historyWriteRows = 10_000
)

// historyTx implements blocks.Tx. It keeps its writes, and sends them as one statement.
type historyTx struct {
	*transaction
	tables    *strings.Replacer
	bytes     int64
	sequences []int64

	// A nil value deletes its key.
	shelves      []int16
	keys, values [][]byte
	places       map[historyKey]int
	markKeys     [][]byte
	marks        []pgtype.Bits
}

type historyKey struct {
	shelf blocks.Shelf
	key   string
}

type historyEntry struct{ key, value []byte }

// fetch runs a query for keys and values. A failure is kept for Err.
func (t *historyTx) fetch(query string, arguments ...any) (entries []historyEntry) {
	var batch pgx.Batch
	batch.Queue(t.tables.Replace(query), arguments...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var e historyEntry
			if err := rows.Scan(&e.key, &e.value); err != nil {
				return err
			}
			entries = append(entries, e)
		}
		return rows.Err()
	})
	if t.send(&batch) != nil {
		return nil
	}
	return entries
}

func (t *historyTx) Get(shelf blocks.Shelf, keys ...[]byte) [][]byte {
	values := make([][]byte, len(keys))
	if len(keys) > 0 {
		for i, e := range t.fetch(`SELECT wanted, (SELECT value FROM {entries} WHERE shelf = $1 AND key = wanted)
			FROM unnest($2::bytea[]) WITH ORDINALITY AS given (wanted, place) ORDER BY place`, int16(shelf), keys) {
			values[i] = e.value
		}
	}
	return values
}

func bitsOf(marks *blocks.Marks) pgtype.Bits {
	return pgtype.Bits{Bytes: marks[:], Len: int32(8 * len(marks)), Valid: true}
}

func (t *historyTx) Scan(span blocks.Span, visit func(key, value []byte) bool) {
	from, to, order := append([]byte{}, span.From...), span.To, ` ORDER BY key LIMIT $4`
	if to == nil {
		to = bytes.Repeat([]byte{0xff}, 9) // Every key begins with a smaller number, or with text.
	}
	if span.Reverse {
		order = ` ORDER BY key DESC LIMIT $4`
	}
	query, marks := `SELECT key, value FROM {entries} WHERE shelf = $1 AND key >= $2 AND key < $3`, []any(nil)
	if span.Marks != nil {
		query, marks = `SELECT key, (SELECT value FROM {entries} e WHERE shelf = $1 AND e.key = m.key)
			FROM {marks} m WHERE key >= $2 AND key < $3 AND (marks & $5) = $5`, []any{bitsOf(span.Marks)}
	}
	chunk := historyFirstChunk
	if span.First {
		chunk = 1
	}
	for ; ; chunk = min(4*chunk, historyLongestChunk) {
		entries := t.fetch(query+order, append([]any{int16(span.Shelf), from, to, chunk}, marks...)...)
		for _, e := range entries {
			if !visit(e.key, e.value) || t.stayAlive() != nil {
				return
			}
		}
		if len(entries) < chunk {
			return
		}
		if last := entries[chunk-1].key; span.Reverse {
			to = last
		} else {
			from = append(slices.Clip(last), 0)
		}
	}
}

// historyStripe hops through the index as a cursor would, in one trip.
const historyStripe = `
	WITH RECURSIVE hop AS (
		(SELECT key, value FROM {entries} WHERE shelf = $1 AND key >= $2::bytea || $5::bytea AND key < $3 ORDER BY key LIMIT 1)
		UNION ALL
		SELECT next.key, next.value FROM hop, LATERAL (
			SELECT key, value FROM {entries} e WHERE shelf = $1 AND e.key < $3 AND e.key >= CASE
				WHEN substring(hop.key, 5, 4) < $5 THEN substring(hop.key, 1, 4) || $5
				WHEN substring(hop.key, 5, 4) > $6 THEN int4send(('x' || encode(substring(hop.key, 1, 4), 'hex'))::bit(32)::int + $4) || $5
				ELSE hop.key || '\x00'::bytea END
			ORDER BY e.key LIMIT 1) next)
	SELECT key, value FROM hop WHERE substring(key, 5, 4) >= $5`

func (t *historyTx) Stripe(s blocks.Stripe, visit func(key, value []byte)) {
	four := func(number uint32) []byte { return binary.BigEndian.AppendUint32(nil, number) }
	for _, e := range t.fetch(historyStripe, int16(s.Shelf), four(s.From), four(s.To), int32(s.Step), four(s.Low), four(s.High)) {
		visit(e.key, e.value)
	}
}

func (t *historyTx) Put(shelf blocks.Shelf, key, value []byte) {
	if place, written := t.places[historyKey{shelf, string(key)}]; written {
		t.values[place] = value
		return
	}
	if len(t.keys) == historyWriteRows {
		var batch pgx.Batch
		t.queueWrites(&batch)
		_ = t.send(&batch) // A failure is kept for Err.
	}
	_ = t.stayAlive()
	t.places[historyKey{shelf, string(key)}] = len(t.keys)
	t.shelves, t.keys, t.values = append(t.shelves, int16(shelf)), append(t.keys, key), append(t.values, value)
}

func (t *historyTx) Delete(shelf blocks.Shelf, key []byte) { t.Put(shelf, key, nil) }

func (t *historyTx) AddMarks(key []byte, marks *blocks.Marks) {
	t.markKeys, t.marks = append(t.markKeys, key), append(t.marks, bitsOf(marks))
}

// historyWrite counts 70 bytes for a row's header and its place in the index, and 330 more for marks.
// Every row is found by a subquery of its own, which no plan can turn into a reading of the whole table.
const historyWrite = `
	WITH given AS MATERIALIZED (
		SELECT g.*, old.ctid AS place, old.size, length(g.key) + CASE WHEN g.shelf = $4 THEN 400 ELSE 70 END AS overhead
		FROM unnest($1::smallint[], $2::bytea[], $3::bytea[]) AS g (shelf, key, value)
		LEFT JOIN LATERAL (SELECT ctid, length(value) AS size FROM {entries} e WHERE e.shelf = g.shelf AND e.key = g.key LIMIT 1) old ON true),
	deleted AS (DELETE FROM {entries} WHERE ctid = ANY (ARRAY(SELECT place FROM given WHERE value IS NULL AND place IS NOT NULL))),
	put AS (INSERT INTO {entries} SELECT shelf, key, value FROM given WHERE value IS NOT NULL
		ON CONFLICT (shelf, key) DO UPDATE SET value = excluded.value),
	unmarked AS (DELETE FROM {marks} WHERE key = ANY (ARRAY(SELECT key FROM given WHERE value IS NULL AND shelf = $4))),
	marked AS (INSERT INTO {marks} AS m SELECT * FROM unnest($5::bytea[], $6::varbit[])
		ON CONFLICT (key) DO UPDATE SET marks = m.marks | excluded.marks WHERE (m.marks | excluded.marks) <> m.marks)
	UPDATE {state} SET sequences = $7,
		bytes = bytes + (SELECT coalesce(sum(coalesce(length(value) + overhead, 0) - coalesce(size + overhead, 0)), 0) FROM given)`

func (t *historyTx) queueWrites(batch *pgx.Batch) {
	batch.Queue(t.tables.Replace(historyWrite), t.shelves, t.keys, t.values, int16(blocks.Signatures), t.markKeys, t.marks, t.sequences)
	t.shelves, t.keys, t.values, t.markKeys, t.marks = nil, nil, nil, nil, nil
	clear(t.places)
}

func (t *historyTx) Sequence(shelf blocks.Shelf) uint64 { return uint64(t.sequences[shelf]) }

func (t *historyTx) SetSequence(shelf blocks.Shelf, sequence uint64) {
	t.sequences[shelf] = int64(sequence)
}

func (t *historyTx) Bytes() int64 { return t.bytes }

func (t *historyTx) Err() error { return t.failed }
