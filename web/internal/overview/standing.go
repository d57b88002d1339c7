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
	// Rejecting says that a store outage refuses every request under the limit, so nothing remains.
	Rejecting bool
	// FallbackUntil is zero unless the limit's class is on a fallback.
	FallbackUntil time.Time
}

// StandingOf returns every limit that a tenant meets: each class's own in the policy's order, and
// then, once each, those across classes. The limit of its test keys, if it has any, is last.
//
// During a store outage every enforced class is listed, even with no limit, and a fallback's ceiling
// follows its class's own limits.
func StandingOf(ctx context.Context, gate *enforce.Gate, of *tenant.Tenant, now time.Time) ([]Standing, error) {
	live := gate.Live()
	all, err := usualStanding(ctx, gate, live, of, now)
	outage := gate.Outage(now)
	if err != nil || outage == nil {
		return all, err
	}
	request := &enforce.Request{Version: live, Caller: tenant.Caller{Tenant: of}}
	var marked []Standing
	var admitting bool
	for _, class := range live.Policy.ClassNames() {
		own := ofClass(all, class)
		at := slices.IndexFunc(outage.Classes, func(c enforce.ClassOutage) bool { return c.Class == class })
		if at >= 0 {
			if own, err = duringOutage(ctx, gate, request, outage.Classes[at], own, now); err != nil {
				return nil, err
			}
		}
		marked, admitting = append(marked, own...), admitting || at < 0 || !own[0].Rejecting
	}
	for _, across := range ofClass(all, "") {
		if !admitting {
			across.reject()
		}
		marked = append(marked, across)
	}
	return marked, nil
}

func ofClass(all []Standing, class string) []Standing {
	return slices.DeleteFunc(slices.Clone(all), func(s Standing) bool { return s.Class != class })
}

// duringOutage marks a class's own limits and adds its ceiling. It returns at least one.
func duringOutage(ctx context.Context, gate *enforce.Gate, request *enforce.Request, state enforce.ClassOutage, own []Standing, now time.Time) ([]Standing, error) {
	if !state.FallbackUntil.IsZero() {
		checks, err := gate.Ceiling(ctx, now, state.Class, request)
		if err != nil {
			return nil, err
		}
		for _, check := range checks {
			own = append(own, Standing{Limit: check.Limit, Now: &check})
		}
	}
	if len(own) == 0 {
		none := policyrecord.Effective{Level: policyrecord.LevelClass, Class: state.Class, Scope: policyrecord.ScopeTenant}
		own = []Standing{{Limit: &enforce.Limit{Effective: none, Name: state.Class}, Now: &enforce.Check{}}}
	}
	for i := range own {
		if own[i].FallbackUntil = state.FallbackUntil; state.FallbackUntil.IsZero() {
			own[i].reject()
		}
	}
	return own, nil
}

func (s *Standing) reject() {
	if s.Rejecting = true; s.Now != nil {
		s.Now = &enforce.Check{Limit: s.Limit, Busy: s.Now.Busy}
	}
}

func usualStanding(ctx context.Context, gate *enforce.Gate, live *enforce.Version, of *tenant.Tenant, now time.Time) ([]Standing, error) {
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
