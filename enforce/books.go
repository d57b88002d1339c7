package enforce

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Books is what the gate needs of *usage.Books.
type Books interface {
	Follow(now time.Time, tenants []*tenant.Tenant)
	Standings(ctx context.Context, now time.Time, tenants []*tenant.Tenant) ([]usage.Standing, error)
}

const (
	// A quota is raised to the books at once, and then again at these intervals, for the requests
	// that were running and for what other replicas had yet to store.
	catchUpEvery  = 5 * time.Second
	catchUpRounds = 3
	// catchUpStep is how many tenants one read asks for.
	catchUpStep = 500
	// catchUpWait is the longest that a change waits for its first round. It is real time, since
	// it measures a real store.
	catchUpWait = time.Second
)

// catchUp raises hard quotas to what the books have counted.
type catchUp struct {
	gate  *Gate
	books Books
	log   *slog.Logger

	mu sync.Mutex
	// fresh has the tenants that await their first round, by hash, with how many they are to get.
	fresh map[uint64]int
	// served is closed after the round that takes fresh.
	served chan struct{}
	wake   chan struct{}

	stop    context.CancelFunc
	running sync.WaitGroup
}

// FollowBooks ties the gate to the books until Close: from now on they are told of changes to plans
// and tenants, and a hard quota counts at least what they have. Call it once, before any request.
func (g *Gate) FollowBooks(ctx context.Context, books Books, log *slog.Logger) {
	c := &catchUp{gate: g, books: books, log: log, fresh: map[uint64]int{}, served: make(chan struct{}), wake: make(chan struct{}, 1)}
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.running.Go(func() { c.run(ctx) })
	g.catchUp.Store(c)
	all := slices.Collect(g.tenants.All()) // A file applied at the start may have changed any of them.
	books.Follow(g.clock.Now(), all)
	c.ask(all, 1)
}

// followTenants is for tenants whose plan, quota or billing period may have changed.
func (g *Gate) followTenants(changed []*tenant.Tenant) {
	if c := g.catchUp.Load(); c != nil {
		c.books.Follow(g.clock.Now(), changed)
		c.ask(changed, catchUpRounds)
	}
}

// affected returns the tenants whose terms differ between two policies.
func (g *Gate) affected(old, next *policyrecord.Policy) (tenants []*tenant.Tenant) {
	all := old.Deployment.Zone.String() != next.Deployment.Zone.String() || old.Deployment.Currency != next.Deployment.Currency
	plans := map[string]bool{}
	for name, plan := range next.Plans {
		if was := old.Plans[name]; was == nil || !reflect.DeepEqual(was.Quota, plan.Quota) {
			plans[name] = true
		}
	}
	if !all && len(plans) == 0 {
		return nil
	}
	for each := range g.tenants.All() {
		if all || plans[each.Plan] {
			tenants = append(tenants, each)
		}
	}
	return tenants
}

// ask queues the tenants that have a hard quota, and waits a little for their first round.
func (c *catchUp) ask(tenants []*tenant.Tenant, rounds int) {
	trial, queued := c.gate.Trial(), false
	c.mu.Lock()
	for _, of := range tenants {
		if c.gate.knowing(of, c.gate.Live()).quotaOf(of) != nil || trial != nil && trial.version.quotaOf(of) != nil {
			c.fresh[of.Hash], queued = max(c.fresh[of.Hash], rounds), true
		}
	}
	served := c.served
	c.mu.Unlock()
	if !queued {
		return
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
	select {
	case <-served:
	case <-time.After(catchUpWait):
	}
}

func (c *catchUp) run(ctx context.Context) {
	again := map[uint64]int{}
	var later <-chan time.Time // nil while again is empty
	for failing := false; ; {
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
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("usage cannot be read, so a new quota does not yet count what was used before it; it will once the ledger's store is back", "cause", err)
		}
		failing = err != nil
		for owner, rounds := range due {
			if !failing {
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
	g, tenants := c.gate, make([]*tenant.Tenant, 0, len(due))
	for owner := range due {
		if of := g.tenants.ByHash(owner); of != nil {
			tenants = append(tenants, of)
		}
	}
	for some := range slices.Chunk(tenants, catchUpStep) {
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
