package gateway

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// Admitted is what a service's handler knows of its request's admission. It is the request's
// context, and stays valid after the request has ended.
type Admitted struct {
	context.Context
	// Tenant is nil for a caller who proved none.
	Tenant          *tenant.Tenant
	User, Class, ID string
	Test            bool
	// cost is what the handler reported, as Falaj-Cost would say it.
	cost atomic.Pointer[string]
}

type admittedKey struct{}

// Value implements context.Context.
func (a *Admitted) Value(key any) any {
	if key == (admittedKey{}) {
		return a
	}
	return a.Context.Value(key)
}

// AdmittedIn returns nil unless the context comes from a request that Embed handed on.
func AdmittedIn(ctx context.Context) *Admitted {
	admitted, _ := ctx.Value(admittedKey{}).(*Admitted)
	return admitted
}

// ReportCost takes the place of Falaj-Cost, until the handler returns.
func (a *Admitted) ReportCost(cost string) { a.cost.Store(&cost) }

// reportedCost is empty if the handler reported none, or is behind a proxy hop.
func (x *exchange) reportedCost() string {
	if x.service != nil {
		if cost := x.service.admitted.cost.Load(); cost != nil {
			return *cost
		}
	}
	return ""
}

// embedded is an exchange with a handler of this process. Its parts are one allocation.
type embedded struct {
	exchange exchange
	admitted Admitted
	request  http.Request
	next     http.Handler
	// received is the request as the server and the outer middleware hold it.
	received *http.Request
	// readBy is when the server's own ReadTimeout ends; zero until a deadline is first set.
	readBy time.Time
}

// Embed admits a request to a handler of this process. Unlike Wrap, it leaves the request as the
// service would otherwise see it, but for the Falaj-* headers.
func (g *Gateway) Embed(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if strings.HasPrefix(r.URL.Path, OwnPrefix) {
		g.own.ServeHTTP(w, r)
		return
	}
	e := &embedded{next: next, received: r}
	e.admitted.Context = r.Context()
	e.request = *r.WithContext(&e.admitted)
	x := &e.exchange
	x.ResponseWriter, x.gateway, x.request, x.service, x.scratch = w, g, &e.request, e, g.scratch.Get().(*scratch)
	x.serve(e)
}

func (e *embedded) introduce() {
	x, a := &e.exchange, &e.admitted
	identity.RemoveOwnFields(x.request, x.extensions)
	x.setIdentity(x.request.Header)
	a.Tenant, a.Test = x.asked.Caller.Tenant, x.asked.Caller.Test
	a.User, a.Class, a.ID = x.decision.User, x.decision.Class, x.id
}

// ServeHTTP does for the service's handler what the forwarder does by itself.
func (e *embedded) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The server removes an upload's temporary files, and tracing reads the pattern, by its own request.
	defer func() { e.received.MultipartForm, e.received.Pattern = r.MultipartForm, r.Pattern }()
	e.next.ServeHTTP(w, r)
	x := &e.exchange
	granted, isOperation := w.(*operation)
	switch begun := x.answered || isOperation && granted.upstreamStatus != 0; {
	case !begun && x.outOfTime(): // It gave up with its context, which must not read as an empty 200.
		w.(forward.Exchange).Fail(&forward.Failure{Kind: forward.TimedOut, Sent: true, Err: errAnswerCut})
	case x.cut && !x.replaced && !isOperation:
		panic(http.ErrAbortHandler) // A part of an answer must not pass for the whole.
	}
}

// keepOuter notes the answer's header as the service's own middleware left it, such as with the
// Content-Encoding that it will apply.
func (x *exchange) keepOuter() {
	if x.service != nil && x.outer == nil {
		x.outer = x.Header().Clone()
	}
}

// handlersHeader is the answer's header without what keepOuter noted.
func (x *exchange) handlersHeader() http.Header {
	if len(x.outer) == 0 {
		return x.Header()
	}
	own := maps.Clone(x.Header())
	maps.DeleteFunc(own, func(name string, values []string) bool { return slices.Equal(values, x.outer[name]) })
	return own
}

// resetHeader forgets the handler's answer, for a refusal to take its place.
func (x *exchange) resetHeader() {
	clear(x.Header())
	maps.Copy(x.Header(), x.outer)
}

// withinServers keeps a deadline on the body, or the lifting of one, within the service's ReadTimeout.
func (e *embedded) withinServers(deadline time.Time) time.Time {
	server, _ := e.admitted.Context.Value(http.ServerContextKey).(*http.Server)
	if server == nil || server.ReadTimeout <= 0 {
		return deadline
	}
	if e.readBy.IsZero() {
		e.readBy = time.Now().Add(server.ReadTimeout)
	}
	if deadline.IsZero() || deadline.After(e.readBy) {
		return e.readBy
	}
	return deadline
}

type vouchedKey struct{}

// Vouch returns a context whose request the service itself has verified.
func Vouch(ctx context.Context, proof *identity.Proof) context.Context {
	return context.WithValue(ctx, vouchedKey{}, proof)
}

// vouched returns nil unless the service has verified the caller.
func (x *exchange) vouched() *identity.Proof {
	proof, _ := x.request.Context().Value(vouchedKey{}).(*identity.Proof)
	return proof
}

var errInvalidTenant = errors.New("an id is printable ASCII with no space, slash or brace")

// judgeVouched is identity.Verifier.Verify for a caller whom the service has verified.
func (x *exchange) judgeVouched(proof *identity.Proof, askedFor string) identity.Outcome {
	switch {
	case !policyrecord.ValidID(proof.Tenant):
		x.gateway.advise(advice{text: "the service named a tenant that cannot be one, so the request counts as unverifiable"}, "cause", errInvalidTenant)
		return identity.Down
	case askedFor != "" && askedFor != proof.Tenant:
		return identity.Mismatch
	}
	return identity.Verified
}
