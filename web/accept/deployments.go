package accept

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// twoDeployments exhausts each limit in one deployment, and at the same moment in the other.
func (st *stage) twoDeployments() plot {
	p := plot{most: 150, replicas: 1, nothing: "no_common_limits"}
	if st.Peer == nil {
		st.say("twin")
	}
	var independent []trial
	disputed := map[string]bool{}
	for _, t := range st.sides[0].limitsToReach() {
		m := t.limit
		if !t.reachable() || m.Observed || m.cost == 0 || m.size == 0 || m.measure == bySlots && m.size > mostSlots {
			continue
		}
		peer := st.sides[1].counterpart(t.role)
		if peer == nil {
			st.remark(t.remark("not_at_peer", m))
			continue
		}
		roles, unlike := []*role{t.role, peer}, disagreements(t.role, peer)
		for _, each := range unlike {
			if key := each.Class + each.numbers(); !disputed[key] {
				disputed[key] = true
				st.result.Findings = append(st.result.Findings, evidence.Finding{Remark: t.remark("disagree", each), Unit: evidence.Count, Least: 2, Most: 2, Observed: 1})
			}
		}
		switch {
		case unlike != nil:
		case m.Counted != policyrecord.Global:
			independent = append(independent, trial{roles, callBoth(m.name(), "independent")})
		case st.GlobalRedis == "":
			st.remark(t.remark("no_global_store", m))
		default:
			p.trials = append(p.trials, trial{roles, callBoth(m.name(), "coordinated")})
		}
	}
	p.trials = append(p.trials, independent...)
	return p
}

// counterpart returns the same caller in the class of the same name; nil if there is none, or if
// that only observes. It has the same plan and override, if this side can give it those.
func (s *side) counterpart(r *role) *role {
	class := s.policy.Classes[r.class.Name]
	shapes := s.shapes[class]
	if r.anonymous() {
		shapes = s.open[class]
	}
	if shapes == nil || class.Mode != policyrecord.Enforce {
		return nil
	}
	at := slices.IndexFunc(shapes, func(found *shape) bool { return found.weight == r.weight })
	peer := &role{side: s, class: class, shape: shapes[max(0, at)]}
	if s.policy.Plans[r.plan] != nil {
		peer.plan = r.plan
	}
	if r.override != nil && s.policy.CheckOverride(class.Name, peer.plan, r.override.Limits) == nil {
		peer.override = r.override
	}
	return peer
}

// disagreements returns the limits that one side counts globally, and the other does not state alike.
func disagreements(a, b *role) (found meters) {
	for _, pair := range [][2]meters{{a.meters(), b.meters()}, {b.meters(), a.meters()}} {
		for _, m := range pair[0] {
			other := pair[1].named(m.name())
			alike := other != nil && other.numbers() == m.numbers() && (!m.isAligned() || other.zone.String() == m.zone.String())
			if m.Counted == policyrecord.Global && !m.Observed && !alike && found.named(m.name()) == nil {
				found = append(found, m)
			}
		}
	}
	return found
}

func callBoth(name, promise string) func(*play, []*caller) {
	return func(p *play, callers []*caller) {
		here, there := callers[0], callers[1]
		m := here.all.named(name)
		p.report(here.remark("first_deployment", m), here.exhaust(m))
		if theirs := there.enforced.named(name); theirs != nil && theirs.cost > 0 && (theirs.measure != bySlots || theirs.size <= mostSlots) {
			p.report(there.remark(promise, theirs), there.exhaust(theirs))
		} else {
			p.report(there.remark(promise, nil), there.several(min(surplus, there.enforced.surely(p.clock.Now(), false))))
		}
		p.reportStrays(m, here, there)
	}
}
