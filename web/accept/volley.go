package accept

import (
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
)

const (
	// A limit with room for at most small requests is reached by requests alone. Of a larger one,
	// all but few are preloaded.
	small = 20
	few   = 6
	// ampleRoom in a caller's other limits leaves few for each of two volleys.
	ampleRoom = 2*few + 1
	// mostSent bounds a volley, widest its parallel requests, and mostSlots the slots preloaded.
	mostSent  = 64
	widest    = 8
	mostSlots = 5000
	// surplus is how many requests too many a rush has. Beyond nine refusals in a trial, a shared limit
	// would begin to shed, and hold back room that the record does not put a number on.
	surplus = 3
)

// allowed is how many requests the record admits now, of at most so many.
func (c *caller) allowed(sent int64, hold bool) (t tally) {
	if !c.rejected {
		t.least, t.most = c.enforced.room(c.now(), hold)
	}
	return tally{least: min(t.least, sent), most: min(t.most, sent)}
}

func (c *caller) charge(requests int64) {
	for _, m := range c.enforced {
		m.charge(c.now(), requests)
	}
}

// one sends a request, and holds its answer to the record.
func (c *caller) one(hold bool) (admitted bool) {
	got := c.send(hold)
	if !got.admitted {
		right := c.rejected && got.refusal == unavailable() || slices.ContainsFunc(c.enforced, func(m *meter) bool {
			return m.surely(c.now()) == 0 && m.refusal() == got.refusal
		})
		if !right {
			c.strays.Add(1)
		}
		return false
	}
	if c.charge(1); hold {
		for _, m := range c.enforced {
			c.occupy(m, 1)
		}
	}
	return true
}

// occupy counts slots as busy until release.
func (c *caller) occupy(m *meter, slots int64) {
	if m.measure == bySlots {
		m.busy += slots
		c.held = append(c.held, func() { m.busy -= slots })
	}
}

// several sends requests one after another, whatever their answers.
func (c *caller) several(requests int64) tally {
	t := c.allowed(requests, false)
	for range requests {
		if c.one(false) {
			t.admitted++
		}
	}
	return t
}

// untilRefused goes on from a tally, one request after another.
func (c *caller) untilRefused(t tally, hold bool) tally {
	for t.admitted < min(t.most+surplus, mostSent) && c.one(hold) {
		t.admitted++
	}
	return t
}

// exhaust sends requests until one is refused, having brought a limit within reach.
func (c *caller) exhaust(target *meter) tally {
	preloaded := c.approach(target)
	t := c.untilRefused(c.allowed(mostSent, target.measure == bySlots), target.measure == bySlots)
	t.preloaded = preloaded
	return t
}

// rush is exhaust that begins with parallel requests, more than there is room for. A request that
// one store has refused holds its units in another for a moment, so only those that follow must
// have the exact reason.
func (c *caller) rush(target *meter) tally {
	preloaded := c.approach(target)
	t, width := c.allowed(mostSent, false), int64(widest)
	for _, m := range c.enforced {
		if m.measure == bySlots {
			width = max(1, min(width, m.size))
		}
	}
	var left, admitted atomic.Int64
	var senders sync.WaitGroup
	left.Store(min(t.most+surplus, mostSent))
	for range width {
		senders.Go(func() {
			for left.Add(-1) >= 0 {
				if got := c.send(false); got.admitted {
					admitted.Add(1)
				} else if !slices.ContainsFunc(c.enforced, func(m *meter) bool { return m.refusal() == got.refusal }) {
					c.strays.Add(1)
				}
			}
		})
	}
	senders.Wait()
	t.preloaded, t.admitted = preloaded, admitted.Load()
	c.charge(t.admitted)
	return c.untilRefused(t, false)
}

// approach preloads a limit until it is the one that will refuse the caller, and soon. It returns how
// many requests' worth that took.
func (c *caller) approach(target *meter) int64 {
	room, around := target.surely(c.now()), c.enforced.around(target, c.now())
	if c.rejected || around == 0 || room == unlimited || room <= small && 2*room < around {
		return 0
	}
	return c.preload(target, room-min(few, max((around-1)/2, min(1, around-1))))
}

// preload spends so many requests' worth of one limit, in one step, and returns that number. The
// step goes through the limiter, so a limit that is smaller than stated refuses it, which is a finding.
func (c *caller) preload(m *meter, requests int64) int64 {
	if requests <= 0 {
		return 0
	}
	at, now, got := c.replicas[0], c.now(), requests
	is := func(l *enforce.Limit) bool {
		return l.Ceiling == (m.measure == byCeiling) && l.Quota == (m.measure == byQuota) && (l.Ceiling || l.Level == m.Level && l.Scope == m.Scope)
	}
	switch m.measure {
	case byBudget:
		c.preloadMoney(requests)
	case bySlots:
		var free func()
		got, free = at.Gate.PreloadSlots(c.ctx, now, c.described(), is, requests)
		c.held = append(c.held, func() {
			free()
			at.Stores.Settle(c.now())
		})
		c.occupy(m, got)
	default:
		if !at.Gate.Preload(c.ctx, now, c.described(), is, requests*m.cost) {
			got = 0
		}
		m.charge(now, got)
	}
	if got != requests {
		c.expect(c.remark("preload", m), requests, requests, got)
	}
	return got
}

// described is the caller's request as the gate is given it.
func (c *caller) described() *enforce.Request {
	at := c.replicas[0]
	if c.worker {
		return &enforce.Request{Work: &enforce.Work{Class: c.class.Name, Units: 1}, Caller: gateway.WorkerOf(at.Tenants.Tenant(c.tenant), c.tenant)}
	}
	request := c.request("")
	request.RemoteAddr, request.RequestURI = at.address, request.URL.RequestURI()
	return at.Gateway.Describe(request)
}

// preloadMoney settles one operation at the price of many. The ledger counts it in every budget.
func (c *caller) preloadMoney(requests int64) {
	books, now := c.replicas[0].Ledger, c.now()
	request := ledger.Request{
		Key: rand.Text(), Class: c.class.Name, Plan: c.plan, Paid: true, Estimate: c.price * policyrecord.Money(requests),
		Billing: policyrecord.BillNone, Deadline: now.Add(time.Hour),
	}
	if !c.anonymous() {
		request.Tenant = c.tenant
	}
	reservation, err := books.Reserve(c.ctx, now, &request)
	if c.must(err); err == nil {
		books.Conclude(now, &reservation, ledger.Outcome{State: ledger.Settled, Cause: ledger.CostAsReserved, Cost: request.Estimate})
	}
	for _, m := range c.enforced.where(isBudget) {
		m.charge(now, requests)
	}
}
