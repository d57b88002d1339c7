package blocks

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/varint"
)

// Counts are kept sorted by time and then by tenant, in blocks of rows that share their time.
// A block lies under the key of its last row, so one seek finds the block that holds a row.
const countBlockRows = 128

// countKey holds numbers from dictionary.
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
	return sumSortedRows(rows)
}

func sumSortedRows(rows []countRow) []countRow {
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
			b = varint.AppendText(b, row.spender)
		}
	}
	return b
}

// countBlock reads a block's rows one after another.
type countBlock struct {
	decoder
	countRow
}

func openCountBlock(key, value []byte) countBlock {
	return countBlock{decoder{data: value}, countRow{countKey: countKey{start: epochMinuteIn(key)}}}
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

// mergeCountRows adds sorted rows to a shelf, and returns by how many bytes it grew.
func (t *transaction) mergeCountRows(shelf Shelf, rows []countRow) (grown int) {
	for len(rows) > 0 {
		start, taken := rows[0].start, 1
		for taken < len(rows) && rows[taken].start == start {
			taken++
		}
		grown += t.mergeIntoBlocks(shelf, t.all(Span{Shelf: shelf, From: start.key(), To: (start + 1).key()}), rows[:taken])
		rows = rows[taken:]
	}
	return grown
}

// mergeIntoBlocks adds rows of one time to that time's blocks. The last takes all that follow it.
func (t *transaction) mergeIntoBlocks(shelf Shelf, stored []entry, rows []countRow) (grown int) {
	var rowKey []byte
	var merged []countRow
	belongsInFirst := func(row *countRow) bool {
		if len(stored) <= 1 {
			return true
		}
		rowKey = row.appendTo(rowKey[:0])
		return bytes.Compare(rowKey, stored[0].key) <= 0
	}
	for len(rows) > 0 {
		for !belongsInFirst(&rows[0]) {
			stored = stored[1:]
		}
		taken := 1
		for taken < len(rows) && belongsInFirst(&rows[taken]) {
			taken++
		}
		sums := rows[:taken]
		if rows = rows[taken:]; len(stored) > 0 {
			old := stored[0]
			merged = merged[:0]
			for block := openCountBlock(old.key, old.value); block.next(); {
				for len(sums) > 0 && sums[0].tenant <= block.tenant && compareCountRows(sums[0], block.countRow) < 0 {
					merged, sums = append(merged, sums[0]), sums[1:]
				}
				merged = append(merged, block.countRow)
			}
			merged = append(merged, sums...)
			sums, stored, grown = sumSortedRows(merged), stored[1:], grown-len(old.key)-len(old.value)
			t.Delete(shelf, old.key)
		}
		parts := (len(sums) + countBlockRows - 1) / countBlockRows
		for block := range slices.Chunk(sums, (len(sums)+parts-1)/parts) {
			key, value := block[len(block)-1].appendTo(nil), encodeCountBlock(block)
			grown += len(key) + len(value)
			t.Put(shelf, key, value)
		}
	}
	return grown
}

// countScan selects the rows of a span of tenants. A class, kind or code of zero matches every row.
type countScan struct {
	firstTenant, lastTenant uint32
	class, kind, code       uint32
}

func (s countScan) run(tx Tx, table countTable, from, to epochMinute, visit func(*countRow)) {
	block := new(countBlock)
	read := func(key, value []byte) {
		for *block = openCountBlock(key, value); block.next() && block.tenant <= s.lastTenant; {
			if block.tenant >= s.firstTenant && (s.class == 0 || s.class == block.class) &&
				(s.kind == 0 || s.kind == block.kind) && (s.code == 0 || s.code == block.code) {
				visit(&block.countRow)
			}
		}
	}
	switch {
	case from >= to:
	case s.firstTenant == 0 && s.lastTenant == math.MaxUint32:
		tx.Scan(Span{Shelf: table.shelf(), From: from.key(), To: to.key()}, func(key, value []byte) bool {
			read(key, value)
			return true
		})
	default:
		tx.Stripe(Stripe{
			Shelf: table.shelf(), From: uint32(from), To: uint32(to), Step: uint32(table.grain), Low: s.firstTenant, High: s.lastTenant,
		}, read)
	}
}
