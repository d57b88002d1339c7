package review

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Tally is how a draft on trial has differed from the live policy, on all running replicas.
type Tally struct {
	history.TrialTally
	// Unlisted counts the rows left out.
	Unlisted int
}

// Trial returns the tally of the trial under way, with at most maxRows rows; nil if there is none.
func Trial(ctx context.Context, n *node.Node, maxRows int) (*Tally, error) {
	trial := n.Gate.Trial()
	if trial == nil {
		return nil, nil
	}
	sum, err := n.History.TrialTally(ctx, trial)
	if err != nil {
		return nil, err
	}
	unlisted := max(len(sum.Rows)-maxRows, 0)
	sum.Rows = sum.Rows[:len(sum.Rows)-unlisted]
	return &Tally{sum, unlisted}, nil
}
