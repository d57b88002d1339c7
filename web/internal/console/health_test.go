package console

import (
	"net/http"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

// strain plays an hour in which a signal lowers reads twice, and ends with the circuit open. It
// returns the id of a request that only the lowered limit refused.
func (s *site) strain() (requestID string) {
	keys := []string{s.AddTenant("sample-shop", "pro"), s.AddTenant("sample-clinic", "pro")}
	for minute := range 50 {
		cpu := 40.0
		if minute >= 12 && minute < 19 || minute >= 47 {
			cpu = 91.5
		}
		if err := s.Adapter.Report(s.t.Context(), s.clock.Now(), "cpu", cpu); err != nil {
			s.t.Fatal(err)
		}
		s.clock.Advance(time.Minute)
		s.Adapter.Round(s.t.Context())
		for range 51 {
			if answer := s.Call(keys[0], "GET", "/v1/items/1"); answer.Code == http.StatusServiceUnavailable {
				requestID = answer.Header().Get("Falaj-Request-Id")
			}
		}
	}
	s.clock.Advance(40 * time.Second)
	s.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }
	for i := range 44 {
		s.Call(keys[i%2], "GET", "/v1/items/1")
	}
	return requestID
}

func TestBrowserAdaptiveLimits(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.Set("deployment.breaker", "true")
		b.Visit(s.signInURL("admin@example.com", admin, readsForm))
		b.Fill("[name=signal]:not([type=hidden])", "cpu")
		b.Follow("[name=do][value=edit]")
		b.Click("details:has([name=adaptive]) summary")
		b.Fill(policyInput("adaptive"), "true")
		b.Fill(policyInput("objective.p95"), "1")
		b.Fill(policyInput("adaptive.min"), "٠٫٦")
		b.Fill(policyInput("adaptive.signals.cpu.high"), "80")
		b.Fill(policyInput("adaptive.signals.cpu.low"), "60")
		b.Check("adaptive-form")
		b.Follow(policySubmit)
		b.Check("adaptive-review")
		b.Follow(policyPublish)
		s.policyHas("classes.reads.adaptive.min", "0.6", "classes.reads.adaptive.signals.cpu.high", "80")

		requestID := s.strain()
		b.Visit(s.URL + healthURL)
		s.shows(b, "main", p.Text("health.circuit.open", nil))
		b.Click("main details summary")
		b.Check("health")
		b.Visit(s.URL + "/explain?q=" + requestID)
		b.Check("adaptive-explain")
	})
}

func TestHealthPages(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	c.get(healthURL).is(http.StatusOK, "No class adapts to load", "No upstream has a circuit breaker")

	c.edit(readsForm, "adaptive.min", "0.7").is(http.StatusUnprocessableEntity, "adaptive limits are off").besideField("adaptive.min")
	c.edit(readsForm, "signal", "cpu load").is(http.StatusUnprocessableEntity, `value="cpu load"`)
	c.edit(readsForm, "adaptive", "true", "signal", "cpu", "adaptive.signals.cpu.high", "80").
		is(http.StatusUnprocessableEntity).besideField("adaptive.signals.cpu.low")
	c.publish(c.edit(readsForm, "adaptive", "true", "signal", "cpu", "adaptive.signals.cpu.high", "80", "adaptive.signals.cpu.low", "60").is(http.StatusOK, "May loosen"))
	c.publish(c.edit("/policy/deployment/edit", "deployment.breaker", "true", "deployment.signals.cpu.stale", "5m").is(http.StatusOK, locales.Isolate("cpu")+": Stale after"))
	s.policyHas("deployment.signals.cpu.stale", "5m", "classes.reads.adaptive.signals.cpu.low", "60")
	c.get(healthURL).is(http.StatusOK, "None yet", "PUT /api/v1/signals/cpu", "Closed: requests pass")

	c.edit("/policy/deployment/edit", "signal", "pool", "deployment.signals.pool.stale", "5m").is(http.StatusOK, "No class reads the signal")

	requestID := s.strain()
	c = s.as("analyst", support)
	c.get("/policy/classes/reads").is(http.StatusOK, "Limits are lowered to", "cpu read 91.5", "1 → 1.05", "Open: requests get 503", "circuit has been open since")
	c.get("/policy/classes/reports").is(http.StatusOK, "Open: requests get 503").lacks("Steps and their reasons")
	c.get("/explain?q="+requestID).is(http.StatusOK, "Load had lowered a limit", "Each tenant, lowered to", "against a high mark of 80")
	c.get("/rejections?code=upstream_unavailable").is(http.StatusOK, "Circuit open", "sample-clinic")
	c.get("/explain?q=sample-clinic").is(http.StatusOK, "Its circuit was open")
}
