package accept

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

const (
	// reads is enough for a 95th percentile.
	reads       = 20
	mostReaders = 3
)

// isolation pairs each expensive class with each class that states an objective.
func (st *stage) isolation() plot {
	p, subject := plot{most: 48, replicas: 2, nothing: "no_neighbours"}, st.sides[0]
	readers := subject.readers()
	for _, heavy := range subject.saturators() {
		chosen := slices.DeleteFunc(slices.Clone(readers), func(r *role) bool { return r.class == heavy.class })
		if len(chosen) == 0 {
			chosen = readers
		}
		for i, reader := range chosen {
			if i == 0 || i < mostReaders && reader.class.Objective.P95 > 0 {
				p.trials = append(p.trials, trial{[]*role{heavy, reader}, readBeside})
			}
		}
	}
	return p
}

// expense ranks a class by how much of the upstream one tenant can tie up with it.
func expense(class *policyrecord.Class) (rank int) {
	limited := false
	for _, l := range class.Limits {
		limited = limited || l.Concurrency != nil
	}
	for _, sign := range []bool{limited, class.Spend != nil, class.Heaviest() > 1, class.Priority == policyrecord.PriorityLow} {
		if rank *= 2; sign {
			rank++
		}
	}
	return rank
}

// roomiest returns the tenant that can have most requests in a class at once; nil if none can have
// any, or if bounded and nothing bounds any.
func (s *side) roomiest(class *policyrecord.Class, bounded bool) (best *role) {
	most := int64(0)
	for _, r := range s.rolesIn(class, s.realPlans()) {
		if room := r.room(true); !r.anonymous() && !r.worker && room > most && (room < unlimited || !bounded) {
			best, most = r, room
		}
	}
	return best
}

// saturators returns a tenant for each enforced class that is in focus or expensive, or else for one.
func (s *side) saturators() (roles []*role) {
	rest := slices.Clone(s.classes[s.focused:])
	slices.SortStableFunc(rest, func(a, b *policyrecord.Class) int { return cmp.Compare(expense(b), expense(a)) })
	for i, class := range slices.Concat(s.classes[:s.focused], rest) {
		if class.Mode != policyrecord.Enforce || i >= s.focused && expense(class) == 0 && len(roles) > 0 {
			continue
		}
		if r := s.roomiest(class, true); r != nil {
			roles = append(roles, r)
		}
	}
	return roles
}

// readers returns tenants for the classes that are most like reading, those with an objective first.
func (s *side) readers() (roles []*role) {
	rank := func(class *policyrecord.Class) (rank int) {
		shapes := s.shapes[class]
		reading := shapes != nil && shapes[0].method == http.MethodGet
		for _, sign := range []bool{class.Objective.P95 > 0, class.Mode == policyrecord.Enforce, class.Spend == nil, len(class.Routes) > 0, reading} {
			if rank *= 2; sign {
				rank++
			}
		}
		return rank
	}
	classes := slices.Clone(s.classes)
	slices.SortStableFunc(classes, func(a, b *policyrecord.Class) int { return cmp.Compare(rank(b), rank(a)) })
	for _, class := range classes {
		if r := s.roomiest(class, false); r != nil && len(roles) <= mostReaders {
			r.shape = s.shapes[class][0]
			roles = append(roles, r)
		}
	}
	return roles
}

// readBeside keeps all that one tenant can get admitted in the upstream, and has another read meanwhile.
func readBeside(p *play, callers []*caller) {
	heavy, reader := callers[0], callers[1]
	limit := heavy.enforced.tightest(p.clock.Now())
	saturating := heavy.saturate()
	flood := heavy.several(2 * surplus)
	p.report(heavy.remark("saturated", limit), saturating.plus(flood))
	p.reportStrays(limit, heavy)

	about := func(code string) evidence.Remark {
		remark := reader.remark(code, nil)
		remark.Args["Beside"] = heavy.class.Name
		return remark
	}
	room, objective := reader.allowed(reads, false).least, reader.class.Objective.P95
	if room == 0 {
		p.remark(about(evidence.Starved))
		if objective > 0 { // The record promises these reads, whatever room its limits leave them.
			p.expect(about("read"), 1, 1, reader.several(1).admitted)
			p.reportStrays(nil, reader)
		} else if !slices.ContainsFunc(p.findings, func(f evidence.Finding) bool { return !f.Holds() }) {
			p.findings = nil // With no read, the trial has not shown what the scenario is for.
		}
		return
	}
	if reader.enforced.delay(p.clock.Now(), 1) > 0 { // A second read at this moment would queue behind its own first.
		room = 1
	}
	promised, waits, served := reader.enforced.delay(p.clock.Now(), 0), make([]time.Duration, room), int64(0)
	for i := range waits {
		if p.clock.takeLongestWait(); reader.one(false) {
			served++
		}
		waits[i] = p.clock.takeLongestWait()
	}
	slices.Sort(waits)
	p.expect(about("read"), room, room, served)
	p95 := waits[(95*len(waits)+99)/100-1].Milliseconds()
	if objective == 0 {
		p.expectIn(evidence.Millis, about("read_wait"), 0, promised.Milliseconds(), p95)
	} else {
		p.expectIn(evidence.Millis, about("objective"), 0, objective.Milliseconds(), p95)
		if p.say("objective"); promised > objective {
			p.remark(about(evidence.Slowed))
		}
	}
	p.reportStrays(nil, reader)
}

// saturate holds requests in the upstream until one is refused. If that would take many, every limit
// is preloaded alike, so that those which others share stand as the whole flood would leave them.
func (c *caller) saturate() tally {
	var preloaded int64
	if room := c.enforced.surely(c.now(), true); room > small {
		preloaded = room - few
		paid := false
		for _, m := range c.enforced {
			switch {
			case m.measure == byBudget && (paid || m.cost == 0):
			case m.measure == bySlots && preloaded > mostSlots:
			default:
				c.preload(m, preloaded)
				paid = paid || m.measure == byBudget
			}
		}
	}
	t := c.untilRefused(c.allowed(mostSent, true), true)
	t.preloaded = preloaded
	return t
}
