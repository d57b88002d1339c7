package console

import (
	"net/http"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

const (
	policySubmit  = ".action-bar .primary"
	policyPublish = "[name=do][value=publish]"
)

func policyInput(name string) string { return `[name="` + name + `"]` }

// policyTraffic gives the policy more to show, and three tenants some minutes of calls.
func (s *site) policyTraffic() (busiestKey string) {
	s.Set("classes.reads.owner", "فريق المنصة", "classes.reads.limits.tenant.rate", "30/min", "classes.reads.limits.user.rate", "20/min",
		"classes.reports.owner", "data@example.com", "classes.reports.mode", "observe", "deployment.limits.deployment.rate", "2000/s")
	keys := map[string]int{}
	for _, each := range []struct {
		tenant.Profile
		perMinute int
	}{
		{tenant.Profile{ID: "sample-shop", Name: "متجر تجريبي", Plan: "free"}, 18},
		{tenant.Profile{ID: "sample-clinic", Plan: "pro"}, 20},
		{tenant.Profile{ID: "sample-freight", Name: "Sample Freight", Plan: "free"}, 28},
	} {
		must(s.Tenants.Create(s.t.Context(), operator, each.Profile))
		busiestKey = s.AddKey(each.ID, "")
		keys[busiestKey] = each.perMinute
	}
	for range 3 {
		for key, calls := range keys {
			s.policyCalls(key, calls)
		}
		s.clock.Advance(time.Minute)
	}
	return busiestKey
}

func TestBrowserEditReviewPublishAndRestore(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.policyTraffic()
		b.Visit(s.signInURL("admin@example.com", admin, "/policy"))
		b.Check("policy")
		b.Follow(`a[href="/policy/classes/reads"]`)
		b.Check("policy-class")
		b.Follow(".page-header .primary")
		b.Fill(policyInput("limits.tenant.rate"), "١٠")
		b.WaitText(".echo", phrase.Rate(p, policyrecord.Rate{Units: 10, Period: time.Minute}))
		b.Fill(policyInput("limits.user.burst"), "many")
		b.Fill(policyInput("plans.pro.tenant.burst"), "80")
		if status := b.Follow(policySubmit); status != http.StatusUnprocessableEntity {
			s.t.Fatalf("a burst in words gave %d", status)
		}
		b.Check("policy-form")

		s.Set("classes.reads.limits.tenant.rate", "45/min")
		b.Fill("[aria-invalid]", "")
		b.Follow(policySubmit)
		b.Check("policy-conflict")
		b.Click("[value=mine]")
		b.Follow(policySubmit)
		s.shows(b, ".answer", p.Count("editor.impact.worse", 2, nil))
		b.Fill(policyInput("note"), "حماية قاعدة البيانات")
		b.Check("policy-review")
		b.Follow(policyPublish)
		s.policyHas("classes.reads.limits.tenant.rate", "10/min", "classes.reads.plans.pro.tenant.burst", "80")

		b.Visit(s.URL + "/policy/versions")
		s.shows(b, "tbody tr", "حماية قاعدة البيانات")
		b.Check("policy-versions")
		b.Follow(`a[href="/policy/versions/2"]`)
		b.Check("policy-version")
		b.Follow(".page-header .primary")
		b.Follow(policyPublish)
		s.policyHas("classes.reads.limits.tenant.rate", "30/min", "classes.reads.plans.pro.tenant.burst", "50")

		b.Follow(`.tabs a[href="/policy/test"]`)
		b.Fill(policyInput("path"), "/v1/items")
		b.Fill(policyInput("tenant"), "sample-clinic")
		b.Follow(".filters .primary")
		s.shows(b, ".card", phrase.Rate(p, policyrecord.Rate{Units: 600, Period: time.Minute}))
		b.Check("policy-tester")
		s.tourApproval(b, p)
	})
}

func TestBrowserDraftAndTrialWithoutScripts(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		key := s.policyTraffic()
		b.Scripts(false)
		b.Visit(s.signInURL("admin@example.com", admin, "/policy/new/classes"))
		b.Fill(policyInput("name"), "search")
		b.Fill(policyInput("routes"), "GET /v1/search")
		b.Fill(policyInput("limit"), "limits.key")
		b.Follow("[value=add]")
		b.Fill(policyInput("limits.key.rate"), "3/10min")
		b.Follow("noscript button")
		s.shows(b, "fieldset:last-of-type .echo", phrase.Rate(p, policyrecord.Rate{Units: 3, Period: 10 * time.Minute}))
		b.Follow(policySubmit)
		b.Follow("[value=draft]")

		b.Follow(`a[href="/policy/drafts/1/records"]`)
		b.Follow(`a[href="/policy/plans/free/edit?draft=1"]`)
		b.Fill(policyInput("limits.tenant.rate"), "4")
		b.Follow(policySubmit)
		b.Follow(`a[href="/policy/drafts/1/trial"]`)
		b.Follow(".empty .primary")
		s.policyCalls(key, 7)

		b.Scripts(true)
		b.Visit(s.URL + "/policy/drafts/1/trial")
		s.shows(b, ".stat.danger .figure", "3")
		b.Check("policy-trial")
		b.Visit(s.URL + "/policy/drafts")
		b.Check("policy-drafts")
		b.Follow("tbody a")
		b.Check("policy-draft")
		b.Follow(policyPublish)
		s.policyHas("classes.search.limits.key.rate", "3/10min", "plans.free.limits.tenant.rate", "4/h")
		b.Follow(`a[href="/policy/deployment/edit"]`)
		b.Click("section > details > summary")
		b.Check("policy-deployment-form")
	})
}

func TestBrowserIdentityAndBounds(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.Set("classes.reports.routes", "POST /v1/reports note=Scans a year of orders.\nPOST /v1/reports host=app.example.com credential=cookie",
			"classes.reports.limits.field.from", "body.phone", "classes.reports.limits.field.rate", "3/10min", "classes.reports.exempt", "ip")
		b.Visit(s.signInURL("admin@example.com", admin, "/policy/identity/edit"))
		b.Click(".groups summary")
		for name, typed := range map[string]string{
			"jwks_url": s.policyProvider() + "/keys", "issuer": "https://id.example.com", "audience": "api", "tenant_claim": "org_id",
		} {
			b.Fill(policyInput("jwt."+name), typed)
		}
		b.Follow(policySubmit)
		b.Follow(policyPublish)
		b.Check("policy-identity")

		b.Visit(s.URL + "/policy/classes/reports/edit")
		b.Click(".groups summary")
		b.Fill(policyInput("bounds.body"), "٢")
		b.Click("[name=exempt][value=plan]")
		b.Check("policy-bounds-form")
		b.Follow(policySubmit)
		s.shows(b, ".notice", p.Text("editor.review.warnings", nil))
		b.Check("policy-warnings")
		b.Follow(policyPublish)
		b.Check("policy-bounds")
		s.policyHas("identity.jwt.audience", "api", "classes.reports.bounds.body", "2MB", "classes.reports.exempt", "ip\nplan")
	})
}

func TestBrowserSpending(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.Set("deployment.currency", "SAR", "plans.free.quota", "20000/month", "plans.free.budget", "20/month", "plans.pro.budget", "200/month",
			"plans.pro.quota", "2000000/month", "plans.pro.quota_mode", "soft", "classes.chat.routes", "POST /v1/chat/completions",
			"classes.chat.spend.models", "small-* input=0.5625 output=2.25 cache_read=0.28125", "classes.chat.spend.release_on", "4xx 503")
		b.Visit(s.signInURL("admin@example.com", admin, "/policy/classes/chat/edit"))
		b.Click(".card:has([name=billing]) summary")
		b.Fill(policyInput("spend.budget"), "٥٠٠")
		b.Fill(policyInput("spend.models"), "small-* input=0.5625 output=2.25\nlarge-4.1 input=7.50 output=30 max_output=4096")
		b.Check("policy-spend-form")
		b.Follow(policySubmit)
		b.Check("policy-spend-review")
		b.Follow(policyPublish)
		b.Check("policy-spend")
		s.policyHas("classes.chat.spend.budget", "500.00/month")

		b.Visit(s.URL + "/policy/plans/free/edit")
		b.Fill(policyInput("quota"), "30,000")
		b.Check("policy-plan-form")
		b.Follow(policySubmit)
		b.Follow(policyPublish)
		s.shows(b, "main", phrase.Quota(p, policyrecord.Quota{Units: 30_000, Per: policyrecord.Monthly}))
		b.Check("policy-plans")
	})
}
