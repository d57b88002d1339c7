package console

import (
	"net/http"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

// outgrowPlan has three tenants of the plan free ask for 12, 7 and 1 reads a minute, on each of
// three days. The last two lie within 24 hours, and the first two tenants exhaust their quota.
func (s *site) outgrowPlan() {
	s.Set("plans.free.quota", "175/month")
	keys := map[string]int{s.AddTenant("acme", "free"): 12, s.AddTenant("globex", "free"): 7, s.AddTenant("initech", "free"): 1}
	for _, minutes := range []int{2, 17, 17} {
		s.Time.Advance(22 * time.Hour)
		for range minutes {
			s.Time.Advance(time.Minute)
			for key, times := range keys {
				for range times {
					s.Call(key, http.MethodGet, "/v1/items/1")
				}
			}
		}
	}
	s.Call("", http.MethodGet, "/v1/items")
}

func TestAdviceSaysWhatItLacks(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	c.get("/advice").is(http.StatusOK, "No limit can be suggested yet", "Active tenants: 0 of the 3 needed.")
	c.get("/advice/refusals").is(http.StatusOK, "Nothing was refused")
	c.get("/advice/refusals?from=soon").is(http.StatusUnprocessableEntity, `value="soon"`)
	c.get("/advice/upgrades").is(http.StatusOK, "No customer has outgrown its plan")
	c.get("/advice/quotas").is(http.StatusOK, "No plan has a quota")
	c.post("/advice/draft", "class", "reads", "plan", "free").is(http.StatusConflict, "no change to suggest")
}

func TestAdviceLinksToRefusalsAndOnlyAdminsDraft(t *testing.T) {
	s := newSite(t)
	s.outgrowPlan()
	analyst := s.as("analyst", support)
	analyst.get("/advice").is(http.StatusOK, "15 a minute", "The p95 of demand is 7 a minute.").lacks("/advice/draft")
	analyst.post("/advice/draft", "class", "reads", "plan", "free").is(http.StatusForbidden)
	link := analyst.get("/advice/refusals?last=7d").is(http.StatusOK, "GET /v1/items/{id}").find(`href="(/rejections\?code=rate_limited[^"]*tenant=globex[^"]*)"`)
	analyst.get(link).is(http.StatusOK, "globex", "/explain").lacks("/tenants/acme")
	analyst.get("/advice/upgrades").is(http.StatusOK, "Met its rate of 5 a minute for reads on 3 of the last 7 days.", "Is on course for 186 by")
	analyst.get("/advice/quotas").is(http.StatusOK, "By day 5 of the period")
}

func TestBrowserAdvice(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.outgrowPlan()
		b.Visit(s.signInURL("admin", admin, "/advice/refusals"))
		b.Check("advice-refusals")
		for _, tab := range []string{"upgrades", "quotas"} {
			b.Follow(`.tabs a[href="/advice/` + tab + `"]`)
			b.Check("advice-" + tab)
		}
		b.Follow(`.tabs a[href="/advice"]`)
		b.Click("details summary")
		b.Check("advice-limits")
		b.Follow(`form[action="/advice/draft"] button`)
		s.shows(b, "body", p.Text("advice.draft_note", locales.Args{"Class": "reads"}))
		if draft := must(s.Publisher.Draft(s.t.Context(), 1)); b.Path() != "/policy/drafts/1" || draft.Settings["classes.reads.plans.free.tenant.rate"].Text != "15/min" {
			s.t.Errorf("%s shows the draft %v", b.Path(), draft.Settings)
		}
	})
}
