package capacity

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Bounds on a probe.
const (
	MaxSteps     = 20
	MaxPerSecond = 20_000
	MinStep      = time.Second
	MaxStep      = 2 * time.Minute
	maxTarget    = 2000
)

// Probe is what a load test of one route measured.
type Probe struct {
	Class string `json:"class"`
	// Target is the method and URL, with no query.
	Target string `json:"target"`
	// Weight is that of the route.
	Weight          int64           `json:"weight"`
	ObjectiveMillis int64           `json:"objective_ms"`
	Steps           []evidence.Step `json:"steps"`
	Note            string          `json:"note,omitempty"`
}

// Supports is the most that was really served, in the steps before the first that did not hold.
// Its Rate is nil if there was none.
func (p Probe) Supports() (load evidence.Load) {
	for _, step := range p.Steps {
		if !step.Held || step.Millis <= 0 {
			break
		}
		perSecond := min(step.PerSecond, (step.Sent-step.Failed)*1000/step.Millis)
		if units := min(perSecond*p.Weight, policyrecord.MaxUnits); units > 0 && (load.Rate == nil || units > load.Rate.Units) {
			load.Rate = &policyrecord.Rate{Units: units, Period: time.Second}
		}
		if step.InProgress > 0 && (load.Concurrency == nil || step.InProgress > *load.Concurrency) {
			load.Concurrency = &step.InProgress
		}
	}
	return load
}

// sound says whether a probe could have measured these figures.
func (p Probe) sound() bool {
	return len(p.Steps) <= MaxSteps && len(p.Target) <= maxTarget && p.Target != "" && p.Weight > 0 &&
		p.ObjectiveMillis > 0 && p.ObjectiveMillis <= policyrecord.MaxPeriod.Milliseconds() &&
		!slices.ContainsFunc(p.Steps, func(s evidence.Step) bool {
			return s.PerSecond < 1 || s.PerSecond > MaxPerSecond || s.Failed < 0 || s.Failed > s.Sent || s.P95Micros < 0 || s.InProgress > s.Sent ||
				s.Sent > s.PerSecond*int64(MaxStep/time.Second) ||
				s.Held && (s.Lagged || s.Millis < MinStep.Milliseconds() || !evidence.Holds(s.Sent, s.Failed, 0) || s.P95Micros > 1000*p.ObjectiveMillis)
		})
}

// AddProbe stores a probe of a class of the live policy. What it supports is worked out from its steps.
func (s *Shelf) AddProbe(ctx context.Context, actor records.Actor, p Probe) (evidence.Capacity, error) {
	return s.add(ctx, actor, nil, func(policy *policyrecord.Policy) (stored, error) {
		class, objective := policy.Classes[p.Class], time.Duration(p.ObjectiveMillis)*time.Millisecond
		switch {
		case class == nil:
			return stored{}, unknownClass(p.Class)
		case class.Spend != nil:
			return stored{}, records.Invalid("probe_paid", records.Args{"Class": p.Class})
		case !p.sound():
			return stored{}, records.Invalid("probe_unsound", nil)
		case p.Weight > class.Heaviest() || class.Objective.P95 != 0 && objective > class.Objective.P95:
			return stored{}, records.Conflict("probe_terms", records.Args{"Class": p.Class})
		case p.Supports().Rate == nil:
			return stored{}, records.Invalid("probe_shows_nothing", nil)
		}
		under := termsOf(class)
		under.Objective = objective
		return stored{Terms: &under, Capacity: evidence.Capacity{
			Class: p.Class, Source: evidence.Probed, Supports: p.Supports(), Note: p.Note, ObjectiveMillis: p.ObjectiveMillis, Target: p.Target, Steps: p.Steps,
		}}, nil
	})
}
