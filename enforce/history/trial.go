package history

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// TrialTally is how a draft on trial has differed from the live policy.
type TrialTally struct {
	Draft, Revision uint64
	// Since is when the first of the replicas began.
	Since time.Time
	// Replicas is how many running ones are summed. Each tries the draft on counters of its own, so
	// over several the draft seems to refuse less than it would.
	Replicas int
	Requests int64
	enforce.TrialCount
	// Rows has the most newly refused first.
	Rows []enforce.TrialRow
}

// ShareTrial makes a trial's tally known to the other replicas; nil ends that.
func (r *Recorder) ShareTrial(trial *enforce.Trial) { r.trial.Store(trial) }

// TrialTally adds to this replica's trial what the other running ones have found of the same draft.
func (r *Recorder) TrialTally(ctx context.Context, own *enforce.Trial) (TrialTally, error) {
	others, err := summariesOf[TrialTally](ctx, r, topicTrial, func(_ Summary, running bool) bool { return running })
	sum := *tallyOf(own)
	for _, other := range others {
		if other.Draft == sum.Draft && other.Revision == sum.Revision {
			sum.add(other)
		}
	}
	return sum, err
}

func tallyOf(trial *enforce.Trial) *TrialTally {
	if trial == nil {
		return nil
	}
	tally := &TrialTally{Draft: trial.Draft, Revision: trial.Revision, Since: trial.Since, Replicas: 1}
	tally.Requests, tally.TrialCount, tally.Rows = trial.Report()
	return tally
}

func (t *TrialTally) add(other TrialTally) {
	add := func(sum *enforce.TrialCount, count enforce.TrialCount) {
		sum.NewlyRefused += count.NewlyRefused
		sum.NewlyAdmitted += count.NewlyAdmitted
	}
	t.Since, t.Replicas, t.Requests = earlier(t.Since, other.Since), t.Replicas+other.Replicas, t.Requests+other.Requests
	add(&t.TrialCount, other.TrialCount)
	places := map[[2]string]int{}
	for place, row := range t.Rows {
		places[[2]string{row.Tenant, row.Class}] = place
	}
	for _, row := range other.Rows {
		if place, listed := places[[2]string{row.Tenant, row.Class}]; listed {
			add(&t.Rows[place].TrialCount, row.TrialCount)
		} else {
			t.Rows = append(t.Rows, row)
		}
	}
	slices.SortFunc(t.Rows, enforce.TrialRow.Compare)
}
