package publish_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

func urgently(lasts string) publish.Option {
	return publish.InEmergency(publish.Urgency{Reason: "A launch", For: lasts})
}

func (in *instance) emergency(lasts string, pairs ...string) uint64 {
	in.t.Helper()
	result, err := in.Publish(in.t.Context(), admin, in.edit(pairs...), urgently(lasts))
	in.ok(err)
	in.expectGround(result.Basis, evidence.Emergency)
	return result.Emergency
}

// after passes time with the server stopped, and checks how many emergencies then remain.
func (in *instance) after(d time.Duration, remaining int) {
	in.t.Helper()
	in.ok(in.store.Close())
	in.clock.Advance(d)
	in.open()
	if in.ok(in.ExpireEmergencies(in.t.Context())); len(in.Pending().Emergencies) != remaining {
		in.t.Fatalf("in force: %+v, want %d", in.Pending().Emergencies, remaining)
	}
}

func TestAnEmergencyExpiresAndUndoesOnlyItsRaise(t *testing.T) {
	in := gated(t)
	for urgency, code := range map[publish.Urgency]string{{Reason: " "}: "emergency_reason", {Reason: "x", For: "25h"}: "emergency_length", {Reason: "x", For: "soon"}: "emergency_length"} {
		_, err := in.Publish(t.Context(), admin, in.edit(rate, "900/s"), publish.InEmergency(urgency))
		in.refused(err, code)
	}
	_, err := in.Publish(t.Context(), admin, in.edit("classes.reads.plans.big.tenant.rate", "99/s", "plans.big", ""), urgently(""))
	in.refused(err, "emergency_plan")

	id := in.emergency("", rate, "900/s", owner, "on-call")
	in.ok(in.publish(in.edit(rate, "899/s", burst, "40", reportRate, "1/min")))
	if !in.Live().Provisional {
		t.Error("a version that holds the raise is not flagged")
	}
	in.after(23*time.Hour, 1)
	_, err = in.RenewEmergency(t.Context(), admin, id, publish.Urgency{Reason: "Still launching", For: "2h"})
	in.ok(err)
	in.after(2*time.Hour-time.Second, 1)
	in.after(time.Second, 0)
	in.expectLive(4, rate, "10/s", burst, "40", reportRate, "1/min", owner, "on-call")

	in.held(in.rollback(), publish.SuiteNotRun, publish.NoCapacity)
	_, err = in.Restore(t.Context(), admin, 2, 0, "")
	in.held(err, publish.SuiteNotRun, publish.NoCapacity)
}

func TestEmergenciesEndApart(t *testing.T) {
	in := gated(t)
	in.emergency("1h", rate, "900/s", reportRate, "9/s")
	later := in.emergency("2h", rate, "950/s")
	in.after(time.Hour, 1)
	in.expectLive(4, rate, "950/s", reportRate, "1/s")
	_, err := in.EndEmergency(t.Context(), admin, later)
	in.ok(err)
	in.expectLive(5, rate, "10/s")

	in.emergency("", rate, "900/s")
	in.ok(in.rollback())
	in.after(0, 0)
}

func TestOverridesEndWithTheEmergencyThatAllowedThem(t *testing.T) {
	in := gated(t)
	in.ok(in.override(readsAt("2/s")))
	in.ok(in.override(readsAt("900/s"), urgently("1h")))
	in.ok(in.override(readsAt("899/s")))
	in.after(time.Hour, 0)
	in.expectOwnRate("2/s")

	in.emergency("1h", "classes.reads.mode", "observe")
	in.ok(in.override(readsAt("900/s")))
	in.ok(in.publish(in.edit("classes.reads.mode", "enforce", rate, "900/s")))
	in.after(time.Hour, 0)
	in.expectLive(4, rate, "10/s")
	in.expectOwnRate("2/s")
}

func TestEvidenceMakesAnEmergencyPermanent(t *testing.T) {
	in := gated(t)
	id := in.emergency("", rate, "200/s")
	keep := func() error {
		draft, err := in.KeepEmergency(t.Context(), admin, id)
		in.ok(err)
		return in.publishDraft(draft)
	}
	in.held(keep(), publish.SuiteNotRun, publish.NoCapacity)
	// Nor does a small raise beside it prove the large one.
	in.held(in.publish(in.edit(rate, "199/s", burst, "51")), publish.SuiteNotRun, publish.NoCapacity)
	in.ok(in.publish(in.edit(supports, "400/s")))
	in.ran(in.held(keep(), publish.SuiteNotRun), evidence.Passed)
	in.ok(keep())
	in.expectGround(in.Live().Basis, evidence.Proven)
	in.after(publish.MaxEmergency, 0)
	if in.expectLive(4, rate, "200/s"); in.Live().Provisional {
		t.Error("it is still flagged")
	}
}

func TestAFileAsksAgainForARaiseThatExpired(t *testing.T) {
	for _, raise := range [][]string{{"10/s", "900/s"}, {"plan: pro,", "plan: pro, overrides: {reads: {tenant: {rate: 900/s}}},"}} {
		in := gated(t)
		_, err := in.ApplyFile(t.Context(), pipeline, in.file(raise...), urgently(""))
		in.ok(err)
		in.restart(raise...)
		in.after(publish.MaxEmergency, 0)
		in.held(in.applyErr(pipeline, raise...), publish.SuiteNotRun, publish.NoCapacity)
		in.held(in.applyErr(server, raise...), publish.SuiteNotRun, publish.NoCapacity)
	}
}

// TestNoEditsMakeARaiseLastWithoutEvidence makes random edits, some as emergencies, and shows nothing.
func TestNoEditsMakeARaiseLastWithoutEvidence(t *testing.T) {
	values := [][]string{
		{rate, "5/s", "10/s", "20/s", "900/s"}, {burst, "10", "50", "500"}, {reportRate, "1/min", "1/s", "9/s"},
		{"classes.reads.mode", "observe", "enforce"}, {"deployment.mode", "observe", "enforce"},
		{routes, "GET /items", "GET /items weight=2", "GET /other"}, {"classes.reads.plans.pro.tenant.rate", "5/s", "99/s", "-"},
	}
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			in, random := gated(t), rand.New(rand.NewPCG(seed, 0))
			first := in.Live().Policy
			for range 40 {
				var pairs []string
				for range 1 + random.IntN(2) {
					field := values[random.IntN(len(values))]
					pairs = append(pairs, field[0], field[1+random.IntN(len(field)-1)])
				}
				options := []publish.Option{nil, urgently(fmt.Sprint(1+random.IntN(5), "h"))}
				_, _ = in.Publish(t.Context(), admin, in.edit(pairs...), options[random.IntN(2)]) // Many are held.
				if random.IntN(5) == 0 {
					_ = in.rollback()
				}
				in.clock.Advance(time.Hour)
				in.ok(in.ExpireEmergencies(t.Context()))
			}
			in.after(publish.MaxEmergency, 0)
			if raised := change.Compare(first, in.Live().Policy).Raises(); len(raised) > 0 || in.Live().Number < 10 {
				t.Errorf("version %d raises %v", in.Live().Number, raised)
			}
		})
	}
}

func TestAReplicaThatIsBehindNeitherEndsNorUndoesTwice(t *testing.T) {
	in := gated(t)
	id := in.emergency("1h", rate, "900/s")
	other, err := publish.Open(t.Context(), records.NewFeed(in.store), in.clock)
	in.ok(err)
	_, err = in.RenewEmergency(t.Context(), admin, id, publish.Urgency{Reason: "More", For: "2h"})
	in.ok(err)
	in.clock.Advance(time.Hour)
	in.expectNoWrite(func() { in.ok(other.ExpireEmergencies(t.Context())) })
	in.clock.Advance(time.Hour)
	in.ok(other.ExpireEmergencies(t.Context()))
	in.expectNoWrite(func() { in.ok(in.ExpireEmergencies(t.Context())) })
	in.expectLive(3, rate, "10/s")
}
