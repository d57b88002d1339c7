package bolt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"go.etcd.io/bbolt"
)

// Counts are kept sorted by time and then by tenant, in blocks of rows that share their time.
// A block lies under the key of its last row, so one seek finds the block that holds a row.
const countBlockRows = 128

// countKey holds numbers from historyNames.
type countKey struct {
	start                     epochMinute
	tenant, class, kind, code uint32
	spender                   string
}

type countRow struct {
	countKey
	requests, units int64
}

func compareCountRows(a, b countRow) int {
	if order := cmp.Compare(uint64(a.start)<<32|uint64(a.tenant), uint64(b.start)<<32|uint64(b.tenant)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.kind, b.kind), cmp.Compare(a.code, b.code),
		strings.Compare(a.spender, b.spender))
}

func (k countKey) appendTo(b []byte) []byte {
	for _, number := range [...]uint32{uint32(k.start), k.tenant, k.class, k.kind, k.code} {
		b = binary.BigEndian.AppendUint32(b, number)
	}
	return append(b, k.spender...)
}

// sumCountRows sorts rows and adds up those of one key, in place.
func sumCountRows(rows []countRow) []countRow {
	slices.SortFunc(rows, compareCountRows)
	sums := rows[:0]
	for _, row := range rows {
		if last := len(sums) - 1; last >= 0 && sums[last].countKey == row.countKey {
			sums[last].requests += row.requests
			sums[last].units += row.units
		} else {
			sums = append(sums, row)
		}
	}
	return sums
}

func encodeCountBlock(rows []countRow) []byte {
	b := make([]byte, 0, 10*len(rows))
	var tenant uint32
	for _, row := range rows {
		// The low bit of the kind says that a spender follows.
		kind := uint64(row.kind)<<1 | uint64(min(len(row.spender), 1))
		for _, number := range [...]uint64{
			uint64(row.tenant - tenant), uint64(row.class), kind, uint64(row.code), uint64(row.requests), uint64(row.units - row.requests),
		} {
			b = binary.AppendUvarint(b, number)
		}
		if tenant = row.tenant; row.spender != "" {
			b = appendHistoryText(b, row.spender)
		}
	}
	return seal(b, 0)
}

// countBlock reads a block's rows one after another.
type countBlock struct {
	historyDecoder
	countRow
}

func openCountBlock(key, value []byte) countBlock {
	return countBlock{historyDecoder{data: mustUnseal(value)}, countRow{countKey: countKey{start: epochMinuteIn(key)}}}
}

func (b *countBlock) next() bool {
	if b.at == len(b.data) {
		return false
	}
	b.tenant += uint32(b.unsigned())
	b.class = uint32(b.unsigned())
	kind := b.unsigned()
	b.kind, b.code, b.requests = uint32(kind>>1), uint32(b.unsigned()), int64(b.unsigned())
	b.units = b.requests + int64(b.unsigned())
	if kind&1 != 0 {
		b.spender = b.text()
	} else if b.spender != "" {
		b.spender = ""
	}
	return true
}

// mergeCountRows adds sorted rows to a bucket, and returns by how many bytes it grew. It plans
// every change before it makes one, because a cursor does not survive them.
func mergeCountRows(bucket *bbolt.Bucket, rows []countRow) (grown int, err error) {
	var replaced [][]byte
	var blocks [][]countRow
	cursor := bucket.Cursor()
	for len(rows) > 0 {
		key, value, last := countBlockFor(cursor, rows[0].countKey)
		taken, rowKey := 1, []byte(nil)
		for ; taken < len(rows) && rows[taken].start == rows[0].start; taken++ {
			if rowKey = rows[taken].appendTo(rowKey[:0]); !last && bytes.Compare(rowKey, key) > 0 {
				break
			}
		}
		merged := rows[:taken:taken]
		if rows = rows[taken:]; key != nil {
			for block := openCountBlock(key, value); block.next(); {
				merged = append(merged, block.countRow)
			}
			merged = sumCountRows(merged)
			replaced, grown = append(replaced, slices.Clone(key)), grown-len(key)-len(value)
		}
		parts := (len(merged) + countBlockRows - 1) / countBlockRows
		blocks = slices.AppendSeq(blocks, slices.Chunk(merged, (len(merged)+parts-1)/parts))
	}
	for _, key := range replaced {
		if err := bucket.Delete(key); err != nil {
			return 0, err
		}
	}
	for _, block := range blocks {
		key, value := block[len(block)-1].appendTo(nil), encodeCountBlock(block)
		if err := bucket.Put(key, value); err != nil {
			return 0, err
		}
		grown += len(key) + len(value)
	}
	return grown, nil
}

// countBlockFor finds the block in which a row belongs, if its time has any, and whether no block
// of that time follows.
func countBlockFor(cursor *bbolt.Cursor, row countKey) (key, value []byte, last bool) {
	sameTime := func(key []byte) bool { return key != nil && epochMinuteIn(key) == row.start }
	if key, value = cursor.Seek(row.appendTo(nil)); sameTime(key) {
		next, _ := cursor.Next()
		return key, value, !sameTime(next)
	}
	if key, value = lastKeyBefore(cursor, (row.start + 1).key()); sameTime(key) {
		return key, value, true
	}
	return nil, nil, true
}

// countScan selects the rows of a span of tenants. A class, kind or code of zero matches every row.
type countScan struct {
	firstTenant, lastTenant uint32
	class, kind, code       uint32
}

func (s countScan) run(bucket *bbolt.Bucket, from, to epochMinute, visit func(*countRow)) {
	cursor := bucket.Cursor()
	var seekKey []byte
	seek := func(start epochMinute) (key, value []byte) {
		seekKey = countKey{start: start, tenant: s.firstTenant}.appendTo(seekKey[:0])
		return cursor.Seek(seekKey)
	}
	block := new(countBlock)
	for key, value := seek(from); key != nil && epochMinuteIn(key) < to; {
		lastInBlock := binary.BigEndian.Uint32(key[4:])
		if lastInBlock < s.firstTenant {
			key, value = seek(epochMinuteIn(key))
			continue
		}
		for *block = openCountBlock(key, value); block.next() && block.tenant <= s.lastTenant; {
			if block.tenant >= s.firstTenant && (s.class == 0 || s.class == block.class) &&
				(s.kind == 0 || s.kind == block.kind) && (s.code == 0 || s.code == block.code) {
				visit(&block.countRow)
			}
		}
		if lastInBlock > s.lastTenant {
			key, value = seek(block.start + 1)
		} else {
			key, value = cursor.Next()
		}
	}
}
