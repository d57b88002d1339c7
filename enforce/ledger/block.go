package ledger

import (
	"encoding/binary"
	"slices"
	"time"
)

// blockRows is how many consecutive operations share a block.
const blockRows = 128

// block sums up consecutive operations, so that a search passes over them without reading them.
// It takes the place of an index for each filter, which would cost each commit a page or two.
type block struct {
	// earliest and latest bound the operations' ReservedAt.
	earliest, latest time.Time
	rows             [blockRows]row
	// listed names the lists that the store has this block in. It is set only for a changed block.
	listed  []string
	changed bool
}

// row is an operation's tenant mark, class mark and stage, or zero if there is none.
type row uint64

const classMarkBits = 1<<24 - 1

func rowOf(e *entry) row {
	if e.stage() == stageNone {
		return 0
	}
	return row(mark(e.Tenant))<<32 | row(mark(e.Class)&classMarkBits)<<8 | row(e.stage())
}

func (r row) tenantMark() uint32 { return uint32(r >> 32) }
func (r row) classMark() uint32  { return uint32(r>>8) & classMarkBits }
func (r row) stage() stage       { return stage(r) }

func (b *block) set(e *entry) {
	if !b.changed {
		b.listed, b.changed = b.lists(), true
	}
	b.rows[e.number%blockRows] = rowOf(e)
	if b.earliest.IsZero() || e.ReservedAt.Before(b.earliest) {
		b.earliest = e.ReservedAt
	}
	if e.ReservedAt.After(b.latest) {
		b.latest = e.ReservedAt
	}
}

// lists names the lists by state and class that the block belongs in; none if it is empty.
func (b *block) lists() []string {
	var seen []uint32
	var lists []string
	for _, r := range b.rows {
		if classAndStage := uint32(r); r != 0 && !slices.Contains(seen, classAndStage) {
			seen = append(seen, classAndStage)
			lists = append(lists, everyBlock, stateList(r.stage().state()), classList(r.classMark()))
		}
	}
	slices.Sort(lists)
	return slices.Compact(lists)
}

func (b *block) encode() []byte {
	value := appendTime(appendTime(newRecord(24+8*blockRows), b.earliest), b.latest)
	for _, r := range b.rows {
		value = binary.LittleEndian.AppendUint64(value, uint64(r))
	}
	return value
}

// decode reads the block from value, which is nil for an empty one.
func (b *block) decode(key string, value []byte) error {
	if *b = (block{}); value == nil {
		return nil
	}
	d := decode(key, value)
	b.earliest, b.latest = d.time(), d.time()
	var packed [8 * blockRows]byte
	d.fill(packed[:])
	for i := range b.rows {
		b.rows[i] = row(binary.LittleEndian.Uint64(packed[8*i:]))
		if b.rows[i].stage() > stageReleased {
			d.Fail(errMalformed)
		}
	}
	return d.err()
}
