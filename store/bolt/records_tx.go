package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/records"
)

type recordsTx struct {
	bucket *bbolt.Bucket
	// seeker serves every Get, since a new cursor allocates for each level of the tree.
	seeker *bbolt.Cursor
	pages  pageMeter
	// pending holds writes until a scan or the commit. bbolt splits pages only as it commits, so
	// many writes take quadratic time unless they are in order.
	pending   []pendingWrite
	pendingAt map[string]int
	wrote     bool
}

func newRecordsWriter(tx *bbolt.Tx, m *mapping) *recordsTx {
	t := &recordsTx{bucket: tx.Bucket([]byte(recordsBucket)), pages: m.meter(tx), pendingAt: map[string]int{}}
	t.bucket.FillPercent = recordsFill
	return t
}

type pendingWrite struct {
	key string
	// sealed is nil for a deletion.
	sealed []byte
}

func (t *recordsTx) write(key string, sealed []byte) {
	if at, found := t.pendingAt[key]; found {
		t.pending[at].sealed = sealed
		return
	}
	t.pendingAt[key] = len(t.pending)
	t.pending = append(t.pending, pendingWrite{key, sealed})
}

func (t *recordsTx) Get(key string) ([]byte, error) {
	var sealed []byte
	if at, found := t.pendingAt[key]; found {
		sealed = t.pending[at].sealed
	} else {
		sealed = t.stored([]byte(key))
		t.pages.read(seekBytes + len(sealed))
	}
	if sealed == nil {
		return nil, nil
	}
	value, err := unsealRecord([]byte(key), sealed)
	return bytes.Clone(value), err
}

func (t *recordsTx) stored(key []byte) []byte {
	if t.seeker == nil {
		t.seeker = t.bucket.Cursor()
	}
	if found, sealed := t.seeker.Seek(key); bytes.Equal(found, key) {
		return sealed
	}
	return nil
}

func (t *recordsTx) Put(key string, value []byte) error {
	if key == "" || len(key) > bbolt.MaxKeySize {
		return fmt.Errorf("a record's key takes 1 to %d bytes, not %d", bbolt.MaxKeySize, len(key))
	}
	t.write(key, sealRecord([]byte(key), value))
	return nil
}

func (t *recordsTx) Delete(key string) error {
	t.write(key, nil)
	return nil
}

func (t *recordsTx) flush() error {
	writes := t.pending
	t.pending = nil
	clear(t.pendingAt)
	slices.SortFunc(writes, func(a, b pendingWrite) int { return strings.Compare(a.key, b.key) })
	for _, w := range writes {
		var err error
		if w.sealed != nil {
			err = t.bucket.Put([]byte(w.key), w.sealed)
		} else {
			err = t.bucket.Delete([]byte(w.key))
		}
		if err != nil {
			return err
		}
		t.wrote = true
		t.pages.read(seekBytes)
	}
	return nil
}

func (t *recordsTx) Scan(span records.Span, visit func(string, []byte) (bool, error)) error {
	if err := t.flush(); err != nil {
		return err
	}
	cursor := t.bucket.Cursor()
	var key, sealed []byte
	step := cursor.Next
	if from, below := span.Bounds(); span.Reverse {
		back := &backward{cursor: cursor}
		key, sealed = back.below([]byte(below))
		step = back.previous
	} else {
		key, sealed = cursor.Seek([]byte(from))
	}
	t.pages.read(seekBytes)
	for prefix := []byte(span.Prefix); key != nil && bytes.HasPrefix(key, prefix); key, sealed = step() {
		t.pages.read(len(key) + len(sealed))
		value, err := unsealRecord(key, sealed)
		if err != nil {
			return err
		}
		if more, err := visit(string(key), value); err != nil || !more {
			return err
		}
	}
	return nil
}

// sealRecord returns value followed by a checksum of key and value. bbolt has none of its own,
// and a flipped bit in a limit or a balance must not pass for the truth.
func sealRecord(key, value []byte) []byte {
	sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
	return binary.BigEndian.AppendUint32(sealed, recordChecksum(key, value))
}

func unsealRecord(key, sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(sealed[end:]) != recordChecksum(key, sealed[:end]) {
		return nil, damage{"a record does not match its checksum"}
	}
	return sealed[:end:end], nil
}

func recordChecksum(key, value []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // Made once by the library.
	return crc32.Update(crc32.Checksum(key, table), table, value)
}
