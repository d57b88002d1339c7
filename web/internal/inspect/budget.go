package inspect

import "sync"

// budget shares out room among owners. An owner may hold no more than it leaves free, so each
// newcomer finds some; and a quarter is kept for owners who hold little.
type budget struct {
	reserveBytes, littleBytes int64

	mu        sync.Mutex
	freeBytes int64
	held      map[uint64]int64 // has no entry for an owner who holds nothing
}

func newBudget(totalBytes int64) *budget {
	return &budget{
		reserveBytes: totalBytes / 4, littleBytes: max(totalBytes/256, chunkBytes),
		freeBytes: totalBytes, held: map[uint64]int64{},
	}
}

func (b *budget) take(owner uint64, bytes int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	held, free := b.held[owner]+bytes, b.freeBytes-bytes
	if free < 0 || held > b.littleBytes && held > free-b.reserveBytes {
		return false
	}
	b.held[owner], b.freeBytes = held, free
	return true
}

func (b *budget) giveBack(owner uint64, bytes int64) {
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
