package publish_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// expectKeys checks the working keys, each as name=tenant.
func (in *instance) expectKeys(want string) {
	in.t.Helper()
	var got []string
	for _, name := range []string{"one", "two", "three", "four"} {
		if caller, ok := in.tenants.Resolve("key-"+name, in.clock.Now()); ok {
			got = append(got, name+"="+caller.Tenant.ID)
		}
	}
	if strings.Join(got, " ") != want {
		in.t.Fatalf("working keys: %v, want %s", got, want)
	}
}

func (in *instance) keyID(name string) string {
	caller, _ := in.tenants.Resolve("key-"+name, in.clock.Now())
	return caller.Key
}

func (in *instance) expectOverride(want string) {
	in.t.Helper()
	got, err := json.Marshal(in.tenants.Tenant("acme").Override("reads", in.clock.Now())["tenant"])
	if err != nil || string(got) != want {
		in.t.Fatalf("override %s, error %v; want %s", got, err, want)
	}
}

func TestRestartUndoesNoEdit(t *testing.T) {
	in := started(t)
	in.ok(in.publish(in.edit(rate, "900/min")))
	_, _, err := in.tenants.Put(t.Context(), admin, tenant.Profile{ID: "acme", Name: "Acme", Plan: "free"})
	in.ok(err)
	in.ok(in.tenants.RevokeKey(t.Context(), admin, "acme", in.keyID("one")))
	in.ok(in.tenants.RemoveOverride(t.Context(), admin, "acme", "reads"))
	in.expectNoWrite(func() {
		if result := in.restart(); result.Published() || len(result.Kept) != 1 || result.Kept[0].Path != rate {
			t.Fatalf("the same file gave %+v", result)
		}
		in.apply(pipeline, "600/min", "600 / minute", "\nplans", "\n# A comment.\nplans")
	})

	in.restart("burst: 50", "burst: 60", "name: Acme", "name: أكمي", "name: one", "name: uno", "name: two", "name: dos, user: u2")
	in.expectLive(3, rate, "900/min", burst, "60")
	in.expectKeys("two=acme three=beta")
	in.expectOverride("{}")
	if caller, _ := in.tenants.Resolve("key-two", in.clock.Now()); caller.User != "u2" || caller.Tenant.Name != "أكمي" || caller.Tenant.Plan != "free" {
		t.Fatalf("caller %+v of %+v", caller, caller.Tenant)
	}
	if result := in.restart("600/min", "300/min"); !slices.Equal(result.Conflicts, []string{rate}) {
		t.Fatalf("conflicts %v", result.Conflicts)
	}
	in.expectLive(4, rate, "300/min", burst, "50")
}

func TestRestartUndoesNoOtherFile(t *testing.T) {
	in := started(t)
	in.apply(pipeline, "600/min", "900/min", betaEntry, "  gamma: {keys: [{name: four, sha256: <four>}]}\n")
	in.expectNoWrite(func() { in.restart() })
	in.restart("burst: 50", "burst: 60")
	in.expectLive(3, rate, "900/min", burst, "60")
	in.expectKeys("one=acme two=acme four=gamma")
}

func TestRestartWithAFileAlreadyApplied(t *testing.T) {
	in := started(t)
	edits := []string{"600/min", "900/min", "name: Acme", "name: Acme Ltd"}
	in.apply(pipeline, edits...)
	in.ok(in.publish(in.edit(rate, "100/min")))
	_, _, err := in.tenants.Put(t.Context(), admin, tenant.Profile{ID: "acme", Name: "Typed", Plan: "pro"})
	in.ok(err)
	if result := in.restart(edits...); result.Published() || len(result.Tenants) > 0 {
		t.Fatalf("the restart did %+v and %+v", result.Changes, result.Tenants)
	}
}

func TestTenantThatLeavesTheFileKeepsWhatItGotElsewhere(t *testing.T) {
	in := started(t)
	_, issued, err := in.tenants.IssueKey(t.Context(), admin, "acme", tenant.KeySpec{})
	in.ok(err)
	in.restart(startingFile[strings.Index(startingFile, "tenants:"):], "")
	in.expectKeys("")
	caller, ok := in.tenants.Resolve(issued, in.clock.Now())
	if !ok || caller.Tenant.Name != "Acme" || caller.Tenant.Plan != "pro" || len(caller.Tenant.Overrides) > 0 {
		t.Fatalf("the issued key gives %+v", caller.Tenant)
	}
	in.restart()
	in.expectKeys("one=acme two=acme three=beta")
}

func TestKeyMovesBetweenTenants(t *testing.T) {
	in := started(t)
	in.apply(pipeline, "<one>", "<three>", "<three>", "<one>")
	in.expectKeys("one=beta two=acme three=acme")
}

func TestFileIsAllOrNothingAndRevivesNoKey(t *testing.T) {
	in := started(t)
	in.ok(in.tenants.RevokeKey(t.Context(), admin, "acme", in.keyID("one")))
	_, _, err := in.tenants.RotateKey(t.Context(), admin, "acme", in.keyID("two"), time.Hour)
	in.ok(err)
	in.apply(pipeline, "{name: one, sha256: <one>}, {name: two, sha256: <two>}", "")
	in.expectKeys("three=beta")
	in.expectNoWrite(func() {
		for code, edits := range map[string][]string{
			"file_key_revoked": {"600/min", "900/min", "{name: one, sha256: <one>}, ", ""},
			"file_key_taken":   {"<one>", "<four>", ", {name: two, sha256: <two>}", "", "<three>", "<one>"},
			"plan_in_use":      {"free: {}, ", "", betaEntry, "", "{name: one, sha256: <one>}, {name: two, sha256: <two>}", ""},
		} {
			_, err := in.ApplyFile(t.Context(), pipeline, in.file(edits...))
			in.refused(err, code)
		}
		_, err := in.ApplyFileAt(t.Context(), pipeline, in.file(), 2)
		in.refused(err, "version_changed")
	})
	in.expectLive(1)
	in.expectKeys("three=beta")
}

func TestFileRenamesAPlanWithItsTenants(t *testing.T) {
	in := started(t)
	file := in.file(" pro", " business")
	in.expectNoWrite(func() {
		preview, err := in.PreviewFile(t.Context(), pipeline, file)
		if err != nil || len(preview.Changes) != 2 || len(preview.Tenants) != 1 || preview.Tenants[0].Detail["plan"] != "business" {
			t.Fatalf("PreviewFile = %+v, %v", preview, err)
		}
	})
	in.expectLive(1)
	_, err := in.ApplyFileAt(t.Context(), pipeline, file, 1)
	if plan := in.tenants.Tenant("acme").Plan; err != nil || plan != "business" || in.Live().Policy.Plans[plan] == nil {
		t.Fatalf("acme is on %q, error %v", plan, err)
	}
}

func TestFileEditsOverridesFieldByField(t *testing.T) {
	in := started(t)
	units := int64(8)
	typed := in.tenants.Tenant("acme").Overrides[0]
	limit := typed.Limits["tenant"]
	limit.Burst = &units
	typed.Limits = policyrecord.Limits{"tenant": limit}
	in.ok(in.tenants.SetOverride(t.Context(), admin, "acme", typed))
	in.restart("concurrency: 4", "concurrency: 6")
	in.expectOverride(`{"burst":8,"concurrency":6}`)

	typed.Expires = in.clock.Now().Add(time.Hour)
	in.ok(in.tenants.SetOverride(t.Context(), admin, "acme", typed))
	in.restart("concurrency: 4", "concurrency: 7")
	in.clock.Advance(time.Hour)
	in.expectOverride(`{"burst":5,"concurrency":7}`)
}

func TestFileEntriesApplyAsNoChange(t *testing.T) {
	in := started(t)
	file := in.file()
	var err error
	file.Tenants, err = in.tenants.FileEntries(t.Context())
	in.ok(err)
	in.expectNoWrite(func() {
		_, err := in.ApplyFile(t.Context(), pipeline, file)
		in.ok(err)
	})
}

func TestAFileReplacesWhatWasOnlyAssumed(t *testing.T) {
	const mode = "deployment.mode"
	observing := []string{"deployment: {", "deployment: {mode: observe, "}
	paid := []string{"classes:\n", "classes:\n  sms: {routes: [POST /sms], spend: {reserve: 0.25}}\n"}
	for name, test := range map[string]struct {
		edits [][]string
		file  []string
		want  policyrecord.Mode
	}{
		"no mode":             {want: policyrecord.Enforce},
		"a paid class":        {file: paid, want: policyrecord.Enforce},
		"the mode stated":     {file: []string{"deployment: {", "deployment: {mode: enforce, "}, want: policyrecord.Enforce},
		"after another edit":  {edits: [][]string{{"deployment.timezone", "Asia/Riyadh"}}, want: policyrecord.Enforce},
		"the file observes":   {file: observing, want: policyrecord.Observe},
		"a person chose that": {edits: [][]string{{mode, "enforce"}, {mode, "observe"}}, want: policyrecord.Observe},
	} {
		for _, actor := range []records.Actor{server, pipeline} {
			t.Run(name+"/"+actor.Name, func(t *testing.T) {
				in := newInstance(t)
				in.ok(in.publish(publish.Edit{Assumed: []string{mode}, Settings: policyrecord.Settings{
					mode: {Text: "observe"}, "deployment.upstream": {Text: "http://127.0.0.1:9000"}, "deployment.approval": {Text: "none"},
				}}))
				for _, pairs := range test.edits {
					in.ok(in.publish(in.edit(pairs...)))
				}
				if result := in.apply(actor, test.file...); result.Policy.Deployment.Mode != test.want || len(result.Conflicts) > 0 {
					t.Fatalf("the mode is %s, with conflicts %v", result.Policy.Deployment.Mode, result.Conflicts)
				}
				in.expectNoWrite(func() { in.apply(actor, test.file...) })
			})
		}
	}
}
