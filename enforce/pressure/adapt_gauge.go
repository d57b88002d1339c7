package pressure

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Gauge is one class's adaptation as the request path meets it: it gives the multiplier, and counts
// what the next step will be judged by. It takes no lock.
type Gauge struct {
	state  atomic.Pointer[heldState]
	demand atomic.Int64
	health healthCounters
}

// heldState is a stored State, with the multipliers that this replica held before it.
type heldState struct {
	State
	earlier []heldUntil
}

type heldUntil struct {
	multiplier policyrecord.Multiplier
	until      time.Time
}

// mostEarlier is more steps than the default range has.
const mostEarlier = 32

// Multiplier is the one in force under the class's settings.
func (g *Gauge) Multiplier(now time.Time, under *policyrecord.Adaptive) policyrecord.Multiplier {
	held := g.state.Load()
	if held == nil || !now.Before(held.Expires) {
		return policyrecord.AsStated
	}
	return min(max(held.Multiplier, under.Min), under.Max)
}

// LowestSince is the lowest multiplier that has been stored at any time from a moment on.
func (g *Gauge) LowestSince(since time.Time) policyrecord.Multiplier {
	held := g.state.Load()
	if held == nil {
		return policyrecord.AsStated
	}
	lowest := held.Multiplier
	for _, was := range held.earlier {
		if was.until.After(since) {
			lowest = min(lowest, was.multiplier)
		}
	}
	return lowest
}

// Count notes how a request went, against the class's objective.
func (g *Gauge) Count(from Source, result Result, took, objective time.Duration) {
	g.health.count(from, result, took, objective)
}

// CountDemand notes a request that one of the class's adapting limits had no room for.
func (g *Gauge) CountDemand() { g.demand.Add(1) }

func (g *Gauge) drain() Health {
	health := Health{Demand: g.demand.Swap(0)}
	g.health.addTo(&health, drainCount)
	return health
}

// hold never runs beside itself.
func (g *Gauge) hold(now time.Time, state State) {
	was := g.state.Load()
	if was == nil {
		was = &heldState{State: State{Multiplier: policyrecord.AsStated}}
	}
	earlier := was.earlier
	if was.Multiplier != state.Multiplier {
		earlier = append([]heldUntil{{was.Multiplier, now}}, earlier[:min(len(earlier), mostEarlier)]...)
	}
	g.state.Store(&heldState{state, earlier})
}

// Gauges has the gauge of every class that has adapted. Its zero value is ready for use.
type Gauges struct{ byClass sync.Map }

// Of returns a class's gauge, which lasts across policy versions.
func (g *Gauges) Of(class string) *Gauge {
	found, known := g.byClass.Load(class)
	if !known {
		found, _ = g.byClass.LoadOrStore(class, new(Gauge))
	}
	return found.(*Gauge)
}
