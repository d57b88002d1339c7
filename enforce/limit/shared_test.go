package limit

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// tableStore is a Table as Counters, which counts its trips.
type tableStore struct {
	*Table
	takes int
}

func (s *tableStore) Take(_ context.Context, now time.Time, claim *Claim) error {
	s.takes++
	s.Table.Take(now, claim)
	return nil
}

func (s *tableStore) Peek(_ context.Context, now time.Time, claim *Claim) error {
	s.Table.Peek(now, claim)
	return nil
}

func (s *tableStore) Reset(_ context.Context, now time.Time, owner uint64) error {
	s.Table.Reset(now, owner)
	return nil
}

func (s *tableStore) Outage() (time.Time, bool) { return time.Time{}, false }

func (s *tableStore) Dump(context.Context, time.Time, func(*Entry) error) error { return nil }
func (s *tableStore) Load(context.Context, time.Time, []Entry) error            { return nil }

func TestPlacedCountersAnswerAsOneStore(t *testing.T) {
	var stores [3]*tableStore
	for i := range stores {
		stores[i] = &tableStore{Table: NewTable(DefaultPoolSizes())}
	}
	placed, model := Placed(stores[0], stores[1], stores[2]), NewTable(DefaultPoolSizes())
	random, now := rand.New(rand.NewPCG(1, 0)), time.Unix(1_800_000_000, 0)
	rule := &Rule{Algorithm: FixedWindow, Units: 12, Burst: 12, PeriodMicros: 60 * microsPerSecond, Zone: time.UTC}
	var open [][2]*Claim
	for step := range 5000 {
		now = now.Add(time.Duration(random.IntN(3)) * time.Second)
		got := &Claim{Owner: 1, Rehearsal: random.IntN(3) == 0, WouldRefuse: random.IntN(10) == 0}
		for item := range uint64(6) {
			if random.IntN(2) == 0 {
				got.Checks = append(got.Checks, Check{
					Item: item, Place: Place(item % 3), Shared: item == 1, Observed: random.IntN(4) == 0,
					Rule: rule, Cost: 1 + random.Int64N(3), HasSlots: true, Slots: 3,
				})
			}
		}
		want := *got
		want.Checks = slices.Clone(got.Checks)
		stores[0].takes, stores[1].takes, stores[2].takes = 0, 0, 0
		if err := placed.Take(t.Context(), now, got); err != nil || max(stores[0].takes, stores[1].takes, stores[2].takes) > 1 {
			t.Fatalf("step %d: %v, or a store was asked twice", step, err)
		}
		model.Take(now, &want)
		if got.Granted != want.Granted || !slices.EqualFunc(got.Checks, want.Checks, func(a, b Check) bool { return a.Result == b.Result }) {
			t.Fatalf("step %d:\n%+v, want\n%+v", step, *got, want)
		}
		if open = append(open, [2]*Claim{got, &want}); len(open) > 4 {
			if random.IntN(4) == 0 {
				placed.Refund(now, open[0][0])
				model.Refund(now, open[0][1])
			}
			placed.Release(open[0][0])
			model.Release(open[0][1])
			open = open[1:]
		}
	}
}

// Replicas that all flood a counter through an outage admit no more than one store would have.
func TestSharesOfAnOutageAddUpToTheLimit(t *testing.T) {
	for algorithm := TokenBucket; algorithm <= LeakyBucket; algorithm++ {
		for _, replicas := range []int64{1, 2, 3, 7} {
			rule := &Rule{Algorithm: algorithm, Units: 60, Burst: 60, PeriodMicros: 60 * microsPerSecond, MaxWaitMicros: 60 * microsPerSecond, Zone: time.UTC}
			start, model, mirror := time.Unix(1_800_000_000, 0), NewTable(DefaultPoolSizes()), NewMirror(DefaultPoolSizes())
			claim := Claim{Owner: 1, Checks: []Check{{Rule: rule, Cost: 25}}}
			model.Take(start, &claim)
			mirror.Settle(start.UnixMicro(), start.UnixMicro(), &claim, make([]Found, 1), true)
			claim.Checks[0].Cost = 1
			var exact, alone int64
			for second := range 200 {
				now := start.Add(time.Duration(second) * time.Second)
				for model.Take(now, &claim); claim.Granted; model.Take(now, &claim) {
					exact++
				}
				for claim.Granted = true; claim.Granted; {
					if mirror.TakeAlone(now.UnixMicro(), &claim, Alone{Replicas: replicas}); claim.Granted {
						alone += replicas
					}
				}
				if alone > exact {
					t.Fatalf("algorithm %d, %d replicas, second %d: admitted %d, above %d", algorithm, replicas, second, alone, exact)
				}
			}
			if alone < exact*9/10 {
				t.Errorf("algorithm %d, %d replicas: admitted only %d of %d", algorithm, replicas, alone, exact)
			}
		}
	}
}

func TestALimitSmallerThanTheReplicasAdmitsOneAtEach(t *testing.T) {
	mirror, admitted := NewMirror(DefaultPoolSizes()), 0
	claim := Claim{Owner: 1, Checks: []Check{{Cost: 1, Rule: &Rule{Algorithm: SlidingWindow, Units: 3, Burst: 3, PeriodMicros: 60 * microsPerSecond}}}}
	for second := range int64(120) {
		if mirror.TakeAlone((1+second)*microsPerSecond, &claim, Alone{Replicas: 5}); claim.Granted {
			admitted++
		}
	}
	if admitted != 2 {
		t.Errorf("admitted %d in two periods, want 2", admitted)
	}
}

func TestADamagedDumpIsRefused(t *testing.T) {
	const good = `{"owner":"1","item":"2","limit":"3","algorithm":1,"units":5,"period":1000000,"burst":5,"at":1,"used":1,"part":0}` + "\n"
	for _, bad := range []string{
		good[:40], strings.Replace(good, `"period":1000000`, `"period":0`, 1), strings.Replace(good, `"algorithm":1`, `"algorithm":2`, 1),
		strings.Replace(good, `"at"`, `"pool":9,"at"`, 1), strings.Replace(good, `"at"`, `"zone":"Nowhere/City","at"`, 1),
	} {
		err := ReadBalances(t.Context(), time.Unix(1, 0), strings.NewReader(good+bad), &tableStore{})
		if err == nil || !strings.Contains(err.Error(), "counter 2") {
			t.Errorf("%s: %v, want an error that names the second counter", bad, err)
		}
	}
}
