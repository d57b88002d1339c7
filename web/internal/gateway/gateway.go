// Package gateway is admission as HTTP middleware: it reads a request, asks the gate, and either
// writes the refusal or hands the request on with its verified identity.
//
// Invariants:
//   - A request's slots are held until the next handler returns or panics, and no longer.
//   - Every answer but those under /.falaj/ carries Falaj-Request-Id, and every refusal is in history under that id.
//   - An operation is handed on only with the ledger's grant, and is concluded however its handler ends.
//   - The language changes a refusal's title and detail, and nothing else.
//   - Callers are told of their own enforced limits only, never of the deployment's capacity.
//   - A check never admits a request that meets an enforced setting which needs its body or its end.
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
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/lease"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/crowd"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/identity"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

// OwnPrefix holds the gateway's own routes. Nothing under it is forwarded.
const OwnPrefix = "/.falaj/"

// Options is what a Gateway needs. All are required but MaxRequests.
type Options struct {
	Gate      *enforce.Gate
	Tenants   *tenant.Directory
	Verifier  *identity.Verifier
	Inspector *inspect.Inspector
	History   *history.Recorder
	Ledger    *ledger.Ledger
	Leases    *lease.Keeper
	Usage     *usage.Books
	Webhooks  *delivery.Queue
	Catalogue *locales.Catalogue
	Clock     clockwork.Clock
	Log       *slog.Logger
	Metrics   prometheus.Registerer
	// MaxRequests bounds the admitted requests in flight. Zero leaves that to the server.
	MaxRequests int
}

// Gateway admits HTTP requests. It is safe for concurrent use.
type Gateway struct {
	// Proxies lists the peers that look like load balancers but are not trusted.
	Proxies *identity.UntrustedProxies

	gate         *enforce.Gate
	tenants      *tenant.Directory
	verifier     *identity.Verifier
	inspector    *inspect.Inspector
	history      *history.Recorder
	ledger       *ledger.Ledger
	usage        *usage.Books
	clock        clockwork.Clock
	log          *slog.Logger
	wording      *wording
	metrics      *metrics
	own          *echo.Echo
	scratch      sync.Pool
	draining     atomic.Bool
	leases       *lease.Keeper
	queueSeconds *prometheus.HistogramVec
	// answers is the room for the answers that operations hold in memory.
	answers *inspect.Budget
	// places has one for each admitted request.
	places    *crowd.Shares
	questions questions
	// mark is this gateway's entry in CDN-Loop.
	mark string
	// quietUntil, in Unix seconds, keeps a dead upstream from filling the log.
	quietUntil atomic.Int64
	// advised has when each advice was last logged.
	advised *xsync.Map[advice, time.Time]
}

// New returns a gateway.
func New(options Options) *Gateway {
	g := &Gateway{
		Proxies: identity.NewUntrustedProxies(options.Log),
		gate:    options.Gate, history: options.History, clock: options.Clock, log: options.Log,
		tenants: options.Tenants, verifier: options.Verifier, inspector: options.Inspector,
		ledger: options.Ledger, usage: options.Usage,
		leases: options.Leases, queueSeconds: newQueueMetrics(options.Metrics, options.Gate),
		wording: newWording(options.Catalogue),
		metrics: newMetrics(options.Metrics, options.Gate, options.Clock),
		own:     echo.New(), mark: newMark(), advised: xsync.NewMap[advice, time.Time](), answers: inspect.NewBudget(maxHeldAnswersBytes),
		places: crowd.NewShares(options.MaxRequests),
	}
	if g.places != nil {
		options.Metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "falaj_requests_in_flight", Help: "Admitted requests that have not ended."},
			func() float64 { return float64(g.places.Taken()) }))
	}
	g.scratch.New = func() any { return new(scratch) }
	g.own.Match([]string{http.MethodGet, http.MethodHead}, OwnPrefix+"ready", echo.WrapHandler(http.HandlerFunc(g.Ready)))
	g.routeQuestion(OwnPrefix+"limits", (*exchange).tellLimits)
	g.routeQuestion(OwnPrefix+"usage", (*exchange).tellUsage)
	g.routeQuestion(operationsPath+"*", (*exchange).tellOperation)
	g.routeWebhooks(options.Webhooks)
	return g
}

// Drain makes Ready fail, so that load balancers send no more. Requests are still served, but none
// waits for a slot: each gets its refusal, and can try another replica.
func (g *Gateway) Drain() {
	g.draining.Store(true)
	g.gate.Queues().Drain()
}

// Draining says whether Drain has been called.
func (g *Gateway) Draining() bool { return g.draining.Load() }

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
		g.begin(w, r).serve(next)
	})
}

// serve takes a request from admission to its end.
func (x *exchange) serve(next http.Handler) {
	g, r := x.gateway, x.request
	defer x.finish()
	x.admit()
	x.awaitSlot()
	x.takePlace()
	stayed, looped := x.keepPace(), x.service == nil && g.passedBefore(r)
	var granted *operation
	if x.decision.Reason == enforce.Admitted && stayed && !looped {
		granted = x.reserve()
	}
	x.record()
	switch {
	case x.decision.Reason != enforce.Admitted:
		x.refuse()
	case !stayed:
		x.ticket.ReturnQuota(g.clock.Now())
		x.WriteHeader(http.StatusRequestTimeout) // A caller that only half closed must not read a 200.
	case looped:
		x.ticket.ReturnQuota(g.clock.Now())
		x.Fail(&forward.Failure{Kind: forward.Unreachable, Err: errLoop})
	case granted == nil:
		x.introduce()
		x.pass(next)
	case granted.reservation.Verdict == ledger.Replay:
		granted.replay()
	default:
		x.introduce()
		granted.dispatch(next)
	}
}
