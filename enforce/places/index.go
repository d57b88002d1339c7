// Package places finds items by their hash, for those who keep a great many in arrays of their own.
package places

import "hash/maphash"

// Index holds the places of items in 11 to 16 bytes each, with no pointer for the collector to
// follow. The zero value is empty. Any number may Find at once, while nobody adds.
type Index struct {
	// seed scatters the hashes, which whoever picks a name could otherwise crowd together.
	seed maphash.Seed
	// Each slot is zero, or a tag above a place. A quarter stay zero, so searches end.
	slots []uint64
	count int
}

func (x *Index) tag(hash uint64) uint64 { return maphash.Comparable(x.seed, hash)>>32 | 1 }

func (x *Index) home(tag uint64) int { return int(tag * uint64(len(x.slots)) >> 32) }

func (x *Index) after(i int) int {
	if i++; i == len(x.slots) {
		return 0
	}
	return i
}

// Add notes an item's place. Items may share a hash.
func (x *Index) Add(hash uint64, place uint32) {
	if x.slots == nil {
		x.seed = maphash.MakeSeed()
	}
	if x.count++; 4*x.count > 3*len(x.slots) {
		old := x.slots
		x.slots = make([]uint64, 2*x.count+8)
		for _, slot := range old {
			if slot != 0 {
				x.put(slot)
			}
		}
	}
	x.put(x.tag(hash)<<32 | uint64(place))
}

// Clear forgets every item, and keeps the room.
func (x *Index) Clear() {
	clear(x.slots)
	x.count = 0
}

func (x *Index) put(slot uint64) {
	i := x.home(slot >> 32)
	for x.slots[i] != 0 {
		i = x.after(i)
	}
	x.slots[i] = slot
}

// Find returns the place of an item with that hash for which is returns true. It may also ask is about others.
func (x *Index) Find(hash uint64, is func(place uint32) bool) (place uint32, found bool) {
	if x.count == 0 {
		return 0, false
	}
	tag := x.tag(hash)
	for i := x.home(tag); x.slots[i] != 0; i = x.after(i) {
		if slot := x.slots[i]; slot>>32 == tag && is(uint32(slot)) {
			return uint32(slot), true
		}
	}
	return 0, false
}
