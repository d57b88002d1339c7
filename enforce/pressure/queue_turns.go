package pressure

import (
	"slices"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// queue is one class's. It is used under the lock of its Queues.
type queue struct {
	// lanes are in the order of their turns. One that is served goes to the back.
	lanes  []*lane
	laneOf map[uint64]*lane
	length int64
	// visitors counts the calls of Wait that have not returned, with a place or without.
	visitors int
	// lacking counts the waiters by the counter that each lacks, and hopeful has those of the counters
	// that may have a free slot.
	lacking map[limit.Key]int
	hopeful map[limit.Key]bool
	trying  *waiter
	poll    clockwork.Timer
}

// lane is one owner's waiters, the oldest first.
type lane struct {
	owner   uint64
	waiters []*waiter
}

type waiter struct {
	// lane is nil unless it has a place.
	lane      *lane
	lacks     limit.Key
	turn      chan struct{}
	dismissed chan Ending
}

// makeRoom says whether an owner may have another place. In a full queue, that is the newest one of
// whoever has most.
func (q *queue) makeRoom(bounds *policyrecord.Queue, owner uint64) bool {
	has := 0
	if its := q.laneOf[owner]; its != nil {
		has = len(its.waiters)
	}
	switch {
	case int64(has) >= bounds.PerTenant():
		return false
	case q.length < bounds.Length:
		return true
	}
	longest := slices.MaxFunc(q.lanes, func(a, b *lane) int { return len(a.waiters) - len(b.waiters) }).waiters
	if len(longest) <= has+1 {
		return false
	}
	q.dismiss(longest[len(longest)-1], Overflowed)
	return true
}

func (q *queue) add(owner uint64, w *waiter) {
	if w.lane = q.laneOf[owner]; w.lane == nil {
		w.lane = &lane{owner: owner}
		q.lanes, q.laneOf[owner] = append(q.lanes, w.lane), w.lane
	}
	w.lane.waiters, q.length = append(w.lane.waiters, w), q.length+1
	// The first to wait for a counter would miss a release that came just after its refusal.
	if q.lacking[w.lacks]++; q.lacking[w.lacks] == 1 {
		q.hopeful[w.lacks] = true
		q.advance()
	}
}

func (q *queue) remove(w *waiter) {
	its := w.lane
	if its == nil {
		return
	}
	q.forget(w.lacks)
	w.lane, q.length = nil, q.length-1
	if its.waiters = without(its.waiters, w); len(its.waiters) == 0 {
		q.lanes = without(q.lanes, its)
		delete(q.laneOf, its.owner)
	}
}

func (q *queue) forget(counter limit.Key) {
	if q.lacking[counter]--; q.lacking[counter] == 0 {
		delete(q.lacking, counter)
		delete(q.hopeful, counter)
	}
}

func (q *queue) dismiss(w *waiter, why Ending) {
	q.remove(w)
	w.dismissed <- why
}

// advance gives the turn to the first waiter that has hope, unless one is trying.
func (q *queue) advance() {
	if q.trying != nil || len(q.hopeful) == 0 {
		return
	}
	for _, its := range q.lanes {
		for _, w := range its.waiters {
			if q.hopeful[w.lacks] {
				delete(q.hopeful, w.lacks)
				q.trying = w
				w.turn <- struct{}{}
				return
			}
		}
	}
}

// stillLacks ends a waiter's turn, which came to nothing.
func (q *queue) stillLacks(w *waiter, lacks limit.Key) {
	if was := w.lacks; w.lane != nil && lacks != was {
		// The slot that it was offered is there for the next, and the other may have been freed meanwhile.
		q.hopeful[was], q.hopeful[lacks], w.lacks = true, true, lacks
		q.lacking[lacks]++
		q.forget(was)
	}
	q.trying = nil
	q.advance()
}
