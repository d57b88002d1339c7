package publish

import (
	"errors"
	"maps"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// TakeCensusWith gives the gate its count of tenants and replicas, which it takes outside any
// transaction and only for a raise. Call it before the first publication.
func (p *Publisher) TakeCensusWith(take func() capacity.Census) { p.census = take }

// errNoCensus rolls back an attempt that turns out to raise a limit, to be made again with a census.
var errNoCensus = errors.New("a raise needs a census")

// judgeCapacity measures from what is settled, so that what an emergency raised is never taken as shown.
// Overrides are read in the transaction, so that two raises at once cannot rest on the same capacity.
func (p *publication) judgeCapacity(loosened change.Raised) ([]evidence.Raise, error) {
	if p.census == nil {
		return nil, errNoCensus
	}
	asked := capacity.Change{
		Before: p.emergencies.settled, After: p.result.Policy, Loosened: loosened,
		Census: capacity.Census{Plans: maps.Clone(p.joined), Replicas: p.census.Replicas},
	}
	for plan, tenants := range p.census.Plans {
		asked.Census.Plans[plan] += tenants
	}
	ids, err := tenant.Overridden(p.tx)
	if err != nil {
		return nil, err
	}
	earlier := map[string]tenant.Terms{}
	for _, move := range p.moves {
		if earlier[move.Tenant] = move.Was; len(move.Was.Overrides) > 0 {
			ids = append(ids, move.Tenant)
		}
	}
	borrowed := map[string][]Borrowed{}
	for _, e := range p.emergencies.List {
		for _, o := range e.Overrides {
			borrowed[o.Tenant] = append(borrowed[o.Tenant], o)
			ids = append(ids, o.Tenant)
		}
	}
	slices.Sort(ids)
	err = tenant.EachTerms(p.tx, slices.Compact(ids), func(id, plan string, is tenant.Terms) {
		was, moved := earlier[id]
		if !moved {
			was = is
		}
		for _, o := range borrowed[id] {
			was = o.undone(was)
		}
		before := p.demanding(id, plan, was)
		asked.Census.Overrides = append(asked.Census.Overrides, before...)
		if !moved && borrowed[id] == nil {
			return
		}
		after := p.demanding(id, plan, is)
		for _, o := range before {
			if !slices.ContainsFunc(after, func(kept evidence.Override) bool { return kept.Class == o.Class }) {
				after = append(after, evidence.Override{Tenant: id, Plan: plan, Class: o.Class})
			}
		}
		asked.Overrides = append(asked.Overrides, after...)
	})
	if err != nil {
		return nil, err
	}
	return capacity.Judge(p.tx, p.tx.Time, asked)
}

// keepReports stores for good the attachments that a change's basis cites.
func (p *publication) keepReports() (err error) {
	for _, raise := range p.result.Verdict.Raises {
		err = errors.Join(err, capacity.Keep(p.tx, raise.Shown...))
	}
	return err
}

// demanding returns a tenant's overrides without what they hold below its plan. Such an override can
// expire or be removed with nothing shown, so no evidence may rest on it.
func (p *publication) demanding(id, plan string, terms tenant.Terms) (overrides []evidence.Override) {
	for _, o := range terms.Overrides {
		class := p.result.Policy.Classes[o.Class]
		if class == nil || !o.Active(p.tx.Time) {
			continue
		}
		var planned policyrecord.Effective
		for _, e := range p.result.Policy.Applying(class, plan, nil) {
			if e.Level == policyrecord.LevelClass && e.Scope == policyrecord.ScopeTenant {
				planned = e
			}
		}
		own := o.Limits[policyrecord.ScopeTenant]
		if own.Rate != nil && (!planned.HasRate || planned.Rate.Faster(*own.Rate)) {
			own.Rate = nil
		}
		if own.Concurrency != nil && (!planned.HasConcurrency || planned.Concurrency > *own.Concurrency) {
			own.Concurrency = nil
		}
		overrides = append(overrides, evidence.Override{Tenant: id, Plan: plan, Class: o.Class, Limits: policyrecord.Limits{policyrecord.ScopeTenant: own}})
	}
	return overrides
}
