package client

import (
	"math"
	"time"
)

// After a refusal for slots, a client that holds none waits a little, and takes no more for longer.
const (
	slotPause  = 250 * time.Millisecond
	giveWayFor = 2 * time.Second
)

// allowance is the local estimate of one of the gateway's limits, which every answer corrects.
type allowance struct {
	reading
	// stepped is set for a window, which gives nothing back before its reset.
	stepped bool
	// units is what was left at the moment at. For slots, it is how many this client may use.
	units              float64
	at                 time.Time
	resetAt, refusedAt time.Time
	// askedAt is when the turn that brought the reading was sent.
	askedAt time.Time
	// sent is the cost of all turns so far, and flying of those not yet answered; for slots, not yet ended.
	sent, flying float64
}

// charge is a turn's cost to an allowance, and how that stood just before.
type charge struct {
	cost, units, sent, flying, remaining float64
	askedAt                              time.Time
}

func (a *allowance) perSecond() float64 {
	if a.stepped || a.slots {
		return 0
	}
	return a.quota / a.window
}

func (a *allowance) refill(now time.Time) {
	a.units, a.at = min(a.burst, a.units+now.Sub(a.at).Seconds()*a.perSecond()), now
}

// headroom is what a crowded lane leaves unspent. Others who share the allowance then show as a
// falling remainder, before anyone is refused. Of a bucket it is half a second's refill at most.
func (a *allowance) headroom() float64 {
	if a.stepped {
		return 2 * a.flying
	}
	return min(a.burst, a.perSecond()) / 2
}

// wait is the least time until cost fits behind ahead. If it is zero, only an answer can make room
// unless fits is set.
func (a *allowance) wait(now time.Time, ahead, cost float64) (wait time.Duration, fits bool) {
	a.refill(now)
	short := ahead + min(cost, a.burst) - a.units
	switch {
	case a.slots && a.flying == 0:
		wait = max(0, a.refusedAt.Add(slotPause).Sub(now))
		return wait, wait == 0
	case a.slots:
		return 0, a.flying+1 <= a.units
	case short < 1e-6:
		return 0, true
	case !a.stepped:
		return seconds(short/a.perSecond()) + time.Microsecond, false
	}
	// After the reset, one request finds out how much has come back.
	wait = max(0, a.resetAt.Sub(now), seconds((math.Ceil(short/a.quota)-1)*a.window))
	return wait, wait == 0 && a.flying == 0
}

func (a *allowance) spend(cost float64) charge {
	if a.slots {
		a.flying++
		return charge{cost: 1}
	}
	before := charge{cost, a.units, a.sent, a.flying, a.remaining, a.askedAt}
	a.units, a.sent, a.flying = a.units-cost, a.sent+cost, a.flying+cost
	return before
}

// adopt takes a limit's terms, and starts afresh if they are new.
func (a *allowance) adopt(r reading, now time.Time) (fresh bool) {
	a.refill(now)
	if fresh = a.quota != r.quota || a.window != r.window || a.burst != r.burst; fresh {
		a.stepped, a.units = false, r.burst
	}
	// A bucket's next unit is never further off than one interval.
	a.reading, a.stepped = r, a.stepped || r.window == 0 || r.burst == r.quota && r.reset > math.Ceil(r.window/r.quota)
	return fresh
}

// correct applies the adopted reading, which was true at some moment of a turn that took so long.
func (a *allowance) correct(c charge, took time.Duration, now time.Time) {
	// Only a window gives back more at once than its rate could have.
	if !c.askedAt.IsZero() && a.burst == a.quota && a.remaining > c.remaining+1+now.Sub(c.askedAt).Seconds()*a.perSecond() {
		a.stepped = true
	}
	left, later := a.remaining, a.sent-c.sent-c.cost
	if a.reset > 0 && !a.stepped {
		left += max(0, 1-a.reset*a.perSecond())
	}
	// The remainder is rounded down, so an estimate less than a unit above it may be right.
	if likely := left + took.Seconds()*a.perSecond() - later; a.units >= likely+1 {
		a.units = likely
	}
	a.units = max(a.units, left-later-c.flying)
	a.resetAt, a.askedAt = now.Add(seconds(a.reset)), now.Add(-took)
}

// correctSlots gives way to others who hold slots, and takes them back slowly.
func (a *allowance) correctSlots(refused bool, now time.Time) {
	if refused && a.remaining == 0 {
		a.units, a.refusedAt = max(1, min(a.units, a.flying)-1), now
	} else if a.remaining > 0 && now.Sub(a.refusedAt) > giveWayFor {
		a.units = min(a.quota, a.units+1/a.units)
	}
}
