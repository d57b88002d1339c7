package publish_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func TestFirstVersion(t *testing.T) {
	in := newInstance(t)
	_, err := in.Rollback(t.Context(), admin, "")
	in.refused(err, "no_earlier_version")
	if err := in.publish(publish.Edit{}); err == nil || in.Live() != nil {
		t.Fatalf("an empty policy gave %v, and %v is live", err, in.Live())
	}
	var heard []uint64
	in.OnChange(func(live *publish.Live) { heard = append(heard, live.Number) })
	result, err := in.Publish(t.Context(), admin, publish.Edit{Settings: in.file().Settings, Note: " First\n", Strict: true})
	if err != nil || !result.Published() || result.Note != "First" || result.Actor != admin || !slices.Equal(heard, []uint64{1}) {
		t.Fatalf("Publish = %+v, %v; hooks heard %v", result.Version, err, heard)
	}
	in.expectLive(1, rate, "600/min")
}

func TestConcurrentEditorsLoseNothing(t *testing.T) {
	in := started(t)
	var edits []publish.Edit
	var want []string
	for i := range 8 {
		pair := []string{fmt.Sprintf("plans.p%d.limits.tenant.rate", i), fmt.Sprintf("%d/h", 100+i)}
		edits, want = append(edits, in.edit(pair...)), append(want, pair...)
	}
	var editors sync.WaitGroup
	for _, edit := range edits {
		editors.Go(func() {
			if result, err := in.Publish(t.Context(), admin, edit); err != nil || in.Live().Number < result.Number {
				t.Errorf("version %d is not in force on return, or %v", result.Number, err)
			}
		})
	}
	editors.Wait()
	in.expectLive(9, want...)
}

func TestSameFieldConflicts(t *testing.T) {
	in := started(t)
	mine, agreeing, strict := in.edit(rate, "700/min", owner, "me"), in.edit(rate, "800/min"), in.edit(owner, "you")
	in.ok(in.publish(in.edit(rate, "800/min", burst, "60")))
	var preview publish.Result
	in.expectNoWrite(func() {
		if message := in.refused(in.publish(mine), "edit_conflict"); !strings.HasSuffix(message, ": "+rate) {
			t.Errorf("%q should name the field", message)
		}
		agreeing.Settings[rate] = policyrecord.Value{Text: "800 / minute"}
		in.ok(in.publish(agreeing))
		strict.Strict = true
		in.refused(in.publish(strict), "version_changed")
		in.refused(in.publish(publish.Edit{Base: 7}), "version_not_found")
		var err error
		if preview, err = in.Preview(t.Context(), admin, mine); err != nil || !slices.Equal(preview.Conflicts, []string{rate}) || len(preview.Changes) != 2 {
			t.Fatalf("Preview = %+v, %v", preview, err)
		}
	})
	in.expectLive(2, rate, "800/min")
	in.ok(in.publish(publish.Edit{Base: preview.Previous, Settings: preview.Settings}))
	in.expectLive(3, rate, "700/min", burst, "60", owner, "me")
}

func TestEditsThatAreBadOnlyTogether(t *testing.T) {
	in := started(t)
	lower := in.edit(burst, "2")
	in.ok(in.publish(in.edit(routes, "GET /items weight=3")))
	in.expectNoWrite(func() {
		if _, ok := errors.AsType[policyrecord.Problems](in.publish(lower)); !ok {
			t.Fatal("a burst below the new weight was not refused")
		}
	})
	in.expectLive(2, burst, "50")
}

func TestPlanInUseStays(t *testing.T) {
	in := started(t)
	for i := range 6 {
		_, err := in.tenants.Create(t.Context(), admin, tenant.Profile{ID: fmt.Sprint("t", i), Plan: "pro"})
		in.ok(err)
	}
	if message := in.refused(in.publish(in.edit("plans.pro", "-")), "plan_in_use"); !strings.HasSuffix(message, "acme, t0, t1, t2, t3, …") {
		t.Errorf("%q should name some tenants", message)
	}
	_, _, err := in.tenants.Put(t.Context(), admin, tenant.Profile{ID: "beta"})
	in.ok(err)
	in.ok(in.publish(in.edit("plans.free", "-")))
}

func TestJoiningAPlanRacesWithItsRemoval(t *testing.T) {
	in := started(t)
	for i := range 10 {
		name := fmt.Sprint("p", i)
		in.ok(in.publish(in.edit("plans."+name, "")))
		removal, joined := in.edit("plans."+name, "-"), make(chan error)
		go func() {
			_, err := in.tenants.Create(t.Context(), admin, tenant.Profile{ID: name, Plan: name})
			joined <- err
		}()
		if errRemove, errJoin := in.publish(removal), <-joined; (errRemove == nil) == (errJoin == nil) {
			t.Fatalf("removing gave %v and joining %v; want exactly one to succeed", errRemove, errJoin)
		}
	}
}

func TestOverridesAgainstANewPolicy(t *testing.T) {
	in := started(t)
	heavier := in.edit(routes, "GET /items weight=6")
	problems, _ := errors.AsType[policyrecord.Problems](in.publish(heavier))
	if len(problems) != 1 || problems[0].Path != "tenants.acme.overrides.reads.tenant.burst" {
		t.Fatalf("a weight above an override's burst gave %v", problems)
	}
	passing := in.tenants.Tenant("acme").Overrides[0]
	passing.Expires = in.clock.Now().Add(time.Hour)
	in.ok(in.tenants.SetOverride(t.Context(), admin, "beta", passing))
	in.ok(in.publish(in.edit("classes.reads", "-")))

	in.ok(in.tenants.RemoveOverride(t.Context(), admin, "acme", "reads"))
	in.clock.Advance(time.Hour)
	heavier.Base = in.Live().Number
	in.ok(in.publish(heavier))
}

func TestHistoryAndRestore(t *testing.T) {
	in := started(t)
	start := in.clock.Now()
	for i, wait := range []time.Duration{time.Hour, time.Hour, -time.Minute, time.Hour + time.Minute} {
		in.clock.Advance(wait)
		in.ok(in.publish(in.edit(burst, fmt.Sprint(52+i))))
	}
	// Version 4 was published as the clock stepped back, and takes the time of version 3.
	for after, want := range map[time.Duration]uint64{0: 1, time.Hour - 1: 1, time.Hour: 2, 2*time.Hour - 1: 2, 2 * time.Hour: 4, 9 * time.Hour: 5} {
		if got, err := in.VersionAt(t.Context(), start.Add(after)); err != nil || got.Number != want {
			t.Errorf("after %v: version %d, %v; want %d", after, got.Number, err, want)
		}
	}
	_, err := in.VersionAt(t.Context(), start.Add(-1))
	in.refused(err, "no_version_then")

	_, err = in.Restore(t.Context(), admin, 2, 4, "Seen before version 5")
	in.refused(err, "version_changed")
	_, err = in.Restore(t.Context(), admin, 2, 5, "Too high")
	in.ok(err)
	in.expectLive(6, burst, "52")
	_, err = in.Rollback(t.Context(), admin, "")
	in.ok(err)
	in.restart()
	in.expectLive(7, burst, "55")
	page, err := in.Versions(t.Context(), records.PageRequest{Limit: 2})
	if err != nil || len(page.Items) != 2 || page.Items[0].Restores != 5 || page.Items[1].Note != "Too high" || page.Next == "" {
		t.Fatalf("Versions = %+v, %v", page, err)
	}
	for i := range page.Items {
		page.Items[i].Settings = nil
	}
	if headings, err := in.Headings(t.Context(), records.PageRequest{Limit: 2}); err != nil || !reflect.DeepEqual(headings, page) {
		t.Fatalf("Headings = %+v, %v; want %+v", headings, err, page)
	}
	if first, err := in.Version(t.Context(), 1); err != nil || !first.Settings.Equal(in.file().Settings) || first.Actor != server {
		t.Fatalf("version 1 is %+v, %v", first, err)
	}
	log, err := records.AuditLog(t.Context(), in.store, publish.Subject, records.PageRequest{})
	if err != nil || len(log.Items) != 7 {
		t.Fatalf("audited %+v, %v; want one entry a version", log.Items, err)
	}
	for _, entry := range log.Items {
		in.english(entry.MessageKey(), nil)
	}
}

func TestMemoryFollowsTheStoreAfterAnUnconfirmedCommit(t *testing.T) {
	for _, stores := range []bool{false, true} {
		in := started(t)
		hooks := 0
		in.OnChange(func(*publish.Live) { hooks++ })
		in.tenants.OnChange(func([]*tenant.Tenant) { hooks++ })
		in.store.failure, in.store.stores = records.ErrOutcomeUnknown, stores
		edits := []string{"600/min", "900/min", betaEntry, ""}
		if _, err := in.ApplyFile(t.Context(), pipeline, in.file(edits...)); !errors.Is(err, records.ErrOutcomeUnknown) {
			t.Fatalf("ApplyFile = %v", err)
		}
		if _, works := in.tenants.Resolve("key-three", in.clock.Now()); works == stores || (in.Live().Number == 2) != stores || (hooks == 2) != stores {
			t.Fatalf("stored %t: version %d is live, the key works %t, %d hooks ran", stores, in.Live().Number, works, hooks)
		}
		in.store.failure = nil
		in.apply(pipeline, edits...)
		in.expectLive(2, rate, "900/min")
	}
}

func TestAFileCannotSetAnOverrideThatDoesNotFit(t *testing.T) {
	in := started(t)
	in.ok(in.publish(in.edit(routes, "GET /items weight=4")))
	_, err := in.ApplyFile(in.t.Context(), admin, in.file("burst: 5, concurrency", "burst: 3, concurrency"))
	if problems, _ := errors.AsType[policyrecord.Problems](err); len(problems) != 1 || problems[0].Path != "tenants.acme.overrides.reads.tenant.burst" {
		t.Fatalf("an override below a route's weight gave %v", err)
	}
}
