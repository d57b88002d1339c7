package enforce

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// Verify decides a request that asks the gateway about its caller, and meets no limit. It must
// prove a tenant, even where the policy lets unverified callers through.
func (g *Gate) Verify(ctx context.Context, now time.Time, request *Request, ticket *Ticket) (d Decision) {
	request.Version = g.knowing(request.Caller.Tenant, g.Live())
	d.describe(request)
	d.attribute(request.Version.unrouted)
	ticket.begin(request)
	switch of := request.Caller.Tenant; {
	case request.Malformed:
		d.Reason = BadRequest
	case request.Mismatch:
		d.Reason = TenantMismatch
	case of != nil && of.Suspended:
		d.Reason = TenantSuspended
	case of != nil:
	case request.IdentityDown || request.IdentityWait > 0:
		blameIdentity(request, ticket, &d)
	default:
		d.Reason = Unauthenticated
		g.meterFailure(ctx, now, request, ticket, &d)
	}
	return d
}

// judgeUnverified decides on a caller who proved no tenant. One who might have, had the identity
// source answered, is not let through as unverified: that would lift every tenant's limits.
func judgeUnverified(request *Request, matches []Match, ticket *Ticket, d *Decision) {
	if !request.IdentityDown && request.IdentityWait == 0 {
		d.Reason, d.Observed = request.Version.Unverified(matches)
	} else if d.Reason, d.Observed = request.Version.unlessOpen(matches, AdmissionUnavailable); d.Reason != Admitted {
		blameIdentity(request, ticket, d)
	}
}

func blameIdentity(request *Request, ticket *Ticket, d *Decision) {
	name := IdentityDown
	if d.Reason, d.Wait = AdmissionUnavailable, request.IdentityWait; d.Wait > 0 {
		d.Reason, name = RateLimited, IdentityThrottled
	}
	ticket.blame(Check{Limit: request.Version.standIn(standInKey{name: name}), OverRate: d.Wait > 0, Wait: d.Wait}, d)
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
