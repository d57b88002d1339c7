package enforce

import (
	"context"
	"net/netip"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// Request is what admission needs to know of a request.
type Request struct {
	// Version is set by Admit, to the one that decided.
	Version *Version
	Target
	// Work, if set, takes the place of Target.
	Work *Work
	// Malformed is set if the request could not be read well enough to classify it.
	Malformed bool
	// Preflight marks a CORS preflight, which needs no credential and meets only the
	// deployment's limits.
	Preflight bool
	// HeadOnly marks a request whose body is not seen, and whose end and outcome never will be.
	// UnseenBody is set if it may have a body at all.
	HeadOnly, UnseenBody bool
	// Keyed is set if the request has an Idempotency-Key.
	Keyed bool
	// Unbilled makes the request no unit, whatever its class says, as a replay must be. It also
	// passes an open circuit, so it must not be sent on.
	Unbilled bool

	// Caller and Mismatch come from Gate.Identify.
	Caller   tenant.Caller
	Mismatch bool
	Address  netip.Addr
	// IdentityDown is set if the caller is unverified because the identity source gave no answer.
	// IdentityWait is set if the source was not asked, the address having failed too often.
	IdentityDown bool
	IdentityWait time.Duration

	// Findings has an entry for each class that inspects its requests.
	Findings []Finding
	// Foresee takes nothing, and only says whether the request would be refused even at its
	// lightest. That spares reading the body of one that would.
	Foresee bool
	// hasTurn is set while the request is asked for again from its queue.
	hasTurn bool
}

// Owner numbers whoever answers for the request: its tenant, or else its address.
func (r *Request) Owner() uint64 {
	if r.Caller.Tenant != nil {
		return r.Caller.Tenant.Hash
	}
	return network(r.Address)
}

// Admit decides a request. If it is admitted, ticket holds its slots until Finish or Cancel. If
// the decision has a Delay, Resume must follow once that has passed.
func (g *Gate) Admit(ctx context.Context, now time.Time, request *Request, ticket *Ticket) (d Decision) {
	changes := g.changes.Load()
	request.Version = g.knowing(request.Caller.Tenant, g.Live())
	version, caller := request.Version, &request.Caller
	d.describe(request)
	matches, wellFormed := classify(request, ticket)
	d.attribute(matches[0])
	ticket.begin(request)
	ticket.bound(matches)
	ticket.bill(request, matches)
	ticket.aim(request, matches[0])

	switch {
	case !wellFormed && !version.ObservesAll:
		d.Reason = BadRequest
	case request.Mismatch:
		d.Reason = TenantMismatch
	case caller.Tenant != nil && caller.Tenant.Suspended && Suspends(matches):
		d.Reason = TenantSuspended
	case caller.Tenant == nil && !request.Preflight:
		judgeUnverified(request, matches, ticket, &d)
	}
	if !wellFormed {
		d.Observed = BadRequest
	}
	if d.Reason == Admitted && request.HeadOnly && !request.Preflight {
		judgeHeadOnly(now, request, matches, ticket, &d)
	}
	if d.Reason == Admitted && len(request.Findings) > 0 {
		judgeFindings(request, matches, ticket, &d)
	}
	if d.Reason == Admitted && version.keepsOperations && !request.Preflight {
		judgeOperations(request, matches, ticket, &d)
	}
	if d.Reason == Admitted {
		judgeCircuit(now, request, ticket, &d)
	}
	switch {
	case d.Reason == Unauthenticated:
		g.meterFailure(ctx, now, request, ticket, &d)
	case d.Reason != Admitted:
	case request.Foresee:
		g.foresee(ctx, now, request, matches, ticket, &d)
		return d
	default:
		g.take(ctx, now, request, matches, ticket, &d)
		if trial := g.Trial(); trial != nil && d.Reason != AdmissionUnavailable && !request.hasTurn {
			trial.shadow(now, request, ticket, d.Reason == Admitted)
		}
		if d.Reason == Admitted {
			enterCircuit(now, request, ticket, &d)
		}
	}
	if d.Reason != Admitted {
		d.Observed = Admitted
	} else if g.changes.Load() != changes {
		// A change overtook the request, whose spending may have put counters back under old rules.
		g.retuneCounters(now, []uint64{ticket.claim.Owner, 0})
	}
	return d
}

func (d *Decision) describe(request *Request) {
	caller := &request.Caller
	d.Version, d.Address, d.User, d.Key = request.Version.Number, request.Address, caller.User, caller.Key
	if caller.Tenant != nil {
		d.Tenant = caller.Tenant.ID
	}
}

// Resume takes the deployment's slots for a request whose delay has passed. It holds none while
// it waits, or one tenant's queue could refuse everyone with nothing running. If there is no
// room now, d becomes a refusal and the ticket is cancelled.
func (g *Gate) Resume(ctx context.Context, now time.Time, ticket *Ticket, d *Decision) {
	if err := g.counters.Take(ctx, now, &ticket.later); err == nil && ticket.later.Granted {
		return
	}
	ticket.Cancel(now)
	d.Reason, d.Observed, d.Cause, d.Wait, d.ResetsAt = CapacityExhausted, Admitted, nil, 0, time.Time{}
	for i, slots := range ticket.later.Checks {
		if slots.OverSlots && !slots.Observed {
			d.Cause = &d.Checks[i]
			d.Cause.OverSlots, d.Cause.Busy = true, slots.Busy
		}
	}
}

func classify(request *Request, ticket *Ticket) (matches []Match, wellFormed bool) {
	if request.Work != nil {
		return request.Work.classify(request.Version, ticket.matches[:0])
	}
	if !request.Malformed {
		matches, err := request.Version.Classify(request.Target, ticket.matches[:0])
		if err == nil && !request.Preflight {
			return matches, true
		}
		wellFormed = err == nil
	}
	return append(ticket.matches[:0], request.Version.unrouted), wellFormed
}

func (d *Decision) attribute(match Match) {
	d.Class, d.Route, d.Weight = match.class.Name, match.Route, match.Weight
}

func (g *Gate) foresee(ctx context.Context, now time.Time, request *Request, matches []Match, ticket *Ticket, d *Decision) {
	gather(now, request, matches, ticket)
	g.giveWay(now, request, matches, ticket)
	if g.counters.Peek(ctx, now, &ticket.claim) == nil && !ticket.overShare() { // If the store is down, taking will say so.
		d.Checks = ticket.results()
		noteAdapted(now, matches, d.Checks)
		d.Reason, d.Cause, d.Wait = judge(d.Checks, false)
		if ticket.MayWait(d) { // It waits once it has been read.
			d.Reason, d.Cause = Admitted, nil
		}
		g.notePressure(now, request, matches, ticket, d)
		d.attributeCause(matches)
		d.noteReset(now)
	}
}

func (g *Gate) take(ctx context.Context, now time.Time, request *Request, matches []Match, ticket *Ticket, d *Decision) {
	claim := &ticket.claim
	d.Weight = gather(now, request, matches, ticket)
	g.giveWay(now, request, matches, ticket)
	claim.WouldRefuse = ticket.breach.Limit != nil
	err := g.counters.Take(ctx, now, claim)
	if err != nil && g.fallBack(now, request, matches, ticket, d) {
		err = g.counters.Take(ctx, now, claim)
	}
	if err != nil || d.Fallback && ticket.overShare() {
		d.Reason = AdmissionUnavailable
		return
	}
	d.Checks = ticket.results()
	noteAdapted(now, matches, d.Checks)
	if claim.Granted {
		ticket.admitted = now
		if ticket.gate, d.Delay = g, claim.Delay; d.Delay > 0 {
			claim.MoveSharedSlots(&ticket.later)
			g.counters.Release(&ticket.later)
		}
		if observed, cause, wait := judge(d.Checks, true); cause != nil {
			d.Observed, d.Cause, d.Wait = observed, cause, wait
		} else if claim.WouldRefuse {
			ticket.blame(ticket.breach, d)
		}
	} else if d.Reason, d.Cause, d.Wait = judge(d.Checks, false); d.Cause == nil {
		d.Reason = CapacityExhausted // The store has no room for another counter.
	}
	g.notePressure(now, request, matches, ticket, d)
	d.attributeCause(matches)
	d.noteReset(now)
}

// attributeCause puts a request that could mean several classes in the one that refused it.
func (d *Decision) attributeCause(matches []Match) {
	for _, match := range matches[1:] {
		if d.Cause != nil && d.Cause.Limit.Class == match.class.Name {
			d.attribute(match)
		}
	}
}

// gather puts every limit that the request meets into the ticket's claim, and returns its weight.
func gather(now time.Time, request *Request, matches []Match, ticket *Ticket) (heaviest int64) {
	var buffer [route.MaxMatches]*limitSet
	sets, observed := buffer[:0], true
	for _, match := range matches {
		set, weight := request.Version.callersSet(match.class, &request.Caller, now), request.weightIn(match)
		if sets = append(sets, set); match.class.Mode == policyrecord.Enforce || request.Version.Policy.Deployment.Mode == policyrecord.Observe {
			heaviest = max(heaviest, weight)
		} else { // A weighing that is only observed must not spend the enforced limits around it.
			heaviest = max(heaviest, match.Weight)
		}
		observed = observed && match.class.Mode == policyrecord.Observe
		if request.Preflight {
			continue
		}
		for _, own := range match.class.ownLimits(set, request.Version, now) {
			ticket.add(own, request, weight)
		}
	}
	for i, set := range sets { // A request is exempt only from what all its classes are.
		for _, outer := range set.outer {
			if i == 0 || !ticket.has(outer) {
				ticket.add(outer, request, heaviest)
			}
		}
	}
	ticket.addQuota(request)
	ticket.claim.Rehearsal = observed && !request.Caller.Test
	// Where nothing is enforced nothing is promised, so the request need not wait for the store. Nor
	// does a preflight, whose refusal would lock browsers out of classes that are on a fallback.
	ticket.claim.Local = request.Preflight || observed && request.Version.Policy.Deployment.Mode == policyrecord.Observe
	return heaviest
}
