package pressure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

var adaptEpoch = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

func adaptPolicy(t *testing.T, deployment, class string) *policyrecord.Policy {
	t.Helper()
	file, problems := policyrecord.Parse("f", fmt.Appendf(nil,
		"deployment: {upstream: \"http://127.0.0.1:9\", %s}\nclasses: {default: {limits: {tenant: {rate: 10/s}}, %s}}", deployment, class))
	if problems != nil {
		t.Fatal(problems)
	}
	return file.Policy
}

// A plant is an upstream. Given its load as a share of its capacity, it returns for one interval the
// mean time of an answer in objectives, the share of failures, and its CPU use.
type plant func(load float64) (latency, failing, cpu float64)

var plants = map[string]func() plant{
	// Latency rises smoothly, as at one server with random arrivals.
	"queue": func() plant {
		return func(load float64) (float64, float64, float64) { return 0.05 / max(0.01, 1-0.85*load), 0, 0 }
	},
	// Nothing warns of a full pool, so there is no band in which to rest.
	"cliff": func() plant {
		return func(load float64) (float64, float64, float64) {
			if load > 1 {
				return 0.05, 0.3, 0
			}
			return 0.05, 0.002, 0
		}
	},
	// Work over capacity piles up, and stays slow until it has drained.
	"backlog": func() plant {
		var backlog float64
		return func(load float64) (float64, float64, float64) {
			backlog = min(1, max(0, backlog+load-1))
			return 0.05 + 10*backlog, 0, 0
		}
	},
	// Only a signal shows the load, as a moving average.
	"signal": func() plant {
		var cpu float64
		return func(load float64) (float64, float64, float64) {
			cpu += (80*load - cpu) / 3
			return 0.05, 0, cpu
		}
	},
}

type simulation struct {
	plant    plant
	capacity func(interval int) float64
	// lag is how many intervals pass before the plant feels a load.
	lag  int
	seed uint64
	// forgetful takes the controller's memory away.
	forgetful bool
}

const simulatedTenants, statedPerMinute = 4, 60

// admitted plays one minute of a tenant who wants twice its limit, against real buckets, and returns
// what got through as a share of the stated limit. A lowered bucket starts full, which is more lag.
func admitted(table *limit.Table, start time.Time, m policyrecord.Multiplier) float64 {
	stated := policyrecord.Effective{HasRate: true, Rate: policyrecord.Rate{Units: statedPerMinute, Period: time.Minute}, Burst: statedPerMinute / 2}
	checks := []limit.Check{{Item: 1, Cost: 1, Rule: limit.NewRule(1, stated.Times(max(m, policyrecord.AsStated), 1), nil)}}
	if m < policyrecord.AsStated {
		checks = append(checks, limit.Check{Item: 2, Cost: 1, Rule: limit.NewRule(2, stated.Times(m, 1), nil)})
	}
	var granted float64
	for i := range 2 * statedPerMinute {
		claim := limit.Claim{Owner: 1, Checks: checks}
		if table.Take(start.Add(time.Duration(i)*time.Minute/(2*statedPerMinute)), &claim); claim.Granted {
			granted++
		}
	}
	return granted / statedPerMinute
}

// run returns the multiplier after each interval, and whether the plant was over its capacity in it.
func (s simulation) run(t *testing.T, intervals int) (levels []policyrecord.Multiplier, over []bool) {
	class := adaptPolicy(t, "", "objective: {p95: 1s}, adaptive: {signals: {cpu: {high: 80, low: 65}}}").Classes["default"]
	random, table := rand.New(rand.NewPCG(s.seed, 7)), limit.NewTable(limit.DefaultPoolSizes())
	state, loads := State{Multiplier: policyrecord.AsStated}, slices.Repeat([]float64{1}, s.lag)
	for i := range intervals {
		now := adaptEpoch.Add(time.Duration(i) * time.Minute)
		loads = append(loads, admitted(table, now, state.Multiplier))
		load := loads[i] / s.capacity(i)
		latency, failing, cpu := s.plant(load)
		var gauge Gauge
		gauge.CountDemand()
		for request := range int(loads[len(loads)-1] * statedPerMinute * simulatedTenants) {
			result := Served
			if random.Float64() < failing {
				result = Failed
			}
			gauge.Count(Source{Owner: uint64(1 + request%simulatedTenants)}, result, time.Duration(random.ExpFloat64()*latency*1e9), time.Second)
		}
		if s.forgetful {
			state.Memory = Memory{}
		}
		next := state.Next(now, class, Evidence{gauge.drain(), map[string]float64{"cpu": cpu + 2*random.NormFloat64()}})
		if move := next.Multiplier - state.Multiplier; move < -10 || move > 5 || next.Multiplier < 50 || next.Multiplier > 150 {
			t.Fatalf("seed %d: a step from %v to %v", s.seed, state.Multiplier, next.Multiplier)
		}
		state, levels, over = next, append(levels, next.Multiplier), append(over, load > 1.001)
	}
	return levels, over
}

// settling counts the times that a rise was followed by a fall, and finds the commonest level.
func settling(levels []policyrecord.Multiplier) (turns int, usual policyrecord.Multiplier, withinAStep float64) {
	rose, counts := false, map[policyrecord.Multiplier]int{}
	for i, level := range levels {
		if counts[level]++; counts[level] > counts[usual] {
			usual = level
		}
		if i > 0 && level != levels[i-1] {
			if rose && level < levels[i-1] {
				turns++
			}
			rose = level > levels[i-1]
		}
	}
	return turns, usual, float64(counts[usual-5]+counts[usual]+counts[usual+5]) / float64(len(levels))
}

func TestTheMultiplierSettles(t *testing.T) {
	const hours, settled = 12, 6 * 60
	var seed uint64
	for _, name := range []string{"queue", "cliff", "backlog", "signal"} {
		worstTurns, worstSteady, worstOver := 0, 1.0, 0.0
		for _, lag := range []int{0, 1, 3} {
			for _, capacity := range []float64{0.68, 0.88, 1.23} {
				seed++
				s := simulation{plant: plants[name](), capacity: func(int) float64 { return capacity }, lag: lag, seed: seed}
				levels, over := s.run(t, hours*60)
				turns, usual, steady := settling(levels[settled:])
				overloaded := float64(len(slices.DeleteFunc(over[settled:], func(o bool) bool { return !o }))) / float64(len(levels)-settled)
				worstTurns, worstSteady, worstOver = max(worstTurns, turns), min(worstSteady, steady), max(worstOver, overloaded)
				// What remains is a probe for more room about every two hours.
				if turns > 4 || steady < 0.85 || usual.Float() < 0.75*capacity || usual.Float() > capacity+0.05 {
					t.Errorf("%s, lag %d, capacity %v, seed %d: %d turns, %.2f of the time near %v\n%v", name, lag, capacity, seed, turns, steady, usual, slices.Compact(levels[settled:]))
				}
			}
		}
		t.Logf("%s, in the last six hours, at worst: %d turns, %.0f%% steady, %.0f%% over capacity", name, worstTurns, 100*worstSteady, 100*worstOver)
	}
}

func TestWithoutMemoryTheMultiplierWouldHunt(t *testing.T) {
	levels, _ := simulation{plant: plants["cliff"](), capacity: func(int) float64 { return 0.88 }, lag: 1, forgetful: true}.run(t, 6*60)
	turns, _, _ := settling(levels)
	if t.Logf("%d turns in six hours", turns); turns < 20 {
		t.Error("the simulation would not notice an oscillation")
	}
}

func TestTheMultiplierRecoversAfterAnIncident(t *testing.T) {
	for name, newPlant := range plants {
		capacity := func(interval int) float64 {
			if interval >= 30 && interval < 50 {
				return 0.4
			}
			return 2.5
		}
		levels, _ := simulation{plant: newPlant(), capacity: capacity, lag: 1}.run(t, 100)
		recovered := slices.Index(levels[50:], policyrecord.AsStated)
		if levels[29] != 150 || levels[44] != 50 || recovered < 0 || recovered > 16 || levels[99] != 150 {
			t.Errorf("%s: %v", name, levels)
		}
	}
}

func TestOnlyBroadEvidenceMovesTheMultiplier(t *testing.T) {
	class := adaptPolicy(t, "", "objective: {p95: 1s}, adaptive: true").Classes["default"]
	fine, failing, slow := Counts{Requests: 30}, Counts{Requests: 30, Failed: 30}, Counts{Requests: 30, Slow: 30, Warm: 30}
	flood := Counts{Requests: math.MaxInt32, Failed: math.MaxInt32, Slow: math.MaxInt32, Warm: math.MaxInt32}
	for name, c := range map[string]struct {
		cohorts    []Counts
		demand     int64
		from, want policyrecord.Multiplier
		cause      Cause
	}{
		"two tenants fail":                   {[]Counts{failing, failing, fine}, 0, 100, 90, CauseErrors},
		"two tenants are slow":               {[]Counts{slow, slow}, 0, 55, 50, CauseSlow},
		"one floods and fails":               {[]Counts{flood, fine, fine}, 0, 100, 100, CauseHealthy},
		"one is slow beside a heavy one":     {[]Counts{slow, {Requests: 1e6, Slow: 1e4, Warm: 1e4}, fine}, 0, 100, 100, CauseHealthy},
		"the only tenant fails":              {[]Counts{flood}, 9, 100, 100, CauseQuiet},
		"too few requests":                   {[]Counts{{Requests: 9, Failed: 9}, {Requests: 9, Failed: 9}}, 9, 100, 100, CauseQuiet},
		"between the thresholds":             {[]Counts{{Requests: 30, Warm: 9}, {Requests: 30, Warm: 9}}, 9, 80, 80, CauseNear},
		"healthy and wanted":                 {[]Counts{fine}, 1, 100, 105, CauseHealthy},
		"healthy, lowered, nobody held back": {[]Counts{fine}, 0, 80, 85, CauseHealthy},
		"healthy, raised, nobody held back":  {[]Counts{fine}, 0, 120, 120, CauseHealthy},
		"outside a narrowed range":           {nil, 0, 200, 150, CauseBounds},
	} {
		evidence := Evidence{Health: Health{Demand: c.demand}}
		for cohort, counts := range c.cohorts {
			evidence.count(cohort, counts)
		}
		if got := (State{Multiplier: c.from}).Next(adaptEpoch, class, evidence); got.Multiplier != c.want || got.Reasons[0].Cause != c.cause {
			t.Errorf("%s: %v for %v, want %v for %s", name, got.Multiplier, got.Reasons, c.want, c.cause)
		}
	}
	state := State{Multiplier: 60}
	for i := range quietSpell {
		if state.Multiplier != 60 {
			t.Fatalf("it moved after %d quiet intervals", i)
		}
		state = state.Next(adaptEpoch, class, Evidence{})
	}
	if state.Multiplier != policyrecord.AsStated {
		t.Errorf("a quiet spell left it at %v", state.Multiplier)
	}
}
