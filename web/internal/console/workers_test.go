package console

import (
	"net/http"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
)

// startWorker gives the tenant acme a lease in the class sync.
func (s *site) startWorker(name string) (id string) {
	if s.Tenants.Tenant("acme") == nil {
		s.AddTenant("acme", "pro")
		s.Set("classes.sync.background", "true", "classes.sync.limits.tenant.rate", "100/s", "classes.sync.limits.tenant.concurrency", "2",
			"classes.sync.queue.wait", "2s")
	}
	return must(s.Gateway.Admit(s.t.Context(), &gateway.Work{
		Tenant: s.Tenants.Tenant("acme"), Work: enforce.Work{Class: "sync", Units: 40}, Worker: name, Term: time.Minute, Language: locales.English,
	})).Lease.ID
}

func TestWorkersAreShownAndReleased(t *testing.T) {
	s := newSite(t)
	release := "/tenants/acme/workers/" + s.startWorker("<nightly>") + "/release"
	analyst, c := s.as("analyst", support), s.as("admin", admin)
	analyst.get("/tenants/acme/workers").is(http.StatusOK, "&lt;nightly&gt;", "/tenants/acme/admissions").lacks(release)
	analyst.get("/policy/classes/sync").is(http.StatusOK, "&lt;nightly&gt;", "0 of 100", "For workers only")
	analyst.get("/policy/classes/reads").is(http.StatusOK).lacks("nightly")
	analyst.post(release).is(http.StatusForbidden)
	c.post(release).goesTo("/tenants/acme/workers")
	c.get("/tenants/acme/workers").is(http.StatusOK, "No worker holds a slot now")
}

func TestBrowserWorkers(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.startWorker("catalogue-1")
		s.startWorker("استيراد المنتجات")
		b.Visit(s.signInURL("admin", admin, "/policy/classes/sync"))
		b.Check("class-workers")
		b.Visit(s.URL + "/tenants/acme/workers")
		b.Check("tenant-workers")
		b.Click("tbody tr:first-child button[popovertarget]")
		b.Follow("tbody tr:first-child form button.danger")
		s.shows(b, "body", p.Text("workers.released", nil))
		if s.Leases.Held() != 1 {
			s.t.Errorf("%d leases are held", s.Leases.Held())
		}
		s.tourCapacity(b, p)
	})
}
