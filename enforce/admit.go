package enforce

import (
	"context"
	"net/netip"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Request is what admission needs to know of a request.
type Request struct {
	// Version is set by Admit, to the one that decided.
	Version *Version
	// Methods are those that the request may mean, overrides first. Path is escaped, as sent.
	Methods []string
	Path    string
	// Malformed is set if the request could not be read well enough to classify it.
	Malformed bool
	// Preflight marks a CORS preflight, which needs no credential and meets only the
	// deployment's limits.
	Preflight bool

	// Caller and Mismatch come from Gate.Identify.
	Caller   tenant.Caller
	Mismatch bool
	Address  netip.Addr
}

// Admit decides a request. If it is admitted, ticket holds its slots until Finish or Cancel. If
// the decision has a Delay, Resume must follow once that has passed.
func (g *Gate) Admit(ctx context.Context, now time.Time, request *Request, ticket *Ticket) (d Decision) {
	changes := g.changes.Load()
	request.Version = g.knowing(request.Caller.Tenant, g.Live())
	version, caller := request.Version, &request.Caller
	d.Version, d.Address, d.User, d.Key = version.Number, request.Address, caller.User, caller.Key
	if caller.Tenant != nil {
		d.Tenant = caller.Tenant.ID
	}
	matches, wellFormed := classify(request, ticket)
	d.attribute(matches[0])
	ticket.begin(request)
	ticket.Timeout = 0
	for _, match := range matches { // The longest, or a caller could choose when its slot is freed.
		ticket.Timeout = max(ticket.Timeout, match.class.Bounds.Timeout)
	}

	switch {
	case !wellFormed && !version.observesAll:
		d.Reason = BadRequest
	case request.Mismatch:
		d.Reason = TenantMismatch
	case caller.Tenant != nil && caller.Tenant.Suspended:
		d.Reason = TenantSuspended
	case caller.Tenant == nil && !request.Preflight:
		d.Reason, d.Observed = withoutCredential(version, matches)
	}
	if !wellFormed && version.observesAll {
		d.Observed = BadRequest
	}
	switch d.Reason {
	case Admitted:
		g.take(ctx, now, request, matches, ticket, &d)
		if trial := g.Trial(); trial != nil && d.Reason != AdmissionUnavailable {
			trial.shadow(now, request, ticket, d.Reason == Admitted)
		}
	case Unauthenticated:
		g.meterFailure(ctx, now, request, ticket, &d)
	}
	if d.Reason != Admitted {
		d.Observed = Admitted
	} else if g.changes.Load() != changes {
		// A change overtook the request, whose spending may have put counters back under old rules.
		g.retuneCounters(now, []uint64{ticket.claim.Owner, 0})
	}
	return d
}

// Resume takes the deployment's slots for a request whose delay has passed. It holds none while
// it waits, or one tenant's queue could refuse everyone with nothing running. If there is no
// room now, d becomes a refusal and the ticket is cancelled.
func (g *Gate) Resume(ctx context.Context, now time.Time, ticket *Ticket, d *Decision) {
	if err := g.counters.Take(ctx, now, &ticket.later); err == nil && ticket.later.Granted {
		return
	}
	ticket.Cancel(now)
	d.Reason, d.Observed, d.Cause, d.Wait = CapacityExhausted, Admitted, nil, 0
	for i, slots := range ticket.later.Checks {
		if slots.OverSlots && !slots.Observed {
			d.Cause = &d.Checks[i]
			d.Cause.OverSlots, d.Cause.Busy = true, slots.Busy
		}
	}
}

func classify(request *Request, ticket *Ticket) (matches []Match, wellFormed bool) {
	if !request.Malformed {
		matches, err := request.Version.Classify(request.Methods, request.Path, ticket.matches[:0])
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

// withoutCredential says whether a caller who proved no tenant is refused, or would be.
func withoutCredential(version *Version, matches []Match) (reason, observed Reason) {
	for _, match := range matches {
		switch {
		case match.class.Public:
		case match.class.Mode == policyrecord.Observe && version.Policy.Deployment.Mode == policyrecord.Observe:
			observed = Unauthenticated
		default:
			return Unauthenticated, Admitted
		}
	}
	return Admitted, observed
}

// meterFailure turns the 401 of an address that keeps failing into a 429.
func (g *Gate) meterFailure(ctx context.Context, now time.Time, request *Request, ticket *Ticket, d *Decision) {
	if request.Version.failures == nil {
		return
	}
	ticket.claim.Pool, ticket.claim.Local = limit.Rejected, true
	ticket.add(request.Version.failures, request, 1)
	if err := g.counters.Take(ctx, now, &ticket.claim); err == nil && ticket.claim.Checks[0].OverRate {
		d.Checks = ticket.results()
		d.Reason, d.Cause, d.Wait = judge(d.Checks, false)
	}
}

func (g *Gate) take(ctx context.Context, now time.Time, request *Request, matches []Match, ticket *Ticket, d *Decision) {
	claim := &ticket.claim
	gather(now, request, matches, ticket)
	err := g.counters.Take(ctx, now, claim)
	if err != nil && g.fallBack(now, request, matches, ticket, d) {
		err = g.counters.Take(ctx, now, claim)
	}
	if err != nil {
		d.Reason = AdmissionUnavailable
		return
	}
	d.Checks = ticket.results()
	if claim.Granted {
		if ticket.counters, d.Delay = g.counters, claim.Delay; d.Delay > 0 {
			claim.MoveSharedSlots(&ticket.later)
			g.counters.Release(&ticket.later)
		}
		if observed, cause, wait := judge(d.Checks, true); cause != nil {
			d.Observed, d.Cause, d.Wait = observed, cause, wait
		}
	} else if d.Reason, d.Cause, d.Wait = judge(d.Checks, false); d.Cause == nil {
		d.Reason = CapacityExhausted // The store has no room for another counter.
	}
	for _, match := range matches[1:] {
		if d.Cause != nil && d.Cause.Limit.Class == match.class.Name {
			d.attribute(match)
		}
	}
}

// gather puts every limit that the request meets into the ticket's claim.
func gather(now time.Time, request *Request, matches []Match, ticket *Ticket) {
	var set *limitSet
	var heaviest int64
	observed := true
	for _, match := range matches {
		set = request.Version.limitSet(match.class, request.Caller.Tenant, now)
		heaviest = max(heaviest, match.Weight)
		observed = observed && match.class.Mode == policyrecord.Observe
		if request.Preflight {
			continue
		}
		for _, own := range set.own {
			ticket.add(own, request, match.Weight)
		}
	}
	for _, outer := range set.outer {
		ticket.add(outer, request, heaviest)
	}
	ticket.claim.Rehearsal = observed
	// Where nothing is enforced nothing is promised, so the request need not wait for the store. Nor
	// does a preflight, whose refusal would lock browsers out of classes that are on a fallback.
	ticket.claim.Local = request.Preflight || observed && request.Version.Policy.Deployment.Mode == policyrecord.Observe
}

// judge finds the reason in the enforced checks, or in the observed ones. The wait is the longest
// among their rates, and is given only if a rate is the cause and waiting can help.
func judge(checks []Check, observed bool) (reason Reason, cause *Check, wait time.Duration) {
	best, hopeless := 0, false
	for i := range checks {
		check := &checks[i]
		if check.Limit.Observed != observed || !check.OverRate && !check.OverSlots {
			continue
		}
		wait = max(wait, check.Wait)
		hopeless = hopeless || check.OverRate && check.Wait == 0
		checkReason, rank := check.reason()
		if rank > best || rank == best && cause.Wait != 0 && (check.Wait == 0 || check.Wait > cause.Wait) {
			reason, cause, best = checkReason, check, rank
		}
	}
	if cause == nil || hopeless || !cause.OverRate || cause.Limit.Ceiling {
		wait = 0
	}
	return reason, cause, wait
}

// reason ranks the caller's own limits above ours, and rates, which have a wait, above slots.
func (c *Check) reason() (reason Reason, rank int) {
	switch own := c.Limit.Own(); {
	case own && c.OverRate:
		return RateLimited, 5
	case own:
		return ConcurrencyLimited, 4
	case c.Limit.Ceiling:
		return AdmissionUnavailable, 3
	case c.OverRate:
		return CapacityExhausted, 2
	}
	return CapacityExhausted, 1
}
