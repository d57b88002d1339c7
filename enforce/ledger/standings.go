package ledger

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Standings is Standing for several tenants, in one trip.
func (l *Ledger) Standings(ctx context.Context, now time.Time, tenants []*tenant.Tenant, budgetOf func(*tenant.Tenant) *policyrecord.Budget) ([]Standing, error) {
	keys, deployment := make([]string, len(tenants)), l.options.Deployment()
	for i, of := range tenants {
		keys[i] = tenantPrefix + of.ID
	}
	return records.Read(ctx, l.options.Store, func(r records.Reader) ([]Standing, error) {
		standings, err := make([]Standing, len(keys)), records.Prefetch(r, keys)
		for i := 0; i < len(keys) && err == nil; i++ {
			standings[i], err = readStanding(r, keys[i], allowanceAt(now, deployment, tenants[i].BillingDay, budgetOf(tenants[i])))
		}
		return standings, err
	})
}

func readStanding(r records.Reader, key string, of allowance) (Standing, error) {
	value, err := r.Get(key)
	if err != nil {
		return Standing{}, err
	}
	a, err := decodeAccount(key, value)
	return a.standing(of), err
}
