package enforce

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// Preload spends units of one of the limits that a request meets, and of no other, as if that much
// work had come before. It lets a rehearsal reach a large limit in one step, and reports whether the
// counter had room.
func (g *Gate) Preload(ctx context.Context, now time.Time, request *Request, is func(*Limit) bool, units int64) bool {
	claim := g.claimOn(now, request, is)
	if claim == nil {
		return false
	}
	claim.Checks[0].Cost, claim.Checks[0].HasSlots = units, false
	return g.counters.Take(ctx, now, claim) == nil && claim.Granted
}

// PreloadSlots is Preload for a limit's slots. It returns how many it got, and holds them until free.
func (g *Gate) PreloadSlots(ctx context.Context, now time.Time, request *Request, is func(*Limit) bool, slots int64) (got int64, free func()) {
	var held []*limit.Claim
	for range slots {
		claim := g.claimOn(now, request, is)
		if claim == nil || ctx.Err() != nil {
			break
		}
		if claim.Checks[0].Rule = nil; g.counters.Take(ctx, now, claim) != nil || !claim.Granted {
			break
		}
		held = append(held, claim)
	}
	return int64(len(held)), func() {
		for _, claim := range held {
			g.counters.Release(claim)
		}
	}
}

// claimOn returns a claim on the first of a request's limits that is chosen, its fallback's ceiling
// included; nil if none is.
func (g *Gate) claimOn(now time.Time, request *Request, is func(*Limit) bool) *limit.Claim {
	var ticket Ticket
	request.Version = g.Live()
	matches, _ := classify(request, &ticket)
	ticket.begin(request)
	ticket.bill(request, matches)
	gather(now, request, matches, &ticket)
	if ceiling := request.Version.callersSet(matches[0].class, &request.Caller, now).ceiling; ceiling != nil {
		ticket.add(ceiling, request, 1)
	}
	at := slices.IndexFunc(ticket.checks, func(check Check) bool { return is(check.Limit) })
	if at < 0 {
		return nil
	}
	return &limit.Claim{Owner: ticket.claim.Owner, Pool: ticket.claim.Pool, Local: true, Checks: []limit.Check{ticket.claim.Checks[at]}}
}
