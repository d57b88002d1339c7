package publish

import (
	"slices"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// CountReplicasWith gives the gate the number of replicas, for limits that each counts alone. Call
// it before the first publication.
func (p *Publisher) CountReplicasWith(count func() int) { p.replicas = count }

// judgeCapacity measures from what is settled, so that what an emergency raised is never taken as shown.
func (p *publication) judgeCapacity(loosened change.Raised) ([]evidence.Raise, error) {
	asked := capacity.Change{
		Before: p.emergencies.settled, After: p.result.Policy, Loosened: loosened,
		Census: capacity.Census{Plans: map[string]int64{}, Replicas: p.replicas},
	}
	earlier := map[string]tenant.Terms{}
	for _, move := range p.moves {
		earlier[move.Tenant] = move.Was
	}
	borrowed := map[string][]Borrowed{}
	for _, e := range p.emergencies.List {
		for _, o := range e.Overrides {
			borrowed[o.Tenant] = append(borrowed[o.Tenant], o)
		}
	}
	// The transaction is read rather than memory, which lacks the tenants of a file that is being applied.
	err := tenant.EachTerms(p.tx, func(id, plan string, is tenant.Terms) {
		asked.Census.Plans[plan]++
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
