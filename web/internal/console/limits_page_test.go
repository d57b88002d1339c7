package console

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

func TestLimitsPage(t *testing.T) {
	c := newSite(t).as("analyst", support)
	c.get("/policy").is(200, `href="`+page.LimitsPageURL+`"`)
	c.get(page.LimitsPageURL).is(200, "10,000 an hour", "1,000 an hour", "POST /v1/reports", "documentation address")

	const chosen = page.LimitsPageURL + "?language=ar&plan.free=true&class.reads=true"
	c.get(chosen).is(200, `dir="rtl"`, "1,000 في الساعة").lacks("10,000", "POST /v1/reports")
	for format, name := range map[string]string{"html": "limits.ar.html", "markdown": "limits.ar.md"} {
		file := c.get(chosen+"&download="+format).is(200, "1,000 في الساعة").lacks("10,000", "analyst", "/assets/")
		if got := file.header.Get("Content-Disposition"); got != `attachment; filename="`+name+`"` {
			t.Errorf("%s is saved as %s", format, got)
		}
	}
	// Nothing ticked must not publish everything.
	c.get(page.LimitsPageURL+"?language=en&class.reads=true&download=html").is(422, "Tick at least one plan.").lacks("an hour")
	c.get(page.LimitsPageURL+"?language=en&plan.free=true").is(422, "Tick at least one class.")
}

func TestBrowserLimitsPage(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.Set("deployment.docs_url", "https://docs.example.com/limits", "classes.reads.limits.user.rate", "4/min",
			"classes.reports.bounds.body", "1MiB", "classes.reports.bounds.files", "3")
		b.Visit(s.signInURL("analyst", support, page.LimitsPageURL))
		s.shows(b, "article", "10,000")
		b.Check("limits-page")
		b.Click(`[name="plan.free"]`)
		b.Follow("main form button:not([name])")
		s.shows(b, "article tbody", "10,000")

		file := s.as("analyst", support).get(page.LimitsPageURL +
			"?download=html&plan.free&plan.pro&class.reads&class.reports&class.default&language=" + string(p.Language))
		docs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(file.body)) }))
		defer docs.Close()
		b.Visit(docs.URL + "#rate_limited")
		s.shows(b, ":target", "429 rate_limited")
		b.Check("limits-published")
	})
}
