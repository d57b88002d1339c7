package bolt

import (
	"bytes"
	"context"
	"encoding/binary"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/store/blocks"
)

// historyFill packs pages that are mostly appended to.
const historyFill = 0.9

// History is a history.Store in one file, which has a bucket for each shelf.
type History struct {
	*blocks.History
	db *bbolt.DB
}

// OpenHistory opens or creates the file at path.
func OpenHistory(path string) (*History, error) { return OpenHistoryIn(path, 0) }

// OpenHistoryIn is OpenHistory for a format, as in RecordsOptions.
func OpenHistoryIn(path string, format int) (*History, error) {
	db, err := openFile(path, format, createShelves)
	if err != nil {
		return nil, err
	}
	h := &History{blocks.New(historyEngine{path, db, new(mapping)}), db}
	// A first view reads the names, and so finds damage to them.
	if err := h.View(context.Background(), func(history.Reader) error { return nil }); err != nil {
		_ = db.Close() // The first failure is the one to report.
		return nil, err
	}
	return h, nil
}

func createShelves(tx *bbolt.Tx) (err error) {
	if tx.Bucket([]byte(blocks.Shelf(0).String())) == nil {
		err = refuseOtherBuckets(tx)
	}
	for shelf := range blocks.Shelves {
		if err == nil {
			_, err = tx.CreateBucketIfNotExists([]byte(shelf.String()))
		}
	}
	return err
}

// Close waits for running transactions and releases the file.
func (h *History) Close() error { return h.db.Close() }

// historyEngine implements blocks.Engine.
type historyEngine struct {
	path    string
	db      *bbolt.DB
	mapping *mapping
}

func (e historyEngine) View(ctx context.Context, read func(blocks.Tx) error) error {
	return nameDamage(e.path, guard(func() error {
		return e.db.View(func(tx *bbolt.Tx) error { return read(&historyTx{ctx: ctx, tx: tx, pages: e.mapping.meter(tx)}) })
	}))
}

func (e historyEngine) Update(ctx context.Context, change func(blocks.Tx) error) error {
	return nameDamage(e.path, guardedUpdate(e.db, func(tx *bbolt.Tx) error { return change(&historyTx{ctx: ctx, tx: tx, pages: e.mapping.meter(tx)}) }))
}

// historyTx implements blocks.Tx. Every value ends in a checksum.
type historyTx struct {
	ctx     context.Context
	tx      *bbolt.Tx
	pages   pageMeter
	buckets [blocks.Shelves]*bbolt.Bucket
	err     error
}

func (t *historyTx) bucket(shelf blocks.Shelf) *bbolt.Bucket {
	t.pages.read(seekBytes)
	if t.buckets[shelf] == nil {
		t.buckets[shelf] = t.tx.Bucket([]byte(shelf.String()))
		t.buckets[shelf].FillPercent = historyFill
	}
	return t.buckets[shelf]
}

// mustUnseal meets damage as bbolt does, with a panic that guard reports.
func (t *historyTx) mustUnseal(value []byte) []byte {
	t.pages.read(len(value))
	value, err := unseal(value)
	if err != nil {
		panic(err)
	}
	return value
}

func (t *historyTx) Get(shelf blocks.Shelf, keys ...[]byte) [][]byte {
	values := make([][]byte, len(keys))
	for i, key := range keys {
		if value := t.bucket(shelf).Get(key); value != nil {
			values[i] = t.mustUnseal(value)
		}
	}
	return values
}

func (t *historyTx) Scan(span blocks.Span, visit func(key, value []byte) bool) {
	cursor := t.bucket(span.Shelf).Cursor()
	if !span.Reverse {
		key, value := cursor.Seek(span.From)
		for key != nil && (span.To == nil || bytes.Compare(key, span.To) < 0) && visit(key, t.mustUnseal(value)) {
			key, value = cursor.Next()
		}
		return
	}
	back := backward{cursor: cursor}
	key, value := back.below(span.To)
	for key != nil && bytes.Compare(key, span.From) >= 0 && visit(key, t.mustUnseal(value)) {
		key, value = back.previous()
	}
}

func (t *historyTx) Stripe(s blocks.Stripe, visit func(key, value []byte)) {
	cursor := t.bucket(s.Shelf).Cursor()
	sought := make([]byte, 8)
	seek := func(minute uint32) (key, value []byte) {
		t.pages.read(seekBytes)
		binary.BigEndian.PutUint64(sought, uint64(minute)<<32|uint64(s.Low))
		return cursor.Seek(sought)
	}
	for key, value := seek(s.From); key != nil && binary.BigEndian.Uint32(key) < s.To; {
		minute, tenant := binary.BigEndian.Uint32(key), binary.BigEndian.Uint32(key[4:])
		if tenant < s.Low {
			key, value = seek(minute)
		} else if visit(key, t.mustUnseal(value)); tenant > s.High {
			key, value = seek(minute + s.Step)
		} else {
			key, value = cursor.Next()
		}
	}
}

func (t *historyTx) Put(shelf blocks.Shelf, key, value []byte) {
	t.note(t.bucket(shelf).Put(key, seal(value, 0)))
}

func (t *historyTx) AddMarks([]byte, *blocks.Marks) {}

func (t *historyTx) Delete(shelf blocks.Shelf, key []byte) { t.note(t.bucket(shelf).Delete(key)) }

func (t *historyTx) Sequence(shelf blocks.Shelf) uint64 { return t.bucket(shelf).Sequence() }

func (t *historyTx) SetSequence(shelf blocks.Shelf, sequence uint64) {
	t.note(t.bucket(shelf).SetSequence(sequence))
}

func (t *historyTx) Bytes() int64 { return t.tx.Size() - int64(t.tx.DB().Stats().FreeAlloc) }

func (t *historyTx) note(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *historyTx) Err() error {
	t.note(t.ctx.Err())
	return t.err
}
