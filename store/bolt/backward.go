package bolt

import (
	"bytes"

	"go.etcd.io/bbolt"
)

// backward walks a bucket from its end. Deletions leave pages empty until the commit, and bbolt's
// Prev takes such a page for the beginning, while its Last never returns if all are empty.
type backward struct {
	cursor *bbolt.Cursor
	// first is the bucket's first key, and at the cursor's.
	first, at []byte
}

// below moves to the last key before end, or the very last if end is empty.
func (b *backward) below(end []byte) (key, value []byte) {
	if b.first, _ = b.cursor.First(); b.first == nil {
		return nil, nil
	}
	if len(end) > 0 {
		if b.at, _ = b.cursor.Seek(end); b.at != nil {
			return b.previous()
		}
	}
	b.at, value = b.cursor.Last()
	return b.at, value
}

func (b *backward) previous() (key, value []byte) {
	if bytes.Equal(b.at, b.first) {
		return nil, nil
	}
	for key == nil {
		key, value = b.cursor.Prev()
	}
	b.at = key
	return key, value
}
