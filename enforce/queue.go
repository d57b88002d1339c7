package enforce

import (
	"context"
	"reflect"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Queues has the requests that wait for a slot at this replica.
func (g *Gate) Queues() *pressure.Queues { return g.queues }

// queuedClass is the class in whose queue a request may wait; nil if it has none, or could be in several.
func queuedClass(request *Request, matches []Match) *policyrecord.Class {
	if c := matches[0].class; c.Queue != nil && c.Mode == policyrecord.Enforce && len(matches) == 1 && !request.Preflight {
		return c.Class
	}
	return nil
}

// standBehind shuts a newcomer out of the slots that others are waiting for. Its rates are still
// judged, so it gets the refusal that it would have had if those slots were taken.
func (g *Gate) standBehind(t *Ticket) {
	for i := range t.claim.Checks {
		if check := &t.claim.Checks[i]; check.HasSlots && !check.Observed {
			counter, _ := t.claim.Counter(check)
			if g.queues.Awaited(t.queued.Name, counter) || check.Shared && g.queues.Awaited(t.queued.Name, t.alone(counter)) {
				check.Slots = 0
			}
		}
	}
}

// alone is what a shed request waits for in place of a shared counter, so that it holds back only its
// own tenant. Nothing frees that, so it is tried when the queue polls.
func (t *Ticket) alone(shared limit.Key) limit.Key {
	return limit.Key{Owner: t.claim.Owner, Item: shared.Item}
}

// MayWait says whether a refused request lacks nothing but a slot, and its class has a queue.
func (t *Ticket) MayWait(d *Decision) bool {
	_, may := t.lacks(d)
	return may
}

func (t *Ticket) lacks(d *Decision) (counter limit.Key, onlySlots bool) {
	if t.queued == nil || d.Reason != ConcurrencyLimited && d.Reason != CapacityExhausted {
		return counter, false
	}
	for i := range t.claim.Checks {
		switch check := &t.claim.Checks[i]; {
		case check.Observed:
		case check.OverRate, check.OverSlots && t.checks[i].Limit.Concurrency == 0:
			return counter, false
		case d.Cause == &t.checks[i]:
			if counter, _ = t.claim.Counter(check); t.wasShed(i) {
				counter = t.alone(counter)
			}
			onlySlots = true
		}
	}
	return counter, onlySlots
}

// Await keeps a request that MayWait in its class's queue, holding nothing. Each time that its turn
// comes, again must Admit it anew into ticket and d. Unless that admits it, d ends as its last refusal.
func (g *Gate) Await(ctx context.Context, request *Request, ticket *Ticket, d *Decision, again func()) pressure.Ending {
	counter, _ := ticket.lacks(d)
	request.hasTurn = true
	defer func() { request.hasTurn = false }()
	return g.queues.Wait(ctx, ticket.queued.Name, ticket.queued.Queue, ticket.claim.Owner, counter, func() (pressure.Ending, limit.Key) {
		if !request.readFor(g.Live()) {
			return pressure.Refused, counter
		}
		again()
		switch counter, onlySlots := ticket.lacks(d); {
		case d.Reason == Admitted:
			return pressure.GotSlot, counter
		case onlySlots:
			return "", counter
		default:
			return pressure.Refused, counter
		}
	})
}

// readFor says whether what was read of the request, under its Version, is all that live needs.
func (r *Request) readFor(live *Version) bool {
	if live == r.Version {
		return true
	}
	if live.ByHost && !r.Version.ByHost && r.Work == nil {
		return false
	}
	under, ticket := *r, new(Ticket)
	under.Version = live
	matches, _ := classify(&under, ticket)
	for _, match := range matches {
		is, was := match.class.Class, r.Version.Policy.Classes[match.class.Name]
		if is.Inspects() && (r.finding(is.Name).Class == "" || was == nil || !reflect.DeepEqual(inspected(is), inspected(was))) {
			return false
		}
	}
	return true
}

// inspected is the settings that a class's Finding depends on.
func inspected(c *policyrecord.Class) []any {
	return []any{c.Mode, c.Bounds, c.Field, c.Weigh, c.Spend, c.Idempotency}
}
