package enforce

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
)

// Books is what the gate needs of *usage.Books.
type Books interface {
	Follow(now time.Time, tenants []*tenant.Tenant)
	Crowded() bool
	Standings(ctx context.Context, now time.Time, tenants []*tenant.Tenant) ([]usage.Standing, error)
}

// booksTie is the gate's work on the books.
type booksTie struct {
	terms  teller
	quotas catchUp
	tasks  *background.Tasks
}

// FollowBooks ties the gate to the books until Close: from now on they are told of changes to plans
// and tenants, and a hard quota counts at least what they have. Call it once, before any request.
func (g *Gate) FollowBooks(ctx context.Context, books Books, log *slog.Logger) {
	tie := &booksTie{
		terms:  teller{gate: g, books: books, grown: background.NewSignal()},
		quotas: catchUp{gate: g, books: books, log: log, wake: background.NewSignal(), fresh: map[uint64]int{}, served: make(chan struct{})},
		tasks:  background.NewTasks(ctx),
	}
	tie.tasks.Go(tie.quotas.run)
	tie.tasks.Go(tie.terms.tellTheRest)
	g.books.Store(tie)
	tie.terms.tell(g.hashesOf(func(*tenant.Tenant) bool { return true })) // A file applied at the start may have changed any of them.
	tie.quotas.ask(g.hashesOf(g.hasHardQuota), 1)
}

// followTenants is for tenants whose plan, quota or billing period may have changed.
func (g *Gate) followTenants(changed []uint64) {
	if tie := g.books.Load(); tie != nil {
		tie.terms.tell(changed)
		tie.quotas.ask(slices.DeleteFunc(changed, func(hash uint64) bool {
			of := g.tenants.ByHash(hash)
			return of == nil || !g.hasHardQuota(of)
		}), catchUpRounds)
	}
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
