package enforce

import (
	"context"
	"math"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

// Work is what a worker asks for. It names its class and its weight, which a request's route gives.
type Work struct {
	Class string
	Units int64
}

// classify finds nothing if the class has been removed since the worker named it.
func (w *Work) classify(version *Version, into []Match) (matches []Match, found bool) {
	if c := version.classes[w.Class]; c != nil {
		return append(into, Match{Weight: w.Units, class: c}), true
	}
	return append(into, version.unrouted), false
}

// Occupy takes the slots that a caller meets in a class, however many are busy, and spends nothing.
// It is for work that was admitted by a process that has ended. Finish frees them.
func (g *Gate) Occupy(ctx context.Context, now time.Time, caller tenant.Caller, class string) *Ticket {
	request, ticket := &Request{Caller: caller}, new(Ticket)
	ticket.begin(request)
	for _, met := range g.Live().Limits(class, caller.Tenant, now) {
		ticket.add(met, request, 0)
	}
	for i := range ticket.claim.Checks {
		ticket.claim.Checks[i].Rule, ticket.claim.Checks[i].Slots = nil, math.MaxInt32
	}
	ticket.claim.Local, ticket.gate = true, g
	_ = g.counters.Take(ctx, now, &ticket.claim) // A Local claim gets no error.
	return ticket
}

// Pause is how long after an admitted decision its caller's own rates have room for as much again.
// For a sliding window it may be too short.
func (d *Decision) Pause() (pause time.Duration) {
	for _, check := range d.Checks {
		met := check.Limit
		if !met.HasRate || !met.Own() || met.Observed || met.Quota || check.Remaining >= d.Weight {
			continue
		}
		wait := check.Reset
		if algorithm := met.rule.Algorithm; algorithm == limit.TokenBucket || algorithm == limit.LeakyBucket {
			// A microsecond more, since counters round their moments.
			wait += time.Duration(float64(d.Weight-check.Remaining-1)*float64(met.Rate.Period)/float64(met.Rate.Units)) + time.Microsecond
		}
		pause = max(pause, wait-d.Delay)
	}
	return pause
}
