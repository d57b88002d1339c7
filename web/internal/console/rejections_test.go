package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

// namedTenant adds a tenant with a name, and returns its key.
func (s *site) namedTenant(id, name, plan string) string {
	must(s.Tenants.Create(s.t.Context(), operator, tenant.Profile{ID: id, Name: name, Plan: plan}))
	return s.AddKey(id, "")
}

// readItems makes requests in the class reads, and counts those that are admitted.
func (s *site) readItems(key string, times int) (admitted int) {
	for range times {
		if s.Call(key, http.MethodGet, "/v1/items/1").Code == http.StatusOK {
			admitted++
		}
	}
	return admitted
}

// listed returns the part of a page that lists episodes.
func (r reply) listed() reply {
	_, r.body, _ = strings.Cut(r.is(http.StatusOK).body, "<bdi>Episodes</bdi>")
	return r
}

func numberShown(n string) string { return `class="number">` + n + "<" }

func TestRejectionsTellOutcomesApart(t *testing.T) {
	s := newSite(t)
	c := s.as("support", support)
	c.get("/rejections").is(http.StatusOK, "No refusals match", "1 Jan 2027, 14:06 to 2 Jan 2027, 14:06", `href="/rejections?last=30d"`)

	s.readItems(s.namedTenant("acme", "شركة أكمي", ""), 12)
	s.readItems("", 2)
	s.Set("classes.reads.mode", "observe")
	s.readItems(s.namedTenant("watched", "", ""), 9)
	s.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }
	s.readItems(s.namedTenant("passed", "", "pro"), 3)

	c.get("/rejections").listed().is(http.StatusOK, "شركة أكمي", "Callers with no valid credential", "watched", "passed", "/explain?at=2027-01-02T14%3A05%3A00%2B03%3A00&amp;q=acme")
	c.get("/rejections?kind=refused&code=rate_limited").listed().
		is(http.StatusOK, "Rate limit reached", "5 a minute", numberShown("7")).lacks("watched", "passed", "Observed only")
	c.get("/rejections?kind=observed").listed().is(http.StatusOK, "watched", "Observed only", numberShown("4")).lacks("acme")
	// The tenants are ranked although none of these requests was refused.
	c.get("/rejections?code=upstream_rate_limited").is(http.StatusOK, "After admission", "kind=late&amp;tenant=passed").lacks("acme")
	c.get("/rejections?unverified=true").listed().is(http.StatusOK, "No valid credential", "q=192.0.2.1").lacks("acme")
	c.get("/rejections?class=reports").is(http.StatusOK, "No refusals match")
	c.get("/tenants/acme/history?tenant=watched").listed().is(http.StatusOK, numberShown("7")).lacks("Observed only")
}

func TestRejectionsInARange(t *testing.T) {
	s := newSite(t)
	key := s.namedTenant("acme", "مؤسسة أكمي", "")
	for _, refused := range []int{2, 30, 400} {
		s.readItems(key, 5+refused)
		s.clock.Advance(time.Minute)
	}
	c := s.as("support", support)
	c.get("/rejections?last=1h").listed().is(http.StatusOK, numberShown("432"), "14:05:00 to 14:07:00")
	c.get("/rejections?from="+url.QueryEscape("١٤:٠٦")+"&to=14:06").listed().is(http.StatusOK, numberShown("30"), "14:06:00 to 14:06:59")
	// The chart's first bar begins at 14:05, but no total does.
	c.get("/rejections?from=14:06&to=19:00").is(http.StatusOK, numberShown("430")+"/bdi></li>")
	c.get("/rejections?from=2026-01-01&to=2026-01-31").is(http.StatusOK, "History goes back only to").lacks("No refusals match")
	c.get("/rejections?last=30d").lacks("History goes back only to")

	c.get("/rejections?from=noon-ish&class=reads").is(http.StatusUnprocessableEntity, "not a time or a date", `value="noon-ish"`).lacks("No refusals match", "Export CSV")
	c.get("/rejections?last=ages").is(http.StatusUnprocessableEntity, "could not be read")
	c.get("/rejections?cursor=!").is(http.StatusUnprocessableEntity, "first page")
	c.get("/rejections.csv?from=noon-ish").goesTo("/rejections?from=noon-ish")
	c.get("/rejections?last=1h&tenant="+url.QueryEscape("موسسه اكمي")).is(http.StatusUnprocessableEntity, "No tenant has this id", `href="/rejections?last=1h&amp;tenant=acme"`)

	s.History.Note(s.clock.Now(), history.Overflowed)
	for _, path := range []string{"/", "/rejections", "/tenants/acme"} {
		c.get(path).is(http.StatusOK, "counts may be too low", `class="step gap"`)
	}
	s.readItems(s.AddTenant("other", ""), 6)
	file := c.get(c.get("/tenants/acme/history?from=14:06").find(`href="(/rejections.csv[^"]*)"`)).
		is(http.StatusOK, "\ufefffirst,", ",gap,", `2027-01-02T14:06:00+03:00,2027-01-02T14:07:00+03:00,"acme","مؤسسة أكمي"`, ",430,").lacks("other")
	if got := file.header.Get("Content-Disposition"); got != `attachment; filename="rejections-2027-01-02-1408.csv"` {
		t.Errorf("the export is served as %s", got)
	}
}

func TestRejectionsInPages(t *testing.T) {
	s := newSite(t)
	for i := range 60 {
		s.History.Record(s.clock.Now(), &enforce.Decision{Reason: enforce.TenantSuspended, Tenant: fmt.Sprint("t", i), Class: "gone"})
	}
	c := s.as("support", support)
	first := c.get("/rejections?class=gone").is(http.StatusOK, `<option value="gone" selected`, "The top")
	second := c.get(first.find(`rel="next" href="([^"]*)"`)).is(http.StatusOK, `href="/rejections?class=gone"`).lacks(`rel="next"`)
	if a, b := strings.Count(first.body, "/explain?at="), strings.Count(second.body, "/explain?at="); a != 50 || b != 10 {
		t.Errorf("the pages have %d and %d rows", a, b)
	}
}
