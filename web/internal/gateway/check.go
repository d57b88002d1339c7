package gateway

import (
	"net/http"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// Check answers a proxy that asks whether to let a request through. It must have a port of its own,
// to which nothing is forwarded: a check believes what its headers say of the request, so a caller
// whom a trusted proxy merely passes on must never reach it.
func (g *Gateway) Check(w http.ResponseWriter, r *http.Request) {
	trusted := g.gate.Live().Policy.Deployment.TrustedProxies
	if origin := identity.OriginOf(r, trusted); !origin.Trusted {
		g.advise(advice{text: "a check came from an address that is not trusted; if it is your proxy, set this under deployment"},
			"setting", identity.TrustLine(trusted, origin.Peer))
		http.Error(w, "Falaj answers checks only for the addresses in deployment.trusted_proxies.", http.StatusForbidden)
		return
	}
	d, target, known := dialectOf(r.RequestURI)
	if !known {
		http.Error(w, "This port answers only "+CheckPrefix+" followed by nginx, traefik, caddy, or envoy and a path.", http.StatusNotFound)
		return
	}
	original, described := d.original(r, target)
	if !described {
		g.advise(advice{text: "a check did not describe its request; the proxy must set X-Forwarded-Method and X-Forwarded-Uri, once each"}, "proxy", d)
		http.Error(w, "A check needs one X-Forwarded-Method, and one X-Forwarded-Uri that begins with a slash.", http.StatusBadRequest)
		return
	}

	x := g.begin(refusalWriter{w, d}, original)
	defer x.finish()
	x.headOnly, x.answered = true, true
	x.admit()
	stayed := x.keepPace()
	x.record()
	switch {
	case x.decision.Reason != enforce.Admitted:
		x.reportUnenforceable()
		x.refuse()
	case !stayed:
		x.ticket.ReturnQuota(g.clock.Now())
		w.WriteHeader(http.StatusRequestTimeout)
	default:
		x.countChecked()
		d.admit(w.Header(), x.describeAdmitted(w.Header()))
		w.WriteHeader(http.StatusOK)
	}
}

func (x *exchange) reportUnenforceable() {
	if d := &x.decision; d.Reason == enforce.NotEnforceable {
		x.gateway.advise(advice{"a check cannot enforce a setting, so its requests are refused; remove it, or send these routes through the gateway's port", d.Class},
			"class", d.Class, "setting", d.Cause.Limit.Unenforceable(), "request_id", x.id)
	}
}

// countChecked bills a request only if its class needs no outcome for that.
func (x *exchange) countChecked() {
	g, d := x.gateway, &x.decision
	g.history.Routed(x.arrived, d, max(1, g.clock.Since(x.arrived)-d.Delay))
	switch x.ticket.Billing {
	case policyrecord.BillNone:
	case policyrecord.BillAttempted:
		g.usage.Count(x.arrived, x.asked.Caller.Tenant, x.ticket.BilledClass)
	default:
		x.ticket.ReturnQuota(x.arrived)
		g.advise(advice{"a check never learns how a request ended, so this class's are not counted as usage; set its billing to attempted, or to none", d.Class},
			"class", d.Class)
	}
}

// describeAdmitted writes the headers for the upstream and those for the caller. It returns the names
// in the request that must go, and that none of these replaces.
func (x *exchange) describeAdmitted(answer http.Header) (unwanted []string) {
	sent := x.request.Header
	x.setIdentity(answer)
	x.setRateHeaders(answer)
	x.set(answer, "Cache-Control", "no-store")
	kept := sent.Clone()
	identity.RemoveIssuedKeys(kept, x.extensions)
	for _, name := range [...]string{"Authorization", "X-Api-Key"} {
		if kept[name] != nil {
			answer[name] = kept[name]
		}
	}
	for name := range sent {
		if answer[name] == nil && (kept[name] == nil || identity.IsReserved(name)) {
			unwanted = append(unwanted, name)
		}
	}
	slices.Sort(unwanted)
	return unwanted
}

// advice is something that the operator must mend, and about is the class that it concerns, if any.
type advice struct{ text, about string }

const adviceEvery = 10 * time.Minute

// advise logs each advice once in a while, since every request may call for it.
func (g *Gateway) advise(what advice, details ...any) {
	now := g.clock.Now()
	if last, given := g.advised.Load(what); !given || now.Sub(last) >= adviceEvery {
		g.advised.Store(what, now)
		g.log.Warn(what.text, details...)
	}
}
