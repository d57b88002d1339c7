package enforce

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

// Gate admits requests under the live policy. It is safe for concurrent use.
type Gate struct {
	// Gauges, Throughputs and Circuits outlast policy versions.
	Throughputs pressure.Throughputs
	Gauges      pressure.Gauges
	Circuits    pressure.Circuits

	counters limit.Counters
	tenants  *tenant.Directory
	clock    clockwork.Clock
	live     atomic.Pointer[Version]
	// previous is the version before the live one.
	previous atomic.Pointer[Version]
	trial    atomic.Pointer[Trial]
	shedder  *pressure.Shedder
	queues   *pressure.Queues
	// books is nil until FollowBooks.
	books atomic.Pointer[booksTie]

	// changes counts the changes to limits, each just before counters are moved to it.
	changes atomic.Uint64

	// watching guards expiry.
	watching sync.Mutex
	// expiry fires when the next override ends.
	expiry clockwork.Timer
}

// NewGate returns a gate that enforces a version, and follows changes to the tenants.
func NewGate(counters limit.Counters, tenants *tenant.Directory, clock clockwork.Clock, live *Version) *Gate {
	g := &Gate{counters: counters, tenants: tenants, clock: clock}
	g.shedder, g.queues = pressure.NewShedder(), pressure.NewQueues(clock)
	g.Enforce(live)
	tenants.OnChange(g.retuneTenants)
	tenants.OnChange(func(changed []*tenant.Tenant) { g.followTenants(hashes(changed)) })
	return g
}

// Live is the version that decides new requests.
func (g *Gate) Live() *Version { return g.live.Load() }

// Enforce makes a version live. Counters keep what was used, and count under it from now.
func (g *Gate) Enforce(live *Version) {
	previous := g.Live()
	if live != previous {
		g.bindGauges(live)
		g.bindCircuits(live)
	}
	g.previous.Store(previous)
	g.live.Store(live)
	g.retune(nil)
	if previous != nil {
		g.followTenants(g.affected(previous.Policy, live.Policy))
	}
}

// knowing returns version, or the neighbour of it that has a tenant's plan. One change can replace
// a plan and move its tenants, and the two do not reach memory at the same instant.
func (g *Gate) knowing(of *tenant.Tenant, version *Version) *Version {
	if of == nil || of.Plan == "" || version.Policy.Plans[of.Plan] != nil {
		return version
	}
	for _, other := range [...]*Version{g.Live(), g.previous.Load()} {
		if other != nil && other.Policy.Plans[of.Plan] != nil {
			return other
		}
	}
	return version
}

func (g *Gate) retuneTenants(changed []*tenant.Tenant) { g.retune(hashes(changed)) }

func (g *Gate) retune(owners []uint64) {
	g.changes.Add(1)
	now := g.clock.Now()
	g.retuneCounters(now, owners)
	g.watchExpiry(now)
}

// retuneCounters may run beside itself: each counter gets whatever is live when its turn comes.
func (g *Gate) retuneCounters(now time.Time, owners []uint64) {
	g.counters.Retune(now, owners, func(owner, id uint64) *limit.Rule {
		of := g.tenants.ByHash(owner)
		return g.knowing(of, g.Live()).rule(of, id, now)
	})
}

func (g *Gate) watchExpiry(now time.Time) {
	g.watching.Lock()
	defer g.watching.Unlock()
	g.stopExpiryLocked()
	var next time.Time
	for _, each := range g.tenants.Expiring() {
		for _, override := range each.Overrides {
			if override.Expires.After(now) && (next.IsZero() || override.Expires.Before(next)) {
				next = override.Expires
			}
		}
	}
	if !next.IsZero() {
		g.expiry = g.clock.AfterFunc(next.Sub(now), func() { g.retuneTenants(g.tenants.Expiring()) })
	}
}

func (g *Gate) stopExpiryLocked() {
	if g.expiry != nil {
		g.expiry.Stop()
	}
}

// Close stops the gate's timer, and its reading of the books.
func (g *Gate) Close() {
	if tie := g.books.Swap(nil); tie != nil {
		tie.tasks.Stop()
	}
	g.watching.Lock()
	defer g.watching.Unlock()
	g.stopExpiryLocked()
}

// Identify returns the caller that a request's API keys prove; the zero Caller if none does.
// mismatch is set if they prove different tenants, or one other than the tenant asked for, or mix a
// test key with a real one: the upstream might then do work that was not metered.
func (g *Gate) Identify(now time.Time, keys []string, askedFor string) (caller tenant.Caller, mismatch bool) {
	for _, key := range keys {
		proved, known := g.tenants.Resolve(key, now)
		switch {
		case !known:
		case caller.Tenant == nil:
			caller = proved
		case caller.Tenant.Hash != proved.Tenant.Hash, caller.Test != proved.Test:
			return caller, true
		}
	}
	return caller, caller.Tenant != nil && askedFor != "" && askedFor != caller.Tenant.ID
}

// ResetAllowance gives a tenant all its rates back. Its quota stays used.
func (g *Gate) ResetAllowance(ctx context.Context, now time.Time, of *tenant.Tenant) error {
	return g.counters.Reset(ctx, now, of.Hash)
}
