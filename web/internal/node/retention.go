package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/release"
)

const (
	// defaultRetentionDays covers last year's books until this year's are closed.
	defaultRetentionDays = 731
	// Retention outlasts an operation, which may be corrected for as long as it is kept.
	minRetentionDays, maxRetentionDays = 120, 36_525
	// pruneEvery is the time between two rounds, and pruneLookEvery how soon one that is due begins.
	pruneEvery, pruneLookEvery = 24 * time.Hour, 10 * time.Minute
)

func checkRetention(_ context.Context, options Options) error {
	if days := cmp.Or(options.RetentionDays, defaultRetentionDays); days < minRetentionDays || days > maxRetentionDays {
		return fmt.Errorf("--retention-days must be from %d to %d, not %d", minRetentionDays, maxRetentionDays, days)
	}
	return nil
}

// startPruning has the leader delete, once a day, the records that have no shorter life of their own.
func (n *Node) startPruning(ctx context.Context, options Options) error {
	var last time.Time
	n.tasks(ctx).Every(n.Clock, pruneLookEvery, func(ctx context.Context) {
		now := n.Clock.Now().Add(-n.leap.Doubt())
		if !n.Replicas.Leads() || now.Sub(last).Abs() < pruneEvery {
			return
		}
		if err := n.prune(ctx, now.AddDate(0, 0, -cmp.Or(options.RetentionDays, defaultRetentionDays))); err == nil {
			last = now
		} else if ctx.Err() == nil {
			n.Log.Warn("old records could not be deleted, and will be tried again", "cause", err)
		}
	})
	return nil
}

func (n *Node) prune(ctx context.Context, before time.Time) error {
	return errors.Join(
		n.Usage.Prune(ctx, before), n.Ledger.PruneAuditMarks(ctx, before),
		n.Publisher.Prune(ctx, before, release.Pins), records.PruneAudit(ctx, n.Records, before),
	)
}
