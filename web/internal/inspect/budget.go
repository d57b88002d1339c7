package inspect

import "sync"

// Budget shares out room among owners. An owner may hold no more than it leaves free, so each
// newcomer finds some; and a quarter is kept for owners who hold little.
type Budget struct {
	reserveBytes, littleBytes int64

	mu        sync.Mutex
	freeBytes int64
	held      map[uint64]int64 // has no entry for an owner who holds nothing
}

// NewBudget returns one of which nothing is taken.
func NewBudget(totalBytes int64) *Budget {
	return &Budget{
		reserveBytes: totalBytes / 4, littleBytes: max(totalBytes/256, chunkBytes),
		freeBytes: totalBytes, held: map[uint64]int64{},
	}
}

// Take reports whether there was room, and takes none if not.
func (b *Budget) Take(owner uint64, bytes int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	held, free := b.held[owner]+bytes, b.freeBytes-bytes
	if free < 0 || held > b.littleBytes && held > free-b.reserveBytes {
		return false
	}
	b.held[owner], b.freeBytes = held, free
	return true
}

// GiveBack returns room that the owner took.
func (b *Budget) GiveBack(owner uint64, bytes int64) {
	if bytes == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.freeBytes += bytes
	if b.held[owner] -= bytes; b.held[owner] == 0 {
		delete(b.held, owner)
	}
}
