package enforce

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
)

const (
	// A quota is raised to the books at once, and then again at these intervals, for the requests
	// that were running and for what other replicas had yet to store.
	catchUpEvery  = 5 * time.Second
	catchUpRounds = 3
	// catchUpStep is how many tenants one read asks for. Each goes through the books' whole journal.
	catchUpStep = 5000
	// catchUpWait is the longest that a change waits for its first round. It is real time, since
	// it measures a real store.
	catchUpWait = time.Second
)

// catchUp raises hard quotas to what the books have counted.
type catchUp struct {
	gate  *Gate
	books Books
	log   *slog.Logger
	wake  background.Signal

	mu sync.Mutex
	// fresh has the tenants that await their first round, by hash, with how many they are to get.
	fresh map[uint64]int
	// served is closed after the round that takes fresh.
	served chan struct{}
}

func (g *Gate) hasHardQuota(of *tenant.Tenant) bool {
	trial := g.Trial()
	return g.knowing(of, g.Live()).quotaOf(of) != nil || trial != nil && trial.version.quotaOf(of) != nil
}

// ask queues tenants that have a hard quota, and waits a little for their first round.
func (c *catchUp) ask(owners []uint64, rounds int) {
	if len(owners) == 0 {
		return
	}
	c.mu.Lock()
	for _, owner := range owners {
		c.fresh[owner] = max(c.fresh[owner], rounds)
	}
	served := c.served
	c.mu.Unlock()
	c.wake.Raise()
	select {
	case <-served:
	case <-time.After(catchUpWait):
	}
}

func (c *catchUp) run(ctx context.Context) {
	again := map[uint64]int{}
	var later <-chan time.Time // nil while again is empty
	var failures background.Failures
	for {
		var due map[uint64]int
		served := make(chan struct{})
		select {
		case <-ctx.Done():
			return
		case <-later:
			due, again, later = again, map[uint64]int{}, nil
		case <-c.wake:
			c.mu.Lock()
			due, c.fresh, served, c.served = c.fresh, map[uint64]int{}, c.served, served
			c.mu.Unlock()
		}
		err := c.round(ctx, due)
		if failures.Begin(ctx, err) {
			c.log.Warn("usage cannot be read, so a new quota does not yet count what was used before it; it will once the ledger's store is back", "cause", err)
		}
		for owner, rounds := range due {
			if err == nil {
				rounds--
			}
			if rounds > again[owner] {
				again[owner] = rounds
			}
		}
		if later == nil && len(again) > 0 {
			later = c.gate.clock.After(catchUpEvery)
		}
		close(served)
	}
}

func (c *catchUp) round(ctx context.Context, due map[uint64]int) error {
	g := c.gate
	for owners := range slices.Chunk(slices.Collect(maps.Keys(due)), catchUpStep) {
		some := g.byHashes(owners)
		slices.SortFunc(some, func(a, b *tenant.Tenant) int { return cmp.Compare(a.ID, b.ID) }) // It is the books' order.
		now, changes := g.clock.Now(), g.changes.Load()
		standings, err := c.books.Standings(ctx, now, some)
		if err != nil {
			return err
		}
		var live, tried []limit.Amendment
		trial := g.Trial()
		for i, asked := range some {
			of := g.tenants.ByHash(asked.Hash)
			live = appendRaise(live, now, of, g.knowing(of, g.Live()).quotaOf(of), &standings[i])
			if trial != nil {
				tried = appendRaise(tried, now, of, trial.version.quotaOf(of), &standings[i])
			}
		}
		if len(live) > 0 {
			g.counters.Amend(now, live)
		}
		if trial != nil {
			trial.table.Amend(now, tried)
		}
		if g.changes.Load() != changes { // As in Admit, the amendments may have brought old rules back.
			g.retuneCounters(now, nil)
		}
	}
	return nil
}

func appendRaise(amendments []limit.Amendment, now time.Time, of *tenant.Tenant, quota *Limit, counted *usage.Standing) []limit.Amendment {
	if quota == nil {
		return amendments
	}
	used := counted.Period.QuotaUnits
	if quota.rule.MonthDay == 0 {
		used = counted.Today.QuotaUnits
	}
	if used == 0 {
		return amendments
	}
	return append(amendments, limit.Amendment{Key: limit.Key{Owner: of.Hash, Item: quota.id}, Rule: quota.rule, At: now, AtLeast: used})
}
