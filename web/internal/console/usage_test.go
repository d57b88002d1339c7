package console

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/explain"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

// The amounts are beyond 32 bits of millionths.
const usagePolicy = `
deployment: {name: sa-riyadh, timezone: Asia/Riyadh, currency: SAR, upstream: "http://127.0.0.1:9000"}
plans: {pro: {quota: 8/month, budget: 30000/month, limits: {tenant: {rate: 1000/h}}}}
classes:
  reads: {routes: [GET /items]}
  sms: {routes: [POST /sms], spend: {reserve: 9000, idempotency: required}}
  voice: {routes: [POST /voice], spend: {reserve: 2, budget: 3/day}}
`

type usageSite struct {
	*site
	key string
}

func newUsageSite(t *testing.T) usageSite {
	s := usageSite{site: newSiteWith(t, usagePolicy)}
	must(s.Tenants.Create(t.Context(), operator, tenant.Profile{ID: "noor", Name: "مؤسسة النور للتجارة", Plan: "pro"}))
	s.key = s.AddKey("noor", "")
	s.Upstream = func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Falaj-Cost", r.Header.Get("Cost")) }
	return s
}

// pay returns the request's id. A cost that is no amount leaves the operation uncertain.
func (s usageSite) pay(path, id, cost string) string {
	return s.Call(s.key, "POST", path, "Idempotency-Key", id, "Cost", cost).Header().Get("Falaj-Request-Id")
}

func TestQuotasAndBudgetsAreExplainedAfterARestart(t *testing.T) {
	s := newUsageSite(t)
	s.pay("/sms", "a", "12345.67")
	s.pay("/sms", "b", "unknown")
	first := s.pay("/sms", "c", "1")
	s.pay("/voice", "d", "2")
	second, shared, retry := s.pay("/sms", "c", "1"), s.pay("/voice", "e", "2"), s.pay("/sms", "b", "1")
	var quota string
	for range 6 {
		quota = s.Call(s.key, "GET", "/items").Header().Get("Falaj-Request-Id")
	}
	if near := must(s.History.Nearest(t.Context(), 5)); len(near) > 0 {
		t.Errorf("a quota passes for a full rate: %+v", near)
	}
	p, plain := s.Catalogue.Printer(locales.English), strings.NewReplacer("\u00a0", " ").Replace
	if answer := explainID(s, first); !strings.Contains(plain(answer.Narrate(p).Lead.Text(p)), "Uncertain operations now hold SAR 9,000.00") ||
		strings.Contains(answer.Reply(p), "Uncertain") {
		t.Errorf("staff alone should read of the hold:\n%s\n%s", answer.Narrate(p).Lead.Text(p), answer.Reply(p))
	}
	s.Set("deployment.currency", "KWD", "plans.pro.quota", "100/day")
	s.Restart()
	if lead := explainID(s, first).Narrate(p).Lead.Text(p); strings.Contains(lead, "Uncertain") {
		t.Errorf("a hold in riyals counts against a budget in dinars: %s", lead)
	}
	for _, c := range []struct{ id, answer, reply, secret string }{
		{first, "SAR 8,654.33 was left of SAR 30,000.00. The first request to be refused needed SAR 9,000.00. " +
			"That period runs until 1 Feb 2027, 00:00.", "SAR 8,654.33", "Uncertain"},
		{second, "SAR 8,652.33 was left", "SAR 8,652.33", "Uncertain"},
		{shared, "budget for the class voice, which all callers share, not the customer's. SAR 1.00 was left of SAR 3.00", "unavailable on our side", "SAR"},
		{retry, "outcome was unknown", "do not send it again", "SAR"},
		{quota, "The quota was 8 a month. That period runs until 1 Feb 2027, 00:00.", "8 a month", "Retry-After"},
	} {
		answer := explainID(s, c.id)
		if lead, reply := plain(answer.Narrate(p).Lead.Text(p)), plain(answer.Reply(p)); !strings.Contains(lead, c.answer) ||
			!strings.Contains(reply, c.reply) || strings.Contains(reply, c.secret) {
			t.Errorf("want %q and %q without %q, got:\n%s\n%s", c.answer, c.reply, c.secret, lead, reply)
		}
	}
}

func explainID(s usageSite, id string) *explain.Answer {
	return must(explain.Ask(s.t.Context(), s.Node, must(explain.Read(s.t.Context(), s.Node, id, ""))))
}

func TestAReplyKeepsHiddenCosts(t *testing.T) {
	s := newUsageSite(t)
	s.Set("classes.voice.spend.disclose", "false")
	s.pay("/sms", "a", "25000")
	if reply := explainID(s, s.pay("/sms", "b", "1")).Reply(s.Catalogue.Printer(locales.English)); strings.Contains(reply, "SAR") || !strings.Contains(reply, "budget") {
		t.Error(reply)
	}
}

func TestEveryReasonHasItsWords(t *testing.T) {
	s := newSite(t)
	for _, language := range locales.Languages() {
		for _, code := range rejections.Reasons() {
			for _, prefix := range []string{"reason.", "explain.reply.cause.", "explain.reply.advice."} {
				if !s.Catalogue.Printer(language).Has(prefix + string(code)) {
					t.Errorf("%s lacks %s%s", language, prefix, code)
				}
			}
		}
	}
}

func TestALedgerOutageIsShownAndExplained(t *testing.T) {
	s := newUsageSite(t)
	c := s.as("support", support)
	s.Set("plans.pro.limits.tenant.rate", "", "plans.pro.quota", "", "classes.sms.limits.tenant.concurrency", "5")
	s.DiskFails.Store(true)
	id := s.pay("/sms", "a", "1")
	c.get("/usage").is(http.StatusOK, "The ledger has been down since")
	c.get("/explain?q="+id).is(http.StatusOK, "The cause was our ledger")
	question := s.Call(s.key, "GET", "/.falaj/usage")
	if question.Code != http.StatusServiceUnavailable {
		t.Errorf("/.falaj/usage gave %d", question.Code)
	}
	c.get("/explain?q="+question.Header().Get("Falaj-Request-Id")).is(http.StatusOK, "The cause was our ledger", "Ledger down", "a fault on our side")
}

func TestUsageInABrowser(t *testing.T) {
	for _, language := range locales.Languages() {
		t.Run(string(language), func(t *testing.T) {
			s, b := newUsageSite(t), browsertest.Start(t)
			p := s.Catalogue.Printer(language)
			s.pay("/sms", "order-1", "120.50")
			s.pay("/sms", "order-2", "pending")
			s.Time.Advance(33 * 24 * time.Hour)
			must(s.Ledger.Settle(t.Context(), operator, "noor", "order-2", 75_250_000, ledger.Resolution{Note: "late"}))
			s.pay("/sms", "order-3", "12345.67")
			s.pay("/sms", "order-4", "unknown")
			s.Call(s.key, "GET", "/items")
			refused := s.pay("/sms", "order-5", "1")
			s.pay("/voice", "call-1", "2")
			s.pay("/voice", "call-2", "2")

			b.Visit(s.URL + "/sign-in?lang=" + string(language))
			b.Visit(s.signInURL("support", support, "/usage"))
			s.shows(b, ".stats", "12,422.92")
			b.Check("usage")
			b.Fill("[name=month]", "٢٠٢٧-٠١")
			b.Follow(".filters button")
			s.shows(b, "tbody tr", p.Text("usage.closed", nil))
			file := browsertest.Eval[string](b, `fetch(document.querySelector('[href^="/usage.csv"]').href).then((r) => r.text())`)
			if !strings.Contains(file, "مؤسسة النور للتجارة") || !strings.Contains(file, ",120.50,SAR") {
				t.Error(file)
			}
			b.Follow("tbody a")
			s.shows(b, "main", "8,652.33")
			s.shows(b, "main", "order-2")
			b.Check("tenant-usage")
			b.Visit(s.URL + "/explain?q=" + refused)
			b.Check("explain-budget")
			b.Follow(`main a[href^="/spending/operations"]`)
			s.shows(b, "main", "order-4")
			b.Visit(s.URL + "/rejections?code=capacity_exhausted")
			s.shows(b, ".card > .table tbody tr", p.Text("reason."+history.LabelSharedBudget, nil))
		})
	}
}

func TestAMonthThatCannotBeRead(t *testing.T) {
	c := newSite(t).as("support", support)
	c.get("/usage?month=January").is(http.StatusUnprocessableEntity, "such as 2027-01", `value="January"`).lacks("/usage.csv")
	c.get("/usage?month=2020-01").is(http.StatusOK, "Nothing to bill")
}
