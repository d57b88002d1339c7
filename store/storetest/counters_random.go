package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// CounterRun describes a random run.
type CounterRun struct {
	Seed  uint64
	Steps int
	// Huge draws numbers near the largest that a policy allows.
	Huge bool
	// Shared lets a claim meet the deployment's counters as well as its owner's.
	Shared bool
}

// counterWalk drives a store and a limit.Table through the same steps.
type counterWalk struct {
	CounterRun
	t      *testing.T
	random *rand.Rand
	store  CounterStore
	model  *limit.Table
	now    time.Time
	zones  []*time.Location
	// rules has each limit's rule in force. The first is a quota, and the last may be shared.
	rules [4]*limit.Rule
	// open is granted claims that may yet be released or refunded: the store's, then the model's.
	open  [][2]*limit.Claim
	saved []limit.Entry
}

// CountersAgree holds an empty store to the answers of limit.Table, on a random run of every call.
func CountersAgree(t *testing.T, store CounterStore, run CounterRun) {
	w := &counterWalk{
		CounterRun: run, t: t, random: rand.New(rand.NewPCG(run.Seed, 0)), store: store, now: CountersStart,
		model: limit.NewTable(limit.DefaultPoolSizes()),
		zones: []*time.Location{time.UTC, counterZone("Europe/Berlin"), counterZone("Asia/Kathmandu"), counterZone("America/Havana")},
	}
	for i := range w.rules {
		w.rules[i] = w.rule(uint64(i))
	}
	for step := range run.Steps {
		var did string
		switch draw := w.random.IntN(100); {
		case draw < 55:
			did = w.take()
		case draw < 72:
			did = w.wait()
		case draw < 86:
			did = w.finish()
		case draw < 93:
			did = w.change()
		default:
			did = w.correct()
		}
		if t.Failed() {
			t.Fatalf("at step %d of %+v, at %v: %s", step, run, w.now, did)
		}
	}
}

func pickOne[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (w *counterWalk) rule(id uint64) *limit.Rule {
	const day = 24 * time.Hour
	units := pickOne[int64](w.random, 0, 1, 3, 7, 10, 20, 61, 200)
	period := pickOne(w.random, time.Millisecond, 700*time.Millisecond, time.Second, time.Minute, 7*time.Hour, day, 2*day)
	if w.Huge {
		units = pickOne(w.random, policyrecord.MaxUnits, policyrecord.MaxUnits-w.random.Int64N(1000), w.random.Int64N(policyrecord.MaxUnits), 5)
		period = pickOne(w.random, policyrecord.MaxPeriod, policyrecord.MaxPeriod-time.Duration(w.random.Int64N(1e6))*time.Millisecond, day)
	}
	rule := &limit.Rule{Limit: id, Algorithm: limit.Algorithm(1 + w.random.IntN(4)), Units: units, PeriodMicros: period.Microseconds(), Burst: units}
	switch {
	case id == 0:
		per := pickOne(w.random, policyrecord.Monthly, policyrecord.Daily)
		return limit.NewQuotaRule(id, policyrecord.Quota{Units: units, Per: per}, uint8(w.random.IntN(32)), pickOne(w.random, w.zones...))
	case rule.Algorithm == limit.FixedWindow:
		rule.Zone = pickOne(w.random, w.zones...)
	case rule.Algorithm == limit.LeakyBucket:
		rule.MaxWaitMicros = w.random.Int64N(rule.PeriodMicros)
	case rule.Algorithm == limit.TokenBucket:
		rule.Burst = min(policyrecord.MaxUnits, w.random.Int64N(3*units+1))
	}
	return rule
}

// globOwner's bytes mean something in a pattern.
const globOwner = 0x5b2a3f5c5d00ff2a

func (w *counterWalk) owner() uint64 { return pickOne[uint64](w.random, 1, globOwner) }

func (w *counterWalk) take() string {
	claim := limit.Claim{
		Owner: w.owner(), Rehearsal: w.random.IntN(4) == 0, WouldRefuse: w.random.IntN(12) == 0, Local: w.random.IntN(4) == 0,
	}
	for i, rule := range w.rules {
		check := limit.Check{
			Item: uint64(i), Shared: w.Shared && i == len(w.rules)-1, Observed: w.random.IntN(5) == 0,
			Rule: rule, Cost: 1 + w.random.Int64N(rule.Burst/pickOne[int64](w.random, 1, 5, 20, 100)+1),
		}
		if w.random.IntN(4) == 0 {
			check.Headroom = w.random.Int64N(rule.Burst/2 + 2)
		}
		if i > 0 && w.random.IntN(3) == 0 {
			check.HasSlots, check.Slots = true, w.random.Int64N(6)
			check.Rule = pickOne(w.random, rule, nil)
		}
		if w.random.IntN(5) < 2 {
			claim.Checks = append(claim.Checks, check)
		}
	}
	expected := claim
	expected.Checks = slices.Clone(claim.Checks)
	w.model.Take(w.now, &expected)
	w.check(w.store.Take(w.t.Context(), w.now, &claim))
	if w.compare(&claim, &expected); claim.Granted {
		w.open = append(w.open, [2]*limit.Claim{&claim, &expected})
	}
	return "take"
}

func (w *counterWalk) check(err error) {
	if err != nil {
		w.t.Error(err)
	}
}

func (w *counterWalk) compare(got, want *limit.Claim) {
	if got.Granted != want.Granted || got.Full != want.Full || got.Delay != want.Delay {
		w.t.Errorf("granted %v with a delay of %v, want %v and %v", got.Granted, got.Delay, want.Granted, want.Delay)
	}
	for i, check := range got.Checks {
		if !check.HasSlots { // Its Busy means nothing.
			check.Busy = want.Checks[i].Busy
		}
		if check.Result != want.Checks[i].Result {
			w.t.Errorf("owner %d asking %d of %+v: %+v, want %+v", got.Owner, check.Cost, check.Rule, check.Result, want.Checks[i].Result)
		}
	}
}

// peek compares every counter of an owner.
func (w *counterWalk) peek(owner uint64) {
	claim := limit.Claim{Owner: owner}
	for i, rule := range w.rules {
		claim.Checks = append(claim.Checks, limit.Check{
			Item: uint64(i), Shared: w.Shared && i == len(w.rules)-1, Rule: rule, Cost: rule.Burst, Observed: true, HasSlots: true, Slots: 3,
		})
	}
	expected := claim
	expected.Checks = slices.Clone(claim.Checks)
	w.model.Peek(w.now, &expected)
	w.check(w.store.Peek(w.t.Context(), w.now, &claim))
	w.compare(&claim, &expected)
}

func (w *counterWalk) wait() string {
	rule := pickOne(w.random, w.rules[1:]...)
	micros := w.random.Int64N(rule.PeriodMicros/pickOne[int64](w.random, 1, 10, 100, 1000) + 1)
	if rule.Algorithm == limit.FixedWindow && w.random.IntN(4) == 0 {
		micros = rule.WindowEnd(w.now.UnixMicro()) - w.now.UnixMicro() - w.random.Int64N(2)
	}
	w.now = w.now.Add(time.Duration(micros) * time.Microsecond)
	w.peek(w.owner())
	return "wait"
}

func (w *counterWalk) finish() string {
	if len(w.open) == 0 {
		return ""
	}
	i := max(0, len(w.open)-1-w.random.IntN(6))
	pair := w.open[i]
	w.open = slices.Delete(w.open, i, i+1)
	if w.random.IntN(3) > 0 {
		w.store.Refund(w.now, pair[0])
		w.model.Refund(w.now, pair[1])
	}
	for range 2 {
		w.store.Release(pair[0])
		w.model.Release(pair[1])
	}
	w.peek(pair[0].Owner)
	return "finish"
}

// change gives a limit another rule, and mostly says so.
func (w *counterWalk) change() string {
	id := w.random.IntN(len(w.rules))
	old := w.rules[id]
	if w.rules[id] = w.rule(uint64(id)); w.random.IntN(2) == 0 { // Changes within one algorithm have ways of their own.
		for w.rules[id].Algorithm != old.Algorithm {
			w.rules[id] = w.rule(uint64(id))
		}
	}
	if w.random.IntN(5) > 0 {
		current := func(_, id uint64) *limit.Rule { return w.rules[id] }
		w.store.Retune(w.now, nil, current)
		w.model.Retune(w.now, nil, current)
	}
	w.peek(1)
	w.peek(globOwner)
	return fmt.Sprintf("change %+v to %+v", old, w.rules[id])
}

func (w *counterWalk) correct() (did string) {
	owner, quota, ctx := w.owner(), w.rules[0], w.t.Context()
	switch did = pickOne(w.random, "amend", "amend", "reset", "dump", "load"); did {
	case "amend":
		amendments := []limit.Amendment{{
			Key: limit.Key{Owner: owner}, Rule: quota, At: w.now.Add(-time.Duration(w.random.Int64N(int64(6 * time.Hour)))),
			Returned: w.random.Int64N(quota.Burst/4 + 2), AtLeast: w.random.Int64N(quota.Burst+2) * w.random.Int64N(2),
		}}
		w.store.Amend(w.now, amendments)
		w.model.Amend(w.now, amendments)
	case "reset":
		w.check(w.store.Reset(ctx, w.now, owner))
		w.model.Reset(w.now, owner)
	case "dump":
		w.saved = nil
		w.check(w.store.Dump(ctx, w.now, func(entry *limit.Entry) error {
			w.saved = append(w.saved, *entry)
			return nil
		}))
	case "load":
		w.check(w.store.Load(ctx, w.now, w.saved))
		for i := range w.saved {
			w.model.Raise(w.now, &w.saved[i])
		}
	}
	w.peek(owner)
	return did
}
