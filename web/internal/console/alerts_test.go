package console

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/notice"
)

// causeAlerts has a tenant refused for five minutes and near its quota, and an address guess keys.
// It returns a loopback server that answers 404 at /gone.
func (s *site) causeAlerts() (chat string) {
	s.Set("plans.free.quota", "30/day")
	key := s.AddTenant("acme", "free")
	must(0, s.Tenants.Revise(s.t.Context(), operator, "acme", func(p tenant.Profile) (tenant.Profile, error) {
		p.Name = "شركة <b>أكمي</b>"
		return p, nil
	}))
	for range 5 {
		for range 24 {
			s.Call(key, http.MethodGet, "/v1/items/1")
			s.Call("wrong", http.MethodGet, "/v1/items/1")
		}
		s.clock.Advance(time.Minute)
	}
	must(0, s.Usage.Fold(s.t.Context()))
	must(0, s.Alerts.Evaluate(s.t.Context()))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone" {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	s.t.Cleanup(server.Close)
	must(s.Deliveries.Allow(s.t.Context(), operator, "127.0.0.1", ""))
	return server.URL
}

func TestAlertPages(t *testing.T) {
	s := newSite(t)
	chat := s.causeAlerts()
	c := s.as("admin", admin)
	firing := c.get("/alerts").is(http.StatusOK, "95 of 120 requests", "has used 83% of its quota", "No channel is set").lacks("<b>")
	c.get(firing.find(`href="(/explain\?[^"]*q=acme)"`)).is(http.StatusOK, "acme")
	c.get(firing.find(`href="(/explain\?[^"]*q=192[^"]*)"`)).is(http.StatusOK, "192.0.2.1")
	c.get(firing.find(`href="(/tenants/acme[^"]*)"`)).is(http.StatusOK)
	s.as("analyst", support).get("/alerts").is(http.StatusOK).lacks("/alerts/acknowledge")
	c.post("/alerts/acknowledge").goesTo("/alerts")
	c.get("/alerts?rule=quota").is(http.StatusOK, "Acknowledged by").lacks("badge danger count", "95 of 120")
	c.post("/alerts/rules/quota", "threshold", "many").is(http.StatusUnprocessableEntity, "from 1 to 100")

	const secret = "T0SECRET"
	add := func(format, target string) reply {
		return c.post("/alerts/channels", "format", format, "language", "en", "target", target).lacks(secret)
	}
	add("slack", chat+"/"+secret).goesTo("/alerts/channels")
	add("slack", chat+"/"+secret).is(http.StatusConflict)
	add("mail", chat+"/"+secret).is(http.StatusUnprocessableEntity, "one e-mail address")
	add("slack", "ops@localhost").is(http.StatusUnprocessableEntity, "Choose e-mail", `value="ops@localhost"`)
	id := s.Deliveries.Channels()[0].ID
	for _, path := range []string{"/alerts/channels", "/webhooks", "/webhooks/destinations/" + id, "/audit"} {
		c.get(path).is(http.StatusOK, chat).lacks(secret)
	}
	add("mail", "ops@localhost").goesTo("/alerts/channels")
	c.get("/alerts").is(http.StatusOK, "No mail server is set")
	c.post("/tenants/acme/settings", "contact", "a@localhost, b@localhost", "plan", "free").is(http.StatusUnprocessableEntity, "one e-mail address")
	c.post("/tenants/acme/settings", "contact", "billing@localhost", "plan", "free").goesTo("/tenants/acme/settings")
	c.get("/tenants/acme/settings").is(http.StatusOK, "billing@localhost", "No mail server is set")
}

func TestEveryAlertIsWorded(t *testing.T) {
	s := newSite(t)
	for _, language := range locales.Languages() {
		writer := notice.Writer{Printer: s.Catalogue.Printer(language), Policy: s.Gate.Live().Policy}
		for _, terms := range alert.Rules() {
			for _, facts := range []alert.Facts{{}, {Class: "sms", Classes: []string{"sms"}}, {Tenant: "acme"}} {
				for _, facts.Exhausted = range []bool{false, true} {
					if facts.Tenant == "" && terms.Rule == alert.Quota {
						continue
					}
					if strings.Contains("route_refused discrepancy uncertain_old failed_credentials", string(terms.Rule)) {
						facts.Count = 2
					}
					w := writer.Words(&alert.Alert{Rule: terms.Rule, Facts: facts})
					if text := w.Title + w.Detail + w.Advice + w.Action; strings.Contains(text, locales.MissingMark) || strings.Contains(text, "<no value>") {
						t.Errorf("%s in %s: %s", terms.Rule, language, text)
					}
				}
			}
		}
	}
}

func TestBrowserAlerts(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		chat := s.causeAlerts()
		b.Visit(s.signInURL("admin", admin, "/alerts"))
		b.Follow("main .card form button")
		s.shows(b, `nav a[href="/alerts"] .count`, "2")
		b.Check("alerts")

		b.Visit(s.URL + "/alerts/channels")
		for _, path := range []string{"/ok", "/gone"} {
			b.Fill("[name=target]", chat+path)
			b.Follow(mainButton)
			s.clock.Advance(time.Millisecond) // orders them
		}
		b.Follow(`tbody tr:first-child [action$="/test"] button`)
		s.shows(b, ".notice.good", p.Text("alerts.channels.tested", nil))
		b.Follow(`tbody tr:last-child [action$="/test"] button`)
		s.shows(b, "[role=alert]", "404")
		b.Check("alert-channels")
		b.Click("tbody tr:last-child [popovertarget]")
		b.Follow("tbody tr:last-child dialog .primary")
		s.shows(b, ".notice.good", p.Text("alerts.channels.removed", nil))

		b.Visit(s.URL + "/alerts/rules")
		b.Click("tbody tr:last-child [popovertarget]")
		b.Fill("tbody tr:last-child [name=threshold]", "٩٠٪")
		b.Follow("tbody tr:last-child dialog .primary")
		s.shows(b, "tbody tr:last-child", "90%")
		b.Follow("tbody tr:last-child [name=off]")
		b.Check("alert-rules")
		must(0, s.Alerts.Evaluate(s.t.Context()))
		b.Visit(s.URL + "/alerts/resolved")
		s.shows(b, "tbody", "83%")
		b.Check("alerts-resolved")
	})
}
