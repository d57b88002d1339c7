package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// openBusyMonth has 100,000 tenants, and a million episodes of ten refusals over 30 days.
func openBusyMonth(b *testing.B) *nodetest.Rig {
	const tenants, hours, episodes = 100_000, 30 * 24, 1_000_000
	entries := make([]policyrecord.TenantEntry, tenants)
	for i := range entries {
		entries[i] = policyrecord.TenantEntry{ID: fmt.Sprint("tenant-", i), Name: fmt.Sprint("مؤسسة الأفق ", i), Plan: "pro"}
	}
	rig := nodetest.Open(b, nodetest.Policy, func(o *node.Options) { o.Policy.File.Tenants = entries })
	rig.Set("classes.reports.mode", "observe")
	checks := []enforce.Check{{Limit: rig.Gate.Live().Limits("reads", rig.Tenants.Tenant("tenant-0"), rig.Time.Now())[0], OverRate: true}}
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

func BenchmarkBusyMonth(b *testing.B) {
	rig := openBusyMonth(b)
	handler, entered := New(rig.Node), httptest.NewRecorder()
	handler.ServeHTTP(entered, httptest.NewRequest(http.MethodGet, must(rig.Access.SignInLink(b.Context(), operator, "admin", admin)).Path, nil))
	session := must(http.ParseSetCookie(entered.Header().Get("Set-Cookie")))
	for name, path := range map[string]string{
		"overview": "/", "rejections": "/rejections", "rejections of a month": "/rejections?last=30d",
		"rejections with no match": "/rejections?last=30d&class=reads&code=tenant_suspended",
		"tenants":                  "/tenants", "search": "/tenants?q=" + url.QueryEscape("افق 99"),
		"tenant": "/tenants/tenant-77", "tenant's month": "/tenants/tenant-77/history?last=30d", "export": "/rejections.csv?last=30d",
	} {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				request, answer, began := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder(), time.Now()
				request.AddCookie(session)
				if handler.ServeHTTP(answer, request); answer.Code != http.StatusOK {
					b.Fatalf("status %d", answer.Code)
				}
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[(len(times)-1)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
