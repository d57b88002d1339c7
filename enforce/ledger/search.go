package ledger

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxBlocksSearched keeps a search's transaction short: it is four million operations.
const maxBlocksSearched = 1 << 15

// search is a walk through the operations that match a filter, which can be resumed.
type search struct {
	Filter
	// only narrows the filter's State to one stage, unless it is stageNone.
	only        stage
	oldestFirst bool
	// after is the number of the last operation that was passed, or zero at the start.
	after uint64
	ended bool
}

// list picks the list of blocks that is likely the shortest to cover the filter.
func (q *search) list() string {
	switch {
	case q.State == Reserved || q.State == Uncertain:
		return stateList(q.State)
	case q.Tenant != nil:
		return tenantList(mark(*q.Tenant))
	case q.State == Released:
		return stateList(q.State)
	case q.Class != "":
		return classList(mark(q.Class))
	}
	return everyBlock
}

// precedes reports whether the walk meets one number before another.
func (q *search) precedes(a, b uint64) bool { return a != b && a < b == q.oldestFirst }

// pattern returns the bits that a matching row has under mask, and a bit for each matching stage.
func (q *search) pattern() (mask, bits row, stages uint) {
	if q.Tenant != nil {
		mask, bits = math.MaxUint32<<32, row(mark(*q.Tenant))<<32
	}
	if q.Class != "" {
		mask, bits = mask|classMarkBits<<8, bits|row(mark(q.Class)&classMarkBits)<<8
	}
	for s := stageRunning; s <= stageReleased; s++ {
		if (q.State == "" || q.State == s.state()) && (q.only == stageNone || q.only == s) {
			stages |= 1 << s
		}
	}
	return mask, bits, stages
}

func (f Filter) overlaps(earliest, latest time.Time) bool {
	return !latest.Before(f.From) && (f.To.IsZero() || earliest.Before(f.To))
}

// matches checks what a row cannot show for certain.
func (f Filter) matches(e *entry) bool {
	return (f.Tenant == nil || *f.Tenant == e.Tenant) && (f.Class == "" || f.Class == e.Class) && f.overlaps(e.ReservedAt, e.ReservedAt)
}

// next returns up to limit more operations. Fewer does not mean that the search has ended.
func (s *sheet) next(q *search, limit int) (found []*entry, err error) {
	for searched, count := 0, 4; len(found) < limit && !q.ended && searched < maxBlocksSearched; count = min(4*count, 1024) {
		blocks, err := s.nextBlocks(q, count)
		if err != nil {
			return nil, err
		}
		numbers, passed, err := s.candidates(q, blocks, limit-len(found))
		if err != nil {
			return nil, err
		}
		q.ended = len(blocks) < count && len(numbers) < limit-len(found)
		q.after, searched = passed, searched+len(blocks)
		if err := s.prefetch(keysOf(numbers, entryKey)); err != nil {
			return nil, err
		}
		for _, number := range numbers {
			e, err := s.entry(number)
			if err != nil {
				return nil, err
			}
			if e == nil {
				return nil, records.Unreadable(entryKey(number), records.ErrNotFound)
			}
			if q.matches(e) {
				found = append(found, e)
			}
		}
	}
	return found, nil
}

func keysOf(numbers []uint64, key func(uint64) string) []string {
	keys := make([]string, len(numbers))
	for i, number := range numbers {
		keys[i] = key(number)
	}
	return keys
}

// nextBlocks returns up to count blocks of the search's list, from the one that it stands in.
func (s *sheet) nextBlocks(q *search, count int) (blocks []uint64, err error) {
	span, current := records.Span{Prefix: q.list(), Reverse: !q.oldestFirst}, q.after/blockRows
	if q.after != 0 && span.Reverse {
		span.After = numbered(span.Prefix, current+1)
	} else if current != 0 {
		span.After = numbered(span.Prefix, current-1)
	}
	err = s.Scan(span, func(key string, _ []byte) (bool, error) {
		blocks = append(blocks, numberOf(key))
		return len(blocks) < count, nil
	})
	if err != nil || q.Tenant == nil || span.Prefix != tenantList(mark(*q.Tenant)) {
		return blocks, err
	}
	own, err := s.account(tenantPrefix + *q.Tenant)
	if err != nil {
		return nil, err
	}
	for _, block := range own.recentBlocks {
		if q.after == 0 || !q.precedes(block, current) {
			blocks = append(blocks, block)
		}
	}
	slices.Sort(blocks)
	if blocks = slices.Compact(blocks); span.Reverse {
		slices.Reverse(blocks)
	}
	return blocks[:min(count, len(blocks))], nil
}

// candidates returns up to limit operations whose rows match, and the last number that it passed.
func (s *sheet) candidates(q *search, blocks []uint64, limit int) (numbers []uint64, passed uint64, err error) {
	if err := s.prefetch(keysOf(blocks, blockKey)); err != nil {
		return nil, 0, err
	}
	mask, bits, stages := q.pattern()
	var b block
	passed = q.after
	for _, at := range blocks {
		if err := s.readBlock(at, &b); err != nil {
			return nil, 0, err
		}
		inRange := q.overlaps(b.earliest, b.latest)
		for i := range uint64(blockRows) {
			if !q.oldestFirst {
				i = blockRows - 1 - i
			}
			number := at*blockRows + i
			if number == 0 || q.after != 0 && !q.precedes(q.after, number) {
				continue
			}
			if passed = number; inRange && b.rows[i]&mask == bits && stages&(1<<b.rows[i].stage()) != 0 {
				if numbers = append(numbers, number); len(numbers) == limit {
					return numbers, passed, nil
				}
			}
		}
	}
	return numbers, passed, nil
}

// each runs the search in short transactions, and visits what each found outside it.
func (l *Ledger) each(ctx context.Context, q search, size int, visit func(*head, []*entry) (more bool, err error)) error {
	for !q.ended {
		var h head
		start := q
		found, err := read(ctx, l, func(s *sheet) ([]*entry, error) {
			q, h = start, s.head
			return s.next(&q, size)
		})
		if err != nil {
			return err
		}
		if more, err := visit(&h, found); err != nil || !more {
			return err
		}
	}
	return nil
}
