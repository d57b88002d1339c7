package enforce

import (
	"context"
	"log/slog"
	"maps"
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
	// The books are told of followStep tenants at once, and of as many more every followEvery. A
	// million together would take the room in which units are counted.
	followStep  = 20_000
	followEvery = time.Second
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
	// untold has the hashes of the tenants that the books have yet to be told of, and more says that it has grown.
	untold []uint64
	more   chan struct{}

	stop    context.CancelFunc
	running sync.WaitGroup
}

// FollowBooks ties the gate to the books until Close: from now on they are told of changes to plans
// and tenants, and a hard quota counts at least what they have. Call it once, before any request.
func (g *Gate) FollowBooks(ctx context.Context, books Books, log *slog.Logger) {
	c := &catchUp{gate: g, books: books, log: log, fresh: map[uint64]int{}, served: make(chan struct{}), wake: make(chan struct{}, 1), more: make(chan struct{}, 1)}
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.running.Go(func() { c.run(ctx) })
	c.running.Go(func() { c.tellTheRest(ctx) })
	g.catchUp.Store(c)
	all := g.hashesOf(func(*tenant.Tenant) bool { return true }) // A file applied at the start may have changed any of them.
	c.tell(all)
	c.ask(g.hashesOf(c.hasHardQuota), 1)
}

func (g *Gate) hashesOf(wanted func(*tenant.Tenant) bool) (hashes []uint64) {
	for of := range g.tenants.Glance() {
		if wanted(of) {
			hashes = append(hashes, of.Hash)
		}
	}
	return hashes
}

func (g *Gate) byHashes(hashes []uint64) (tenants []*tenant.Tenant) {
	for _, hash := range hashes {
		if of := g.tenants.ByHash(hash); of != nil {
			tenants = append(tenants, of)
		}
	}
	return tenants
}

func hashes(tenants []*tenant.Tenant) []uint64 {
	owners := make([]uint64, len(tenants))
	for i, each := range tenants {
		owners[i] = each.Hash
	}
	return owners
}

// followTenants is for tenants whose plan, quota or billing period may have changed.
func (g *Gate) followTenants(changed []uint64) {
	if c := g.catchUp.Load(); c != nil {
		c.tell(changed)
		c.ask(slices.DeleteFunc(changed, func(hash uint64) bool {
			of := g.tenants.ByHash(hash)
			return of == nil || !c.hasHardQuota(of)
		}), catchUpRounds)
	}
}

// tell has the books follow some tenants: the first of them before it returns.
func (c *catchUp) tell(owners []uint64) {
	first := min(len(owners), followStep)
	c.books.Follow(c.gate.clock.Now(), c.gate.byHashes(owners[:first]))
	if first == len(owners) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := len(c.untold)
	if c.untold = append(c.untold, owners[first:]...); waiting > 0 {
		slices.Sort(c.untold)
		c.untold = slices.Compact(c.untold)
	}
	select {
	case c.more <- struct{}{}:
	default:
	}
}

// tellTheRest leaves what remains at a stop to the next start, which follows every tenant.
func (c *catchUp) tellTheRest(ctx context.Context) {
	var later <-chan time.Time // nil while untold is empty
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.more:
			if later == nil {
				later = c.gate.clock.After(followEvery)
			}
		case <-later:
			c.mu.Lock()
			some := c.untold[:min(len(c.untold), followStep)]
			if c.untold, later = c.untold[len(some):], nil; len(c.untold) > 0 {
				later = c.gate.clock.After(followEvery)
			} else {
				c.untold = nil
			}
			c.mu.Unlock()
			c.books.Follow(c.gate.clock.Now(), c.gate.byHashes(some))
		}
	}
}

// affected returns the hashes of the tenants whose terms differ between two policies.
func (g *Gate) affected(old, next *policyrecord.Policy) []uint64 {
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
	return g.hashesOf(func(of *tenant.Tenant) bool { return all || plans[of.Plan] })
}

func (c *catchUp) hasHardQuota(of *tenant.Tenant) bool {
	trial := c.gate.Trial()
	return c.gate.knowing(of, c.gate.Live()).quotaOf(of) != nil || trial != nil && trial.version.quotaOf(of) != nil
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
	g := c.gate
	for owners := range slices.Chunk(slices.Collect(maps.Keys(due)), catchUpStep) {
		some := g.byHashes(owners)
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
