// Package gateway is admission as HTTP middleware: it reads a request, asks the gate, and either
// writes the refusal or hands the request on with its verified identity.
//
// Invariants:
//   - A request's slots are held until the next handler returns or panics, and no longer.
//   - Every answer but those under /.falaj/ carries Falaj-Request-Id, and every refusal is in history under that id.
//   - The language changes a refusal's title and detail, and nothing else.
//   - Callers are told of their own enforced limits only, never of the deployment's capacity.
//   - No metric has a label that a caller chooses.
package gateway

import (
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord/route"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/identity"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

// OwnPrefix holds the gateway's own routes. Nothing under it is forwarded.
const OwnPrefix = "/.falaj/"

// peekTimeout bounds the wait for the start of a body that must be searched before admission.
const peekTimeout = 30 * time.Second

// Options is what a Gateway needs. All are required.
type Options struct {
	Gate      *enforce.Gate
	Tenants   *tenant.Directory
	Verifier  *identity.Verifier
	Inspector *inspect.Inspector
	History   *history.Recorder
	Catalogue *locales.Catalogue
	Clock     clockwork.Clock
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Gateway admits HTTP requests. It is safe for concurrent use.
type Gateway struct {
	// Proxies lists the peers that look like load balancers but are not trusted.
	Proxies *identity.UntrustedProxies

	gate      *enforce.Gate
	tenants   *tenant.Directory
	verifier  *identity.Verifier
	inspector *inspect.Inspector
	history   *history.Recorder
	clock     clockwork.Clock
	log       *slog.Logger
	wording   *wording
	metrics   *metrics
	own       *echo.Echo
	scratch   sync.Pool
	draining  atomic.Bool
	// mark is this gateway's entry in CDN-Loop.
	mark string
	// quietUntil, in Unix seconds, keeps a dead upstream from filling the log.
	quietUntil atomic.Int64
}

// New returns a gateway.
func New(options Options) *Gateway {
	g := &Gateway{
		Proxies: identity.NewUntrustedProxies(options.Log),
		gate:    options.Gate, history: options.History, clock: options.Clock, log: options.Log,
		tenants: options.Tenants, verifier: options.Verifier, inspector: options.Inspector,
		wording: newWording(options.Catalogue),
		metrics: newMetrics(options.Metrics, options.Gate, options.Clock),
		own:     echo.New(), mark: newMark(),
	}
	g.scratch.New = func() any { return new(scratch) }
	g.own.Match([]string{http.MethodGet, http.MethodHead}, OwnPrefix+"ready", echo.WrapHandler(http.HandlerFunc(g.Ready)))
	g.routeLimits()
	return g
}

// Drain makes Ready fail, so that load balancers send no more. Requests are still served.
func (g *Gateway) Drain() { g.draining.Store(true) }

// Ready answers a load balancer's probe. A store outage does not fail it: each class has chosen
// what to do then.
func (g *Gateway) Ready(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if g.draining.Load() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ready\n"))
}

// Wrap puts admission in front of next, whose ResponseWriter is a forward.Exchange.
func (g *Gateway) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, OwnPrefix) {
			g.own.ServeHTTP(w, r)
			return
		}
		x := g.begin(w, r)
		defer x.finish()
		x.admit()
		stayed := x.keepPace()
		x.record()
		switch {
		case x.decision.Reason != enforce.Admitted:
			x.refuse()
		case !stayed:
			x.WriteHeader(http.StatusRequestTimeout) // A caller that only half closed must not read a 200.
		case g.passedBefore(r):
			x.Fail(&forward.Failure{Kind: forward.Unreachable, Err: errLoop})
		default:
			x.introduce()
			x.handOn(next)
		}
	})
}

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
}

func (g *Gateway) begin(w http.ResponseWriter, r *http.Request) *exchange {
	return &exchange{ResponseWriter: w, gateway: g, request: r, scratch: g.scratch.Get().(*scratch)}
}

// admit reads what admission needs of the request, and has the gate decide.
func (x *exchange) admit() {
	live := x.gateway.gate.Live()
	x.locate(live)
	x.readMethods(live)
	x.arrived = x.gateway.clock.Now()
	if x.asked.Preflight = len(x.asked.Methods) == 1 && isPreflight(x.request); !x.asked.Preflight {
		x.identify(live)
		if live.Inspects && !x.asked.Malformed && !x.inspect(live) {
			return
		}
	}
	x.decide()
}

func (x *exchange) decide() {
	x.decision = x.gateway.gate.Admit(x.request.Context(), x.arrived, &x.asked, &x.ticket)
}

// locate begins the request's description with where it comes from and what it is for.
func (x *exchange) locate(live *enforce.Version) {
	r, trusted := x.request, live.Policy.Deployment.TrustedProxies
	if x.origin = identity.OriginOf(r, trusted); x.origin.UntrustedProxy {
		x.gateway.Proxies.Note(x.origin.Peer, trusted)
	}
	x.asked = enforce.Request{Version: live, Target: enforce.Target{Path: inspect.SentPath(r)}, Address: x.origin.Client}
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
	g.metrics.decided(&x.decision)
	if x.decision.Reason != enforce.Admitted {
		g.history.Routed(x.arrived, &x.decision, 0)
	}
	if x.decision.Route == "" && x.decision.Reason != enforce.BadRequest && !asked.Preflight {
		g.history.Unrouted(r.Method, asked.Path)
	}
}

func (x *exchange) readMethods(live *enforce.Version) {
	var peeking bool
	methods, err := inspect.Methods(x.request, func() bool {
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
	_ = http.NewResponseController(x.ResponseWriter).SetReadDeadline(deadline)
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
	header, d := x.request.Header, &x.decision
	x.origin.Rewrite(x.request)
	identity.RemoveIssuedKeys(header)
	if x.asked.Preflight {
		removeCredentials(header)
	}
	x.set(header, requestIDHeader, x.id)
	x.set(header, classHeader, d.Class)
	x.markPassed(header)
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
