package tenant_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const plansPolicy = `
deployment: {upstream: "http://127.0.0.1:9000", timezone: Asia/Riyadh}
identity: {lookup: {url: "http://127.0.0.1:9000/whoami", cache: 60s}}
plans: {free: {}, plus: {}, pro: {}}
classes:
  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 60/min}}
    plans: {plus: {tenant: {rate: 300/min}}, pro: {tenant: {rate: 600/min}}}
`

// february is when it begins in Riyadh.
var february = time.Date(2027, 1, 31, 21, 0, 0, 0, time.UTC)

func (f *fixture) parse(text string) *policyrecord.Policy {
	f.t.Helper()
	file, problems := policyrecord.Parse("policy.yaml", []byte(text))
	f.ok(problems.Err())
	return file.Policy
}

func (f *fixture) patchAcme(patch tenant.Patch) {
	f.t.Helper()
	_, _, err := f.Patch(f.t.Context(), admin, "acme", patch)
	f.ok(err)
}

// expectPlan takes the plan alone, or such as "pro, free on 01-31 21:00".
func (f *fixture) expectPlan(id, want string) {
	f.t.Helper()
	t := f.Tenant(id)
	got := t.Plan
	if t.Pending != nil {
		got += fmt.Sprintf(", %s on %s", t.Pending.Plan, t.Pending.At.Format("01-02 15:04"))
	}
	if got != want {
		f.t.Fatalf("%s is on %q, want %q", id, got, want)
	}
}

// awaitChange moves the clock on, and waits until the directory's timer has changed a tenant.
func (f *fixture) awaitChange(at time.Time) {
	changed := make(chan struct{})
	once := sync.OnceFunc(func() { close(changed) })
	f.OnChange(func([]*tenant.Tenant) { once() })
	f.clock.Advance(f.clock.Until(at))
	<-changed
}

func TestALowerQuotaOrBudgetIsADowngrade(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		from, to string
		waits    bool
	}{
		{"quota: 100/month", "quota: 99/month", true},
		{"quota: 100/month", "quota: 101/month", false},
		{"quota: 100/month", "", false},
		{"", "quota: 100/month", true},
		{"quota: 301/month", "quota: 10/day", true},
		{"quota: 300/month", "quota: 10/day", false},
		{"quota: 10/day", "quota: 299/month", true},
		{"quota: 100/month, quota_mode: soft", "quota: 100/month", true},
		{"quota: 100/month, quota_mode: soft", "quota: 200/month", false},
		{"quota: 100/month", "quota: 200/month, budget: 5.00/month", false},
		{"quota: 100/month, budget: 5.00/month", "quota: 200/month, budget: 4.99/month", true},
		{"budget: 5.00/month", "budget: 999999999999/day", false},
	} {
		policy := f.parse(fmt.Sprintf("deployment: {upstream: \"http://127.0.0.1:9000\", currency: SAR}\nplans: {a: {%s}, b: {%s}}", c.from, c.to))
		if got := (&tenant.Tenant{Plan: "a"}).Downgrade(policy, "b", f.clock.Now()); (got != nil) != c.waits {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}

func TestWhatADowngradeIs(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		from, to string
		waits    bool
	}{
		{"{rate: 60/min}", "{rate: 61/min}", false},
		{"{rate: 60/min}", "{rate: 60/min}", false},
		{"{rate: 60/min}", "{rate: 3599/h}", true},
		{"{rate: 1000/h}", "{rate: 100/s}", false},
		{"{rate: 60/min}", "{rate: 60/min, burst: 10}", true},
		{"{rate: 60/min}", "{rate: 0/min}", true},
		{"{rate: 60/min}", "{concurrency: 5}", true},
		{"{concurrency: 5}", "{concurrency: 5, rate: 9/s}", true},
		{"{concurrency: 5}", "{concurrency: 6, rate: 9/s}", false},
		{"{concurrency: 5, rate: 9/s}", "{concurrency: 6}", false},
		{"{concurrency: 5, rate: 9/s}", "{concurrency: 4, rate: 900/s}", true},
		{"{rate: 1000000000/31d}", "{rate: 999999999/31d}", true},
	} {
		for _, place := range []string{
			"plans: {a: {limits: {tenant: %s}}, b: {limits: {tenant: %s}}}",
			"plans: {a: {}, b: {}}\nclasses: {reads: {routes: [GET /x], plans: {a: {user: %s}, b: {user: %s}}}}",
		} {
			policy := f.parse("deployment: {upstream: \"http://127.0.0.1:9000\"}\n" + fmt.Sprintf(place, c.from, c.to))
			if got := (&tenant.Tenant{Plan: "a"}).Downgrade(policy, "b", f.clock.Now()); (got != nil) != c.waits {
				t.Errorf("%+v in %s gives %v", c, place, got)
			}
		}
	}
}

func TestADowngradeIsJudgedWithTheTenantsOverrides(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	own := policyrecord.Limits{"tenant": {Rate: &policyrecord.Rate{Units: 900, Period: time.Minute}}}
	for expires, waits := range map[time.Time]bool{{}: false, february: false, february.Add(-time.Hour): true} {
		of := tenant.Tenant{Plan: "pro", Overrides: []tenant.Override{{Class: "reads", Limits: own, Expires: expires}}}
		if got := of.Downgrade(f.policy, "free", f.clock.Now()); (got != nil) != waits {
			t.Errorf("an override until %v gives %v", expires, got)
		}
	}
}

func TestPlanChanges(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	for _, step := range []struct {
		patch tenant.Patch
		want  string
	}{
		{tenant.Patch{}, ""},
		{tenant.Patch{Plan: new("free")}, "free"},
		{tenant.Patch{Plan: new("pro")}, "pro"},
		{tenant.Patch{Plan: new("free")}, "pro, free on 01-31 21:00"},
		{tenant.Patch{Plan: new("free")}, "pro, free on 01-31 21:00"},
		{tenant.Patch{Name: new("Acme")}, "pro, free on 01-31 21:00"},
		{tenant.Patch{Plan: new("plus")}, "pro, plus on 01-31 21:00"},
		{tenant.Patch{BillingDay: new(15)}, "pro, plus on 01-14 21:00"},
		{tenant.Patch{Plan: new("pro")}, "pro"},
		{tenant.Patch{Plan: new("plus"), Force: true}, "plus"},
		{tenant.Patch{Plan: new("")}, "plus,  on 01-14 21:00"},
		{tenant.Patch{Service: new(true)}, ""},
		{tenant.Patch{Plan: new("pro")}, "pro"},
		{tenant.Patch{Plan: new("free")}, "free"},
	} {
		f.patchAcme(step.patch)
		f.reopen()
		f.expectPlan("acme", step.want)
	}
	f.expectAudit("acme", "tenant_created", "tenant_changed", "tenant_changed", "plan_change_scheduled", "tenant_changed",
		"plan_change_scheduled", "plan_change_scheduled", "tenant_changed", "plan_change_cancelled", "plan_change_forced",
		"plan_change_scheduled", "tenant_changed", "tenant_changed", "tenant_changed")
}

func newDowngradingFixture(t *testing.T) (f *fixture, secret string) {
	f = newFixtureWith(t, plansPolicy)
	f.put(tenant.Profile{ID: "acme", Plan: "pro"})
	_, secret = f.issueToAcme()
	f.patchAcme(tenant.Patch{Plan: new("free")})
	return f, secret
}

func TestADowngradeIsCancelledOrForced(t *testing.T) {
	f, _ := newDowngradingFixture(t)
	f.ok(f.CancelPlanChange(t.Context(), admin, "acme"))
	f.refused(f.ForcePlanChange(t.Context(), admin, "acme"), "no_plan_change")
	f.clock.Advance(f.clock.Until(february))
	f.reopen()
	f.expectPlan("acme", "pro")
	f.patchAcme(tenant.Patch{Plan: new("free")})
	f.expectPlan("acme", "pro, free on 02-28 21:00")
	f.ok(f.ForcePlanChange(t.Context(), admin, "acme"))
	f.expectPlan("acme", "free")
}

func TestADowngradeTakesEffectAtItsMoment(t *testing.T) {
	for name, pass := range map[string]func(f *fixture){
		"running": func(f *fixture) {
			f.clock.Advance(f.clock.Until(february) - time.Second)
			f.ok(f.clock.BlockUntilContext(t.Context(), 1))
			f.expectPlan("acme", "pro, free on 01-31 21:00")
			f.awaitChange(february)
		},
		"disk full": func(f *fixture) {
			f.diskFails.Store(true)
			f.awaitChange(february)
		},
		"down": func(f *fixture) {
			f.Close()
			f.clock.Advance(90 * 24 * time.Hour)
			f.reopen()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, secret := newDowngradingFixture(t)
			pass(f)
			f.expectPlan("acme", "free")
			f.expectOwner(secret, "acme")
			f.diskFails.Store(false)
			f.refused(f.CancelPlanChange(t.Context(), admin, "acme"), "no_plan_change")
			f.expectAudit("acme", "tenant_created", "key_issued", "plan_change_scheduled", "plan_change_applied")
			if log, _ := records.AuditLog(t.Context(), f.store, "", records.PageRequest{}); log.Items[0].Actor.Kind != records.ActorSystem {
				t.Errorf("the change is audited as %+v", log.Items[0])
			}
		})
	}
}

func TestEachDowngradeHasItsOwnMoment(t *testing.T) {
	f, _ := newDowngradingFixture(t)
	f.put(tenant.Profile{ID: "beta", Plan: "pro", BillingDay: 10})
	f.put(tenant.Profile{ID: "beta", Plan: "plus", BillingDay: 10})
	f.awaitChange(f.Tenant("beta").Pending.At)
	f.expectPlan("beta", "plus")
	f.expectPlan("acme", "pro, free on 01-31 21:00")
	f.awaitChange(february)
	f.expectPlan("acme", "free")
}

func TestAnAwaitedPlanStaysInThePolicy(t *testing.T) {
	f, _ := newDowngradingFixture(t)
	next := f.parse("deployment: {upstream: \"http://127.0.0.1:9000\"}\nplans: {pro: {}}")
	check := func(r records.Reader) error { return tenant.CheckPolicy(r, f.policy, next, f.clock.Now()) }
	f.refused(f.store.View(t.Context(), check), "plan_awaited")
	f.ok(f.CancelPlanChange(t.Context(), admin, "acme"))
	f.ok(f.store.View(t.Context(), check))
}

func TestAFilesDowngradeWaits(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	f.load([]policyrecord.TenantEntry{{ID: "acme", Plan: "pro", BillingDay: 31}, {ID: "search", Plan: "pro", Service: true}})
	entries := []policyrecord.TenantEntry{{ID: "acme", Plan: "free", BillingDay: 31}, {ID: "search", Plan: "free", Service: true}}
	f.load(entries)
	entries[0].Name = "Acme"
	f.load(entries)
	f.expectPlan("acme", "pro, free on 01-30 21:00")
	f.expectPlan("search", "free")

	// Nothing can wait on a plan that the same file removes.
	f.policy = f.parse("deployment: {upstream: \"http://127.0.0.1:9000\"}\nplans: {free: {}, tiny: {limits: {tenant: {rate: 1/h}}}}")
	entries[0].Plan = "tiny"
	f.load(entries)
	f.expectPlan("acme", "tiny")
}

func TestPatchesAtOnceLoseNothing(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	var all sync.WaitGroup
	for _, patch := range []tenant.Patch{{Name: new("Acme")}, {Plan: new("pro")}, {Language: new("ar")}, {BillingDay: new(9)}} {
		all.Go(func() {
			if _, _, err := f.Patch(t.Context(), admin, "acme", patch); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if got := f.Tenant("acme"); got.Name != "Acme" || got.Plan != "pro" || got.Language != "ar" || got.BillingDay != 9 {
		t.Fatalf("the tenant is %+v", got)
	}
}
