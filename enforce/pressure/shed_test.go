package pressure

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// shedCaller asks at random, so many times a second on average, from a moment on.
type shedCaller struct {
	Asker
	perSecond float64
	from      time.Duration
	// addresses, if set, is how many it calls from.
	addresses uint64
	// admitted and refused count from shedSettled.
	admitted, refused int
}

const (
	shedSettled = 20 * time.Second
	shedEnd     = 80 * time.Second
	// shedCapacity is what each of shedLimits admits between the two.
	shedCapacity = 60 * 40
)

func shedLimits() map[string]Shared {
	rule := func(algorithm limit.Algorithm, units int64, period time.Duration) Shared {
		return Shared{Rule: &limit.Rule{
			Algorithm: algorithm, Units: units, Burst: units, PeriodMicros: period.Microseconds(), Zone: time.UTC, MaxWaitMicros: 500_000,
		}}
	}
	return map[string]Shared{
		"token bucket": rule(limit.TokenBucket, 40, time.Second), "leaky bucket": rule(limit.LeakyBucket, 40, time.Second),
		"fixed window": rule(limit.FixedWindow, 400, 10*time.Second), "sliding window": rule(limit.SlidingWindow, 400, 10*time.Second),
		"slots": {Slots: 20},
	}
}

// playShed runs the callers against real counters. A slot is held for half a second.
func playShed(of Shared, sheds bool, callers ...*shedCaller) {
	type running struct {
		until time.Duration
		claim *limit.Claim
		hold  Hold
	}
	const step = 2 * time.Millisecond
	var busy []running
	table, shedder, random := limit.NewTable(limit.DefaultPoolSizes()), NewShedder(), rand.New(rand.NewPCG(1, 2))
	for at := time.Duration(0); at < shedEnd; at += step {
		now := time.Unix(1_800_000_000, 0).Add(at)
		for ; len(busy) > 0 && busy[0].until <= at; busy = busy[1:] {
			table.Release(busy[0].claim)
			busy[0].hold.Release()
		}
		for i, first := 0, random.IntN(len(callers)); i < len(callers); i++ {
			c := callers[(first+i)%len(callers)]
			if at < c.from || random.Float64() >= c.perSecond*step.Seconds() {
				continue
			}
			who := c.Asker
			if who.Cost = 1; c.addresses > 0 {
				who.Owner += random.Uint64N(c.addresses)
			}
			var room int64
			if sheds && !shedder.Calm(now) {
				room, _ = shedder.Headroom(now, of, who)
			}
			claim := &limit.Claim{Checks: []limit.Check{{Shared: true, Rule: of.Rule, Cost: 1, Headroom: room, HasSlots: of.Rule == nil, Slots: of.Slots - room}}}
			counted := &c.refused
			if table.Take(now, claim); claim.Granted {
				counted, busy = &c.admitted, append(busy, running{at + 500*time.Millisecond, claim, shedder.Admitted(now, of, who)})
			} else {
				shedder.Refused(now, of, who)
			}
			if at >= shedSettled {
				*counted++
			}
		}
	}
}

func eachShedLimit(t *testing.T, test func(t *testing.T, of Shared)) {
	for name, of := range shedLimits() {
		t.Run(name, func(t *testing.T) { test(t, of) })
	}
}

func shedTenant(owner uint64, perSecond float64) *shedCaller {
	return &shedCaller{Asker: Asker{Owner: owner}, perSecond: perSecond}
}

func (c *shedCaller) String() string {
	return fmt.Sprintf("%d admitted and %d refused", c.admitted, c.refused)
}

func TestAQuietTenantFirstSeenInAFloodGetsThrough(t *testing.T) {
	eachShedLimit(t, func(t *testing.T, of Shared) {
		for _, sheds := range []bool{true, false} {
			a, b, c, quiet := shedTenant(1, 300), shedTenant(2, 100), shedTenant(3, 60), shedTenant(4, 0.5)
			quiet.from = 35 * time.Second
			playShed(of, sheds, a, b, c, quiet)
			t.Logf("shedding %t: flooders %d, %d and %d; quiet %v", sheds, a.admitted, b.admitted, c.admitted, quiet)
			if even := a.admitted < c.admitted*2; (quiet.refused == 0) != sheds || even != sheds {
				t.Errorf("only with shedding should the quiet tenant have no refusal, and no flooder twice what another gets")
			}
			if used := a.admitted + b.admitted + c.admitted + quiet.admitted; used < shedCapacity*85/100 {
				t.Errorf("%d of %d were used", used, shedCapacity)
			}
		}
	})
}

func TestALoneTenantGetsTheSustainedRate(t *testing.T) {
	eachShedLimit(t, func(t *testing.T, of Shared) {
		lone, unshed := shedTenant(1, 400), shedTenant(1, 400)
		lone.Priority = policyrecord.PriorityLow
		playShed(of, true, lone)
		playShed(of, false, unshed)
		want := unshed.admitted - 1
		if of.Rule == nil || of.Rule.Algorithm == limit.SlidingWindow { // What is kept for a newcomer stays unused.
			want = unshed.admitted * 94 / 100
		}
		if t.Logf("%d, and %d without shedding", lone.admitted, unshed.admitted); lone.admitted < want {
			t.Errorf("want %d", want)
		}
	})
}

func TestANewcomerGetsPastALoneFlood(t *testing.T) {
	eachShedLimit(t, func(t *testing.T, of Shared) {
		quiet := shedTenant(2, 0.3)
		quiet.from = 32 * time.Second
		if playShed(of, true, shedTenant(1, 400), quiet); quiet.refused > 0 || quiet.admitted == 0 {
			t.Error(quiet)
		}
	})
}

func TestLowerPrioritiesAreShedFirst(t *testing.T) {
	eachShedLimit(t, func(t *testing.T, of Shared) {
		for _, pair := range [][2]policyrecord.Priority{{"low", "normal"}, {"normal", "high"}} {
			lower, higher, quiet := shedTenant(1, 200), shedTenant(2, 100), shedTenant(1, 0.3)
			lower.Priority, higher.Priority = pair[0], pair[1]
			if pair[0] != "low" {
				quiet.Owner = 3
			}
			playShed(of, true, lower, higher, quiet)
			if t.Logf("%v: %d and %d", pair, lower.admitted, higher.admitted); lower.admitted*3 > higher.admitted || quiet.refused > 0 {
				t.Errorf("%v: %v, then %v; quiet %v", pair, lower, higher, quiet)
			}
		}
	})
}

func TestCallersWithNoTenantCountTogether(t *testing.T) {
	eachShedLimit(t, func(t *testing.T, of Shared) {
		crowd, quiet := shedTenant(1000, 400), shedTenant(2, 0.3)
		crowd.Anonymous, crowd.addresses = true, 1_000_000
		if playShed(of, true, crowd, quiet); quiet.refused > 0 {
			t.Errorf("beside many addresses: %v", quiet)
		}
		loud, visitor := shedTenant(1000, 400), shedTenant(1001, 0.3)
		loud.Anonymous, visitor.Anonymous = true, true
		if playShed(of, true, loud, visitor); visitor.refused > 0 {
			t.Errorf("beside one address: %v", visitor)
		}
	})
}

func TestOneBurstIsNoShortageAndAShortageEnds(t *testing.T) {
	shedder, now, of, who := NewShedder(), time.Unix(1_800_000_000, 0), Shared{Slots: 8}, Asker{Owner: 1, Cost: 1}
	for range 1000 {
		shedder.Refused(now, of, who)
	}
	if !shedder.Calm(now) {
		t.Error("one burst began a shortage")
	}
	shedder.Refused(now.Add(onsetSpan), of, who)
	if shedder.Calm(now.Add(leastMemory)) || !shedder.Calm(now.Add(onsetSpan+leastMemory)) {
		t.Error("the shortage did not last as long as its memory")
	}
}
