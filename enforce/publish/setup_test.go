package publish_test

import (
	"errors"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func TestCountingGloballyNeedsItsSetup(t *testing.T) {
	const counted = "classes.reads.limits.tenant.counted"
	in := started(t)
	file := func(edits ...string) func() error {
		return func() error {
			_, err := in.ApplyFile(t.Context(), pipeline, in.file(edits...))
			return err
		}
	}
	attempts := []struct {
		path string
		make func() error
	}{
		{"tenants.acme.overrides.reads.tenant.counted", file("concurrency: 4", "concurrency: 4, counted: global")},
		{"deployment.limits.ip.counted", file("deployment: {", "deployment: {limits: {ip: {rate: 9/s, counted: global}}, ")},
		{counted, func() error { return in.publish(in.edit(counted, "global")) }},
		{"tenant.counted", func() error {
			limits := policyrecord.Limits{policyrecord.ScopeTenant: {Counted: policyrecord.Global}}
			return in.tenants.SetOverride(t.Context(), admin, "beta", tenant.Override{Class: "reads", Limits: limits})
		}},
	}
	for _, attempt := range attempts {
		in.expectNoWrite(func() {
			err := attempt.make()
			if problems, _ := errors.AsType[policyrecord.Problems](err); len(problems) != 1 || problems[0].Code != "needs_global_redis" || problems[0].Path != attempt.path {
				t.Errorf("%s: got %v", attempt.path, err)
			}
		})
	}

	in.setup.GlobalCounters = true
	in.restart()
	for _, attempt := range attempts {
		in.ok(attempt.make())
	}

	in.setup.GlobalCounters = false
	in.ok(in.store.Close())
	in.open()
	if unkept := in.Live().Policy.Unkept(); len(unkept) != 2 {
		t.Errorf("without the setup, the stored policy lacks %v", unkept)
	}
	in.ok(in.publish(in.edit(counted, "", "deployment.limits", "-")))
}
