package gateway

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord/route"
	"github.com/falaj-gateway/falaj/web/internal/identity"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

// peekTimeout bounds the wait for more of a body that must be read before admission.
const peekTimeout = 30 * time.Second

// scratch is the part of an exchange that nothing outside this package ever sees, and so can be
// used again.
type scratch struct {
	asked    enforce.Request
	ticket   enforce.Ticket
	decision enforce.Decision
	methods  [inspect.MaxMethods]string
	keys     [identity.MaxKeys]string
	hosts    [3]string
	matches  [route.MaxMatches]enforce.Match
	findings [route.MaxMatches]enforce.Finding
	proof    identity.Proof
	buffer   []byte
	// extensions are the request's identity.Extensions, as it arrived.
	extensions []string
	passage
}

func (g *Gateway) begin(w http.ResponseWriter, r *http.Request) *exchange {
	return &exchange{ResponseWriter: w, gateway: g, request: r, scratch: g.scratch.Get().(*scratch)}
}

// admit reads what admission needs of the request, and has the gate decide.
func (x *exchange) admit() {
	if x.read() {
		x.decide()
	}
}

// Describe reads a request as admission would, for Gate.Preload. It takes nothing.
func (g *Gateway) Describe(r *http.Request) *enforce.Request {
	x := &exchange{gateway: g, request: r, scratch: new(scratch)}
	if x.read(); x.releaseBody != nil {
		x.releaseBody()
	}
	return &x.asked
}

// read returns false if the request was refused before its body had been read.
func (x *exchange) read() (undecided bool) {
	live := x.gateway.gate.Live()
	x.locate(live)
	x.readMethods(live)
	x.arrived = x.gateway.clock.Now()
	if x.asked.Preflight = len(x.asked.Methods) == 1 && isPreflight(x.request) && x.canBeAnonymous(); !x.asked.Preflight {
		x.identify(live)
		return !live.Inspects || x.asked.Malformed || x.inspect(live)
	}
	return true
}

// canBeAnonymous is false for a request with credentials that are not ours to remove.
func (x *exchange) canBeAnonymous() bool {
	return x.service == nil && !x.headOnly || !identity.HasCredential(x.request.Header) && x.vouched() == nil
}

func (x *exchange) decide() {
	x.decision = x.gateway.gate.Admit(x.request.Context(), x.arrived, &x.asked, &x.ticket)
	spared := x.decision.Reason == enforce.QuotaExhausted || x.decision.Reason == enforce.UpstreamUnavailable
	if spared && x.key != "" && !x.asked.Unbilled && x.isRetry() {
		x.asked.Unbilled = true
		x.decide()
	}
}

// locate begins the request's description with where it comes from and what it is for.
func (x *exchange) locate(live *enforce.Version) {
	r, trusted := x.request, live.Policy.Deployment.TrustedProxies
	x.extensions = identity.Extensions(r.Header, x.extensions)
	if x.origin = identity.OriginOf(r, trusted); x.origin.UntrustedProxy {
		x.gateway.Proxies.Note(x.origin.Peer, trusted)
	}
	x.asked = enforce.Request{Version: live, Target: enforce.Target{Path: inspect.SentPath(r)}, Address: x.origin.Client, HeadOnly: x.headOnly}
	x.asked.UnseenBody = x.headOnly && r.ContentLength != 0
	if !live.ByHost {
		return
	}
	// A trusted proxy's X-Forwarded-Host is passed on, and the upstream may go by either name.
	x.asked.Hosts = append(x.hosts[:0], HostName(r.Host))
	if forwarded := r.Header["X-Forwarded-Host"]; x.origin.Trusted && forwarded != nil {
		for name := range strings.SplitSeq(strings.Join(forwarded, ","), ",") {
			if name = HostName(name); slices.Contains(x.asked.Hosts, name) {
				continue
			}
			if x.asked.Malformed = len(x.asked.Hosts) == len(x.hosts); x.asked.Malformed {
				return
			}
			x.asked.Hosts = append(x.asked.Hosts, name)
		}
	}
}

// HostName is a Host header's value as routes name it: in lower case, with no port or final dot.
func HostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: strings.TrimSpace(host)}).Hostname(), "."))
}

func (x *exchange) record() {
	g, r, asked := x.gateway, x.request, &x.asked
	x.id = g.history.Record(x.arrived, &x.decision)
	x.series = g.metrics.decided(&x.decision)
	if x.decision.Reason != enforce.Admitted {
		g.history.Routed(x.arrived, &x.decision, 0)
	}
	if x.decision.Route == "" && x.decision.Reason != enforce.BadRequest && !asked.Preflight && asked.Work == nil {
		g.history.Unrouted(r.Method, asked.Path)
	}
}

func (x *exchange) readMethods(live *enforce.Version) {
	var peeking bool
	methods, err := inspect.Methods(x.request, x.extensions, func() bool {
		if peeking = live.MethodMatters(x.asked.Path); peeking {
			x.limitReading(time.Now().Add(peekTimeout))
		}
		return peeking
	}, x.methods[:0])
	if peeking {
		x.limitReading(time.Time{})
	}
	x.asked.Methods, x.asked.Malformed = methods, x.asked.Malformed || err != nil
}

// limitReading sets a deadline on the caller's body, where the server has deadlines.
func (x *exchange) limitReading(deadline time.Time) {
	// Past the body, a deadline would fail the server's watch for a hang-up, and so cancel every later
	// request on the connection.
	if x.bodyEnded.Load() {
		deadline = time.Time{}
	} else if x.service != nil {
		deadline = x.service.withinServers(deadline)
	}
	_ = http.NewResponseController(x.ResponseWriter).SetReadDeadline(deadline)
}

// noteEnd passes on the result of a read of the caller's body.
func (x *exchange) noteEnd(n int, err error) (int, error) {
	if errors.Is(err, io.EOF) {
		x.bodyEnded.Store(true)
	}
	return n, err
}

// keepPace waits out a leaky bucket's delay. It returns false if the caller left meanwhile; its
// turn is not given back, since those behind it have theirs already.
func (x *exchange) keepPace() bool {
	if x.decision.Delay == 0 {
		return true
	}
	turn := x.gateway.clock.NewTimer(x.decision.Delay - x.gateway.clock.Since(x.arrived))
	defer turn.Stop()
	select {
	case <-turn.Chan():
		x.gateway.gate.Resume(x.request.Context(), x.gateway.clock.Now(), &x.ticket, &x.decision)
		return true
	case <-x.request.Context().Done():
		return false
	}
}

// introduce tells the upstream who is calling, in headers that the caller cannot have set.
func (x *exchange) introduce() {
	if x.service != nil {
		x.service.introduce()
		return
	}
	header := x.request.Header
	x.origin.Rewrite(x.request, x.extensions, (*[3]string)(x.room(3)))
	identity.RemoveIssuedKeys(header, x.extensions)
	if x.asked.Preflight { // Nobody gets authenticated work done unmetered by dressing it as a preflight.
		identity.RemoveCredentials(header)
	}
	x.markPassed(header)
	x.setIdentity(header)
}

func (x *exchange) setIdentity(header http.Header) {
	d := &x.decision
	x.set(header, requestIDHeader, x.id)
	x.set(header, classHeader, d.Class)
	if d.Tenant != "" {
		x.set(header, tenantHeader, d.Tenant)
	}
	if caller := &x.asked.Caller; caller.Test {
		x.set(header, testHeader, "true")
	}
	if of := x.asked.Caller.Tenant; of != nil && of.Service {
		x.set(header, kindHeader, "service")
	}
	if d.User != "" {
		x.set(header, userHeader, d.User)
	}
}
