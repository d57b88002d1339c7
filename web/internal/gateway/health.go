package gateway

import (
	"net/url"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/web/internal/forward"
)

// Upstream implements forward.Exchange.
func (x *exchange) Upstream() *url.URL {
	if x.asked.Preflight {
		return x.asked.Version.PreflightUpstream(x.asked.Target, first(x.request.Header, "Access-Control-Request-Method"))
	}
	return x.ticket.Upstream()
}

// watch starts to time the upstream, if its health matters to the request's class.
func (x *exchange) watch() {
	if x.ticket.Watched() {
		x.handedOn = x.gateway.clock.Now()
	}
}

// report tells the gate what the upstream made of a request that was handed on to it.
func (x *exchange) report(result pressure.Result) {
	if !x.handedOn.IsZero() && x.ticket.Watched() {
		now := x.gateway.clock.Now()
		x.ticket.Report(now, result, now.Sub(x.handedOn))
	}
}

// reportFailure leaves out the failures that are the caller's doing.
func (x *exchange) reportFailure(failure *forward.Failure) {
	switch kind := failure.Kind; {
	case kind == forward.BodyFailed, kind == forward.Unforwardable, kind == forward.CallerGone && !x.outOfTime(),
		x.request.Context().Err() != nil && kind == forward.Broken:
	default:
		x.report(pressure.Failed)
	}
}
