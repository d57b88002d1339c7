package probe

import (
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

const maxCauses = 10

// tally is what became of one step's requests. Its moments are counted from the step's start.
type tally struct {
	perSecond, planned int64
	length, objective  time.Duration
	// sendingTook is when the last request left. Only the sender's loop sets it.
	sendingTook time.Duration

	mu           sync.Mutex
	failed, slow int64
	// busy is the time that the served requests took together.
	busy           time.Duration
	took, answered []time.Duration
	causes         map[string]int64
}

func newTally(perSecond int64, length, objective time.Duration) *tally {
	planned := (perSecond*length.Milliseconds() + 999) / 1000
	return &tally{perSecond: perSecond, planned: planned, length: length, objective: objective, causes: map[string]int64{}}
}

func (t *tally) add(left, answered time.Duration, cause string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	took := answered - left
	t.took, t.answered = append(t.took, took), append(t.answered, answered)
	if cause == "" {
		if t.busy += took; took > t.objective {
			t.slow++
		}
		return
	}
	if t.failed++; t.causes[cause] == 0 && len(t.causes) >= maxCauses {
		cause = "other"
	}
	t.causes[cause]++
}

// lost says that the step cannot hold, however well the rest of it goes.
func (t *tally) lost() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !evidence.Holds(t.planned, t.failed, t.slow)
}

// tooLate says that the probe has fallen a quarter of a step behind, and is not making its rate.
func (t *tally) tooLate(moment time.Duration) bool { return moment > t.length*5/4 }

// judge follows the last add.
func (t *tally) judge() evidence.Step {
	step := evidence.Step{PerSecond: t.perSecond, Sent: int64(len(t.took)), Failed: t.failed}
	if step.Sent == 0 {
		step.Lagged = true
		return step
	}
	slices.Sort(t.took)
	slices.Sort(t.answered)
	step.P95Micros = t.took[(95*len(t.took)+99)/100-1].Microseconds()
	step.InProgress = int64(t.busy / max(t.length, t.answered[len(t.answered)-1]))
	step.Millis = int64((max(t.length, t.sendingTook, t.answeringTook()) + time.Millisecond - 1) / time.Millisecond)
	within := evidence.Holds(step.Sent, t.failed, t.slow)
	step.Lagged = within && step.Sent < t.planned
	step.Held = within && !step.Lagged
	return step
}

// answeringTook is how long the answers took to come, where that is over 2% longer than the step: a
// server with a growing queue is serving less than it is sent, even while it meets the objective.
// The first and last twentieth are left out, so that a straggler does not decide it.
func (t *tally) answeringTook() time.Duration {
	first, last := len(t.answered)/20, len(t.answered)-1-len(t.answered)/20
	if first == last {
		return 0
	}
	took := (t.answered[last] - t.answered[first]) / time.Duration(last-first) * time.Duration(len(t.answered))
	if took <= t.length*102/100 {
		return 0
	}
	return took
}
