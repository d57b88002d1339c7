package accept

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// burst reaches every distinct limit of the policy, and follows it until its allowance returns.
func (st *stage) burst() plot {
	p, subject := plot{most: 600, replicas: 2, nothing: "no_limits"}, st.sides[0]
	for _, class := range subject.classes {
		if subject.shapes[class] == nil && subject.open[class] == nil && (len(class.Routes) > 0 || class.Background) {
			st.remark(evidence.Remark{Class: class.Name, Code: "no_request"})
		}
		if class.Adaptive != nil {
			st.say("adaptive")
		}
	}
	for _, t := range subject.limitsToReach() {
		switch {
		case !t.reachable():
			st.remark(t.remark("hidden", t.limit))
			continue
		case t.limit.measure == bySlots && t.limit.size > mostSlots:
			st.remark(t.remark("too_many_slots", t.limit))
			continue
		}
		p.trials = append(p.trials, trial{[]*role{t.role}, func(_ *play, callers []*caller) {
			switch c, m := callers[0], callers[0].all.named(t.limit.name()); {
			case m.Observed:
				c.passObserved(m)
			case m.measure == bySlots:
				c.fillSlots(m)
			default:
				c.outrun(m)
			}
		}})
	}
	return p
}

// atEachReplica returns the caller, or if it has an account at each replica, one for each.
func (c *caller) atEachReplica() []*caller {
	callers := []*caller{c}
	for _, other := range c.stage.replicas[c.index][len(c.replicas):] {
		callers = append(callers, c.newCaller(c.role, c.tenant, []*replica{other}))
	}
	return callers
}

// everywhere adds up a volley of each caller against a limit.
func everywhere(callers []*caller, m *meter, volley func(*caller, *meter) tally) (t tally) {
	for _, c := range callers {
		t = t.plus(volley(c, c.all.named(m.name())))
	}
	return t
}

// outrun exhausts a rate, a quota or a budget, and then asks on both sides of the moment at which
// the record gives some of it back.
func (c *caller) outrun(m *meter) {
	callers := c.atEachReplica()
	volley := func(code string, at time.Time, send func(*caller, *meter) tally) tally {
		c.clock.set(at)
		t := everywhere(callers, m, send)
		c.report(c.remark(code, m), t)
		return t
	}
	defer c.reportStrays(m, callers...)
	if m.size == 0 || m.surely(c.now()) == unlimited {
		volley("burst", c.now(), func(c *caller, _ *meter) tally { return c.several(surplus) })
		return
	}
	if m.isAligned() {
		end := m.windowEnd(c.now())
		volley("window_end", end.Add(-time.Microsecond), (*caller).rush)
		volley("window_start", end, (*caller).exhaust)
		volley("window_rest", m.windowEnd(end).Add(-time.Microsecond), (*caller).exhaust)
		return
	}
	c.clock.takeLongestWait()
	burst := volley("burst", c.now(), (*caller).rush)
	// A request that a budget then refuses has had its wait too, which no account shows.
	if m.Algorithm == policyrecord.LeakyBucket && burst.admitted > 0 && len(callers) == 1 && c.class.Spend == nil {
		c.reportPace(m)
	}
	early := firstWhen(c.now(), func(at time.Time) bool {
		_, most := m.room(at)
		return most > 0
	})
	due := firstWhen(c.now(), func(at time.Time) bool { return m.surely(at) > 0 })
	if early.After(c.now()) {
		volley("early", early.Add(-time.Microsecond), (*caller).exhaust)
		volley("due", due, (*caller).exhaust)
	}
	if m.isBucket() {
		volley("period", c.now().Add(m.Rate.Period), (*caller).exhaust)
	}
}

// reportPace holds the longest wait so far to the queue that its request found.
func (c *caller) reportPace(m *meter) {
	last := c.enforced.delay(c.now(), -1).Milliseconds()
	c.expectIn(evidence.Millis, c.remark("pace", m), last, last, c.clock.takeLongestWait().Milliseconds())
}

// fillSlots holds requests in the upstream until one is refused, and then lets them go.
func (c *caller) fillSlots(m *meter) {
	callers := c.atEachReplica()
	c.report(c.remark("slots", m), everywhere(callers, m, (*caller).exhaust))
	for _, each := range slices.Backward(callers) {
		each.release()
	}
	if c.rest(c.enforced); m.size > 0 {
		c.report(c.remark("slots_freed", m), c.several(1))
	}
	c.reportStrays(m, callers...)
}

// passObserved uses up a limit that is only observed, and goes on sending.
func (c *caller) passObserved(m *meter) {
	preloaded := c.preload(m, m.surely(c.now()))
	t := c.several(min(surplus, c.enforced.surely(c.now(), false)))
	t.preloaded = preloaded
	c.report(c.remark("observed", m), t)
	c.reportStrays(m, c)
}
