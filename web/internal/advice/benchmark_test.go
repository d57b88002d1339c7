package advice

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// openBusyWeek has 100,000 tenants, of which 10,000 are billed on each of seven days. In each hour 500
// of those are refused ten times, and on the last day 500 call in each minute.
func openBusyWeek(b *testing.B) *nodetest.Rig {
	const tenants, active = 100_000, 10_000
	entries := make([]policyrecord.TenantEntry, tenants)
	for i := range entries {
		entries[i] = policyrecord.TenantEntry{ID: fmt.Sprint("tenant-", i), Plan: []string{"free", "daily", "basic", "pro"}[i%4]}
	}
	rig := nodetest.Open(b, policy, func(o *node.Options) { o.Policy.File.Tenants = entries })
	random := rand.New(rand.NewPCG(1, 1))
	for hour := range weekDays * 24 {
		now := rig.Time.Now()
		for i := 0; hour%24 == 0 && i < active; i++ {
			rig.Usage.Count(now, rig.Tenants.Tenant(entries[i].ID), "reads")
		}
		for range 500 {
			of := rig.Tenants.Tenant(entries[random.IntN(active)].ID)
			checks := []enforce.Check{{Limit: rig.Gate.Live().Limits("reads", of, now)[0], OverRate: true}}
			d := enforce.Decision{Reason: enforce.RateLimited, Tenant: of.ID, Class: "reads", Route: "GET /item", Checks: checks, Cause: &checks[0]}
			for range 10 {
				rig.History.Record(now, &d)
				rig.History.Routed(now, &d, 0)
			}
		}
		for i := 0; hour >= (weekDays-1)*24 && i < 60*500; i++ {
			rig.History.Record(now.Add(time.Duration(i/500)*time.Minute), &enforce.Decision{Tenant: entries[random.IntN(active)].ID, Class: "reads", Weight: 5})
		}
		rig.Time.Advance(time.Hour)
		if err := errors.Join(rig.History.Flush(b.Context()), rig.History.Tidy(b.Context())); err != nil {
			b.Fatal(err)
		}
	}
	if err := rig.Usage.Fold(b.Context()); err != nil {
		b.Fatal(err)
	}
	return rig
}

// BenchmarkBusyWeek times each answer with nothing kept from an earlier call.
func BenchmarkBusyWeek(b *testing.B) {
	rig, ctx := openBusyWeek(b), b.Context()
	last := func(length time.Duration) history.Range { return history.Range{From: rig.Time.Now().Add(-length)} }
	for _, c := range []struct {
		name string
		ask  func(*Adviser) int
	}{
		{"refusals of a day", func(a *Adviser) int { return len(must(a.Refusals(ctx, last(day))).Routes) }},
		{"refusals of a week", func(a *Adviser) int { return len(must(a.Refusals(ctx, last(weekDays*day))).Routes) }},
		{"limits", func(a *Adviser) int { return int(must(a.Limits(ctx)).Suggestions[2].P95) }},
		{"quotas", func(a *Adviser) int { return must(a.Quotas(ctx)).Plans[0].Tenants }},
		{"upgrades", func(a *Adviser) int { return len(must(a.Upgrades(ctx)).Candidates) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if c.ask(New(rig.Node)) == 0 {
					b.Fatal("the answer is empty")
				}
			}
		})
	}
}
