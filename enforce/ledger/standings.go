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

// Standing returns what a tenant holds and has spent in its budget's period, or in its billing
// period if budget is nil.
func (l *Ledger) Standing(ctx context.Context, now time.Time, tenant string, billingDay uint8, budget *policyrecord.Budget) (Standing, error) {
	return l.standing(ctx, tenantPrefix+tenant, allowanceAt(now, l.options.Deployment(), billingDay, budget))
}

// ClassStanding is Standing for all the callers of a class.
func (l *Ledger) ClassStanding(ctx context.Context, now time.Time, class string, budget *policyrecord.Budget) (Standing, error) {
	return l.standing(ctx, classPrefix+class, allowanceAt(now, l.options.Deployment(), 0, budget))
}

// DeploymentStanding is Standing for all paid operations together.
func (l *Ledger) DeploymentStanding(ctx context.Context, now time.Time, budget *policyrecord.Budget) (Standing, error) {
	return l.standing(ctx, deploymentKey, allowanceAt(now, l.options.Deployment(), 0, budget))
}

func (l *Ledger) standing(ctx context.Context, key string, of allowance) (Standing, error) {
	return records.Read(ctx, l.options.Store, func(r records.Reader) (Standing, error) { return readStanding(r, key, of) })
}
