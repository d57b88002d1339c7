package pressure_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// adaptingFleet is replicas on one store. Their timers never fire, so only the test runs rounds.
type adaptingFleet struct {
	clockwork.Clock
	records.Store
	t      *testing.T
	policy *policyrecord.Policy
	now    time.Time
	down   bool
}

func (f *adaptingFleet) Now() time.Time { return f.now }

func (f *adaptingFleet) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	if f.down {
		return errors.New("the store is down")
	}
	return f.Store.Update(ctx, locks, change)
}

func (f *adaptingFleet) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func newAdaptingFleet(t *testing.T, adaptive string) *adaptingFleet {
	f := &adaptingFleet{Clock: clockwork.NewFakeClock(), t: t, now: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)}
	file, problems := policyrecord.Parse("f", []byte("deployment: {upstream: http://127.0.0.1:9}\nclasses: {default: {adaptive: "+adaptive+"}}"))
	f.check(problems.Err())
	store, err := bolt.OpenRecords(filepath.Join(t.TempDir(), "records.db"))
	f.check(err)
	t.Cleanup(func() { f.check(store.Close()) })
	f.Store, f.policy = store, file.Policy
	return f
}

type adaptingReplica struct {
	*pressure.Adapter
	fleet  *adaptingFleet
	feed   *records.Feed
	gauges pressure.Gauges
	leads  atomic.Bool
}

func (f *adaptingFleet) join(leads bool) *adaptingReplica {
	r := &adaptingReplica{fleet: f, feed: records.NewFeed(f)}
	r.leads.Store(leads)
	var err error
	r.Adapter, err = pressure.OpenAdapter(f.t.Context(), f.policy, pressure.AdapterOptions{
		Feed: r.feed, Gauges: &r.gauges, Clock: f, Log: slog.New(slog.DiscardHandler), Leads: r.leads.Load,
	})
	f.check(err)
	f.t.Cleanup(r.Close)
	return r
}

func (r *adaptingReplica) fails(tenant uint64) {
	for range 30 {
		r.gauges.Of("default").Count(pressure.Source{Owner: tenant}, pressure.Failed, 0, 0)
	}
}

func (r *adaptingReplica) roundAfter(wait time.Duration) {
	r.fleet.now = r.fleet.now.Add(wait)
	r.Round(r.fleet.t.Context())
}

func (r *adaptingReplica) stands(want policyrecord.Multiplier, cause pressure.Cause) {
	f := r.fleet
	f.t.Helper()
	f.check(r.feed.CatchUp(f.t.Context()))
	if got, _ := r.Standing(f.now, "default"); got.Multiplier != want || got.Reasons[0].Cause != cause {
		f.t.Fatalf("it stands at %v for %v, want %v for %s", got.Multiplier, got.Reasons, want, cause)
	}
}

func TestStepsOutliveTheirClassByAMonth(t *testing.T) {
	f := newAdaptingFleet(t, "true")
	leader := f.join(true)
	leader.roundAfter(0)
	leader.fails(1)
	leader.fails(2)
	leader.roundAfter(time.Minute)
	file, problems := policyrecord.Parse("f", []byte("deployment: {upstream: http://127.0.0.1:9}\nclasses: {other: {routes: [/a], adaptive: true}}"))
	f.check(problems.Err())
	leader.Configure(file.Policy)
	for _, want := range []bool{true, false} {
		leader.roundAfter(20 * 24 * time.Hour)
		step, err := leader.StepTo(t.Context(), "default", 90, f.now)
		if f.check(err); (step != nil) != want {
			t.Errorf("on %v the step is %v", f.now, step)
		}
	}
}

func TestReplicasShareOneMultiplier(t *testing.T) {
	f := newAdaptingFleet(t, "true")
	leader, other := f.join(true), f.join(false)
	leader.roundAfter(0)

	// Each sees one tenant fail, which alone would be no evidence.
	leader.fails(1)
	other.fails(2)
	other.roundAfter(50 * time.Second)
	leader.roundAfter(9 * time.Second)
	leader.stands(100, pressure.CauseQuiet)
	other.leads.Store(true)
	leader.roundAfter(time.Second)

	// A second leader that has not heard of the step does not repeat it, nor does a restart.
	other.fails(1)
	other.fails(2)
	other.roundAfter(time.Second)
	other.stands(90, pressure.CauseErrors)
	restarted := f.join(true)
	restarted.roundAfter(time.Second)
	restarted.stands(90, pressure.CauseErrors)
	restarted.roundAfter(time.Minute)
	leader.stands(80, pressure.CauseErrors)

	f.down = true
	restarted.roundAfter(3 * time.Minute)
	leader.stands(80, pressure.CauseErrors)
	restarted.roundAfter(time.Minute)
	leader.stands(100, pressure.CauseSilent)
	for _, f.down = range []bool{true, false} {
		leader.roundAfter(time.Minute)
		steps, err := leader.Steps(t.Context(), "default", time.Time{}, f.now)
		if f.check(err); len(steps) != 3 || steps[2].From != 80 || steps[2].To != 100 || steps[2].Reasons[0].Cause != pressure.CauseSilent {
			t.Errorf("the steps are %v", steps)
		}
	}
	f.check(f.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{Prefix: "audit"}, func(key string, _ []byte) (bool, error) { return false, errors.New("audited: " + key) })
	}))
}

func TestASignalMovesTheMultiplierUntilItIsStale(t *testing.T) {
	f := newAdaptingFleet(t, "{signals: {cpu: {high: 80, low: 60}}}")
	leader, other := f.join(true), f.join(false)
	leader.roundAfter(0)
	leader.stands(100, pressure.CauseStale)
	f.check(other.Report(t.Context(), f.now, "cpu", 80))
	leader.roundAfter(time.Minute)
	leader.roundAfter(time.Minute)
	other.stands(80, pressure.CauseSignal)
	first, err := other.StepTo(t.Context(), "default", 90, f.now)
	if f.check(err); first == nil || first.Reasons[0] != (pressure.Reason{Cause: pressure.CauseSignal, Signal: "cpu", Value: 80, Mark: 80}) {
		t.Errorf("the first step is %v", first)
	}
	leader.roundAfter(time.Minute)
	other.stands(100, pressure.CauseStale)
	if err := other.Report(t.Context(), f.now, "CPU", 1); !errors.Is(err, records.ErrNotFound) {
		t.Errorf("an unknown signal gave %v", err)
	}
}
