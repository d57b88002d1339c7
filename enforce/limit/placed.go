package limit

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Placed returns Counters that keep each check in the store of its Place. Any two may be the same
// store, and if all three are, that store is returned. A claim is not affected by the outage of a
// store that it does not meet. Quotas are amended in the deployment's.
func Placed(instance, deployment, global Counters) Counters {
	p := &placed{}
	var parts [maxParts]int
	for place, store := range [...]Counters{InDeployment: deployment, InInstance: instance, InGlobal: global} {
		if parts[place] = slices.Index(p.stores, store); parts[place] < 0 {
			parts[place] = len(p.stores)
			p.stores, p.Parts = append(p.stores, store), append(p.Parts, store)
		}
	}
	if len(p.stores) == 1 {
		return deployment
	}
	p.PartOf = func(check *Check) int { return parts[check.Place] }
	return p
}

type placed struct {
	Split
	// stores has the deployment's first.
	stores []Counters
}

func (p *placed) Retune(now time.Time, owners []uint64, current CurrentRule) {
	for _, store := range p.stores {
		store.Retune(now, owners, current)
	}
}

func (p *placed) Amend(now time.Time, amendments []Amendment) { p.stores[0].Amend(now, amendments) }

func (p *placed) Reset(ctx context.Context, now time.Time, owner uint64) (err error) {
	for _, store := range p.stores {
		err = errors.Join(err, store.Reset(ctx, now, owner))
	}
	return err
}
