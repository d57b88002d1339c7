package publish_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// gatedFile allows its two tenants 20 reads a second together, and shows capacity for 100.
const gatedFile = `
deployment: {upstream: "http://127.0.0.1:9000"}
plans: {free: {}, pro: {}}
classes:
  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 10/s, burst: 50}}
    evidence: {supports: 100/s}
  reports:
    routes: [POST /reports]
    limits: {tenant: {rate: 1/s}}
tenants:
  acme: {plan: pro, keys: [{name: one, sha256: <one>}]}
  beta: {plan: free}
`

const (
	reportRate = "classes.reports.limits.tenant.rate"
	supports   = "classes.reads.evidence.supports"
	approval   = policyrecord.ApprovalPath
)

var second = records.Actor{Kind: records.ActorUser, Name: "second"}

func gated(t *testing.T) *instance {
	in := newInstance(t)
	in.text = gatedFile
	in.expectGround(in.apply(server).Basis, evidence.FirstPolicy)
	return in
}

func (in *instance) expectGround(basis evidence.Basis, want evidence.Ground) {
	if in.t.Helper(); basis.Ground != want {
		in.t.Fatalf("the ground is %q, want %q", basis.Ground, want)
	}
}

// held checks that a change was held, and what it lacks.
func (in *instance) held(err error, lacks ...publish.Lack) publish.Held {
	in.t.Helper()
	held, is := errors.AsType[*publish.Held](err)
	if !is || !slices.Equal(held.Result.Verdict.Missing, lacks) {
		in.t.Fatalf("%v; want it held for %v", err, lacks)
	}
	return *held
}

// ran stores a run on a held change. The suite itself is tested with the server.
func (in *instance) ran(held publish.Held, verdict evidence.Verdict) {
	in.ok(in.StoreRun(in.t.Context(), admin, evidence.Run{Subject: held.Result.Verdict.Subject.Digest(), Scenarios: []evidence.Scenario{{Verdict: verdict}}}))
}

func (in *instance) publishDraft(draft publish.Draft) error {
	_, err := in.PublishDraft(in.t.Context(), admin, draft.ID, draft.Revision)
	return err
}

func (in *instance) applyErr(actor records.Actor, edits ...string) error {
	_, err := in.ApplyFile(in.t.Context(), actor, in.file(edits...))
	return err
}

func (in *instance) rollback() error {
	_, err := in.Rollback(in.t.Context(), admin, "")
	return err
}

func (in *instance) expectDrafts(want int) {
	in.t.Helper()
	if drafts, err := in.Drafts(in.t.Context()); err != nil || len(drafts) != want || len(in.Pending().Held) != want {
		in.t.Fatalf("%d drafts, %d of them held, want %d (%v)", len(drafts), len(in.Pending().Held), want, err)
	}
}

func readsAt(text string) tenant.Override {
	rate, _ := policyrecord.ParseRate(text)
	return tenant.Override{Class: "reads", Limits: policyrecord.Limits{policyrecord.ScopeTenant: {Rate: &rate}}}
}

// override sets one for acme as the console does: by publishing it if the directory refuses it.
func (in *instance) override(o tenant.Override, options ...publish.Option) error {
	err := in.tenants.SetOverride(in.t.Context(), admin, "acme", o)
	if raise, is := errors.AsType[*publish.Raise](err); is {
		_, err = in.Publish(in.t.Context(), admin, raise.Edit, options...)
	}
	return err
}

func (in *instance) expectOwnRate(want string) {
	in.t.Helper()
	if got := in.tenants.Tenant("acme").Override("reads", in.clock.Now())[policyrecord.ScopeTenant].Text("rate"); got != want {
		in.t.Fatalf("the override is %q, want %q", got, want)
	}
}

func TestARaiseNeedsARunOnExactlyItAndCapacity(t *testing.T) {
	in := gated(t)
	in.ok(in.publish(in.edit(rate, "9/s")))
	in.expectGround(in.Live().Basis, evidence.NoRaise)

	tooMuch := in.held(in.publish(in.edit(rate, "51/s")), publish.SuiteNotRun, publish.NoCapacity)
	in.ran(tooMuch, evidence.Passed)
	in.held(in.publishDraft(tooMuch.Draft), publish.NoCapacity)

	held := in.held(in.publish(in.edit(rate, "40/s")), publish.SuiteNotRun)
	for _, verdict := range []evidence.Verdict{evidence.NotApplicable, evidence.Failed} {
		in.ran(held, verdict)
		in.held(in.publish(in.edit(rate, "40/s")), publish.SuiteFailed)
	}
	in.expectDrafts(2)
	in.ran(held, evidence.Passed)

	edited := held.Draft
	edited.Settings = in.edit(rate, "50/s").Settings
	edited, err := in.SaveDraft(t.Context(), admin, edited)
	in.ok(err)
	in.held(in.publishDraft(edited), publish.SuiteNotRun)
	in.expectLive(2, rate, "9/s")

	in.ok(in.publish(in.edit(rate, "40/s")))
	stored, err := in.Version(t.Context(), 3)
	in.ok(err)
	if in.expectGround(stored.Basis, evidence.Proven); !stored.Basis.Run.Passed() || stored.Basis.Raises[0].After.Rate.String() != "80/s" {
		t.Errorf("the basis is %+v", stored.Basis)
	}
}

func TestNoEditLowersTheBarForItself(t *testing.T) {
	in := gated(t)
	in.held(in.publish(in.edit(approval, "none", rate, "500/s")), publish.SuiteNotRun, publish.NoCapacity)
	_, err := in.Publish(t.Context(), admin, in.edit(approval, "none"), urgently(""))
	in.refused(err, "emergency_approval")
	in.ran(in.held(in.publish(in.edit(approval, "none")), publish.SuiteNotRun), evidence.Passed)
	in.ok(in.publish(in.edit(approval, "none")))
	in.ok(in.publish(in.edit(rate, "500/s")))
	in.expectGround(in.Live().Basis, evidence.Unchecked)
	in.ok(in.publish(in.edit(approval, "two_person")))
	in.held(in.rollback(), publish.SuiteNotRun, publish.SecondAdmin)
}

func TestAnUnusedPlanAndObserveModeAreNoWayRound(t *testing.T) {
	in := gated(t)
	in.held(in.publish(in.edit("classes.reads.mode", "observe")), publish.SuiteNotRun, publish.NoCapacity)
	in.held(in.publish(in.edit("plans.big", "", "classes.reads.plans.big.tenant.rate", "99/s")), publish.SuiteNotRun, publish.NoCapacity)
	in.ok(in.publish(in.edit("plans.big", "")))
	in.held(in.publish(in.edit("classes.reads.plans.big.tenant.rate", "99/s")), publish.SuiteNotRun, publish.NoCapacity)
}

func TestGoingBackIsImmediateForSevenDays(t *testing.T) {
	in := gated(t)
	in.clock.Advance(30 * 24 * time.Hour)
	in.ok(in.publish(in.edit(reportRate, "1/min")))
	in.clock.Advance(publish.ReturnWindow)
	in.ok(in.rollback())
	in.expectGround(in.Live().Basis, evidence.Return)
	in.ok(in.rollback())
	in.clock.Advance(publish.ReturnWindow + time.Second)
	in.held(in.rollback(), publish.SuiteNotRun, publish.NoCapacity)
}

func TestTwoPersonCountsPeople(t *testing.T) {
	in := gated(t)
	in.ok(in.publish(in.edit(approval, "two_person")))
	held := in.held(in.publish(in.edit(rate, "20/s")), publish.SuiteNotRun, publish.SecondAdmin)
	in.ran(held, evidence.Passed)
	approve := func(by records.Actor) error {
		return in.Approve(t.Context(), by, held.Draft.ID, held.Result.Verdict.Subject.Digest())
	}
	in.refused(approve(admin), "own_approval")
	in.refused(approve(records.Actor{Kind: records.ActorToken, Name: "mine", Owner: admin.Name}), "own_approval")
	in.refused(approve(pipeline), "approver_unknown")

	// A new note makes it nobody else's change, and no save can bring an approval with it.
	noted := held.Draft
	noted.Note, noted.Proposer, noted.Approvals = "Why", "", []publish.Approval{{Person: "forged", Subject: held.Result.Verdict.Subject.Digest()}}
	noted, err := in.SaveDraft(t.Context(), second, noted)
	in.ok(err)
	in.refused(approve(admin), "own_approval")
	in.held(in.publishDraft(noted), publish.SecondAdmin)

	in.ok(approve(second))
	in.ok(in.publish(in.edit(owner, "someone")))
	in.refused(approve(second), "approval_outdated")
	held = in.held(in.publishDraft(noted), publish.SuiteNotRun, publish.SecondAdmin)
	in.ran(held, evidence.Passed)
	in.ok(approve(second))
	in.ok(in.publish(in.edit(rate, "20/s")))
	if in.expectDrafts(0); fmt.Sprint(len(in.Live().Basis.Approvals), in.Live().Basis.Approvals[0].Name) != "1second" {
		t.Errorf("the approvals are %v", in.Live().Basis.Approvals)
	}

	// Whoever holds a token with no owner may be either admin.
	held = in.held(in.applyErr(pipeline, "10/s", "30/s"), publish.SuiteNotRun, publish.SecondAdmin)
	in.ran(held, evidence.Passed)
	in.ok(errors.Join(approve(admin), approve(admin)))
	in.held(in.applyErr(pipeline, "10/s", "30/s"), publish.SecondAdmin)
	in.ok(errors.Join(approve(second), in.applyErr(pipeline, "10/s", "30/s")))
}

func TestAHeldFileIsOneDraftAndChangesNothing(t *testing.T) {
	in := gated(t)
	raise := []string{"10/s", "20/s", "beta:", "gamma: {plan: free}\n  beta:"}
	first := in.held(in.applyErr(server, raise...), publish.SuiteNotRun)
	in.ok(in.store.Close())
	in.open()
	in.expectNoWrite(func() { in.held(in.applyErr(server, raise...), publish.SuiteNotRun) })
	if in.expectLive(1); in.tenants.Tenant("gamma") != nil || first.Result.Verdict.Raises[0].After.Rate.String() != "60/s" {
		t.Fatalf("a held file's tenant exists, or was not counted: %+v", first.Result.Verdict.Raises)
	}
	in.held(in.applyErr(server, "10/s", "21/s"), publish.SuiteNotRun)
	in.expectDrafts(1)
	in.restart()
	in.expectDrafts(0)

	held := in.held(in.applyErr(server, raise...), publish.SuiteNotRun)
	in.ran(held, evidence.Passed)
	in.ok(in.publishDraft(held.Draft))
	if in.expectLive(2, rate, "20/s"); in.tenants.Tenant("gamma") == nil {
		t.Fatal("the file's tenant was lost")
	}
	in.ok(in.publish(in.edit(rate, "5/s")))
	in.expectNoWrite(func() { in.apply(server, raise...) })
}

func TestOverridesPassTheGate(t *testing.T) {
	in := gated(t)
	in.ok(in.override(readsAt("1/s")))
	in.held(in.publish(in.edit(rate, "60/s")), publish.SuiteNotRun, publish.NoCapacity) // 61 a second, until the override goes
	in.ok(in.tenants.RemoveOverride(t.Context(), admin, "acme", "reads"))

	in.held(in.override(readsAt("91/s")), publish.SuiteNotRun, publish.NoCapacity)
	in.held(in.applyErr(pipeline, "plan: pro,", "plan: pro, overrides: {reads: {tenant: {rate: 91/s}}},"), publish.SuiteNotRun, publish.NoCapacity)
	in.expectOwnRate("")

	forADay := readsAt("90/s")
	forADay.Expires = in.clock.Now().Add(24 * time.Hour)
	in.ok(in.publish(in.edit(approval, "two_person")))
	held := in.held(in.override(forADay), publish.SuiteNotRun, publish.SecondAdmin)
	in.ran(held, evidence.Passed)
	in.ok(in.Approve(t.Context(), second, held.Draft.ID, held.Result.Verdict.Subject.Digest()))
	in.held(in.override(readsAt("90/s")), publish.SecondAdmin)
	in.ok(in.publishDraft(held.Draft))
	in.expectOwnRate("90/s")
	in.held(in.override(readsAt("80/s")), publish.SuiteNotRun, publish.SecondAdmin) // lower, but for ever
	forADay.Limits = readsAt("80/s").Limits
	in.ok(in.override(forADay))
	in.expectLive(2)
}

func TestATenantMovesToAnyPlanButNotOutOfAll(t *testing.T) {
	in := gated(t)
	in.ok(in.publish(in.edit("plans.free.quota", "5/day", "plans.pro.quota", "50/day")))
	_, _, err := in.tenants.Patch(t.Context(), admin, "beta", tenant.Patch{Plan: new("pro")})
	in.ok(err)
	_, _, err = in.tenants.Patch(t.Context(), admin, "beta", tenant.Patch{Plan: new("")})
	in.refused(err, "unplanned_raise")
	in.held(in.applyErr(pipeline, "beta: {plan: free}", "beta: {name: Beta}"), publish.SuiteNotRun, publish.NoCapacity)
}

func TestBecomingAServiceIsNoWayOutOfEveryQuota(t *testing.T) {
	in := gated(t)
	asService := func(id string) error {
		_, _, err := in.tenants.Patch(t.Context(), admin, id, tenant.Patch{Plan: new("free"), Service: new(true)})
		return err
	}
	in.ok(in.publish(in.edit("plans.free.quota", "5/day")))
	in.ok(asService("beta")) // It could have moved to pro, which has none.
	in.ok(in.publish(in.edit("plans.pro.quota", "50/day")))
	in.ok(errors.Join(asService("beta"), asService("worker")))
	in.refused(asService("acme"), "service_raise")
	in.held(in.applyErr(pipeline, "plan: pro,", "plan: pro, kind: service,"), publish.SuiteNotRun, publish.NoCapacity)

	file, err := tenant.ReadImport([]byte("id,kind\nacme,service\n"))
	in.ok(err)
	_, err = in.tenants.Import(t.Context(), admin, file)
	refusal, is := errors.AsType[*tenant.ImportError](err)
	if !is || refusal.Problems[0].Column != "kind" || in.tenants.Tenant("acme").Service {
		t.Fatalf("the import gives %v", err)
	}
	in.english("error."+refusal.Problems[0].Code, refusal.Problems[0].Args)
}

func TestADraftGoesOnceItsRaiseIsLive(t *testing.T) {
	in := gated(t)
	in.held(in.publish(in.edit(rate, "60/s")), publish.SuiteNotRun, publish.NoCapacity)
	in.ran(in.held(in.publish(in.edit(rate, "60/s", supports, "120/s")), publish.SuiteNotRun), evidence.Passed)
	in.held(in.override(readsAt("99/s")), publish.SuiteNotRun, publish.NoCapacity)
	in.ok(in.publish(in.edit(rate, "60/s", supports, "120/s")))
	in.expectDrafts(1)
}

func TestTheCensusIsTakenOnlyForARaiseAndOutsideItsTransaction(t *testing.T) {
	in, taken := gated(t), 0
	in.TakeCensusWith(func() capacity.Census {
		taken++
		// Within the publication's transaction, this one could never begin.
		in.ok(in.store.Update(t.Context(), []string{records.AuditLock}, func(records.Tx) error { return nil }))
		return in.census()
	})
	in.apply(server, "10/s", "9/s")
	if taken != 0 {
		t.Fatal("tightening took a census")
	}
	// The file adds two tenants and moves one. Free, which it empties, counts as having one.
	held := in.held(in.applyErr(server, "10/s, burst: 50}}", "20/s, burst: 50}}\n    plans: {free: {tenant: {rate: 1/s}}}",
		"beta: {plan: free}", "beta: {plan: pro}\n  gamma: {plan: pro}\n  delta: {name: No plan}"), publish.SuiteNotRun)
	if got := held.Result.Verdict.Raises[0].After.Rate.String(); got != "81/s" || taken != 1 {
		t.Errorf("the demand is %s after %d censuses, want 81/s after one", got, taken)
	}
}

func TestAVersionKeepsTheReportThatItCites(t *testing.T) {
	in := gated(t)
	shown, _ := policyrecord.ParseRate("10/s")
	note, err := in.shelf.AddNote(t.Context(), admin, "reports", policyrecord.Evidence{Supports: &shown}, &capacity.File{Name: "load.txt", Content: []byte("It held.")})
	in.ok(err)
	in.ran(in.held(in.publish(in.edit(reportRate, "2/s")), publish.SuiteNotRun), evidence.Passed)
	in.ok(in.publish(in.edit(reportRate, "2/s")))
	in.ok(in.shelf.Withdraw(t.Context(), admin, note.ID))
	report, err := records.Read(t.Context(), in.store, func(r records.Reader) ([]byte, error) {
		return capacity.Attachment(r, in.Live().Basis.Raises[0].Shown[0].Attachment.SHA256)
	})
	if string(report) != "It held." {
		t.Errorf("the report is %q (%v)", report, err)
	}
}
