package capacity_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// replica is an observer that flushes only when it is told to.
type replica struct {
	*capacity.Observer
	rig *rig
}

// stillTimers is a clock whose timers never fire.
type stillTimers struct{ clockwork.Clock }

func (stillTimers) NewTimer(d time.Duration) clockwork.Timer {
	return clockwork.NewFakeClock().NewTimer(d)
}

func (r *rig) replica() replica {
	o := &capacity.Observer{
		Store: r.store, Clock: stillTimers{r.clock}, Log: slog.New(slog.NewTextHandler(r.t.Output(), nil)), Throughputs: new(pressure.Throughputs),
		Policy: func() *policyrecord.Policy { return r.policy },
	}
	r.t.Cleanup(o.Start(r.t.Context()))
	return replica{o, r}
}

// serve counts requests of reads that end half a minute from now.
func (p replica) serve(count int, result pressure.Result, took time.Duration) {
	for range count {
		p.Throughputs.Of("reads").Count(p.rig.clock.Now().Add(30*time.Second), result, 2, took, p.rig.policy.Classes["reads"].Objective.P95)
	}
}

func (r *rig) pass(d time.Duration, replicas ...replica) {
	r.clock.Advance(d)
	for _, each := range replicas {
		each.Flush(r.t.Context())
	}
}

const quick = 200 * time.Millisecond

func TestThePeakIsTheBusiestMinuteWithinTheObjective(t *testing.T) {
	for name, c := range map[string]struct {
		count  int
		result pressure.Result
		took   time.Duration
		want   string
	}{
		"some slow":   {100, pressure.Served, time.Second, "4000/min 8"},
		"too slow":    {101, pressure.Served, time.Second, "600/min 1"},
		"some failed": {19, pressure.Failed, quick, "3800/min 6"},
		"too many":    {20, pressure.Failed, quick, "600/min 1"},
		"refused":     {5000, pressure.Declined, quick, "3800/min 6"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			a, b := r.replica(), r.replica()
			a.serve(300, pressure.Served, quick)
			r.pass(time.Minute, a, b)
			r.shows("") // Another replica may have yet to report.
			a.serve(1900, pressure.Served, quick)
			b.serve(c.count, c.result, c.took)
			r.pass(time.Minute, a, b)
			r.pass(time.Minute)
			r.shows("reads observed " + c.want)
		})
	}
}

func TestAPeakIsNeverOverstated(t *testing.T) {
	r := newRig(t)
	a := r.replica()
	a.serve(900, pressure.Served, quick)
	r.pass(3*time.Minute, a) // The process was paused.
	r.shows("reads observed 600/min 1")

	r.policy = edited("~objective.p95=1h")
	a.serve(10, pressure.Served, 10*time.Minute) // Only their last half minute is in this one.
	r.pass(time.Minute, a)
	r.pass(-time.Minute, a) // The clock steps back.
	a.serve(10, pressure.Served, 10*time.Minute)
	r.pass(time.Minute, a)
	r.pass(time.Minute, a)
	r.shows("reads observed 600/min 5")

	a.serve(9000, pressure.Served, time.Second)
	r.policy = edited("") // That minute was judged by the looser objective.
	r.pass(time.Minute, a)
	r.pass(time.Minute, a)
	r.shows("")
}

func TestAPeakGivesWayToTheNextBestAndCanBeWithdrawn(t *testing.T) {
	r := newRig(t)
	a := r.replica()
	for _, count := range []int{900, 300, 100} {
		a.serve(count, pressure.Served, quick)
		r.pass(time.Minute, a)
		r.pass(24*time.Hour-time.Minute, a)
	}
	r.shows("reads observed 1800/min 3")
	r.pass(capacity.Lifetime - 3*24*time.Hour)
	r.shows("reads observed 600/min 1")
	must(0, r.ForgetPeak(t.Context(), actor(), "reads"))
	r.shows("")
	equal(t, codeOf(nil, r.ForgetPeak(t.Context(), actor(), "reads")), "evidence_not_found")
}
