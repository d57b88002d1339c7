package storetest

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata" // The suite must not depend on the machine's zones.

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// CounterStore is an engine's counters.
type CounterStore interface {
	limit.Counters
	limit.Balances
}

// CountersStart is where the suite's time begins: two days before Berlin's clocks go forward. A
// store's own clock must not be later.
var CountersStart = time.Date(2027, time.March, 26, 0, 59, 30, 0, time.UTC)

// Counters checks an engine against the promises of limit.Counters. open returns an empty store
// that counts by the times it is given, and closes it in the test's cleanup.
func Counters(t *testing.T, open func(*testing.T) CounterStore) {
	for name, timeline := range counterTimelines() {
		t.Run(name, func(t *testing.T) { runTimeline(t, open(t), timeline) })
	}
	for name, check := range map[string]func(*testing.T, CounterStore){
		"parallel claims are exact and refusals free": countersAreExact,
		"loading never lowers a use":                  countersLoad,
	} {
		t.Run(name, func(t *testing.T) { check(t, open(t)) })
	}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("agrees with the table, seed ", seed), func(t *testing.T) {
			CountersAgree(t, open(t), CounterRun{Seed: seed, Steps: 1500, Huge: seed%2 == 1, Shared: true})
		})
	}
}

func counterZone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return zone
}

// CounterRule returns a rule whose burst is its count. A fixed window is on Berlin's clock.
func CounterRule(algorithm limit.Algorithm, units int64, period time.Duration) *limit.Rule {
	rule := &limit.Rule{Limit: 1, Algorithm: algorithm, Units: units, PeriodMicros: period.Microseconds(), Burst: units}
	if algorithm == limit.FixedWindow {
		rule.Zone = counterZone("Europe/Berlin")
	}
	return rule
}

// counterStep is a claim of one check, made after any change to its rule.
type counterStep struct {
	at     time.Duration
	retune *limit.Rule
	cost   int64
	// refused claims have a wait, and granted ones perhaps a delay.
	refused     bool
	wait, delay time.Duration
	remaining   int64
	refund      bool
}

type counterTimeline struct {
	rule  *limit.Rule
	steps []counterStep
}

func counterTimelines() map[string]counterTimeline {
	const second, minute, hour, day = time.Second, time.Minute, time.Hour, 24 * time.Hour
	leaky, month := CounterRule(limit.LeakyBucket, 10, 10*second), CounterRule(limit.FixedWindow, 2, 31*day)
	leaky.MaxWaitMicros, month.MonthDay, month.Quota = (2 * second).Microseconds(), 31, true
	return map[string]counterTimeline{
		"a bucket refills evenly": {CounterRule(limit.TokenBucket, 2, 2*second), []counterStep{
			{cost: 2},
			{cost: 1, refused: true, wait: second},
			{at: second - time.Microsecond, cost: 1, refused: true, wait: time.Microsecond},
			{at: second, cost: 1},
			{at: hour, cost: 3, refused: true, remaining: 2},
		}},
		"a fixed window ends on the minute": {CounterRule(limit.FixedWindow, 2, minute), []counterStep{
			{cost: 2},
			{at: 10 * second, cost: 1, refused: true, wait: 20 * second},
			{at: 30 * second, cost: 1, remaining: 1},
		}},
		"the day that the clocks go forward has 23 hours": {CounterRule(limit.FixedWindow, 1, day), []counterStep{
			{at: 46*hour + 30*second, cost: 1},
			{at: 46*hour + 30*second, cost: 1, refused: true, wait: 23 * hour},
			{at: 69*hour + 30*second, cost: 1},
		}},
		"a month from the 31st ends on the 30th of April": {month, []counterStep{
			{at: 5*day - 3*hour + 30*second, cost: 2},
			{at: 5*day - 3*hour + 30*second, cost: 1, refused: true, wait: 30 * day},
		}},
		"a sliding window frees each use a period later": {CounterRule(limit.SlidingWindow, 3, minute), []counterStep{
			{cost: 1, remaining: 2},
			{at: 20 * second, cost: 2},
			{at: 59 * second, cost: 1, refused: true, wait: second},
			{at: minute, cost: 2, refused: true, wait: 20 * second, remaining: 1},
		}},
		"a leaky bucket delays, up to its longest wait": {leaky, []counterStep{
			{cost: 1, remaining: 2},
			{cost: 1, delay: second, remaining: 1},
			{cost: 1, delay: 2 * second},
			{cost: 1, refused: true, wait: second},
		}},
		"a changed limit keeps what was used": {CounterRule(limit.TokenBucket, 5, day), []counterStep{
			{cost: 5},
			{retune: CounterRule(limit.SlidingWindow, 8, day), cost: 1, remaining: 2},
			{retune: CounterRule(limit.FixedWindow, 2, day), cost: 3, refused: true},
			{retune: CounterRule(limit.TokenBucket, 10, day), cost: 1, remaining: 3},
		}},
		"a change counts from when it is made": {CounterRule(limit.TokenBucket, 10, second), []counterStep{
			{cost: 10},
			{retune: CounterRule(limit.TokenBucket, 10, 10*hour), cost: 11, refused: true},
			{at: minute, cost: 1, refused: true, wait: 59 * minute},
		}},
		"a refund returns only what still counts": {CounterRule(limit.TokenBucket, 4, 4*second), []counterStep{
			{cost: 3, remaining: 1, refund: true},
			{cost: 4},
		}},
		"a clock that steps back refills nothing": {CounterRule(limit.TokenBucket, 1, second), []counterStep{
			{at: hour, cost: 1},
			{at: hour - minute, cost: 1, refused: true, wait: minute + second},
			{at: hour + second, cost: 1},
		}},
		"the largest numbers are exact": {CounterRule(limit.TokenBucket, 999_999_937, 31*day), []counterStep{
			{cost: 999_999_937},
			{at: 31*day - time.Microsecond, cost: 999_999_937, refused: true, wait: time.Microsecond, remaining: 999_999_936},
			{at: 31*day - time.Microsecond, cost: 999_999_936},
			{at: 31 * day, cost: 1},
		}},
	}
}

func runTimeline(t *testing.T, store CounterStore, timeline counterTimeline) {
	rule := timeline.rule
	for i, step := range timeline.steps {
		now := CountersStart.Add(step.at)
		if step.retune != nil {
			rule = step.retune
			store.Retune(now, nil, func(_, _ uint64) *limit.Rule { return rule })
		}
		claim := limit.Claim{Owner: 7, Checks: []limit.Check{{Item: 1, Rule: rule, Cost: step.cost}}}
		if err := store.Take(t.Context(), now, &claim); err != nil {
			t.Fatal(err)
		}
		got := step
		got.refused, got.wait, got.delay, got.remaining = !claim.Granted, claim.Checks[0].Wait, claim.Delay, claim.Checks[0].Remaining
		if got != step {
			t.Fatalf("step %d = %+v, want %+v", i, got, step)
		}
		if step.refund {
			store.Refund(now, &claim)
		}
	}
}

func countersRemaining(t *testing.T, store CounterStore, owner uint64, check limit.Check) int64 {
	t.Helper()
	claim := limit.Claim{Owner: owner, Checks: []limit.Check{check}}
	if err := store.Peek(t.Context(), CountersStart, &claim); err != nil {
		t.Fatal(err)
	}
	return claim.Checks[0].Remaining
}

func countersAreExact(t *testing.T, store CounterStore) {
	own := limit.Check{Item: 1, Rule: CounterRule(limit.SlidingWindow, 40, time.Hour), Cost: 1}
	shared := limit.Check{Item: 2, Shared: true, Rule: CounterRule(limit.TokenBucket, 1000, time.Hour), Cost: 1}
	var granted atomic.Int64
	var callers sync.WaitGroup
	for range 200 {
		callers.Go(func() {
			claim := limit.Claim{Owner: 7, Checks: []limit.Check{shared, own}}
			if err := store.Take(t.Context(), CountersStart, &claim); err != nil {
				t.Error(err)
			} else if claim.Granted {
				granted.Add(1)
			}
		})
	}
	callers.Wait()
	if left := countersRemaining(t, store, 7, shared); granted.Load() != 40 || left != 960 {
		t.Errorf("%d were granted and the shared limit has %d left, want 40 and 960", granted.Load(), left)
	}
}

func countersLoad(t *testing.T, store CounterStore) {
	check := limit.Check{Item: 1, Rule: CounterRule(limit.FixedWindow, 100, 24*time.Hour)}
	spend := func(owner uint64, cost int64) {
		claim := limit.Claim{Owner: owner, Checks: []limit.Check{check}}
		if claim.Checks[0].Cost = cost; store.Take(t.Context(), CountersStart, &claim) != nil || !claim.Granted {
			t.Fatalf("%d units were not granted", cost)
		}
	}
	for owner := range uint64(3) {
		spend(owner+1, 30)
	}
	var dump bytes.Buffer
	if err := limit.WriteBalances(t.Context(), CountersStart, &dump, store); err != nil {
		t.Fatal(err)
	}
	for owner := range uint64(2) {
		if err := store.Reset(t.Context(), CountersStart, owner+1); err != nil {
			t.Fatal(err)
		}
	}
	spend(2, 10)
	spend(3, 20)
	for range 2 {
		if err := limit.ReadBalances(t.Context(), CountersStart, bytes.NewReader(dump.Bytes()), store); err != nil {
			t.Fatal(err)
		}
	}
	for owner, want := range map[uint64]int64{1: 70, 2: 70, 3: 50, 4: 100} {
		if left := countersRemaining(t, store, owner, check); left != want {
			t.Errorf("owner %d has %d left, want %d", owner, left, want)
		}
	}
}
