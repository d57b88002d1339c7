package redis

import (
	"io"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/store/storetest"
)

// crowd gives owners from a million up one counter each.
func (r *replica) crowd(counters int) {
	r.t.Helper()
	now, rule := time.Now(), storetest.CounterRule(limit.TokenBucket, 100, 31*24*time.Hour)
	entries := make([]limit.Entry, counters)
	for i := range entries {
		entries[i] = limit.Entry{Key: limit.Key{Owner: uint64(1_000_000 + i), Item: 1}, Rule: rule, Balance: limit.Balance{At: now.UnixMicro(), Used: 7}}
	}
	if err := r.Load(r.t.Context(), now, entries); err != nil {
		r.t.Fatal(err)
	}
}

func (r *replica) reset(owner uint64) {
	r.t.Helper()
	if err := r.Reset(r.t.Context(), time.Now(), owner); err != nil {
		r.t.Fatal(err)
	}
}

func (r *replica) pending() int {
	r.t.Helper()
	pending, err := r.lanes[0].pendingResets(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	return len(pending)
}

func (r *replica) dumped(owner uint64) (counters int) {
	r.t.Helper()
	err := r.Dump(r.t.Context(), time.Now(), func(entry *limit.Entry) error {
		counters += int(flag(entry.Key.Owner == owner))
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return counters
}

func TestAResetAmongManyCountersIsInForceAtOnce(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	both := pair(t, Options{URL: server.URL})
	both[0].crowd(fewCounters + 1)
	flooded, elsewhere, untouched, quota := perMonth(5), perMonth(5), perMonth(5), perMonth(5)
	elsewhere.Item, untouched.Item, quota.Item = 11, 12, 13
	quota.Rule = storetest.CounterRule(limit.FixedWindow, 5, 31*24*time.Hour)
	quota.Rule.Quota = true
	both[0].admits(100, 1, flooded)
	both[1].admits(5, 1, elsewhere, untouched, quota)
	both[1].admits(5, 2, elsewhere)
	both[1].take(1, slots(3))

	both[0].reset(1)
	expect(t, "pending resets", both[0].pending(), 1)
	expect(t, "counters in a backup", both[1].dumped(1), 1)
	expect(t, "admitted after a flood", both[0].admits(9, 1, flooded), 5)
	expect(t, "admitted through the other replica", both[1].admits(9, 1, elsewhere), 5)
	expect(t, "left of the quota", both[1].stored(1, quota).Remaining, 0)
	expect(t, "left to another owner", both[1].stored(2, elsewhere).Remaining, 0)
	expect(t, "slots held", both[0].stored(1, slots(3)).Busy, 1)

	// A replica that starts makes its first lap at once, and so finishes what another began.
	both[0].Close()
	later := openUp(t, Options{URL: server.URL})
	eventually(t, "the reset ended", func() bool { return later.pending() == 0 })
	expect(t, "left of what nobody asked for meanwhile", later.stored(1, untouched).Remaining, 5)
	expect(t, "left of what was used since", later.stored(1, elsewhere).Remaining, 0)
}

func TestPendingResetsAreBounded(t *testing.T) {
	t.Parallel()
	r := openUp(t, Options{URL: servertest.StartRedis(t).URL})
	r.crowd(fewCounters + 1)
	for owner := uint64(1); owner <= maxPendingResets+2; owner++ {
		r.admits(1, owner, perMonth(1))
		r.reset(owner)
		expect(t, "admitted after a reset", r.admits(2, owner, perMonth(1)), 1)
	}
	if pending := r.pending(); pending > maxPendingResets {
		t.Errorf("%d resets are pending", pending)
	}
}

// BenchmarkMillion times the work that concerns a whole hash. Run it with -benchtime 1x.
func BenchmarkMillion(b *testing.B) {
	server := servertest.StartRedis(b)
	r := openUp(b, Options{URL: server.URL})
	timed := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			theirs, ours := redisCPU([]*servertest.Redis{server}), ownCPU(b)
			for b.Loop() {
				work()
			}
			b.ReportMetric((ownCPU(b)-ours)/float64(b.N), "own-s")
			b.ReportMetric((redisCPU([]*servertest.Redis{server})-theirs)/float64(b.N), "redis-s")
		})
	}
	timed("load", func() { r.crowd(1_000_000) })
	timed("reset", func() { r.reset(1_000_007) })
	timed("backup", func() { expect(b, "error", limit.WriteBalances(b.Context(), time.Now(), io.Discard, r.Counters), nil) })
	timed("write-back", func() {
		server.Flush()
		r.awaitDown()
		for _, down := r.Outage(); down; _, down = r.Outage() {
			time.Sleep(10 * time.Millisecond)
		}
	})
}
