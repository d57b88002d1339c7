package review

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// Tally is how a draft on trial has differed from the live policy.
type Tally struct {
	Draft, Revision uint64
	Since           time.Time
	Requests        int64
	enforce.TrialCount
	// Rows has the most newly refused first. Unlisted counts those left out.
	Rows     []enforce.TrialRow
	Unlisted int
}

// Trial returns the tally of the trial under way, with at most maxRows rows; nil if there is none.
func Trial(gate *enforce.Gate, maxRows int) *Tally {
	trial := gate.Trial()
	if trial == nil {
		return nil
	}
	requests, total, rows := trial.Report()
	listed := min(len(rows), maxRows)
	return &Tally{
		Draft: trial.Draft, Revision: trial.Revision, Since: trial.Since,
		Requests: requests, TrialCount: total, Rows: rows[:listed], Unlisted: len(rows) - listed,
	}
}
