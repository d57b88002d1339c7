package overview

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Standing is one limit that a tenant meets.
type Standing struct {
	*enforce.Limit
	// Now is nil for a limit by user, key or address, each of which has numbers of its own.
	Now *enforce.Check
}

// StandingOf returns every limit that a tenant meets: each class's own in the policy's order, and
// then, once each, those across classes. The limit of its test keys, if it has any, is last.
func StandingOf(ctx context.Context, gate *enforce.Gate, of *tenant.Tenant, now time.Time) ([]Standing, error) {
	live := gate.Live()
	var all []Standing
	for _, class := range live.Policy.ClassNames() {
		checks, err := gate.Standing(ctx, now, class, &enforce.Request{Version: live, Caller: tenant.Caller{Tenant: of}})
		if err != nil {
			return nil, err
		}
		for _, limit := range live.Limits(class, of, now) {
			// Every class meets the limits across classes, and the default class comes last.
			if limit.Class == "" && class != policyrecord.DefaultClass {
				continue
			}
			standing := Standing{Limit: limit}
			at := slices.IndexFunc(checks, func(c enforce.Check) bool { return c.Limit.Name == limit.Name })
			if at >= 0 && limit.Scope != policyrecord.ScopeIP {
				standing = Standing{Limit: checks[at].Limit, Now: &checks[at]}
			}
			all = append(all, standing)
		}
	}
	if !of.HasTestKey(now) {
		return all, nil
	}
	checks, err := gate.Standing(ctx, now, policyrecord.DefaultClass, &enforce.Request{Version: live, Caller: tenant.Caller{Tenant: of, Test: true}})
	for i, check := range checks {
		if check.Limit.Level == policyrecord.LevelTest {
			all = append(all, Standing{Limit: check.Limit, Now: &checks[i]})
		}
	}
	return all, err
}
