package tenant_test

import (
	"errors"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func burstOf(units int64) policyrecord.Limits {
	return policyrecord.Limits{policyrecord.ScopeTenant: {Burst: &units}}
}

func TestOverrideExpiresAndIsClearedADayLater(t *testing.T) {
	f := withTenants(t, "acme", "other")
	sale := tenant.Override{Class: "reads", Limits: burstOf(900), Reason: "Sale", Expires: f.clock.Now().Add(time.Hour)}
	for range 2 {
		f.ok(f.SetOverride(t.Context(), admin, "acme", sale))
	}
	f.ok(f.SetOverride(t.Context(), admin, "other", tenant.Override{Class: "reads", Limits: burstOf(5)}))
	f.reopen()
	f.issueToAcme()
	acme := f.Tenant("acme")
	if expiring := f.Expiring(); len(expiring) != 1 || expiring[0] != acme || acme.Overrides[0].Reason != "Sale" {
		t.Fatalf("Expiring = %v, with overrides %+v", expiring, acme.Overrides)
	}
	if limits := acme.Override("reads", sale.Expires.Add(-1)); *limits["tenant"].Burst != 900 || acme.Override("reads", sale.Expires) != nil {
		t.Fatal("the override should end exactly at its expiry")
	}
	for _, step := range []struct {
		wait time.Duration
		left int
	}{{24 * time.Hour, 1}, {time.Hour, 0}} {
		f.clock.Advance(step.wait)
		f.ok(f.Flush(t.Context()))
		if len(f.Expiring()) != step.left || len(f.Tenant("acme").Overrides) != step.left {
			t.Fatalf("at %v: overrides %+v", f.clock.Now(), f.Tenant("acme").Overrides)
		}
	}
	f.ok(f.RemoveOverride(t.Context(), admin, "other", "reads"))
	f.refused(f.RemoveOverride(t.Context(), admin, "other", "reads"), "override_not_found")
	f.expectAudit("acme", "tenant_created", "override_set", "key_issued", "override_expired")
	f.expectAudit("other", "tenant_created", "override_set", "override_removed")
}

func TestBadOverridesAreRefused(t *testing.T) {
	f := withTenants(t, "acme")
	set := func(o tenant.Override) error { return f.SetOverride(t.Context(), admin, "acme", o) }
	expectProblem := func(err error, path string) {
		t.Helper()
		if problems, _ := errors.AsType[policyrecord.Problems](err); len(problems) != 1 || problems[0].Path != path {
			t.Fatalf("error %v, want one problem at %q", err, path)
		}
	}
	f.refused(set(tenant.Override{Class: "reads", Limits: policyrecord.Limits{"tenant": {}}}), "override_empty")
	f.refused(set(tenant.Override{Class: "reads", Limits: burstOf(9), Expires: f.clock.Now()}), "override_expiry")
	expectProblem(set(tenant.Override{Class: "raeds", Limits: burstOf(9)}), "")
	expectProblem(set(tenant.Override{Class: "reads", Limits: burstOf(4)}), "tenant.burst")

	// Only the plan pro has a rate in this class for a burst to belong to.
	f.put(tenant.Profile{ID: "acme", Plan: "pro"})
	f.ok(set(tenant.Override{Class: "reports", Limits: burstOf(3)}))
	_, _, err := f.Put(t.Context(), admin, tenant.Profile{ID: "acme", Plan: "free"})
	expectProblem(err, "tenants.acme.overrides.reports.tenant.burst")

	f.policy = nil
	f.refused(set(tenant.Override{Class: "reads", Limits: burstOf(9)}), "no_policy")
}
