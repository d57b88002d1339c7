package bolt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/limit"
)

const (
	// DefaultStoreTimeout keeps a failed or stalled disk from going unnoticed for 250 ms.
	DefaultStoreTimeout = 200 * time.Millisecond

	// restEvery sets how soon a quiet shard is safe from a crash's charge: within two of these.
	restEvery = 10 * time.Second
	// sweepEvery sets how soon an idle counter's memory is freed.
	sweepEvery = 30 * time.Second
)

// CounterOptions configures OpenCounters.
type CounterOptions struct {
	Clock clockwork.Clock
	Log   *slog.Logger
	// Timeout is how long a commit may take before the store counts as down. It is real time,
	// whatever the Clock, since it measures a real disk. Zero means DefaultStoreTimeout.
	Timeout time.Duration
	// OnOutage, if set, is told when the store goes down and when it is back.
	OnOutage func(at time.Time, down bool)
	// Fault, if set, runs before each commit and may fail or stall it, to rehearse an outage.
	Fault func() error
	// Format is as in RecordsOptions.
	Format int
}

// Counters is limit.Counters on one machine: it decides in memory, and appends what changed to a
// journal in groups.
type Counters struct {
	*limit.Table
	committer *committer
	scratch   bool
	tasks     *background.Tasks
}

// OpenCounters loads the counters at path. If the last run ended uncleanly, its charge is on the
// disk before OpenCounters returns.
func OpenCounters(path string, options CounterOptions) (*Counters, error) {
	if options.Timeout == 0 {
		options.Timeout = DefaultStoreTimeout
	}
	table := limit.NewTable(limit.DefaultPoolSizes())
	now := options.Clock.Now()
	journal, start, err := openJournal(path, options.Format, table, now)
	if err != nil {
		return nil, err
	}
	if start.crashed {
		options.Log.Warn("the last run did not stop cleanly; counters that may have been ahead of the disk are charged " +
			"up to a tenth of their burst plus a second's refill")
	}
	if behind := start.at.Sub(now); behind > time.Second {
		options.Log.Warn("the clock is behind the stored counters; no allowance refills until it catches up",
			"behind", behind.Round(time.Second))
	}
	c := &Counters{Table: table, committer: newCommitter(journal, options), tasks: background.NewTasks(context.Background())}
	c.tasks.Go(c.committer.run)
	c.tasks.Every(options.Clock, sweepEvery, func(context.Context) { table.Sweep(options.Clock.Now()) })
	c.tasks.Every(options.Clock, restEvery, func(context.Context) {
		if table.Rest() {
			c.committer.soon()
		}
	})
	return c, nil
}

// Take implements limit.Counters. A grant waits for the disk if it runs further ahead than a
// crash would charge for, or if the disk has not lately shown that it works.
func (c *Counters) Take(_ context.Context, now time.Time, claim *limit.Claim) error {
	if !claim.Local && c.committer.downSince.Load() != nil {
		return limit.ErrUnavailable
	}
	mustWait := c.Table.Take(now, claim) && !c.scratch
	switch {
	case !claim.Granted || claim.Local && len(claim.Checks) == 0:
	case claim.Local || !mustWait && c.committer.proven.Load():
		c.committer.soon()
	case !c.committer.await():
		c.Refund(now, claim)
		c.Release(claim)
		return limit.ErrUnavailable
	}
	return nil
}

// Refund implements limit.Counters.
func (c *Counters) Refund(now time.Time, claim *limit.Claim) {
	c.Table.Refund(now, claim)
	c.committer.soon()
}

// Peek implements limit.Counters. It answers from memory during an outage too.
func (c *Counters) Peek(_ context.Context, now time.Time, claim *limit.Claim) error {
	c.Table.Peek(now, claim)
	return nil
}

// Retune implements limit.Counters.
func (c *Counters) Retune(now time.Time, owners []uint64, current limit.CurrentRule) {
	c.Table.Retune(now, owners, current)
	c.committer.soon()
}

// Amend implements limit.Counters.
func (c *Counters) Amend(now time.Time, amendments []limit.Amendment) {
	c.Table.Amend(now, amendments)
	c.committer.soon()
}

// Reset implements limit.Counters.
func (c *Counters) Reset(_ context.Context, now time.Time, owner uint64) error {
	if _, down := c.Outage(); down {
		return limit.ErrUnavailable
	}
	c.Table.Reset(now, owner)
	if !c.committer.await() {
		return limit.ErrUnavailable
	}
	return nil
}

// Outage implements limit.Counters.
func (c *Counters) Outage() (since time.Time, down bool) {
	if since := c.committer.downSince.Load(); since != nil {
		return *since, true
	}
	return time.Time{}, false
}

// Close stores every counter as it stands, so that the next start is exact. From then on the
// store is unavailable.
func (c *Counters) Close() error {
	c.tasks.Stop()
	err := c.committer.finish()
	if err != nil {
		err = fmt.Errorf("the counters could not be saved, so what the fallbacks admitted is forgotten; mend the data folder's disk: %w", err)
	}
	return errors.Join(err, c.committer.journal.db.Close())
}

// Load implements limit.Balances, whose Dump is the table's.
func (c *Counters) Load(_ context.Context, now time.Time, entries []limit.Entry) error {
	for i := range entries {
		c.Raise(now, &entries[i])
	}
	if !c.committer.await() {
		return limit.ErrUnavailable
	}
	return nil
}
