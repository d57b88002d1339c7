package tenant_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

func (f *fixture) admit(id, plan string) *tenant.Tenant {
	return f.Admit(f.t.Context(), seen(id, plan), "free")
}

func (f *fixture) flushAndReopen() {
	f.t.Helper()
	f.ok(f.Flush(f.t.Context()))
	f.reopen()
}

func TestAdmitCreatesATenantOnce(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for i := range 50 {
				if f.admit(fmt.Sprint("t", i), "pro") == nil {
					t.Error("a new tenant was refused")
				}
			}
		})
	}
	all.Wait()
	f.admit("by-jwt", "")
	f.Admit(t.Context(), tenant.Seen{ID: "odd", Name: "a\x00", Plan: "gold", Hash: tenant.Hash("odd")}, "")
	f.Admit(t.Context(), tenant.Seen{ID: "named", Name: " شركة  أكمي", Hash: tenant.Hash("named")}, "")
	f.flushAndReopen()
	for id, plan := range map[string]string{"t7": "pro", "by-jwt": "free", "odd": ""} {
		f.expectPlan(id, plan)
		f.expectAudit(id, "tenant_admitted")
	}
	if f.Len() != 53 || f.Tenant("named").Name != "شركة أكمي" {
		t.Fatalf("%d tenants, one named %q", f.Len(), f.Tenant("named").Name)
	}
	known, ctx := seen("t7", "pro"), t.Context()
	if allocations := testing.AllocsPerRun(100, func() { f.Admit(ctx, known, "free") }); allocations != 0 {
		t.Errorf("a known tenant costs %v allocations", allocations)
	}
}

func TestAdmitRefusesServicesAndFloods(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	f.put(tenant.Profile{ID: "search", Plan: "free", Service: true})
	if f.admit("search", "pro") != nil || f.admit("a b", "") != nil || f.Len() != 1 {
		t.Fatal("a service or an invalid id was admitted")
	}
	f.expectPlan("search", "free")

	f.diskFails.Store(true)
	for minute := range tenant.MaxUnstored/tenant.MaxAdmittedPerMinute + 1 {
		for i := range tenant.MaxAdmittedPerMinute + 1 {
			f.admit(fmt.Sprint(minute, "-", i), "")
		}
		if want := min((minute+1)*tenant.MaxAdmittedPerMinute, tenant.MaxUnstored); f.Len()-1 != want {
			t.Fatalf("%d tenants were admitted by minute %d, want %d", f.Len()-1, minute, want)
		}
		f.clock.Advance(time.Minute)
	}
	if f.admit("0-0", "") == nil {
		t.Fatal("a known tenant was refused")
	}
}

func TestAdmitOutlastsAFullDisk(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	f.diskFails.Store(true)
	f.admit("acme", "pro")
	f.admit("acme", "plus")
	f.expectPlan("acme", "pro, plus on 01-31 21:00")
	if err := f.Flush(t.Context()); err == nil || !strings.Contains(err.Error(), "no space") {
		t.Fatalf("Flush = %v", err)
	}
	_, err := f.Keys(t.Context(), "acme")
	f.ok(err)

	// A reload of everything, as after a large import, keeps what is only in memory.
	f.ok(records.NewFeed(f.store).Update(t.Context(), admin, f.clock.Now(), func(c *records.Change) error {
		for i := range 20_001 {
			c.Announce(fmt.Sprint("other/", i))
		}
		return nil
	}))
	f.ok(f.feed.CatchUp(t.Context()))
	f.expectPlan("acme", "pro, plus on 01-31 21:00")

	f.diskFails.Store(false)
	f.issueToAcme()
	f.reopen()
	f.expectPlan("acme", "pro, plus on 01-31 21:00")
	f.expectAudit("acme", "tenant_admitted", "plan_change_scheduled", "key_issued")
}

func TestALookupsDowngradeKeepsItsDateThroughAnOutage(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	f.put(tenant.Profile{ID: "acme", Plan: "pro"})
	f.diskFails.Store(true)
	f.admit("acme", "free")
	f.awaitChange(february.Add(time.Hour))
	f.diskFails.Store(false)
	f.ok(f.Flush(t.Context()))
	f.expectPlan("acme", "free")
	f.expectAudit("acme", "tenant_created", "plan_change_scheduled", "plan_change_applied")
}

func TestAdmittedTenantsAreStoredUnasked(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	stored := make(chan struct{}, 1)
	f.ok(f.feed.Follow(t.Context(), func(_ records.Reader, changed records.Changed) (func(), error) {
		if len(changed.Keys) > 0 {
			stored <- struct{}{}
		}
		return nil, nil
	}))
	f.diskFails.Store(true)
	f.admit("acme", "")
	f.ok(f.clock.BlockUntilContext(t.Context(), 1))
	f.diskFails.Store(false)
	f.clock.Advance(5 * time.Second)
	<-stored
	f.expectAudit("acme", "tenant_admitted")
}

func TestTheLookupChangesPlans(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	reports := func(plan, want string) {
		t.Helper()
		if got := f.admit("acme", plan); got.Plan != f.Tenant("acme").Plan {
			t.Fatalf("Admit gave a tenant on %q", got.Plan)
		}
		f.expectPlan("acme", want)
		f.ok(f.Flush(t.Context()))
		f.expectPlan("acme", want)
	}
	f.put(tenant.Profile{ID: "acme", Plan: "plus"})
	f.patchAcme(tenant.Patch{Plan: new("free")})
	reports("plus", "plus, free on 01-31 21:00")
	reports("pro", "pro")
	reports("plus", "pro") // from an answer cached before
	reports("gold", "pro")
	reports("", "pro")
	f.clock.Advance(time.Minute)
	reports("plus", "pro, plus on 01-31 21:00")

	f.patchAcme(tenant.Patch{Plan: new("free"), Force: true})
	f.reopen()
	reports("plus", "free")
	reports("pro", "pro")
}
