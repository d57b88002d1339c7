package enforce

import (
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// The grounds for shedding a request. One of them ends the Name of the limit that shed it, after a dot.
const (
	ShedForPriority = "shed_priority"
	ShedForShare    = "shed_share"
)

// ShedFor returns the ground in the Name of a limit that refused; empty if it was simply full.
func ShedFor(limitName string) string {
	for _, ground := range [...]string{ShedForPriority, ShedForShare} {
		if strings.HasSuffix(limitName, "."+ground) {
			return ground
		}
	}
	return ""
}

// headroom is room that a request had to leave in the rate or the slots of one of its checks.
type headroom struct {
	check       int
	slots       bool
	forPriority bool
}

// eachShared visits the rate and the slots of each enforced limit that all callers share. A class
// with a queue shares out its own slots by that.
func (t *Ticket) eachShared(request *Request, matches []Match, visit func(check int, of pressure.Shared, who pressure.Asker)) {
	who := pressure.Asker{Owner: t.claim.Owner, Anonymous: request.Caller.Tenant == nil, Priority: policyrecord.PriorityHigh}
	for _, match := range matches { // Of several classes, the lowest counts.
		if priority := match.class.Priority; who.Priority != policyrecord.PriorityLow && priority != policyrecord.PriorityHigh {
			who.Priority = priority
		}
	}
	for i := range t.claim.Checks {
		met, check := t.checks[i].Limit, &t.claim.Checks[i]
		if met.Scope != policyrecord.ScopeDeployment || met.Observed {
			continue
		}
		if who.Cost = check.Cost; check.Rule != nil {
			visit(i, pressure.Shared{ID: met.id, Rule: check.Rule}, who)
		}
		if who.Cost = 1; check.HasSlots && (t.queued == nil || t.queued.Name != met.Class) {
			visit(i, pressure.Shared{ID: met.id, Slots: met.Concurrency}, who)
		}
	}
}

// giveWay makes a gathered claim leave room for others: in limits that are short, and for requests
// that are waiting.
func (g *Gate) giveWay(now time.Time, request *Request, matches []Match, ticket *Ticket) {
	ticket.headroom, ticket.queued = ticket.headroom[:0], queuedClass(request, matches)
	if ticket.queued != nil && !request.hasTurn && !g.queues.Idle() {
		g.standBehind(ticket)
	}
	if g.shedder.Calm(now) {
		return
	}
	ticket.eachShared(request, matches, func(i int, of pressure.Shared, who pressure.Asker) {
		room, forPriority := g.shedder.Headroom(now, of, who)
		switch check := &ticket.claim.Checks[i]; {
		case room == 0, of.Rule == nil && check.Slots == 0:
			return
		case of.Rule == nil:
			check.Slots -= room
		default:
			check.Headroom = room
		}
		ticket.headroom = append(ticket.headroom, headroom{i, of.Rule == nil, forPriority})
	})
}

// notePressure tells the shedder what became of a claim, and names the ground if it was shed.
func (g *Gate) notePressure(now time.Time, request *Request, matches []Match, ticket *Ticket, d *Decision) {
	switch {
	case d.Reason == CapacityExhausted && d.Cause != nil:
		ticket.eachShared(request, matches, func(i int, of pressure.Shared, who pressure.Asker) {
			if check := &ticket.claim.Checks[i]; of.Rule != nil && check.OverRate || of.Rule == nil && check.OverSlots {
				g.shedder.Refused(now, of, who)
			}
		})
		ticket.nameGround(d.Cause)
	case d.Reason == Admitted && !request.Foresee && !g.shedder.Calm(now):
		ticket.eachShared(request, matches, func(_ int, of pressure.Shared, who pressure.Asker) {
			if hold := g.shedder.Admitted(now, of, who); of.Rule == nil {
				ticket.holds = append(ticket.holds, hold)
			}
		})
	}
}

// nameGround marks a cause that had to leave headroom. One that was full is marked too, since the
// request would not have been next.
func (t *Ticket) nameGround(cause *Check) {
	for _, left := range t.headroom {
		if cause == &t.checks[left.check] && left.slots != cause.OverRate {
			shed, ground := *cause.Limit, ShedForShare
			if left.forPriority {
				ground = ShedForPriority
			}
			shed.Name += "." + ground
			cause.Limit = &shed
		}
	}
}

// wasShed says whether one of the claim's checks had to leave slots for others.
func (t *Ticket) wasShed(check int) bool {
	return slices.ContainsFunc(t.headroom, func(left headroom) bool { return left.slots && left.check == check })
}

// makeWay tells of the slots that a ticket has just released.
func (g *Gate) makeWay(t *Ticket) {
	for _, hold := range t.holds {
		hold.Release()
	}
	if t.holds = t.holds[:0]; g.queues.Idle() {
		return
	}
	var buffer [8]limit.Key
	freed := buffer[:0]
	for i := range t.claim.Checks {
		if check := &t.claim.Checks[i]; check.HasSlots {
			counter, _ := t.claim.Counter(check)
			freed = append(freed, counter)
		}
	}
	if len(freed) > 0 {
		g.queues.Freed(freed)
	}
}
