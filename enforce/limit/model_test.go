package limit

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// model answers from the whole list of admitted uses, with none of the table's arithmetic.
type model struct {
	rule *Rule
	uses []use
}

type use struct{ at, units int64 }

// level is a bucket's fill, as an exact fraction.
func (m *model) level(at int64) *big.Rat {
	level, last := new(big.Rat), int64(0)
	drainTo := func(moment int64) {
		drained := new(big.Rat).Mul(big.NewRat(moment-last, m.rule.PeriodMicros), big.NewRat(m.rule.Units, 1))
		if level.Sub(level, drained); level.Sign() < 0 {
			level.SetInt64(0)
		}
		last = moment
	}
	for _, u := range m.uses {
		drainTo(u.at)
		level.Add(level, big.NewRat(u.units, 1))
	}
	drainTo(at)
	return level
}

func (m *model) usedAfter(moment int64) (units int64) {
	for _, u := range m.uses {
		if u.at > moment {
			units += u.units
		}
	}
	return units
}

func (m *model) delay(at int64) *big.Rat {
	return new(big.Rat).Mul(m.level(at), big.NewRat(m.rule.PeriodMicros, m.rule.Units))
}

func (m *model) fits(at, cost int64) bool {
	r := m.rule
	switch r.Algorithm {
	case FixedWindow:
		const riyadh = 3 * 3600 * microsPerSecond
		return m.usedAfter(at-(at+riyadh)%r.PeriodMicros-1)+cost <= r.Units
	case SlidingWindow:
		return m.usedAfter(at-r.PeriodMicros)+cost <= r.Units
	case LeakyBucket:
		if m.delay(at).Cmp(big.NewRat(r.MaxWaitMicros, 1)) > 0 {
			return false
		}
	}
	return m.level(at).Cmp(big.NewRat(r.Burst-cost, 1)) <= 0
}

// remaining counts the single requests that would be admitted, one after another.
func (m *model) remaining(at int64) (n int64) {
	trial := model{rule: m.rule, uses: append(m.uses[:len(m.uses):len(m.uses)], use{at: at})}
	for ; trial.fits(at, 1); n++ {
		trial.uses[len(m.uses)].units++
	}
	return n
}

var algorithms = map[string]Algorithm{
	"token bucket": TokenBucket, "fixed window": FixedWindow, "sliding window": SlidingWindow, "leaky bucket": LeakyBucket,
}

func randomRule(t *testing.T, random *rand.Rand, algorithm Algorithm, mostUnits int64) *Rule {
	periods := []time.Duration{7 * time.Millisecond, time.Second, 10 * time.Second, time.Minute, time.Hour, 24 * time.Hour}
	rule := newRule(t, algorithm, 1+random.Int64N(mostUnits), periods[random.IntN(len(periods))])
	if rule.isBucket() {
		rule.Burst = 1 + random.Int64N(2*mostUnits)
	}
	if algorithm == LeakyBucket {
		rule.MaxWaitMicros = random.Int64N(2 * rule.PeriodMicros)
	}
	return rule
}

func randomGap(random *rand.Rand, rule *Rule) time.Duration {
	switch random.IntN(12) {
	case 0:
		return micros(random.Int64N(rule.PeriodMicros))
	case 1, 2, 3, 4:
		return micros(random.Int64N(2*rule.PeriodMicros/rule.Units + 1))
	}
	return 0
}

func eachSeed(t *testing.T, seeds uint64, run func(t *testing.T, random *rand.Rand, algorithm Algorithm)) {
	for name, algorithm := range algorithms {
		for seed := range seeds {
			t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) {
				run(t, rand.New(rand.NewPCG(seed, uint64(algorithm))), algorithm)
			})
		}
	}
}

func TestAlgorithmsAgreeWithModel(t *testing.T) {
	eachSeed(t, 25, func(t *testing.T, random *rand.Rand, algorithm Algorithm) {
		rule := randomRule(t, random, algorithm, 8)
		table, m := NewTable(DefaultPoolSizes()), model{rule: rule}
		now, latest := epoch, time.Time{}
		for step := range 50 {
			if now = now.Add(randomGap(random, rule)); random.IntN(15) == 0 {
				now = now.Add(-randomGap(random, rule))
			}
			if now.After(latest) {
				latest = now
			}
			if random.IntN(8) == 0 {
				store(table, nil)
				table.Sweep(now)
			}
			at, cost := latest.UnixMicro(), 1+random.Int64N(min(3, rule.Burst))
			fits, delay := m.fits(at, cost), m.delay(at)
			claim := take(table, now, rule, cost)
			got := claim.Checks[0]
			if claim.Granted != fits {
				t.Fatalf("step %d, %+v: granted %v, the model says %v", step, rule, claim.Granted, fits)
			}
			if fits {
				m.uses = append(m.uses, use{at, cost})
			} else if then := now.Add(got.Wait).UnixMicro(); !m.fits(then, cost) || m.fits(then-1, cost) {
				t.Fatalf("step %d, %+v: a wait of %v is not the shortest that admits", step, rule, got.Wait)
			}
			if late, _ := delay.Sub(big.NewRat(claim.Delay.Microseconds(), 1), delay).Float64(); fits && algorithm == LeakyBucket && (late < 0 || late >= 1) {
				t.Fatalf("step %d, %+v: the delay %v is off the even pace by %v µs", step, rule, claim.Delay, late)
			}
			if want := m.remaining(at); got.Remaining != want {
				t.Fatalf("step %d, %+v: %d remaining, the model says %d", step, rule, got.Remaining, want)
			}
			if got.Reset > 0 && algorithm != LeakyBucket {
				then := now.Add(got.Reset).UnixMicro()
				if !m.fits(then, got.Remaining+1) || m.fits(then-1, got.Remaining+1) {
					t.Fatalf("step %d, %+v: more is not first free after %v", step, rule, got.Reset)
				}
			}
		}
	})
}

func TestLargeSlidingWindowKeepsItsStatedBound(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		rule := newRule(t, SlidingWindow, 61+random.Int64N(200), time.Minute)
		table, m, now := NewTable(DefaultPoolSizes()), model{rule: rule}, epoch
		for range 1500 {
			now = now.Add(micros(random.Int64N(rule.PeriodMicros / rule.Units)))
			at := now.UnixMicro()
			if take(table, now, rule, 1).Granted {
				if !m.fits(at, 1) {
					t.Fatalf("seed %d: more than %d admitted in one period", seed, rule.Units)
				}
				m.uses = append(m.uses, use{at, 1})
			} else if m.usedAfter(at-rule.PeriodMicros-rule.PeriodMicros/policyrecord.SlidingSteps) < rule.Units {
				t.Fatalf("seed %d: a unit was freed more than one step late", seed)
			}
			if marks := len(table.shards[shardOf(owner)].marks[Key{owner, 1}]); marks > policyrecord.SlidingSteps+1 {
				t.Fatalf("seed %d: %d marks", seed, marks)
			}
		}
	}
}

// A refund may come while others spend. It must never leave more than if the request had never
// been made, and may fall short of that only by the unit that was refilling.
func TestRefundMintsNothing(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, random *rand.Rand, algorithm Algorithm) {
		rule := randomRule(t, random, algorithm, 8)
		table, m, now := NewTable(DefaultPoolSizes()), model{rule: rule}, epoch
		others := func() {
			for range random.IntN(3) {
				if now = now.Add(randomGap(random, rule)); take(table, now, rule, 1).Granted {
					m.uses = append(m.uses, use{now.UnixMicro(), 1})
				}
			}
		}
		others()
		refunded := take(table, now, rule, 1)
		others()
		table.Refund(now, refunded)
		table.Refund(now, refunded)
		for range 5 {
			if got, want := remaining(table, now, rule), m.remaining(now.UnixMicro()); got > want || got < want-1 || !rule.isBucket() && got != want {
				t.Fatalf("%+v: %d remaining, but %d had the request never come", rule, got, want)
			}
			now = now.Add(randomGap(random, rule))
		}
	})
}

// disk keeps what was stored, as an engine does.
type disk struct {
	entries []Entry
	header  Header
	crashes []Crash
}

func store(table *Table, to *disk) {
	var batch Batch
	table.Collect(&batch, 1<<30)
	if to != nil {
		to.entries, to.header = append(to.entries, batch.Entries...), batch.Header
	}
	table.Settle(&batch, true)
}

func (d *disk) boot(now time.Time, current *Rule) *Table {
	table := NewTable(DefaultPoolSizes())
	for _, entry := range d.entries {
		entry.Balance.Marks = append([]Mark(nil), entry.Balance.Marks...)
		table.Restore(&entry)
	}
	d.header, d.crashes, _ = table.Resume(now, d.header, d.crashes)
	table.Retune(now, nil, func(_, _ uint64) *Rule { return current })
	return table
}

func TestCrashGivesNothingAndCostsAtMostOneSlice(t *testing.T) {
	eachSeed(t, 25, func(t *testing.T, random *rand.Rand, algorithm Algorithm) {
		rule := randomRule(t, random, algorithm, 60)
		var d disk
		now, m := epoch, model{rule: rule}
		table := d.boot(now, rule)
		bound := float64(rule.Burst)/10 + float64(rule.Units)/micros(rule.PeriodMicros).Seconds()
		for step := range 120 {
			switch now = now.Add(randomGap(random, rule) / 4); random.IntN(20) {
			case 0:
				store(table, &d)
				table.Rest()
				table.Sweep(now)
			case 1:
				now = now.Add(time.Microsecond + randomGap(random, rule))
				before := remaining(table, now, rule)
				table = d.boot(now, rule)
				if lost := before - remaining(table, now, rule); float64(lost) > bound {
					t.Fatalf("step %d, %+v: the crash cost %d, more than %v", step, rule, lost, bound)
				}
			}
			cost := 1 + random.Int64N(min(3, rule.Burst))
			claim := &Claim{Owner: owner, Checks: []Check{{Item: 1, Rule: rule, Cost: cost}}}
			if table.Take(now, claim) {
				store(table, &d)
			}
			if claim.Granted {
				if !m.fits(now.UnixMicro(), cost) {
					t.Fatalf("step %d, %+v: admitted what a gateway that never crashed would refuse", step, rule)
				}
				m.uses = append(m.uses, use{now.UnixMicro(), cost})
			}
		}
	})
}
