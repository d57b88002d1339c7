package identity

import (
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/falaj-gateway/falaj/web/internal/crowd"
)

const (
	// Lookups in flight in one lane, and those of one address among them.
	laneSlots, addressSlots = 32, 8
	// queuedPerSlot bounds those in flight or queued. Beyond it, a request is Down.
	queuedPerSlot = 256
	// queueTimeout is how long a lookup waits for its slots.
	queueTimeout = 2 * time.Second

	// After deadAfter calls in a row with no answer, a lane lets one through each trialGap.
	deadAfter = 3
	trialGap  = time.Second

	// An address may have 30 credentials rejected at once and then one every 2 s, or 100 accepted a second.
	addressLimit, addressRejection, addressAcceptance = time.Minute, 2 * time.Second, 10 * time.Millisecond
	// All together may have 1,000 rejected at once and then 100 a second, or 2,000 accepted a second.
	overallLimit, overallRejection, overallAcceptance = 10 * time.Second, 10 * time.Millisecond, 500 * time.Microsecond

	// An address is suspect after suspectStrikes rejections with no pause of strikeMemory, or while
	// it owes suspectDebt. Half of the overall allowance is kept from suspects.
	suspectStrikes = 3
	strikeMemory   = time.Minute
	suspectDebt    = 10 * time.Second

	// maxAddresses bounds those remembered. One that is forgotten still meets the overall allowance.
	maxAddresses = 50_000
)

type queue struct {
	slots   chan struct{}
	flights int
}

func newQueue(slots int) queue { return queue{slots: make(chan struct{}, slots)} }

func (q *queue) full() bool { return q.flights >= queuedPerSlot*cap(q.slots) }

// lane bounds the lookups of one kind, and stops them while the source is dead. The lookup's mutex
// covers it, as it does guard and address.
type lane struct {
	queue
	unanswered int
	nextTrial  time.Time
}

func (l *lane) dead() bool { return l.unanswered >= deadAfter }

// guard rations the lookups of strangers, and knows the addresses.
type guard struct {
	overall   debt
	addresses *otter.Cache[netip.Addr, *address]
}

type address struct {
	regulars, strangers queue
	debt
	strikes    int
	lastStrike time.Time
	// unlucky is set if the last strike was the source's failure, for which a 429 would be untrue.
	unlucky bool
}

func newGuard() guard {
	return guard{addresses: otter.Must(&otter.Options[netip.Addr, *address]{
		MaximumSize: maxAddresses, ExpiryCalculator: otter.ExpiryAccessing[netip.Addr, *address](2 * addressLimit),
	})}
}

func (g *guard) addressOf(client netip.Addr) *address {
	a, _ := g.addresses.ComputeIfAbsent(crowd.Network(client), func() (*address, bool) {
		return &address{regulars: newQueue(addressSlots), strangers: newQueue(addressSlots)}, false
	})
	return a
}

func (g *guard) bar(now time.Time, a *address) (_ finding, barred bool) {
	owed := a.owed(now)
	if wait := owed - (addressLimit - addressRejection); wait > 0 && a.unlucky {
		return finding{outcome: Down}, true
	} else if wait > 0 {
		return finding{outcome: Throttled, wait: wait}, true
	}
	limit := overallLimit
	if owed >= suspectDebt || a.strikes >= suspectStrikes && now.Sub(a.lastStrike) < strikeMemory {
		limit /= 2
	}
	return finding{outcome: Down}, g.overall.owed(now) >= limit
}

// charge counts a failure as a rejection, since a made-up credential may be what makes an API fail.
func (g *guard) charge(now time.Time, f *flight, outcome Outcome) {
	a, own, shared := f.address, addressAcceptance, overallAcceptance
	if outcome == Down || outcome == Unverified && !f.vouched {
		if now.Sub(a.lastStrike) >= strikeMemory {
			a.strikes = 0
		}
		a.strikes++
		a.lastStrike, own, shared = now, addressRejection, overallRejection
	}
	a.unlucky = outcome == Down
	a.add(now, own, addressLimit-addressRejection)
	g.overall.add(now, shared, overallLimit)
}

// barLocked says why a lookup may not be made now.
func (l *lookup) barLocked(now time.Time, f *flight) (_ finding, barred bool) {
	if f.lane.dead() && now.Before(f.lane.nextTrial) {
		return finding{outcome: Down}, true
	}
	if f.previous != nil {
		return finding{}, false
	}
	return l.guard.bar(now, f.address)
}

// takeTurn queues for the address's slots before the lane's, so that one address can put only a
// few lookups ahead of another's.
func (l *lookup) takeTurn(f *flight) finding {
	patience := l.clock.NewTimer(queueTimeout)
	for _, slots := range []chan struct{}{f.own.slots, f.lane.slots} {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-patience.Chan():
			return finding{outcome: Down}
		}
	}
	patience.Stop()

	l.mu.Lock()
	now := l.clock.Now()
	found, barred := l.barLocked(now, f) // Those ahead in the queue may have changed the answer.
	if !barred {
		f.lane.nextTrial = now.Add(sourceTimeout + trialGap)
	}
	l.mu.Unlock()
	if barred {
		return found
	}

	found, fault := l.ask(f)

	l.mu.Lock()
	defer l.mu.Unlock()
	now = l.clock.Now()
	// An error status comes quickly and may concern one credential alone, so only silence closes a lane.
	if fault != nil && (fault.Code == FaultUnreachable || fault.Code == FaultTimeout) {
		f.lane.unanswered++
		f.lane.nextTrial = now.Add(trialGap)
	} else {
		f.lane.unanswered = 0
	}
	if f.previous == nil {
		l.guard.charge(now, f, found.outcome)
	}
	return found
}
