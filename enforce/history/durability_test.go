package history_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

// nextBatch lets a second pass once the background is waiting for it, beside its tidying timer.
func (r *rig) nextBatch() *history.Batch {
	check(r.clock.BlockUntilContext(r.ctx, 2))
	r.clock.Advance(time.Second)
	return <-r.disk.written
}

func TestBackgroundWritesNewEpisodesAtOnceAndPacesTheRest(t *testing.T) {
	r := newRig(t, history.Options{})
	<-r.disk.written
	for i := range 4000 {
		r.record(1, refused(fmt.Sprint("t", i), "k"))
	}
	check(r.Flush(r.ctx))
	<-r.disk.written
	for i := range 4000 {
		r.record(1, refused(fmt.Sprint("t", i), "k"))
	}
	same(t, "changed episodes", len(r.nextBatch().Episodes), 4000)

	r.record(1, refused("t1", "k"))
	id := r.record(1, refused("newcomer", "k"))
	batch := r.nextBatch()
	same(t, "during the pause", []any{len(batch.Episodes), batch.Episodes[0].Tenant, len(batch.Counts)}, []any{1, "newcomer", 0})
	same(t, "counted meanwhile", matched(r.list(history.Filter{})), 8002)
	r.crash(time.Minute)
	same(t, "its id survives a crash", must(r.Request(r.ctx, id)).Episode.Tenant, "newcomer")
}

func TestIdleWritesNothing(t *testing.T) {
	r := newRig(t, history.Options{})
	r.record(1, refused("acme", "k"))
	check(r.Flush(r.ctx))
	before := r.state()
	r.at(50 * time.Minute)
	check(errors.Join(r.Flush(r.ctx), r.Tidy(r.ctx)))
	same(t, "state", r.state(), before)
}

func TestCrashLeavesAGapOverWhatWasLost(t *testing.T) {
	r := newRig(t, history.Options{})
	r.record(2, refused("acme", "k"))
	r.at(10*time.Minute + 30*time.Second)
	r.record(3, refused("acme", "k"))
	check(r.Flush(r.ctx))
	r.disk.failing.Store(true)
	r.at(20 * time.Minute)
	lost := r.record(4, refused("acme", "k"))
	r.crash(5 * time.Minute)

	totals := must(r.Totals(r.ctx, history.Selection{}))
	same(t, "kept", totals.Refused, 5)
	same(t, "gaps", []any{len(totals.Gaps), totals.Gaps[0].Kind, totals.Gaps[0].Range}, []any{1, history.Crashed, span(9*time.Minute, 25*time.Minute)})
	x := must(r.Request(r.ctx, lost))
	same(t, "a lost id", []any{x.Outcome, x.Code, x.Wait}, []any{history.GapInRecord, enforce.RateLimited, 100 * time.Millisecond})
	r.restart()
	same(t, "timeline", r.eventKinds(), []history.EventKind{history.Started, history.Crashed, history.Started, history.Stopped, history.Started})
}

func TestFailedWritesAreCaughtUpOnce(t *testing.T) {
	for _, landed := range []bool{false, true} {
		r := newRig(t, history.Options{})
		r.disk.failing.Store(!landed)
		r.disk.unconfirmed.Store(landed)
		for minute := range 5 {
			r.at(time.Duration(minute) * time.Minute)
			r.record(10, refused("acme", "k"))
			if err := r.Flush(r.ctx); !errors.Is(err, errDisk) {
				t.Fatalf("Flush gave %v", err)
			}
			same(t, "while failing", r.explain(history.Subject{Tenant: "acme"}, 0, time.Hour).Traffic.Refused, int64(10*minute+10))
		}
		r.restart()
		x := r.explain(history.Subject{Tenant: "acme"}, 0, time.Hour)
		same(t, "caught up", []any{x.Traffic.Refused, x.Incidents[0].Count, x.Exact}, []any{int64(50), int64(50), true})
		same(t, "timeline", []any{x.Events[1].Kind, x.Events[1].Range}, []any{history.Unwritable, span(0, 4*time.Minute)})
	}
}

func TestAHungDiskStallsNeitherRecordingNorReading(t *testing.T) {
	r := newRig(t, history.Options{})
	gate, flushed := make(chan struct{}), make(chan error)
	r.disk.gate.Store(&gate)
	r.record(1, refused("acme", "k"))
	go func() { flushed <- r.Flush(r.ctx) }()
	<-gate
	id := r.record(1, refused("acme", "k"))
	same(t, "count", must(r.Request(r.ctx, id)).Episode.Count, 2)
	same(t, "total", must(r.Totals(r.ctx, history.Selection{})).Refused, 2)
	close(gate)
	check(<-flushed)
}

func TestFullMemoryLeavesAGap(t *testing.T) {
	r := newRig(t, history.Options{})
	const routes = 2100
	var id string
	for i := range routes {
		id = r.record(1, with(refused("acme", "k"), func(d *enforce.Decision) { d.Route = fmt.Sprint("GET /", i) }))
	}
	check(r.Flush(r.ctx))
	r.at(5 * time.Minute)
	r.record(1, refused("acme", "k"))
	r.restart()

	same(t, "the last id", must(r.Request(r.ctx, id)).Outcome, history.GapInRecord)
	flood, after := r.explain(history.Subject{Tenant: "acme"}, 0, time.Minute), r.explain(history.Subject{Tenant: "acme"}, time.Minute, time.Hour)
	same(t, "the flood", []any{flood.Traffic.Refused, flood.Exact, flood.More}, []any{int64(routes), false, true})
	same(t, "afterwards", []any{after.Incidents[0].Count, after.Exact}, []any{int64(1), true})
}

func TestOldHistoryGoesWithItsNames(t *testing.T) {
	r := newRig(t, history.Options{Retention: 3 * day})
	for i := range 3000 {
		r.record(1, refused(fmt.Sprint("departed-", strings.Repeat("x", 200), i), "k"))
	}
	r.record(1, refused("returning", "k"))
	check(r.Flush(r.ctx))
	full := r.state().Bytes
	r.at(10 * day)
	r.record(1, refused("acme", "k"))
	r.restart()
	r.at(14 * day)
	r.record(1, refused("acme", "k"))
	check(errors.Join(r.Flush(r.ctx), r.Tidy(r.ctx)))
	r.record(2, refused("returning", "k"))
	r.restart()

	if left := r.state().Bytes; left > full/10 {
		t.Errorf("%d of %d bytes are still in use", left, full)
	}
	totals := must(r.Totals(r.ctx, history.Selection{}))
	same(t, "tenants", totals.Tenants, []history.Tally{{Name: "returning", Count: 2}, {Name: "acme", Count: 1}})
	same(t, "age is no gap", len(totals.Gaps), 0)
}

func TestSizeCapTakesTheOldestHoursAndSaysSo(t *testing.T) {
	const maxBytes = 400 << 10
	r := newRig(t, history.Options{MaxBytes: maxBytes})
	first := r.record(1, refused("t0", "k"))
	for hour := range 12 {
		r.at(time.Duration(hour) * time.Hour)
		for i := range 400 {
			r.record(1, refused(fmt.Sprint("t", i), "k"))
		}
		check(errors.Join(r.Flush(r.ctx), r.Tidy(r.ctx)))
		if used := r.state().Bytes; used > maxBytes {
			t.Fatalf("%d bytes are in use", used)
		}
	}
	r.restart()
	same(t, "oldest", r.explain(history.Subject{Tenant: "t0"}, 0, time.Minute).Outcome, history.GapInRecord)
	same(t, "its id", must(r.Request(r.ctx, first)).Outcome, history.GapInRecord)
	gap := must(r.Totals(r.ctx, history.Selection{})).Gaps[0]
	kept := int64(origin.Add(12*time.Hour).Sub(gap.To) / time.Hour)
	if gap.Kind != history.Trimmed || kept < 2 {
		t.Fatalf("the gap is %+v", gap)
	}
	same(t, "exact after the gap", matched(r.list(history.Filter{Range: history.Range{From: gap.To}})), 400*kept)
}

func TestSizeCapGivesUpAdmittedMinutesBeforeRefusals(t *testing.T) {
	r := newRig(t, history.Options{MaxBytes: 500 << 10})
	r.record(1, refused("t0", "k"))
	var decisions []*enforce.Decision
	for i := range 400 {
		decisions = append(decisions, admitted(fmt.Sprint("t", i), "k", 49))
	}
	for minute := range 240 {
		for _, d := range decisions {
			r.Record(origin.Add(time.Duration(minute)*time.Minute), d)
		}
	}
	check(r.Flush(r.ctx))
	r.at(4 * time.Hour)
	check(r.Tidy(r.ctx))
	x := r.explain(history.Subject{Tenant: "t0"}, 0, time.Minute)
	same(t, "first minute", []any{x.Traffic.Refused, x.Traffic.Admitted, x.Hourly}, []any{int64(1), int64(60), true})
	same(t, "a gap", slices.ContainsFunc(x.Events, history.Event.Gap), false)
}

func TestAReplicaIsHeardFromWithoutBeingAsked(t *testing.T) {
	r := newRig(t, history.Options{Run: "first", Replica: "a", Alive: func(string) bool { return true }})
	<-r.disk.written
	r.Unrouted("GET", "/orders")
	check(r.clock.BlockUntilContext(r.ctx, 1))
	r.clock.Advance(5 * time.Second)
	same(t, "its summary", len(r.nextBatch().Summaries), 1)
	r.clock.Advance(5 * time.Second)
	idle := r.nextBatch()
	same(t, "when idle", []any{len(idle.Summaries), idle.Mark.Complete}, []any{0, r.clock.Now()})
}

// The alerts index an array by these minutes.
func TestRecentKeepsToItsRangeWhereMinutesHaveBeenGivenUp(t *testing.T) {
	r := newRig(t, history.Options{})
	// A clock that was ahead leaves this behind, and so does the size cap just after an hour's end.
	check(r.disk.Prune(r.ctx, history.Horizon{Detail: origin.Add(time.Hour)}))
	for _, minute := range []time.Duration{10, 40, 50} {
		r.at(minute * time.Minute)
		r.record(1, admitted("acme", "k", 1))
		r.record(1, refused("acme", "k"))
	}
	for _, where := range []string{"as recorded", "once stored"} {
		var minutes []int
		check(r.Recent(r.ctx, span(38*time.Minute, 43*time.Minute), func(c *history.Count) { minutes = append(minutes, c.Start.Minute()) }))
		same(t, "the minutes of a refusal and an admission, "+where, minutes, []int{40, 40})
		check(r.Flush(r.ctx))
	}
}
