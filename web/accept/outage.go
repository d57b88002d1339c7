package accept

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// outage interrupts the counter store once for each class, and for its callers with no credential.
// It runs on one replica, where a fallback is exact.
func (st *stage) outage() plot {
	p, subject := plot{most: 40, replicas: 1, nothing: "no_classes"}, st.sides[0]
	alike := map[string]bool{}
	for _, class := range subject.classes {
		var tenants, anonymous bool
		for _, r := range subject.rolesIn(class, slices.Concat(subject.realPlans(), []string{""})) {
			seen := &tenants
			if r.anonymous() {
				seen = &anonymous
			}
			if *seen || r.room(false) == 0 {
				continue
			}
			*seen = r.override == nil
			if key := r.outageNumbers(); alike[key] && len(subject.classes) > p.most/2 {
				st.say("alike")
			} else {
				alike[key], p.trials = true, append(p.trials, trial{[]*role{r, r, r}, interrupt})
			}
		}
	}
	return p
}

// outageNumbers is equal for two roles that the record treats alike in an outage.
func (r *role) outageNumbers() string {
	numbers := fmt.Sprint(r.class.Mode, r.class.Outage.Action, r.class.Outage.Ceiling, r.class.Outage.For, r.anonymous(), r.worker, r.weight)
	for _, m := range r.meters() {
		numbers += m.numbers()
	}
	return numbers
}

// interrupt fails the store under one tenant's requests. A second spends just before it returns, since
// the first one's use has mostly refilled by then, and a third, with all its allowance, meets the expiry.
func interrupt(p *play, callers []*caller) {
	first, class, began := callers[0], callers[0].class, p.clock.Now()
	defer p.reportStrays(nil, callers...)
	if class.Mode == policyrecord.Observe {
		p.interrupted.Store(true)
		p.awaitOutage()
		p.report(first.remark("outage_observed", nil), first.several(min(surplus, first.enforced.surely(began, false))))
		p.restore(first)
		return
	}
	first.beginOutage()
	if class.Outage.Action == policyrecord.Reject {
		first.rejected = true
		p.report(first.remark("rejected", nil), first.several(2))
		first.rejected = false
		p.restore(first)
		first.reportRemainder("recovered")
	} else {
		fallBack(p, first, callers[1], callers[2])
	}
	p.rest(first.enforced)
	p.report(first.remark("serving", nil), first.several(1))
}

// beginOutage uses some of the caller's allowance, and fails the store with a request on its way.
func (c *caller) beginOutage() {
	if own := c.enforced.where(isSpendable).tightest(c.now()); own != nil {
		preloaded := c.approach(own)
		t := c.several(min(few, c.enforced.surely(c.now(), false)) / 2)
		if t.preloaded = preloaded; t.most > 0 {
			c.report(c.remark("before_outage", own), t)
		}
	}
	c.interrupted.Store(true)
	admitted := c.enforced.surely(c.now(), false) > 1 && c.send(false).admitted // Either answer is right.
	if admitted {
		c.charge(1)
	}
	if ceiling := c.ceiling(); ceiling != nil {
		if c.bind(ceiling, c); admitted {
			ceiling.doubt(c.now())
		}
	}
	c.awaitOutage()
}

func fallBack(p *play, first, second, third *caller) {
	expiry := p.clock.Now().Add(first.class.Outage.For)
	for _, c := range []*caller{first, second, third} {
		if ceiling := c.ceiling(); ceiling != nil {
			p.bind(ceiling, c)
			c.enforced = append(c.enforced, ceiling)
		}
	}
	first.reportRemainder("fallback")

	p.clock.set(expiry.Add(-time.Microsecond))
	spendable := second.enforced.where(isSpendable)
	late := cmp.Or(spendable.where(isCeiling).tightest(p.clock.Now()), spendable.tightest(p.clock.Now()))
	if late.shared { // The third must find room in it.
		p.report(second.remark("fallback_late", late), second.several(1))
	} else {
		p.report(second.remark("fallback_late", late), second.exhaust(late))
	}
	p.clock.set(expiry)
	third.rejected = true
	p.report(third.remark("expired", nil), third.several(1))

	first.enforced, second.enforced = first.all.where(isEnforced), second.all.where(isEnforced)
	p.restore(first)
	if p.Redis != "" || p.GlobalRedis != "" {
		second.allowForRedis()
	}
	second.reportRemainder("recovered")
}

// allowForRedis doubts the meters that both tenants spent. Redis counts what a fallback
// admitted from the moment of its return, so these may have less room than their accounts.
func (c *caller) allowForRedis() {
	for _, m := range c.enforced.where(isSpendable) {
		if m.shared {
			m.doubtedUntil = m.restedBy(c.now())
		}
	}
}

// reportRemainder exhausts whichever of the caller's limits has least left.
func (c *caller) reportRemainder(code string) {
	if m := c.enforced.where(isSpendable).tightest(c.now()); m != nil {
		c.report(c.remark(code, m), c.exhaust(m))
	}
}

// awaitOutage has each store try a write, so that it knows of its failure before the next request.
func (p *play) awaitOutage() {
	for _, r := range p.replicas[0] {
		_ = r.Gate.ResetAllowance(p.ctx, p.clock.Now(), &tenant.Tenant{Hash: tenant.Hash("nobody")}) // It is meant to fail.
		r.Stores.Settle(p.clock.Now())
	}
}

// restore ends the outage, and waits for the stores to notice.
func (p *play) restore(c *caller) {
	p.interrupted.Store(false)
	back := p.eventually(func() bool {
		_, down := c.replicas[0].Stores.Counters.Outage()
		return !down
	})
	if !back {
		p.expect(c.remark("store_back", nil), 1, 1, 0)
	}
}
