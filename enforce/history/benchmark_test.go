package history_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func BenchmarkRecord(b *testing.B) {
	for _, tenants := range []int{1, 10_000} {
		for _, kind := range []history.Kind{history.Admitted, history.Refused} {
			b.Run(fmt.Sprint(kind, "/tenants=", tenants), func(b *testing.B) {
				r := newRig(b, history.Options{})
				names := make([]string, tenants)
				for i := range names {
					names[i] = fmt.Sprint("tenant-", i)
				}
				d := admitted("", "key-0123456789", 20)
				if kind == history.Refused {
					d = refused("", "key-0123456789")
				}
				d.Checks = append(d.Checks, d.Checks[0], d.Checks[0])
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					d.Tenant = names[i%tenants]
					allocated = r.Record(origin, d)
				}
			})
		}
	}
}

func BenchmarkUnrouted(b *testing.B) {
	var r history.Recorder
	for b.Loop() {
		r.Unrouted("GET", "/v1/items/12345")
	}
}

// BenchmarkFlush writes a second in which each of 10,000 tenants was admitted, and one in a hundred refused.
func BenchmarkFlush(b *testing.B) {
	r := newRig(b, history.Options{})
	var decisions []*enforce.Decision
	for i := range 10_000 {
		if decisions = append(decisions, admitted(fmt.Sprint("tenant-", i), "k", 49)); i%100 == 0 {
			decisions = append(decisions, refused(fmt.Sprint("tenant-", i), "k"))
		}
	}
	for second := time.Duration(0); b.Loop(); second += time.Second {
		for _, d := range decisions {
			r.Record(origin.Add(second), d)
		}
		check(r.Flush(r.ctx))
	}
}

// fillMonth records 30 days of 100,000 tenants: a million episodes of ten refusals, spread evenly
// over the tenants, and 500 admitted tenants a minute, most of them among the busiest few thousand.
// With -short it records a tenth of each.
func fillMonth(r *rig) (someID string) {
	const minutes = 30 * 24 * 60
	tenants, episodes, perMinute := 100_000, 1_000_000, 500
	if testing.Short() {
		tenants, episodes, perMinute = tenants/10, episodes/10, perMinute/10
	}
	random := rand.New(rand.NewPCG(1, 1))
	busy := rand.NewZipf(random, 1.2, 200, uint64(tenants-1))
	classes := []string{"reads", "writes", "reports", "search"}
	codes := []enforce.Reason{enforce.RateLimited, enforce.RateLimited, enforce.ConcurrencyLimited, enforce.CapacityExhausted}
	names, keys := make([]string, tenants), make([]string, tenants)
	for i := range tenants {
		names[i], keys[i] = fmt.Sprint("tenant-", i), fmt.Sprintf("key-%012d", i)
	}
	refusal, admission := refused("", ""), admitted("", "", 49)
	refusal.Checks = append(refusal.Checks, admission.Checks[0], admission.Checks[0])
	opened := 0
	for minute := range minutes {
		now := origin.Add(time.Duration(minute) * time.Minute)
		for range perMinute {
			admission.Tenant, admission.Class = names[busy.Uint64()], classes[random.IntN(2)]
			r.Record(now, admission)
		}
		for ; opened < (minute+1)*episodes/minutes; opened++ {
			tenant, d := opened*7919%tenants, refusal
			d.Tenant, d.Key, d.Class, d.Reason = names[tenant], keys[tenant], classes[random.IntN(4)], codes[random.IntN(4)]
			admission.Tenant, admission.Key, admission.Class, admission.Checks[0].Remaining = d.Tenant, d.Key, d.Class, 0
			r.Record(now, admission)
			admission.Checks[0].Remaining = 49
			for i := range 10 {
				if i%5 == 0 {
					d.User = fmt.Sprint("user-", tenant, "-", i)
					d.Address = netip.AddrFrom4([4]byte{byte(10 + i), byte(tenant >> 16), byte(tenant >> 8), byte(tenant)})
				}
				if id := r.Record(now.Add(time.Duration(i)*9*time.Second), d); opened == episodes/2 {
					someID = id
				}
			}
		}
		if minute%60 == 59 {
			check(r.Flush(r.ctx))
			r.clock.Advance(time.Hour)
			check(r.Tidy(r.ctx))
		}
	}
	check(errors.Join(r.Flush(r.ctx), r.Tidy(r.ctx)))
	r.restart()
	return someID
}

// BenchmarkMonth takes about a minute to build its file, and some minutes with -postgres.
func BenchmarkMonth(b *testing.B) {
	r := newRig(b, history.Options{})
	id := fillMonth(r)
	totals := must(r.Totals(r.ctx, history.Selection{}))
	b.Logf("%d refusals of %d tenants, %d gaps, %d MiB in use", totals.Refused, totals.TenantCount, len(totals.Gaps), r.state().Bytes>>20)

	month, lastDay := span(7*time.Minute, 30*day-7*time.Minute), span(29*day, 30*day)
	list := func(filter history.Filter) func() { return func() { must(r.Rejections(r.ctx, filter, "", 50)) } }
	explain := func(s history.Subject, in history.Range) func() { return func() { must(r.Explain(r.ctx, s, in)) } }
	sum := func(s history.Selection) func() { return func() { must(r.Totals(r.ctx, s)) } }
	chart := func(s history.Selection, step time.Duration) func() { return func() { must(r.Series(r.ctx, s, step)) } }
	tenant := history.Subject{Tenant: "tenant-77"}
	// As in a deployment, tenants share their limits.
	shared := func(limit policyrecord.Effective) history.LimitsFunc {
		byClass := map[string][]policyrecord.Effective{limit.Class: {limit}}
		return func(_, class string) []policyrecord.Effective { return byClass[class] }
	}
	live, proposed := shared(rate("reads", 600, time.Minute, 50)), shared(rate("reads", 2, time.Minute, 2))
	for _, query := range []struct {
		name string
		run  func()
	}{
		{"list/all", list(history.Filter{})},
		{"list/tenant", list(history.Filter{Subject: tenant})},
		{"list/user", list(history.Filter{Subject: history.Subject{User: "user-77-5"}})},
		{"list/absent-address", list(history.Filter{Subject: history.Subject{Address: netip.MustParseAddr("192.0.2.9")}})},
		{"list/absent-code", list(history.Filter{Class: "reads", Code: enforce.TenantSuspended})},
		{"request", func() { must(r.Request(r.ctx, id)) }},
		{"explain/moment", explain(tenant, history.Around(origin.Add(15*day)))},
		{"explain/tenant-month", explain(tenant, month)},
		{"explain/key-month", explain(history.Subject{Key: "key-000000000077"}, month)},
		{"explain/everyone-month", explain(history.Subject{}, month)},
		{"totals/day", sum(history.Selection{Range: lastDay})},
		{"totals/month", sum(history.Selection{Range: month})},
		{"totals/admitted-month", sum(history.Selection{Range: month, Kind: history.Admitted})},
		{"series/month", chart(history.Selection{Range: month}, 0)},
		{"series/tenant-day", chart(history.Selection{Tenant: "tenant-77", Range: lastDay}, time.Minute)},
		{"series/tenant-month", chart(history.Selection{Tenant: "tenant-77", Range: month}, 0)},
		{"preview", func() { must(r.Preview(r.ctx, live, proposed, time.UTC)) }},
	} {
		b.Run(query.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				query.run()
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[(len(times)-1)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
