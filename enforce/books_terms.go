package enforce

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// The books are told of followStep tenants at once, and of as many more every followEvery unless
// they are crowded. A million together would take the room in which units are counted.
const (
	followStep  = 20_000
	followEvery = time.Second
)

// teller has the books follow the tenants whose terms have changed.
type teller struct {
	gate  *Gate
	books Books
	// grown says that untold has.
	grown background.Signal

	mu sync.Mutex
	// untold has the hashes of the tenants that the books have yet to be told of.
	untold []uint64
}

// tell has the books follow some tenants: the first of them before it returns.
func (t *teller) tell(owners []uint64) {
	first := min(len(owners), followStep)
	t.books.Follow(t.gate.clock.Now(), t.gate.byHashes(owners[:first]))
	if first == len(owners) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	waiting := len(t.untold)
	if t.untold = append(t.untold, owners[first:]...); waiting > 0 {
		slices.Sort(t.untold)
		t.untold = slices.Compact(t.untold)
	}
	t.grown.Raise()
}

// tellTheRest leaves what remains at a stop to the next start, which follows every tenant.
func (t *teller) tellTheRest(ctx context.Context) {
	var later <-chan time.Time // nil while untold is empty
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.grown:
			if later == nil {
				later = t.gate.clock.After(followEvery)
			}
		case <-later:
			if t.books.Crowded() {
				later = t.gate.clock.After(followEvery)
				continue
			}
			t.mu.Lock()
			some := t.untold[:min(len(t.untold), followStep)]
			if t.untold, later = t.untold[len(some):], nil; len(t.untold) > 0 {
				later = t.gate.clock.After(followEvery)
			} else {
				t.untold = nil
			}
			t.mu.Unlock()
			t.books.Follow(t.gate.clock.Now(), t.gate.byHashes(some))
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
