package client

import (
	"cmp"
	"container/list"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	maxAccounts = 1024
	maxLimits   = 256
	// recheckAfter is how long a lane turns calls away before one finds out if its limit was raised.
	recheckAfter = 10 * time.Second
)

// pacer holds calls back until the gateway is likely to admit them.
type pacer struct {
	mu       sync.Mutex
	accounts map[[sha256.Size]byte]*account
}

// account is what is known of one credential at one origin. The pacer's lock guards it.
type account struct {
	mu         *sync.Mutex
	root       lane
	lanes      int
	allowances map[string]*allowance
	// waiting has the lanes with a queue.
	waiting []*lane
	// queued counts the turns that wait, open those not ended, and issued all.
	queued, open, issued int
	timer                *time.Timer
}

// turn is one attempt's place in a queue, and then its share of the allowances.
type turn struct {
	account  *account
	lane     *lane
	number   int
	deadline time.Time
	// place is nil once the turn has left the queue, which closes decided.
	place   *list.Element
	decided chan struct{}
	refusal *Error

	sentAt  time.Time
	charges map[*allowance]charge
	landed  bool
	// paid is set if the route has made an operation of a request with no key.
	paid bool
}

func accountName(request *http.Request) [sha256.Size]byte {
	var credentials []string
	for name, values := range request.Header {
		if slices.Contains(credentialHeaders, http.CanonicalHeaderKey(name)) {
			credentials = append(credentials, values...)
		}
	}
	slices.Sort(credentials)
	return sha256.Sum256(fmt.Appendf(nil, "%s %s %q", request.URL.Host, cmp.Or(request.Host, request.URL.Host), credentials))
}

// accountFor forgets an idle account to make room for a new one.
func (p *pacer) accountFor(name [sha256.Size]byte) *account {
	if p.accounts == nil {
		p.accounts = map[[sha256.Size]byte]*account{}
	}
	if p.accounts[name] == nil {
		for other, a := range p.accounts {
			if len(p.accounts) < maxAccounts {
				break
			}
			if a.queued+a.open == 0 {
				delete(p.accounts, other)
			}
		}
		p.accounts[name] = &account{mu: &p.mu, allowances: map[string]*allowance{}}
	}
	return p.accounts[name]
}

// await returns a turn, which must be ended, or why there is none.
func (p *pacer) await(ctx context.Context, request *http.Request, deadline time.Time, maxQueue int) (*turn, *Error) {
	if ctx.Err() != nil {
		return nil, &Error{Err: context.Cause(ctx)}
	}
	name := accountName(request)
	p.mu.Lock()
	a := p.accountFor(name)
	t := &turn{account: a, lane: a.laneFor(request.Method, request.URL.Path), deadline: deadline, decided: make(chan struct{})}
	a.enqueue(t, maxQueue)
	p.mu.Unlock()
	select {
	case <-t.decided:
	case <-ctx.Done():
		p.mu.Lock()
		defer p.mu.Unlock()
		if t.place != nil {
			t.leave(&Error{Err: context.Cause(ctx)})
			a.pump()
		}
	}
	return t, t.refusal
}

func (a *account) enqueue(t *turn, maxQueue int) {
	l := t.lane
	if l.queue.Len() == 0 {
		a.waiting = append(a.waiting, l)
	}
	a.queued, a.issued = a.queued+1, a.issued+1
	t.number, t.place = a.issued, l.queue.PushBack(t)
	if !t.dropIfLate(time.Now(), l.queue.Len()-1) {
		a.pump()
	}
	if t.place != nil && a.queued > maxQueue {
		t.leave(&Error{Code: "queue_full"})
	}
}

// dropIfLate takes a turn from the queue if it cannot come before its deadline.
func (t *turn) dropIfLate(now time.Time, ahead int) bool {
	switch wait := t.lane.soonest(now, ahead); {
	case wait == 0 || now.Add(wait).Before(t.deadline):
		return false
	case ahead == 0 && now.Sub(t.lane.lastSent) >= recheckAfter:
		t.start(now)
	default:
		t.leave(&Error{Code: "rate_limited", RetryAfter: wait})
	}
	return true
}

func (t *turn) leave(refusal *Error) {
	a, l := t.account, t.lane
	if l.queue.Remove(t.place); l.queue.Len() == 0 {
		a.waiting, l.crowded = slices.DeleteFunc(a.waiting, func(other *lane) bool { return other == l }), false
	}
	a.queued, t.place, t.refusal = a.queued-1, nil, refusal
	close(t.decided)
}

func (t *turn) start(now time.Time) {
	l := t.lane
	t.sentAt, t.paid, t.charges = now, l.paid, map[*allowance]charge{}
	for _, limit := range l.limits {
		t.charges[limit] = limit.spend(l.cost())
	}
	if l.flying == 0 {
		l.busySince = now
	}
	l.flying, l.lastSent = l.flying+1, now
	t.account.open++
	t.leave(nil)
}

// pump starts every turn that may go, oldest first, and sets the timer for the next.
func (a *account) pump() {
	if a.timer != nil {
		a.timer.Stop()
	}
	now, next := time.Now(), longestWait
	// A lane that waits for an allowance keeps later ones from it, or light calls would starve heavy ones.
	var claimed []*allowance
	for lanes := slices.Clone(a.waiting); len(lanes) > 0; {
		l := slices.MinFunc(lanes, func(x, y *lane) int { return x.head().number - y.head().number })
		clear, scarce, wait := l.obstacle(now)
		moved := l.head().dropIfLate(now, 0)
		switch {
		case moved, slices.ContainsFunc(l.limits, func(limit *allowance) bool { return slices.Contains(claimed, limit) }):
		case clear:
			l.head().start(now)
			moved = true
		default:
			if claimed = append(claimed, scarce); wait > 0 {
				next = min(next, wait)
			}
		}
		if !moved || l.queue.Len() == 0 {
			lanes = slices.DeleteFunc(lanes, func(other *lane) bool { return other == l })
		}
	}
	if next < longestWait {
		a.timer = time.AfterFunc(next, func() {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.pump()
		})
	}
}

// answered learns from an answer's headers.
func (t *turn) answered(response *http.Response) {
	readings, code, status := readLimits(response.Header), response.Header.Get(reasonHeader), response.StatusCode
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	l, now := t.lane, time.Now()
	wasSettled := l.settled
	l.paid = l.paid || response.Header.Get(operationHeader) != ""
	switch {
	case status == http.StatusTooManyRequests && code == "": // These are the API's own numbers.
	case len(readings) > 0:
		t.learn(readings, code, now)
	case status < http.StatusBadRequest || !l.settled && code == "":
		l.limits, l.settled = nil, true
	}
	t.land(now)
	if l.settled && !wasSettled {
		for place, ahead := l.queue.Front(), 0; place != nil; {
			waiter := place.Value.(*turn)
			if place = place.Next(); !waiter.dropIfLate(now, ahead) {
				ahead++
			}
		}
	}
	t.account.pump()
}

func (t *turn) learn(readings []reading, code string, now time.Time) {
	l, known := t.lane, t.account.allowances
	drop, used, left := math.Inf(1), math.Inf(1), math.Inf(1)
	l.limits = nil
	for _, r := range readings {
		if known[r.name] == nil {
			if len(known) == maxLimits {
				maps.DeleteFunc(known, func(_ string, a *allowance) bool { return !slices.Contains(l.limits, a) })
			}
			known[r.name] = &allowance{}
		}
		a := known[r.name]
		l.limits = append(l.limits, a)
		fresh, took := a.adopt(r, now), now.Sub(t.sentAt)
		c, charged := t.charges[a]
		if !charged {
			c = a.spend(1)
			c.askedAt = time.Time{} // The last reading may be later than this one.
			t.charges[a] = c
		}
		if a.slots {
			a.correctSlots(code == "concurrency_limited", now)
			continue
		}
		if fresh {
			a.units, c.units, c.askedAt = 0, r.burst, time.Time{}
		}
		if c.units < r.remaining+1 { // More has come back than was expected.
			c.units = r.burst
		}
		later := a.sent - c.sent - c.cost
		if drop = min(drop, math.Floor(c.units)-r.remaining-later); c.flying+later == 0 {
			used = min(used, drop) // No other call of ours blurs it.
		}
		used, left = min(used, r.burst-r.remaining), min(left, r.remaining)
		a.correct(c, took, now)
	}
	switch {
	case math.IsInf(drop, 1):
		l.settled = true
	case code == "rate_limited" && left >= l.cost(): // It weighs more than was thought.
		l.settled, l.samples = false, 0
	case code != "":
	case l.settled:
		l.weight = min(l.weight, used)
	default:
		l.weigh(drop)
	}
}

func (t *turn) land(now time.Time) {
	if t.landed {
		return
	}
	t.landed, t.lane.flying, t.lane.busySince = true, t.lane.flying-1, now
	for a, c := range t.charges {
		if !a.slots {
			a.flying -= c.cost
		}
	}
}

// end frees the turn's slots.
func (t *turn) end() {
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	t.land(time.Now())
	for a := range t.charges {
		if a.slots {
			a.flying--
		}
	}
	t.account.open--
	t.account.pump()
}
