package pressure

import (
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// enoughRequests in an interval are evidence; fewer are not.
	enoughRequests = 20
	// slowShare of answers may miss an objective on the 95th percentile.
	slowShare = 0.05

	// These count intervals. A multiplier with no evidence for quietSpell returns to 1. Strain
	// within blameSpell of a rise is put down to that rise.
	quietSpell = 5
	blameSpell = 10
	// A probe waits probeSpell, which outlasts lag. One that tries a blamed level again waits from
	// firstCaution to mostCaution.
	probeSpell   = 8
	firstCaution = 32
	mostCaution  = 128

	// A state lasts for leaseIntervals and leaseGrace, which covers a change of leader.
	leaseIntervals = 3
	leaseGrace     = 15 * time.Second
)

// Cause is the kind of a Reason. Its values are stored.
type Cause string

// The causes. The first three lower a multiplier.
const (
	CauseSlow   Cause = "slow"
	CauseErrors Cause = "errors"
	CauseSignal Cause = "signal"
	// CauseNear holds it: something is between its two thresholds.
	CauseNear    Cause = "near"
	CauseHealthy Cause = "healthy"
	CauseDemand  Cause = "demand"
	// CauseCaution puts off a rise to a level that has strained the upstream.
	CauseCaution Cause = "caution"
	// The next three return it to 1: a stale signal, too little traffic, and nobody judging.
	CauseStale  Cause = "stale"
	CauseQuiet  Cause = "quiet"
	CauseSilent Cause = "silent"
	// CauseBounds moves it into a range that the policy has narrowed.
	CauseBounds Cause = "bounds"
)

// Reason is one ground for a multiplier, with the numbers as they were.
type Reason struct {
	Cause  Cause  `json:"cause"`
	Signal string `json:"signal,omitempty"`
	// Value is a signal's reading, or a share of requests from 0 to 1. Mark is what it was held against.
	Value float64 `json:"value,omitempty"`
	Mark  float64 `json:"mark,omitempty"`
	// Objective is set for CauseSlow.
	Objective time.Duration `json:"objective_ns,omitempty"`
}

// State is all that the controller knows of one class. It is stored, so any replica can go on from it.
type State struct {
	Multiplier policyrecord.Multiplier `json:"multiplier"`
	// Reasons are those of the latest judgement, made At, whether or not it moved the multiplier.
	Reasons []Reason  `json:"reasons,omitempty"`
	At      time.Time `json:"at"`
	// Expires is when the multiplier stops counting, unless it is judged again.
	Expires time.Time `json:"expires"`
	Memory
}

// Memory is what keeps the multiplier from hunting around a level that the upstream cannot bear.
type Memory struct {
	// Calm and Quiet count the latest intervals in a row that were healthy, or had no evidence.
	Calm  int `json:"calm,omitempty"`
	Quiet int `json:"quiet,omitempty"`
	// Blame counts down from a rise that let more through.
	Blame int `json:"blame,omitempty"`
	// Edge, unless zero, is the level that was last blamed for strain. Plateau is the highest thought
	// safe. A rise above Plateau is a probe, and one to Edge needs Caution calm intervals.
	Edge    policyrecord.Multiplier `json:"edge,omitempty"`
	Plateau policyrecord.Multiplier `json:"plateau,omitempty"`
	Caution int                     `json:"caution,omitempty"`
	// Overshot is set during a fall from a quick rise, whose end will place the plateau.
	Overshot bool `json:"overshot,omitempty"`
}

// Evidence is what one interval is judged by.
type Evidence struct {
	Health
	// Signals has the readings that are fresh.
	Signals map[string]float64
}

type verdict uint8

// A worse verdict on any measure prevails.
const (
	unknown verdict = iota
	healthy
	near
	strained
)

// weigh judges every measure that the class reads. The reasons are those of the strained ones.
func (e *Evidence) weigh(class *policyrecord.Class, lowered bool) (worst verdict, reasons []Reason) {
	measure := func(high, low func(Counts) int64, lowMark float64, reason Reason) {
		over, enough := e.mildest(high, enoughRequests)
		under, _ := e.mildest(low, enoughRequests)
		switch {
		case !enough:
		case over.exceeds(reason.Mark):
			reason.Value = over.value()
			worst, reasons = strained, append(reasons, reason)
		case under.value() <= lowMark:
			worst = max(worst, healthy)
		default:
			worst = max(worst, near)
		}
	}
	errors := float64(class.Adaptive.Errors)
	measure(failedOf, failedOf, errors/2, Reason{Cause: CauseErrors, Mark: errors})
	if objective := class.Objective.P95; objective > 0 {
		measure(slowOf, warmOf, slowShare, Reason{Cause: CauseSlow, Mark: slowShare, Objective: objective})
	}
	// Trouble that may be one caller's is no ground to hold everyone where they are, nor to rise.
	all, _ := e.mildest(failedOf, enoughRequests)
	doubtful := worst == near && !all.broad
	if doubtful {
		worst = unknown
	}
	for _, marks := range class.Adaptive.Signals {
		switch value := e.Signals[marks.Signal]; {
		case value >= marks.High:
			worst, reasons = strained, append(reasons, Reason{Cause: CauseSignal, Signal: marks.Signal, Value: value, Mark: marks.High})
		case value > marks.Low:
			worst = max(worst, near)
		case (e.Demand > 0 || lowered) && !doubtful: // An idle upstream is no ground to stay raised.
			worst = max(worst, healthy)
		}
	}
	return worst, reasons
}

// Next judges one interval of a class that adapts, and moves the multiplier by one step at most,
// unless it returns to 1 or into its range.
func (s State) Next(now time.Time, class *policyrecord.Class, evidence Evidence) State {
	a := class.Adaptive
	s.At, s.Expires, s.Reasons = now, now.Add(leaseIntervals*a.Interval+leaseGrace), nil
	for _, marks := range a.Signals {
		if _, fresh := evidence.Signals[marks.Signal]; !fresh {
			s.Reasons = append(s.Reasons, Reason{Cause: CauseStale, Signal: marks.Signal})
		}
	}
	if s.Reasons != nil {
		s.Multiplier, s.Memory = policyrecord.AsStated, Memory{}
		return s
	}
	if within := min(max(s.Multiplier, a.Min), a.Max); within != s.Multiplier {
		s.Multiplier, s.Memory, s.Reasons = within, Memory{}, []Reason{{Cause: CauseBounds}}
		return s
	}

	found, reasons := evidence.weigh(class, s.Multiplier < policyrecord.AsStated)
	calm, quiet := s.Calm+1, s.Quiet+1
	s.Calm, s.Quiet, s.Blame = 0, 0, max(0, s.Blame-1)
	if s.Overshot && found != strained {
		// Lag carried both the rise and the fall too far, so the level to hold lies between them.
		s.Plateau, s.Overshot = s.Multiplier+(s.Edge-s.Multiplier)/2/riseOf(a)*riseOf(a), false
	}
	switch found {
	case strained:
		s.Reasons = reasons
		s.fall(a)
	case near:
		s.Reasons = []Reason{{Cause: CauseNear}}
	case healthy:
		s.Calm, s.Reasons = calm, []Reason{{Cause: CauseHealthy}}
		s.rise(a, evidence.Demand > 0)
	default:
		if s.Quiet, s.Reasons = min(quiet, quietSpell), []Reason{{Cause: CauseQuiet}}; s.Quiet == quietSpell {
			s.Multiplier, s.Memory = policyrecord.AsStated, Memory{Quiet: quietSpell}
		}
	}
	return s
}

func riseOf(a *policyrecord.Adaptive) policyrecord.Multiplier { return a.Step / 2 }

func (s *State) fall(a *policyrecord.Adaptive) {
	if probing := s.Edge != 0 && s.Multiplier > s.Plateau; probing || s.Blame > 0 {
		s.Edge, s.Caution = s.Multiplier, min(max(firstCaution, 4*s.Caution), mostCaution)
		if s.Overshot = !probing; s.Overshot {
			s.Plateau = s.Multiplier
		}
	}
	s.Blame, s.Multiplier = 0, max(a.Min, s.Multiplier-a.Step)
}

func (s *State) rise(a *policyrecord.Adaptive, demand bool) {
	if s.Edge != 0 && s.Multiplier >= min(s.Edge, a.Max) && s.Calm >= 2*probeSpell {
		s.Memory = Memory{} // The upstream now bears what once strained it.
	}
	to := min(a.Max, s.Multiplier+riseOf(a))
	if s.Multiplier < policyrecord.AsStated {
		to = min(to, policyrecord.AsStated)
	}
	probes, patience := s.Edge != 0 && to > s.Plateau, probeSpell
	if to >= s.Edge {
		patience = s.Caution
	}
	switch {
	case to == s.Multiplier:
	case !demand:
		// Nobody is held back, so a rise lets no more through. It only restores what was promised.
		if to <= policyrecord.AsStated {
			s.Multiplier = to
		}
	case probes && s.Calm < patience:
		s.Reasons = append(s.Reasons, Reason{Cause: CauseCaution})
	default:
		if probes {
			s.Plateau = s.Multiplier
		}
		s.Multiplier, s.Calm, s.Blame, s.Reasons = to, 0, blameSpell, append(s.Reasons, Reason{Cause: CauseDemand})
	}
}
