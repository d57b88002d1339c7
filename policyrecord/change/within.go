package change

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// measure is one of the two things that a limit can hold down.
type measure struct {
	stated func(policyrecord.Effective) bool
	within func(is, was policyrecord.Effective) bool
	// fields are the settings of a limit that bear on it.
	fields []string
}

func measures() []measure {
	return []measure{
		{func(e policyrecord.Effective) bool { return e.HasRate }, rateWithin, []string{"rate", "burst", "algorithm", "max_wait", "counted"}},
		{
			func(e policyrecord.Effective) bool { return e.HasConcurrency },
			func(is, was policyrecord.Effective) bool { return is.Concurrency <= was.Concurrency },
			[]string{"concurrency", "counted"},
		},
	}
}

func (m measure) enforcedBy(e policyrecord.Effective) bool { return m.stated(e) && !e.Observed }

// holds reports whether is lets no more through than was.
func (m measure) holds(is, was policyrecord.Effective) bool {
	widest := []policyrecord.Counted{policyrecord.Global, policyrecord.PerDeployment, policyrecord.PerInstance}
	return !m.enforcedBy(was) ||
		m.enforcedBy(is) && slices.Index(widest, is.Counted) <= slices.Index(widest, was.Counted) && m.within(is, was)
}

// limitAt returns the zero limit, which holds nothing down, if there is none.
func limitAt(limits []policyrecord.Effective, level policyrecord.Level, scope policyrecord.Scope) policyrecord.Effective {
	for _, e := range limits {
		if e.Level == level && e.Scope == scope {
			return e
		}
	}
	return policyrecord.Effective{}
}

// rateWithin reports whether all that one rate can admit, at once or over time, the other allows.
// Within a policy's bounds no product overflows.
func rateWithin(is, was policyrecord.Effective) bool {
	switch {
	case is.Rate.Units == 0:
		return true
	case is.Rate.Faster(was.Rate):
		return false
	case was.Algorithm.IsWindow():
		return mostInWindow(is, was) <= was.Rate.Units
	case was.Algorithm == policyrecord.LeakyBucket && (is.Algorithm != was.Algorithm || is.MaxWait > was.MaxWait):
		return false
	case is.Algorithm == policyrecord.FixedWindow: // It admits twice its count around a boundary.
		return 2*is.Rate.Units <= was.Burst
	}
	return is.Burst <= was.Burst
}

// mostInWindow is the most that a rate admits within one window of another.
func mostInWindow(is, window policyrecord.Effective) int64 {
	own, length := int64(is.Rate.Period/time.Millisecond), int64(window.Rate.Period/time.Millisecond)
	if !is.Algorithm.IsWindow() {
		return is.Burst + is.Rate.Units*length/own
	}
	touched := (length + own - 1) / own
	if aligned := window.Algorithm == policyrecord.FixedWindow && (length%own == 0 || own%length == 0); is.Algorithm == policyrecord.FixedWindow && !aligned {
		touched++
	}
	return touched * is.Rate.Units
}
