package review

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// The parts of a change that recorded traffic says nothing about.
const (
	// BlindRoutes says that routes or weights change, whereas recorded requests keep the class and
	// weight that they had.
	BlindRoutes history.BlindSpot = "routes"
	// BlindBounds says that bounds change, whereas what requests held is not recorded.
	BlindBounds history.BlindSpot = "bounds"
	// BlindIdentity says that a source of identity changes, whereas credentials are not recorded.
	BlindIdentity history.BlindSpot = "identity"
	// BlindSpending says that quotas, budgets, prices or idempotency change, whereas only rates are replayed.
	BlindSpending history.BlindSpot = "spending"
)

// Impact estimates what a policy would have done to the last 24 hours of traffic.
type Impact struct {
	history.Preview
	// Keyless counts the requests that passed with no valid key, and would have got 401.
	Keyless int64
}

// Estimate compares a policy with the live one, for each tenant's present plan and overrides.
func Estimate(ctx context.Context, n *node.Node, proposed *policyrecord.Policy) (impact Impact, err error) {
	live, now := n.Publisher.Live().Policy, n.Clock.Now()
	tenants := rosterOf(n.Tenants)
	impact.Preview, err = n.History.Preview(ctx, limitsUnder(live, tenants, now), limitsUnder(proposed, tenants, now), proposed.Deployment.Zone)
	if err != nil {
		return Impact{}, err
	}
	impact.BlindSpots = append(blindSpots(live, proposed), impact.BlindSpots...)
	impact.Keyless, err = keyless(ctx, n.History, impact.Range, live, proposed)
	return impact, err
}

// classIn gives the default class for one that the policy lacks, since its requests would go there.
func classIn(policy *policyrecord.Policy, name string) *policyrecord.Class {
	return cmp.Or(policy.Classes[name], policy.Classes[policyrecord.DefaultClass])
}

// roster holds only the tenants who are not simply on the commonest plan. Making it takes a fraction
// of the time that looking every active tenant up in the directory does.
type roster struct {
	usualPlan string
	others    map[string]*tenant.Tenant
}

func rosterOf(tenants *tenant.Directory) roster {
	r, onPlan, most := roster{others: map[string]*tenant.Tenant{"": {}}}, map[string]int{}, 0
	for of := range tenants.Glance() {
		onPlan[of.Plan]++
	}
	for plan, count := range onPlan {
		if count > most {
			r.usualPlan, most = plan, count
		}
	}
	onlyOn := map[string]*tenant.Tenant{} // One value stands for all who have a plan and nothing more.
	for plan := range onPlan {
		onlyOn[plan] = &tenant.Tenant{Plan: plan}
	}
	for of := range tenants.Glance() {
		if len(of.Overrides) > 0 {
			r.others[of.ID] = &tenant.Tenant{Plan: of.Plan, Overrides: of.Overrides}
		} else if of.Plan != r.usualPlan {
			r.others[of.ID] = onlyOn[of.Plan]
		}
	}
	return r
}

// limitsUnder works each class and plan out once, so that a tenant costs one look-up.
func limitsUnder(policy *policyrecord.Policy, tenants roster, now time.Time) history.LimitsFunc {
	applying := func(class, plan string, override policyrecord.Limits) []policyrecord.Effective {
		limits := policy.Applying(classIn(policy, class), plan, override)
		for i := range limits {
			if limits[i].Level == policyrecord.LevelClass {
				limits[i].Class = class
			}
		}
		return limits
	}
	type classPlan struct{ class, plan string }
	known := map[classPlan][]policyrecord.Effective{}
	return func(id, class string) []policyrecord.Effective {
		key := classPlan{class, tenants.usualPlan}
		if of := tenants.others[id]; of != nil {
			key.plan = of.Plan
			if override := of.Override(classIn(policy, class).Name, now); override != nil {
				return applying(class, of.Plan, override)
			}
		}
		limits, done := known[key]
		if !done {
			limits = applying(class, key.plan, nil)
			known[key] = limits
		}
		return limits
	}
}

func blindSpots(live, proposed *policyrecord.Policy) (spots []history.BlindSpot) {
	differ := func(same func(a, b *policyrecord.Class) bool) bool {
		return slices.ContainsFunc(slices.Concat(live.ClassNames(), proposed.ClassNames()), func(name string) bool {
			return !same(classIn(live, name), classIn(proposed, name))
		})
	}
	if differ(sameRoutes) {
		spots = append(spots, BlindRoutes)
	}
	if differ(func(a, b *policyrecord.Class) bool { return reflect.DeepEqual(a.Bounds, b.Bounds) }) {
		spots = append(spots, BlindBounds)
	}
	if was, is := live.Identity, proposed.Identity; !reflect.DeepEqual(was.JWT, is.JWT) || !reflect.DeepEqual(was.Lookup, is.Lookup) {
		spots = append(spots, BlindIdentity)
	}
	if differ(sameSpending) || !sameAllotments(live, proposed) {
		spots = append(spots, BlindSpending)
	}
	return spots
}

func sameSpending(a, b *policyrecord.Class) bool {
	return reflect.DeepEqual(a.Spend, b.Spend) && a.Billing == b.Billing && a.Idempotency == b.Idempotency
}

// sameAllotments compares quotas and budgets. A plan that comes or goes has no tenants.
func sameAllotments(live, proposed *policyrecord.Policy) bool {
	return reflect.DeepEqual(live.Deployment.Budget, proposed.Deployment.Budget) && !slices.ContainsFunc(live.PlanNames(), func(name string) bool {
		was, is := live.Plans[name], proposed.Plans[name]
		return is != nil && (!reflect.DeepEqual(was.Quota, is.Quota) || !reflect.DeepEqual(was.Budget, is.Budget))
	})
}

func sameRoutes(a, b *policyrecord.Class) bool {
	return reflect.DeepEqual(a.Weigh, b.Weigh) && slices.EqualFunc(a.Routes, b.Routes, func(x, y policyrecord.Route) bool {
		return x.Selector() == y.Selector() && x.Weight == y.Weight
	})
}

func keyless(ctx context.Context, recorded *history.Recorder, span history.Range, live, proposed *policyrecord.Policy) (count int64, err error) {
	// Where a key is only observed, the admitted would include preflights, which never need one.
	observed, err := recorded.Totals(ctx, history.Selection{Unverified: true, Kind: history.Observed, Code: enforce.Unauthenticated, Range: span})
	if err != nil {
		return 0, err
	}
	all, err := recorded.Totals(ctx, history.Selection{Unverified: true, Range: span})
	closes := func(class string, open bool) bool {
		was := classIn(live, class)
		return (was.Public || live.Identity.PassUnverified) == open && !live.NeedsCredential(was) && proposed.NeedsCredential(classIn(proposed, class))
	}
	for _, class := range observed.Classes {
		if closes(class.Name, false) {
			count += class.Observed
		}
	}
	for _, class := range all.Classes {
		if closes(class.Name, true) {
			count += class.Admitted
		}
	}
	return count, err
}
