package console

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/api"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// openBusyMonth has 100,000 tenants, and a million episodes of ten refusals over 30 days. On the
// last, 500 more tenants call in each minute, most of them among the busiest few thousand.
func openBusyMonth(b *testing.B) *nodetest.Rig {
	const tenants, hours, episodes = 100_000, 30 * 24, 1_000_000
	entries := make([]policyrecord.TenantEntry, tenants)
	for i := range entries {
		entries[i] = policyrecord.TenantEntry{ID: fmt.Sprint("tenant-", i), Name: fmt.Sprint("مؤسسة الأفق ", i), Plan: "pro"}
		if i%5 == 4 {
			entries[i].Plan = "free"
		}
	}
	rig := nodetest.Open(b, nodetest.Policy, func(o *node.Options) { o.Policy.File.Tenants = entries })
	rig.Set("classes.reports.mode", "observe")
	checks := []enforce.Check{{Limit: rig.Gate.Live().Limits("reads", rig.Tenants.Tenant("tenant-0"), rig.Time.Now())[0], OverRate: true}}
	busy := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.2, 200, tenants-1)
	for hour, opened := 1, 0; hour <= hours; hour++ {
		for ; opened < hour*episodes/hours; opened++ {
			at := rig.Time.Now().Add(time.Duration(opened*hours%episodes) * time.Hour / episodes)
			d := enforce.Decision{Tenant: entries[opened*7919%tenants].ID, Class: "reads", Route: "GET /v1/items/{id}", Checks: checks}
			rig.History.Record(at, &d)
			d.Reason, d.Cause = enforce.RateLimited, &checks[0]
			for range 10 {
				rig.History.Record(at, &d)
			}
		}
		for i := 0; hour > hours-24 && i < 60*500; i++ {
			rig.History.Record(rig.Time.Now().Add(time.Duration(i/500)*time.Minute), &enforce.Decision{Tenant: entries[busy.Uint64()].ID, Class: "reads", Weight: 5})
		}
		rig.Time.Advance(time.Hour)
		if err := errors.Join(rig.History.Flush(b.Context()), rig.History.Tidy(b.Context())); err != nil {
			b.Fatal(err)
		}
	}
	if totals := must(rig.History.Totals(b.Context(), history.Selection{})); totals.Refused != 10*episodes || rig.Tenants.Len() != tenants {
		b.Fatalf("the month has %d refusals and %d tenants", totals.Refused, rig.Tenants.Len())
	}
	return rig
}

// BenchmarkBusyMonth reports the p95 of the console's pages and the API's lists.
func BenchmarkBusyMonth(b *testing.B) {
	rig := openBusyMonth(b)
	pages, calls, entered := New(rig.Node), api.New(rig.Node), httptest.NewRecorder()
	pages.ServeHTTP(entered, httptest.NewRequest(http.MethodGet, must(rig.Access.SignInLink(b.Context(), operator, "admin", admin)).Path, nil))
	session := must(http.ParseSetCookie(entered.Header().Get("Set-Cookie")))
	_, token, err := rig.Access.IssueToken(b.Context(), operator, "benchmark", admin)
	if err != nil {
		b.Fatal(err)
	}
	// A few tenants reach the first draft's rate, and every tenant the second's.
	for _, rate := range []string{"30/min", "2/min"} {
		draft := publish.Draft{Base: rig.Publisher.Live().Number, Settings: rig.Publisher.Live().Settings.Clone()}
		if problems := draft.Settings.Set("classes.reads.plans.pro.tenant.rate", rate); problems != nil {
			b.Fatal(problems)
		}
		must(rig.Publisher.SaveDraft(b.Context(), operator, draft))
	}
	id := rig.History.Record(rig.Time.Now(), &enforce.Decision{Reason: enforce.TenantSuspended, Tenant: "tenant-77", Class: "reads"})
	name := url.QueryEscape("افق 99")
	for _, c := range [][2]string{
		{"overview", "/"}, {"rejections", "/rejections"}, {"rejections of a month", "/rejections?last=30d"},
		{"rejections with no match", "/rejections?last=30d&class=reads&code=body_too_large"},
		{"tenants", "/tenants"}, {"search", "/tenants?q=" + name},
		{"tenant", "/tenants/tenant-77"}, {"tenant's month", "/tenants/tenant-77/history?last=30d"},
		{"explain an id", "/explain?q=" + id}, {"explain a day", "/explain?q=tenant-77&at=" + rig.Time.Now().AddDate(0, 0, -1).Format(time.DateOnly)},
		{"explain a name", "/explain?q=" + url.QueryEscape("الافق 99999 أمس")},
		{"review", "/policy/drafts/1"}, {"review that refuses all", "/policy/drafts/2"},
		{"api tenants", "/api/v1/tenants"}, {"api search", "/api/v1/tenants?q=" + name}, {"api audit", "/api/v1/audit"},
		{"api versions", "/api/v1/policy/versions"}, {"api overview", "/api/v1/overview"}, {"api traffic", "/api/v1/traffic?last=30d"},
		{"api rejections", "/api/v1/rejections"}, {"api totals", "/api/v1/rejections/totals?last=30d"},
		{"api explain", "/api/v1/explain?q=tenant-77"}, {"api preview", "/api/v1/policy/drafts/1/preview"},
		{"export of 100,000 rows", "/rejections.csv?last=30d"},
	} {
		b.Run(c[0], func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				request, answer, began := httptest.NewRequest(http.MethodGet, c[1], nil), httptest.NewRecorder(), time.Now()
				if strings.HasPrefix(c[1], "/api/") {
					request.Header.Set("Authorization", "Bearer "+token)
					calls.ServeHTTP(answer, request)
				} else {
					request.AddCookie(session)
					pages.ServeHTTP(answer, request)
				}
				if answer.Code != http.StatusOK {
					b.Fatalf("status %d", answer.Code)
				}
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[(len(times)-1)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
