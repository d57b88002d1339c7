package pressure

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// A limit is short once it has refused onsetRefusals requests over at least onsetSpan, so that one
// burst is no shortage. It stays so until it has refused none for its memory.
const (
	onsetRefusals = 10
	onsetSpan     = 100 * time.Millisecond
	leastMemory   = 5 * time.Second
)

// Shared is the rate, or the slots, of a limit that all callers share.
type Shared struct {
	// ID stays the same when the limit's numbers change.
	ID uint64
	// Rule is nil for the slots.
	Rule  *limit.Rule
	Slots int64
}

// size is the most that the limit admits at once.
func (s Shared) size() int64 {
	switch r := s.Rule; {
	case r == nil:
		return s.Slots
	case r.Algorithm == limit.LeakyBucket:
		return int64(min(float64(r.Burst), float64(r.MaxWaitMicros)*float64(r.Units)/float64(r.PeriodMicros)+1))
	default:
		return r.Burst
	}
}

// memory, in microseconds, covers a refill: a window that was used up is short in the next one too.
func (s Shared) memory() int64 {
	if s.Rule == nil || s.Rule.Units == 0 {
		return leastMemory.Microseconds()
	}
	return max(leastMemory.Microseconds(), int64(float64(s.Rule.PeriodMicros)*float64(s.size())/float64(s.Rule.Units)))
}

type sharedKey struct {
	id    uint64
	slots bool
}

func (s Shared) key() sharedKey { return sharedKey{s.ID, s.Rule == nil} }

// Asker is a request, as far as shedding tells requests apart.
type Asker struct {
	// Owner is the hash of the tenant or, if Anonymous, of the address.
	Owner     uint64
	Anonymous bool
	Priority  policyrecord.Priority
	// Cost is what the request takes of the limit: its weight, or one slot.
	Cost int64
}

// Shedder says how much of a shared limit each request must leave to others. It knows only what its
// own replica has seen. It is safe for concurrent use.
type Shedder struct {
	// until is when the last shortage ends, in Unix microseconds.
	until     atomic.Int64
	shortages *xsync.Map[sharedKey, *shortage]
}

// NewShedder returns a shedder that has seen no shortage.
func NewShedder() *Shedder { return &Shedder{shortages: xsync.NewMap[sharedKey, *shortage]()} }

// shortage is a run of refusals by one limit.
type shortage struct {
	began int64
	ends  atomic.Int64

	mu       sync.Mutex
	refusals int
	// crowd is nil until the run is long enough to count.
	crowd *crowd
}

// Calm says that no limit is short, so that only Refused need be called.
func (s *Shedder) Calm(now time.Time) bool { return now.UnixMicro() >= s.until.Load() }

// during calls visit, under its lock, with the limit's shortage if it has one.
func (s *Shedder) during(now time.Time, of Shared, visit func(*shortage)) {
	if short, found := s.shortages.Load(of.key()); found && now.UnixMicro() < short.ends.Load() {
		short.mu.Lock()
		defer short.mu.Unlock()
		if short.crowd != nil {
			visit(short)
		}
	}
}

// Headroom returns the units or slots that must be left after the request, and whether that is
// because of its priority and not its caller's share. The request always fits an unused limit.
func (s *Shedder) Headroom(now time.Time, of Shared, who Asker) (headroom int64, forPriority bool) {
	s.during(now, of, func(short *shortage) { headroom, forPriority = short.crowd.headroom(now.UnixMicro(), of, who) })
	return max(0, min(headroom, of.size()-who.Cost)), forPriority
}

// Hold is a slot that was taken during a shortage. The zero value holds nothing.
type Hold struct {
	short *shortage
	key   uint64
}

// Admitted counts a request that the limit admitted. A slot counts until its Hold is released.
func (s *Shedder) Admitted(now time.Time, of Shared, who Asker) (hold Hold) {
	s.during(now, of, func(short *shortage) {
		if short.crowd.count(now.UnixMicro(), of, who, true); of.Rule == nil {
			hold = Hold{short, who.groupKey()}
		}
	})
	return hold
}

// Release says that the slot is free. It is called once.
func (h Hold) Release() {
	if h.short != nil {
		h.short.mu.Lock()
		defer h.short.mu.Unlock()
		h.short.crowd.release(h.key)
	}
}

// Refused counts a request that the limit had no room for, and that its caller's own limits allowed.
func (s *Shedder) Refused(now time.Time, of Shared, who Asker) {
	at := now.UnixMicro()
	ends := at + of.memory()
	short, found := s.shortages.Load(of.key())
	if !found || at >= short.ends.Load() {
		s.shortages.DeleteMatching(func(_ sharedKey, old *shortage) (drop, stop bool) { return at >= old.ends.Load(), false })
		fresh := &shortage{began: at}
		fresh.ends.Store(ends)
		short, _ = s.shortages.LoadOrStore(of.key(), fresh)
	}
	short.mu.Lock()
	defer short.mu.Unlock()
	raise(&short.ends, ends)
	if short.crowd == nil {
		if short.refusals++; short.refusals < onsetRefusals || at-short.began < onsetSpan.Microseconds() {
			return
		}
		short.crowd = &crowd{aged: at}
	}
	raise(&s.until, ends)
	short.crowd.count(at, of, who, false)
}

func raise(value *atomic.Int64, to int64) {
	for was := value.Load(); was < to && !value.CompareAndSwap(was, to); {
		was = value.Load()
	}
}
