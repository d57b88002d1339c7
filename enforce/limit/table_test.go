package limit

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const owner = 0xacac

var epoch = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

func zone(t testing.TB, name string) *time.Location {
	loaded, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func newRule(t testing.TB, algorithm Algorithm, units int64, period time.Duration) *Rule {
	rule := &Rule{Limit: 1, Algorithm: algorithm, Units: units, PeriodMicros: period.Microseconds(), Burst: units}
	switch algorithm {
	case FixedWindow:
		rule.Zone = zone(t, "Asia/Riyadh")
	case LeakyBucket:
		rule.MaxWaitMicros = 2 * rule.PeriodMicros
	}
	return rule
}

func take(table *Table, now time.Time, rule *Rule, cost int64) *Claim {
	claim := &Claim{Owner: owner, Checks: []Check{{Item: 1, Rule: rule, Cost: cost}}}
	table.Take(now, claim)
	return claim
}

func remaining(table *Table, now time.Time, rule *Rule) int64 {
	claim := &Claim{Owner: owner, Checks: []Check{{Item: 1, Rule: rule, Cost: 1}}}
	table.Peek(now, claim)
	return claim.Checks[0].Remaining
}

func retune(table *Table, now time.Time, rule *Rule) {
	table.Retune(now, []uint64{owner}, func(_, _ uint64) *Rule { return rule })
}

func wantRemaining(t *testing.T, table *Table, now time.Time, rule *Rule, want int64) {
	t.Helper()
	if got := remaining(table, now, rule); got != want {
		t.Errorf("%d remaining under %+v, want %d", got, *rule, want)
	}
}

func TestChangedRuleKeepsWhatWasUsed(t *testing.T) {
	for fromName, from := range algorithms {
		for toName, to := range algorithms {
			t.Run(fromName+" to "+toName, func(t *testing.T) {
				table := NewTable(DefaultPoolSizes())
				take(table, epoch, newRule(t, from, 5, time.Hour), 5)
				for _, step := range []struct{ units, want int64 }{{8, 3}, {2, 0}, {0, 0}, {8, 3}, {5, 0}} {
					rule := newRule(t, to, step.units, time.Hour)
					retune(table, epoch, rule)
					wantRemaining(t, table, epoch, rule, step.want)
				}
			})
		}
	}
}

func TestBlockingAndRestoringMintsNothing(t *testing.T) {
	for name, algorithm := range algorithms {
		for blockName, blocking := range algorithms {
			t.Run(name+" through "+blockName, func(t *testing.T) {
				table, daily := NewTable(DefaultPoolSizes()), newRule(t, algorithm, 5, 24*time.Hour)
				take(table, epoch, daily, 2)
				take(table, epoch.Add(time.Minute), daily, 3)
				retune(table, epoch.Add(time.Minute), newRule(t, blocking, 0, time.Second))
				store(table, nil)
				table.Sweep(epoch.Add(time.Hour))
				retune(table, epoch.Add(time.Hour), daily)
				wantRemaining(t, table, epoch.Add(time.Hour), daily, 0)
				wantRemaining(t, table, epoch.Add(25*time.Hour), daily, 5)
			})
		}
	}
}

func TestUseAboveALoweredLimitLastsOnePeriodAtMost(t *testing.T) {
	for name, algorithm := range algorithms {
		t.Run(name, func(t *testing.T) {
			table := NewTable(DefaultPoolSizes())
			high, low := newRule(t, algorithm, 1000, time.Minute), newRule(t, algorithm, 2, time.Minute)
			take(table, epoch, high, 1000)
			retune(table, epoch, low)
			if wait := take(table, epoch, low, 1).Checks[0].Wait; wait <= 0 || wait > time.Minute {
				t.Errorf("told to wait %v", wait)
			}
			wantRemaining(t, table, epoch.Add(time.Minute), low, 2)
			wantRemaining(t, table, epoch.Add(time.Minute), high, 1000)
		})
	}
}

func TestChangeCountsFromWhenItWasMade(t *testing.T) {
	fast, slow := newRule(t, TokenBucket, 5, time.Second), newRule(t, TokenBucket, 5, time.Hour)

	table := NewTable(DefaultPoolSizes())
	take(table, epoch, fast, 5)
	retune(table, epoch, slow)
	store(table, nil)
	table.Sweep(epoch.Add(time.Minute))
	wantRemaining(t, table, epoch.Add(time.Minute), slow, 0)

	retune(table, epoch.Add(time.Minute), fast)
	wantRemaining(t, table, epoch.Add(time.Minute), fast, 0)
	wantRemaining(t, table, epoch.Add(time.Minute+time.Second), fast, 5)
}

func TestSlidingWindowKeepsItsUsesWhenItsPeriodChanges(t *testing.T) {
	table := NewTable(DefaultPoolSizes())
	long, short := newRule(t, SlidingWindow, 3, time.Hour), newRule(t, SlidingWindow, 3, 15*time.Minute)
	for _, minutes := range []time.Duration{0, 10, 20} {
		take(table, epoch.Add(minutes*time.Minute), long, 1)
	}
	retune(table, epoch.Add(20*time.Minute), short)
	wantRemaining(t, table, epoch.Add(20*time.Minute), short, 1)
	wantRemaining(t, table, epoch.Add(25*time.Minute), short, 2)
}

func TestDailyWindowEndsAtLocalMidnight(t *testing.T) {
	for _, c := range []struct{ zone, at, end string }{
		{"Asia/Riyadh", "2027-01-04T20:59:59Z", "2027-01-04T21:00:00Z"},
		{"Asia/Dubai", "2027-01-04T20:00:00Z", "2027-01-05T20:00:00Z"},
		{"Europe/London", "2027-03-28T00:30:00Z", "2027-03-28T23:00:00Z"}, // a day of 23 hours
		{"Africa/Cairo", "2026-04-23T12:00:00Z", "2026-04-23T22:00:00Z"},  // the next has no 00:00
		{"America/Santiago", "2026-09-06T03:30:00Z", "2026-09-06T04:00:00Z"},
	} {
		rule := newRule(t, FixedWindow, 1, 24*time.Hour)
		rule.Zone = zone(t, c.zone)
		at, _ := time.Parse(time.RFC3339, c.at)
		if got := time.UnixMicro(rule.WindowEnd(at.UnixMicro())).UTC().Format(time.RFC3339); got != c.end {
			t.Errorf("%s at %s: the window ends at %s, want %s", c.zone, c.at, got, c.end)
		}
	}
}

func TestLargestLimitsDoNotOverflow(t *testing.T) {
	table := NewTable(DefaultPoolSizes())
	rule := newRule(t, TokenBucket, policyrecord.MaxUnits, policyrecord.MaxPeriod)
	take(table, epoch, rule, policyrecord.MaxUnits)
	if wait := take(table, epoch, rule, policyrecord.MaxUnits).Checks[0].Wait; wait != policyrecord.MaxPeriod {
		t.Errorf("told to wait %v", wait)
	}
	wantRemaining(t, table, epoch.Add(policyrecord.MaxPeriod/2), rule, policyrecord.MaxUnits/2)
	fastest := newRule(t, TokenBucket, policyrecord.MaxUnits, policyrecord.MinPeriod)
	retune(table, epoch, fastest)
	wantRemaining(t, table, epoch.AddDate(100, 0, 0), fastest, policyrecord.MaxUnits)
}

func TestZeroRefusesWithNoWait(t *testing.T) {
	for name, algorithm := range algorithms {
		claim := take(NewTable(DefaultPoolSizes()), epoch, newRule(t, algorithm, 0, time.Minute), 1)
		if got := claim.Checks[0]; claim.Granted || got.Wait != 0 || got.Reset != 0 {
			t.Errorf("%s: granted %v with %+v", name, claim.Granted, got.Result)
		}
	}
}

func nested(t testing.TB, owner uint64, own, shared int64) *Claim {
	return &Claim{Owner: owner, Checks: []Check{
		{Item: 1, Rule: newRule(t, TokenBucket, own, time.Hour), Cost: 1},
		{Item: 2, Rule: newRule(t, SlidingWindow, own+5, time.Hour), Cost: 1},
		{Item: 3, Rule: newRule(t, TokenBucket, shared, time.Hour), Cost: 1, Shared: true},
	}}
}

func TestParallelClaimsAreExactAndRefusalsFree(t *testing.T) {
	table := NewTable(DefaultPoolSizes())
	flood := func(owners ...uint64) int64 {
		var granted atomic.Int64
		var callers sync.WaitGroup
		for i := range 16 {
			callers.Go(func() {
				claim := nested(t, owners[i%len(owners)], 40, 100)
				for range 100 {
					if table.Take(epoch, claim); claim.Granted {
						granted.Add(1)
					}
				}
			})
		}
		callers.Wait()
		return granted.Load()
	}
	if got := flood(1); got != 40 {
		t.Errorf("one owner was granted %d of its 40", got)
	}
	if got := flood(2, 3, 4); got != 60 {
		t.Errorf("the others were granted %d of the 60 that the first left", got)
	}
}

func TestSlotsAreHeldUntilReleased(t *testing.T) {
	table, rule := NewTable(DefaultPoolSizes()), newRule(t, TokenBucket, 10, time.Hour)
	ask := func() *Claim {
		claim := &Claim{Owner: owner, Checks: []Check{{Item: 1, Rule: rule, Cost: 1}, {Item: 2, HasSlots: true, Slots: 2}}}
		table.Take(epoch, claim)
		return claim
	}
	first, _ := ask(), ask()
	store(table, nil)
	table.Sweep(epoch)
	if third := ask(); third.Granted || !third.Checks[1].OverSlots || third.Checks[0].Remaining != 8 {
		t.Fatalf("a third request: %+v", third)
	}
	table.Release(first)
	table.Release(first)
	if !ask().Granted || ask().Granted {
		t.Error("one release did not free exactly one slot")
	}
}

func TestObservedChecksRefuseNothing(t *testing.T) {
	for rehearsal, wantEnforcedLeft := range map[bool]int64{true: 8, false: 5} {
		table := NewTable(DefaultPoolSizes())
		claim := nested(t, owner, 2, 10)
		claim.Rehearsal, claim.Checks[0].Observed, claim.Checks[1].Observed = rehearsal, true, true
		for range 5 {
			if table.Take(epoch, claim); !claim.Granted {
				t.Fatal("refused")
			}
		}
		if got := claim.Checks; !got[0].OverRate || got[1].Remaining != 5 || got[2].Remaining != wantEnforcedLeft {
			t.Errorf("rehearsal %v: %+v", rehearsal, got)
		}
	}
}

func TestSweepForgetsOnlyIdleCounters(t *testing.T) {
	table := NewTable(DefaultPoolSizes())
	quick, slow := newRule(t, SlidingWindow, 5, time.Second), newRule(t, TokenBucket, 1, 24*time.Hour)
	for i := range uint64(5000) {
		for j := range time.Duration(2) {
			table.Take(epoch.Add(j*time.Millisecond), &Claim{Owner: owner + 1 + i, Checks: []Check{{Item: 1, Rule: quick, Cost: 1}}})
		}
	}
	take(table, epoch, slow, 1)
	store(table, nil)
	table.Sweep(epoch.Add(time.Hour))
	var slots, marks int
	table.each(func(_ int, s *shard) { slots, marks = slots+len(s.slots), marks+len(s.marks) })
	if table.Len() != 1 || slots > 10 || marks > 0 {
		t.Errorf("%d counters in %d slots with %d marks remain", table.Len(), slots, marks)
	}
	wantRemaining(t, table, epoch.Add(time.Hour), slow, 0)
}

func TestFullPoolRefusesNewCountersAndEvictsNone(t *testing.T) {
	table, rule := NewTable(PoolSizes{Verified: 10, Anonymous: 2}), newRule(t, TokenBucket, 2, time.Hour)
	ask := func(owner uint64, pool Pool) *Claim {
		claim := &Claim{Owner: owner, Pool: pool, Checks: []Check{{Item: 1, Rule: rule, Cost: 1}}}
		table.Take(epoch, claim)
		return claim
	}
	ask(1, Anonymous)
	ask(2, Anonymous)
	if claim := ask(3, Anonymous); claim.Granted || !claim.Full {
		t.Errorf("a third address: %+v", claim)
	}
	if !ask(1, Anonymous).Granted || ask(1, Anonymous).Granted || !ask(4, Verified).Granted {
		t.Error("the full pool disturbed a known address or a tenant")
	}
}

func TestCrashSparesQuietTenants(t *testing.T) {
	rule := newRule(t, TokenBucket, 1000, 24*time.Hour)
	var d disk
	table := d.boot(epoch, rule)
	take(table, epoch, rule, 1)
	table.Rest()
	table.Rest()
	for range 10 {
		table.Take(epoch, &Claim{Owner: owner + 1, Checks: []Check{{Item: 1, Rule: rule, Cost: 1}}})
		store(table, &d)
		table = d.boot(epoch, rule)
	}
	wantRemaining(t, table, epoch, rule, 999)
}

func TestRunThatAdmittedNothingIsNotCharged(t *testing.T) {
	rule := newRule(t, TokenBucket, 1000, 24*time.Hour)
	var d disk
	table := d.boot(epoch, rule)
	take(table, epoch, rule, 1)
	store(table, &d)
	for range 10 {
		table = d.boot(epoch, rule)
	}
	wantRemaining(t, table, epoch, rule, 899)
}

func TestCrashJustAfterARaiseChargesTheLargerSlice(t *testing.T) {
	small, large := newRule(t, TokenBucket, 5, 24*time.Hour), newRule(t, TokenBucket, 1000, 24*time.Hour)
	var d disk
	table := d.boot(epoch, small)
	take(table, epoch, small, 5)
	store(table, &d)
	retune(table, epoch, large)
	take(table, epoch, large, 100)
	wantRemaining(t, d.boot(epoch, large), epoch, large, 895)
}

func TestResetReturnsOneOwnersAllowance(t *testing.T) {
	table := NewTable(DefaultPoolSizes())
	claim := nested(t, owner, 1, 10)
	table.Take(epoch, claim)
	table.Reset(epoch, owner)
	if table.Take(epoch, claim); !claim.Granted || claim.Checks[2].Remaining != 8 {
		t.Errorf("after a reset: %+v", claim)
	}
}

func TestMillionCountersTakeAtMost100BytesEach(t *testing.T) {
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	const counters = 1_000_000
	before, table := heap(), NewTable(DefaultPoolSizes())
	claim := &Claim{Checks: []Check{{Item: 1, Rule: newRule(t, TokenBucket, 5, time.Hour), Cost: 1}}}
	for claim.Owner = 1; claim.Owner <= counters; claim.Owner++ {
		table.Take(epoch, claim)
	}
	store(table, nil)
	if each := (heap() - before) / counters; each > 100 || table.Len() != counters {
		t.Errorf("%d counters take %d bytes each", table.Len(), each)
	}
}
