package gateway

import (
	"encoding/json"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce"
)

// routeQuestion serves a path under OwnPrefix that only reads.
func (g *Gateway) routeQuestion(path string, answer func(*exchange)) {
	g.own.Match([]string{http.MethodGet, http.MethodHead}, path, echo.WrapHandler(g.forCaller(answer)))
	g.own.OPTIONS(path, g.allowPreflight)
}

// allowPreflight answers what a page must ask before it sends a credential. Here there is no
// upstream to do so.
func (g *Gateway) allowPreflight(c echo.Context) error {
	header := c.Response().Header()
	shareRefusal(header, first(c.Request().Header, "Origin"), g.gate.Live().Policy.Deployment.CORSOrigins)
	header.Set("Access-Control-Allow-Headers", "Authorization, X-API-Key, Falaj-Tenant, Content-Type")
	header.Set("Cache-Control", "no-store")
	return c.NoContent(http.StatusNoContent)
}

// forCaller serves one of the gateway's own routes to a verified caller, spending nothing. Anyone
// else is refused as usual, whatever the policy lets through to the upstream.
func (g *Gateway) forCaller(serve func(*exchange)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x, live := g.begin(w, r), g.gate.Live()
		defer x.finish()
		x.locate(live)
		x.arrived = g.clock.Now()
		x.identify(live)
		if x.decision = g.gate.Verify(r.Context(), x.arrived, &x.asked, &x.ticket); x.decision.Reason != enforce.Admitted {
			x.id = g.history.Record(x.arrived, &x.decision)
			g.metrics.decided(&x.decision)
			x.refuse()
			return
		}
		if x.decision.Wait = g.questions.count(x.arrived, x.asked.Caller.Tenant.ID); x.decision.Wait > 0 {
			x.decision.Reason = askedTooOften
			x.refuse()
			return
		}
		x.answered = true
		serve(x)
	})
}

func (x *exchange) tell(answer any) {
	x.setAnswerHeaders()
	_ = json.NewEncoder(x.ResponseWriter).Encode(answer) // A caller who has left needs no answer.
}

// setAnswerHeaders sets those that every answer of the gateway's own routes has.
func (x *exchange) setAnswerHeaders() {
	header := x.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Cache-Control", "no-store")
	shareRefusal(header, first(x.request.Header, "Origin"), x.asked.Version.Policy.Deployment.CORSOrigins)
}

// unavailable answers a question for which a store is needed that is down.
func (x *exchange) unavailable() {
	x.decision.Reason = enforce.AdmissionUnavailable
	x.id = x.gateway.history.Record(x.arrived, &x.decision)
	x.refuse()
}

// ledgerUnavailable is unavailable for a question that the ledger answers.
func (x *exchange) ledgerUnavailable() {
	x.ticket.RefuseForLedger(x.arrived, x.asked.Version, &x.decision)
	x.unavailable()
}
