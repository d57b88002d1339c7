package enforce

import (
	"net/url"
	"time"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// course is where an admitted request goes, and who hears how it went.
type course struct {
	class *class
	// watched is set if the class has a gauge, an objective or a circuit, until the result has been reported.
	watched bool
	source  pressure.Source
	weight  int64
	// entered is set if the circuit gave pass.
	entered bool
	pass    pressure.Pass
}

// bindCircuits gives the version's classes their circuits. It must not be in use yet.
func (g *Gate) bindCircuits(v *Version) {
	circuits := g.Circuits.Configure(v.Policy)
	for _, c := range v.classes {
		c.circuit = circuits[c.Upstream.String()]
	}
}

// aim sends a request that could mean several classes to the upstream of the likeliest. Like each
// of the others, that class must admit it.
func (t *Ticket) aim(request *Request, likeliest Match) {
	c := likeliest.class
	t.course = course{class: c}
	if t.course.watched = (c.gauge != nil || c.throughput != nil || c.circuit != nil) && !request.Preflight && request.Work == nil && !request.HeadOnly; t.course.watched {
		t.course.source = pressure.Source{Owner: t.claim.Owner, Anonymous: request.Caller.Tenant == nil}
		t.course.weight = request.weightIn(likeliest)
	}
}

// Upstream is where the request is to be sent.
func (t *Ticket) Upstream() *url.URL { return t.course.class.Upstream }

// PreflightUpstream is where a CORS preflight goes: where the request that it asks about would.
func (v *Version) PreflightUpstream(target Target, method string) *url.URL {
	target.Methods = []string{method}
	for _, target.Credential = range [...]policyrecord.Credential{"", policyrecord.CredentialCookie, policyrecord.CredentialJWT, policyrecord.CredentialKey} {
		if matches, _ := v.Classify(target, nil); len(matches) > 0 && matches[0].Route != "" {
			return matches[0].class.Upstream
		}
	}
	return v.unrouted.class.Upstream
}

// circuitOf returns the circuit that a request must pass, or nil. A retry that the ledger knows
// is answered from there.
func (t *Ticket) circuitOf(request *Request) *pressure.Circuit {
	if !t.course.watched || request.Unbilled {
		return nil
	}
	return t.course.class.circuit
}

// judgeCircuit refuses a request before it takes anything, if its upstream's circuit is open.
func judgeCircuit(now time.Time, request *Request, ticket *Ticket, d *Decision) {
	if circuit := ticket.circuitOf(request); circuit != nil {
		if wait := circuit.Wait(now, ticket.course.source); wait > 0 && request.Version.Policy.Breaks(ticket.course.class.Class) {
			d.Reason, d.Wait = UpstreamUnavailable, wait
		}
	}
}

// enterCircuit follows the limits, so that no trial is wasted on a request that they refuse.
func enterCircuit(now time.Time, request *Request, ticket *Ticket, d *Decision) {
	circuit, c := ticket.circuitOf(request), &ticket.course
	if circuit == nil {
		return
	}
	pass, wait := circuit.Enter(now, c.source)
	switch {
	case wait == 0:
		c.pass, c.entered = pass, true
	case request.Version.Policy.Breaks(c.class.Class): // Another request took the trial meanwhile.
		ticket.Refuse(now, d, UpstreamUnavailable)
		d.Wait, d.Delay = wait, 0
	case d.Observed == Admitted:
		d.Observed, d.Wait = UpstreamUnavailable, wait
	}
}

// Watched says whether anything is waiting for Report.
func (t *Ticket) Watched() bool { return t.course.watched }

// Report says how the upstream dealt with the request, and how long it took to begin its answer.
// It is only for a request that was handed on, and does nothing the second time.
func (t *Ticket) Report(now time.Time, result pressure.Result, took time.Duration) {
	c := &t.course
	if !c.watched {
		return
	}
	if c.watched = false; c.class.gauge != nil {
		c.class.gauge.Count(c.source, result, took, c.class.Objective.P95)
	}
	if c.class.throughput != nil {
		c.class.throughput.Count(now, result, c.weight, took, c.class.Objective.P95)
	}
	if c.entered {
		c.class.circuit.Report(now, c.pass, c.source, result)
	}
}
