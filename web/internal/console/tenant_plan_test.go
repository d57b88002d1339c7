package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

func TestTenantDowngrade(t *testing.T) {
	const settings = "/tenants/acme/settings"
	s := newSite(t)
	key, c := s.AddTenant("acme", "pro"), s.as("admin", admin)
	c.get(settings).is(http.StatusOK, "1 Jan 2027 to 31 Jan 2027", "(current)", "(from 1 Feb 2027)")
	opened := c.get(settings)
	c.post(settings, "plan", "free", "billing_day", "15").goesTo(settings)
	c.get("/tenants").is(http.StatusOK, "from 15 Jan 2027")
	s.as("support", support).get("/tenants/acme").is(http.StatusOK, "on 15 Jan 2027").lacks("Downgrade now")
	if got := s.readItems(key, 10); got != 10 {
		t.Errorf("while the downgrade waits, %d requests were admitted", got)
	}

	// A page opened before the downgrade does not undo it.
	c.submit(opened, "name", "Acme").goesTo(settings)
	c.post(settings + "/plan/cancel").goesTo(settings)
	c.get(settings).is(http.StatusOK).lacks("moves to the plan")
	c.post(settings+"/plan/force").is(http.StatusNotFound, "no scheduled downgrade")
	c.post(settings, "plan", "free", "billing_day", "soon").is(http.StatusUnprocessableEntity, "a day of the month")
	c.post(settings, "plan", "free").goesTo(settings)
	c.post(settings + "/plan/force").goesTo(settings)
	if got := s.readItems(key, 1); got != 0 {
		t.Error("the forced downgrade is not in force")
	}
	c.get("/tenants/acme/audit").is(http.StatusOK, "Downgrade scheduled", "Takes effect", "15 Jan 2027", "cancelled", "applied early")
}

func TestServicesAreMarkedAndFiltered(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "")
	c := s.as("admin", admin)
	c.post("/tenants", "id", "indexer", "kind", "service", "plan", "pro", "billing_day", "9").goesTo("/tenants/indexer/keys")
	c.get("/tenants?kind=service").is(http.StatusOK, "/tenants/indexer", ">Internal service</span>").lacks("/tenants/acme")
	c.get("/tenants?kind=customer").is(http.StatusOK, "/tenants/acme").lacks("/tenants/indexer")
	c.get("/tenants/indexer/settings").is(http.StatusOK, "(at once)").lacks("(from", "31 Jan")
}

func TestTenantTestKeys(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "pro")
	c := s.as("admin", admin)
	c.get("/tenants/acme").is(http.StatusOK).lacks("Test keys")
	key := c.post("/tenants/acme/keys", "name", "trial", "test", "true").is(http.StatusOK, "New test key").copyable()
	if got := s.readItems(key, 3); got != 3 || !strings.HasPrefix(key, tenant.TestPrefix) {
		t.Errorf("%d requests were admitted", got)
	}
	c.get("/tenants/acme").is(http.StatusOK, "Test keys", "10 a minute", ">7 left", ">50 left")
	c.get("/tenants/acme/keys").is(http.StatusOK, ">Test key</span>")
}

func TestAnAuditedOverrideReadsAsWords(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "")
	c := s.as("admin", admin)
	c.post("/tenants/acme/overrides/reads", "limits.tenant.rate", "9000/min", "limits.tenant.burst", "1500", "reason", "Launch")
	c.get("/audit").is(http.StatusOK, "For the whole tenant", "Sustained rate: 9,000 a minute, Burst: 1,500")
}

func TestBrowserTenantPlans(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.namedTenant("noor", "مؤسسة النور للتجارة", "pro")
		c := s.as("operator", admin)
		c.post("/tenants", "id", "search-indexer", "kind", "service", "plan", "pro")
		c.post("/tenants/noor/overrides/reports", "limits.tenant.rate", "90/min", "limits.tenant.concurrency", "4", "reason", "حملة رمضان")
		b.Visit(s.signInURL("admin", admin, "/tenants/noor/keys"))
		b.Fill("#field--name", "sandbox")
		b.Click("#field--test")
		b.Follow(mainButton)
		s.readItems(b.Text(".secret code"), 4)
		b.Follow(`.tabs a[href$="/settings"]`)
		b.Fill("[name=plan]", "free")
		b.Fill("[name=billing_day]", "15")
		b.Follow(mainButton)
		b.Check("tenant-downgrade")
		b.Follow(".tabs a")
		s.shows(b, "#standing tbody", p.Text("tenants.limits.test_keys", nil))
		b.Check("tenant-test-limit")
		b.Click("#pending-plan [popovertarget]")
		b.Follow(":popover-open .primary")
		b.Follow(".back")
		b.Fill("[name=kind]", "service")
		b.Follow(".filters button")
		s.shows(b, "tbody", "search-indexer")
		if plan := s.Tenants.Tenant("noor").Plan; plan != "free" {
			s.t.Errorf("after a forced downgrade, the plan is %q", plan)
		}
	})
}
