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
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/identity"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

// ownPrefix holds the gateway's own routes. Nothing under it is forwarded.
const ownPrefix = "/.falaj/"

// peekTimeout bounds the wait for the start of a body that must be searched before admission.
const peekTimeout = 30 * time.Second

// Options is what a Gateway needs. All are required.
type Options struct {
	Gate      *enforce.Gate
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

	gate     *enforce.Gate
	history  *history.Recorder
	clock    clockwork.Clock
	log      *slog.Logger
	wording  *wording
	metrics  *metrics
	own      *echo.Echo
	scratch  sync.Pool
	draining atomic.Bool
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
		wording: newWording(options.Catalogue),
		metrics: newMetrics(options.Metrics, options.Gate, options.Clock),
		own:     echo.New(), mark: newMark(),
	}
	g.scratch.New = func() any { return new(scratch) }
	g.own.Match([]string{http.MethodGet, http.MethodHead}, ownPrefix+"ready", echo.WrapHandler(http.HandlerFunc(g.Ready)))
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
		if strings.HasPrefix(r.URL.Path, ownPrefix) {
			g.own.ServeHTTP(w, r)
			return
		}
		x := &exchange{ResponseWriter: w, gateway: g, request: r, scratch: g.scratch.Get().(*scratch)}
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
			next.ServeHTTP(x, r)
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
	buffer   []byte
}

// admit identifies the caller and has the gate decide.
func (x *exchange) admit() {
	g, r := x.gateway, x.request
	live := g.gate.Live()
	trusted := live.Policy.Deployment.TrustedProxies
	if x.origin = identity.OriginOf(r, trusted); x.origin.UntrustedProxy {
		g.Proxies.Note(x.origin.Peer, trusted)
	}
	asked := &x.asked
	*asked = enforce.Request{Path: inspect.SentPath(r), Address: x.origin.Client}
	x.readMethods(live)

	x.arrived = g.clock.Now()
	if asked.Preflight = len(asked.Methods) == 1 && isPreflight(r); !asked.Preflight {
		keys, whole := identity.Keys(r.Header, x.keys[:0])
		asked.Malformed = asked.Malformed || !whole
		asked.Caller, asked.Mismatch = g.gate.Identify(x.arrived, keys, first(r.Header, tenantHeader))
		clear(x.keys[:])
	}
	x.decision = g.gate.Admit(r.Context(), x.arrived, asked, &x.ticket)
}

func (x *exchange) record() {
	g, r, asked := x.gateway, x.request, &x.asked
	x.id = g.history.Record(x.arrived, &x.decision)
	g.metrics.decided(&x.decision)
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
	x.asked.Methods, x.asked.Malformed = methods, err != nil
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
	if d.User != "" {
		x.set(header, userHeader, d.User)
	}
}
