package tenant

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"
)

// table is a hash set of pointers, for any number of readers beside one writer. It costs 11 to 32
// bytes an item, since items carry their own keys; a general concurrent map costs 50 or more.
type table[T any] struct {
	hashOf func(*T) uint64
	// seed scatters the hashes, which whoever picks an id could otherwise crowd together.
	seed  maphash.Seed
	slots atomic.Pointer[[]atomic.Pointer[T]]
	// removed marks a slot that a search must step over.
	removed *T
	count   atomic.Int64
	// filled counts the slots that are not nil. A quarter always stay nil, so searches end.
	filled int
}

func newTable[T any](hashOf func(*T) uint64) *table[T] {
	t := &table[T]{hashOf: hashOf, seed: maphash.MakeSeed(), removed: new(T)}
	t.reset(nil)
	return t
}

// find returns the item with that hash which matches, or nil.
func (t *table[T]) find(hash uint64, matches func(*T) bool) *T {
	slots := *t.slots.Load()
	mask := uint64(len(slots) - 1)
	for i := maphash.Comparable(t.seed, hash); ; i++ {
		if item := slots[i&mask].Load(); item == nil || item != t.removed && matches(item) {
			return item
		}
	}
}

// slotOf returns the first slot on hash's path that holds want, which may be nil.
func (t *table[T]) slotOf(slots []atomic.Pointer[T], hash uint64, want *T) *atomic.Pointer[T] {
	mask := uint64(len(slots) - 1)
	for i := maphash.Comparable(t.seed, hash); ; i++ {
		if slot := &slots[i&mask]; slot.Load() == want {
			return slot
		}
	}
}

// swap puts next in the place of old in one step. Either may be nil; old must be in the table, and
// have the same hash as next.
func (t *table[T]) swap(old, next *T) {
	slots := *t.slots.Load()
	switch {
	case old == nil && 4*(t.filled+1) > 3*len(slots):
		t.reset(append(slices.Collect(t.all()), next))
	case old == nil:
		t.slotOf(slots, t.hashOf(next), nil).Store(next)
		t.filled++
		t.count.Add(1)
	case next == nil:
		t.slotOf(slots, t.hashOf(old), old).Store(t.removed)
		t.count.Add(-1)
	default:
		t.slotOf(slots, t.hashOf(old), old).Store(next)
	}
}

// reset replaces all items in one step.
func (t *table[T]) reset(items []*T) {
	slots := make([]atomic.Pointer[T], 1<<bits.Len(uint(2*len(items)+8)))
	for _, item := range items {
		t.slotOf(slots, t.hashOf(item), nil).Store(item)
	}
	t.filled = len(items)
	t.count.Store(int64(len(items)))
	t.slots.Store(&slots)
}

func (t *table[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		slots := *t.slots.Load()
		for i := range slots {
			if item := slots[i].Load(); item != nil && item != t.removed && !yield(item) {
				return
			}
		}
	}
}
