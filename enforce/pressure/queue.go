package pressure

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// PollEvery is how often waiting requests try again unprompted, for slots that another replica or
// a change of policy has freed.
const PollEvery = 50 * time.Millisecond

// Ending is how a request's wait for a slot ended.
type Ending string

// The endings.
const (
	GotSlot Ending = "admitted"
	// Refused is for a request that, when its turn came, was refused for something other than a slot.
	Refused  Ending = "refused"
	TimedOut Ending = "timed_out"
	// Overflowed is for a request that found no place, or lost its own to a tenant with fewer.
	Overflowed Ending = "full"
	Left       Ending = "left"
	Drained    Ending = "draining"
)

// Try asks once more for a waiting request. It returns how the wait ends or, with an empty ending,
// the counter whose slots the request still lacks.
type Try func() (ending Ending, lacks limit.Key)

// Queues has the requests that wait for a slot at this replica, by class. A request tries on its own
// goroutine, and only one of a class at a time. It is safe for concurrent use.
type Queues struct {
	clock clockwork.Clock
	// waiting spares the lock while nobody waits.
	waiting atomic.Int64

	mu       sync.Mutex
	busy     map[string]*queue
	tallies  map[string]QueueTally
	draining bool
}

// QueueTally is what a class's queue has done since the replica started.
type QueueTally struct {
	Waiting int64
	// Served requests waited for ServedWait in all. Unserved ones ended in any other way.
	Served, Unserved int64
	ServedWait       time.Duration
}

// NewQueues returns empty queues.
func NewQueues(clock clockwork.Clock) *Queues {
	return &Queues{clock: clock, busy: map[string]*queue{}, tallies: map[string]QueueTally{}}
}

// Idle says that nobody is waiting.
func (qs *Queues) Idle() bool { return qs.waiting.Load() == 0 }

// Awaited says whether requests of a class are waiting for a counter's slots.
func (qs *Queues) Awaited(class string, counter limit.Key) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	q := qs.busy[class]
	return q != nil && q.lacking[counter] > 0
}

// Freed says that a slot of each counter has been released. They come together, or a tenant that
// frees its own slot would always be first for the shared one.
func (qs *Queues) Freed(counters []limit.Key) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	for _, q := range qs.busy {
		for _, counter := range counters {
			if q.lacking[counter] > 0 {
				q.hopeful[counter] = true
			}
		}
		q.advance()
	}
}

// Tally returns a class's numbers.
func (qs *Queues) Tally(class string) QueueTally {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	tally := qs.tallies[class]
	if q := qs.busy[class]; q != nil {
		tally.Waiting = q.length
	}
	return tally
}

// Drain ends every wait, and lets no more begin.
func (qs *Queues) Drain() {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.draining = true
	for _, q := range qs.busy {
		for len(q.lanes) > 0 {
			q.dismiss(q.lanes[0].waiters[0], Drained)
		}
	}
}

// Wait holds an owner's request, which lacks a counter's slot, until try ends it or it must give up.
func (qs *Queues) Wait(ctx context.Context, class string, bounds *policyrecord.Queue, owner uint64, lacks limit.Key, try Try) (ending Ending) {
	began, timeout := qs.clock.Now(), qs.clock.NewTimer(bounds.Wait)
	defer timeout.Stop()
	w := &waiter{lacks: lacks, turn: make(chan struct{}, 1), dismissed: make(chan Ending, 1)}
	q := qs.join(class, bounds, owner, w)
	defer func() { qs.leave(class, q, w, ending, qs.clock.Since(began)) }()
	for ending == "" {
		select {
		case ending = <-w.dismissed:
		case <-ctx.Done():
			ending = Left
		case <-timeout.Chan():
			ending = TimedOut
		case <-w.turn:
			if ctx.Err() != nil {
				return Left
			}
			if ending, lacks = try(); ending == "" {
				qs.mu.Lock()
				q.stillLacks(w, lacks)
				qs.mu.Unlock()
			}
		}
	}
	return ending
}

func (qs *Queues) join(class string, bounds *policyrecord.Queue, owner uint64, w *waiter) *queue {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.waiting.Add(1)
	q := qs.busy[class]
	if q == nil {
		q = &queue{laneOf: map[uint64]*lane{}, lacking: map[limit.Key]int{}, hopeful: map[limit.Key]bool{}}
		q.poll = qs.clock.AfterFunc(PollEvery, func() { qs.poll(class, q) })
		qs.busy[class] = q
	}
	switch q.visitors++; {
	case qs.draining:
		w.dismissed <- Drained
	case !q.makeRoom(bounds, owner):
		w.dismissed <- Overflowed
	default:
		q.add(owner, w)
	}
	return q
}

func (qs *Queues) poll(class string, q *queue) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if qs.busy[class] == q {
		q.poll.Reset(PollEvery)
		for counter := range q.lacking {
			q.hopeful[counter] = true
		}
		q.advance()
	}
}

func (qs *Queues) leave(class string, q *queue, w *waiter, ending Ending, waited time.Duration) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	tally, its := qs.tallies[class], w.lane
	if q.remove(w); ending != GotSlot {
		tally.Unserved++
	} else if tally.Served, tally.ServedWait = tally.Served+1, tally.ServedWait+waited; its != nil && len(its.waiters) > 0 {
		q.lanes = append(without(q.lanes, its), its)
	}
	qs.tallies[class] = tally
	if q.trying == w { // The slot that it was offered, or another, may still be free.
		if q.trying = nil; q.lacking[w.lacks] > 0 {
			q.hopeful[w.lacks] = true
		}
		q.advance()
	}
	if q.visitors--; q.visitors == 0 {
		q.poll.Stop()
		delete(qs.busy, class)
	}
	qs.waiting.Add(-1)
}

func without[T comparable](list []T, item T) []T {
	at := slices.Index(list, item)
	return slices.Delete(list, at, at+1)
}
