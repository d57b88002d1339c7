package pressure

import (
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// crowd remembers who is asking for a limit that is short. It has a fixed size: a caller that is new
// to a full set replaces the one there that asks least, so the heavy ones stay.
type crowd struct {
	sets [1 << setBits][4]asking
	// aged is when the counts were last halved.
	aged int64
	// mostUsed is the most that one caller has used, for each tier.
	mostUsed [tiers]int64
	// held is the slots that holders callers have between them.
	held, holders int64
	// demand is each rank's since aged, and earlier that of the span before.
	demand, earlier [ranks]demand
	// seen is when each rank last asked.
	seen [ranks]int64
	// last asked last. Until contested, somebody else is asking too.
	last      uint64
	contested int64
}

const setBits = 7

// demand is in units.
type demand struct{ asked, refused int64 }

// asking is one caller at one priority.
type asking struct {
	key uint64
	// asked and used are units, and requests and refused count requests.
	asked, used, requests, refused, held int64
}

// The tiers are the priorities, from high to low.
const (
	highTier = iota
	normalTier
	lowTier
	tiers
)

// standing is how much of a limit a caller takes, compared with the others.
type standing int

const (
	quiet standing = iota
	// heavy callers ask for more than their share, and the heaviest get it.
	heavy
	heaviest
	// loud is an address that takes much of what callers with no tenant get together.
	loud
	standings
)

// fewRequests says nothing about a caller.
const fewRequests = 5

// Requests are shed from the highest rank down. Quiet callers of high and normal priority come
// before everyone else, so that no flood crowds out an ordinary request.
const (
	ordinaryRank = normalTier
	ranks        = ordinaryRank + 1 + tiers*int(standings)
)

func rankOf(tier int, s standing) int {
	if s == quiet && tier != lowTier {
		return tier
	}
	return ordinaryRank + 1 + tier*int(standings) + int(s)
}

func (a Asker) tier() int {
	switch a.Priority {
	case policyrecord.PriorityHigh:
		return highTier
	case policyrecord.PriorityLow:
		return lowTier
	default:
		return normalTier
	}
}

// ownKey keeps a tenant's background work from counting against its ordinary requests.
func (a Asker) ownKey() uint64 { return a.Owner*tiers + uint64(a.tier()) + 1 }

// groupKey makes one caller of all who have no tenant.
func (a Asker) groupKey() uint64 {
	if a.Anonymous {
		a.Owner = 0
	}
	return a.ownKey()
}

func (c *crowd) set(key uint64) *[4]asking {
	const golden = 0x9e3779b97f4a7c15
	return &c.sets[key*golden>>(64-setBits)]
}

func (c *crowd) find(key uint64) *asking {
	set := c.set(key)
	for i := range set {
		if set[i].key == key {
			return &set[i]
		}
	}
	return nil
}

func (c *crowd) enter(key uint64) *asking {
	if found := c.find(key); found != nil {
		return found
	}
	set := c.set(key)
	least := &set[0]
	for i := range set {
		if a := &set[i]; a.held < least.held || a.held == least.held && a.asked < least.asked {
			least = a
		}
	}
	c.hold(least, -least.held)
	*least = asking{key: key}
	return least
}

func (c *crowd) hold(a *asking, more int64) {
	c.holders += min(1, a.held+more) - min(1, a.held)
	a.held, c.held = a.held+more, c.held+more
}

func (c *crowd) release(key uint64) {
	if a := c.find(key); a != nil && a.held > 0 {
		c.hold(a, -1)
	}
}

func (c *crowd) age(at int64, of Shared) {
	if at-c.aged < of.memory() {
		return
	}
	c.aged, c.demand, c.earlier = at, [ranks]demand{}, c.demand
	for tier := range c.mostUsed {
		c.mostUsed[tier] /= 2
	}
	for i := range c.sets {
		for j := range c.sets[i] {
			a := &c.sets[i][j]
			a.asked, a.used, a.requests, a.refused = a.asked/2, a.used/2, a.requests/2, a.refused/2
		}
	}
}

func (c *crowd) count(at int64, of Shared, who Asker, admitted bool) {
	c.age(at, of)
	rank, key := rankOf(who.tier(), c.standing(of, who)), who.groupKey()
	if c.seen[rank], c.demand[rank].asked = at, c.demand[rank].asked+who.Cost; !admitted {
		c.demand[rank].refused += who.Cost
	}
	if c.last != 0 && c.last != who.ownKey() {
		c.contested = at + of.memory()
	}
	c.last = who.ownKey()
	if who.Anonymous {
		c.enter(who.ownKey()).add(who.Cost, admitted)
	}
	a := c.enter(key)
	a.add(who.Cost, admitted)
	if c.mostUsed[who.tier()] = max(c.mostUsed[who.tier()], a.used); admitted && of.Rule == nil {
		c.hold(a, 1)
	}
}

func (a *asking) add(cost int64, admitted bool) {
	a.asked, a.requests = a.asked+cost, a.requests+1
	if admitted {
		a.used += cost
	} else {
		a.refused++
	}
}

func (c *crowd) standing(of Shared, who Asker) standing {
	a := c.find(who.groupKey())
	if a == nil {
		return quiet
	}
	s := c.standingInSlots(a)
	if of.Rule != nil {
		s = c.standingInRate(a, who.tier())
	}
	if who.Anonymous && s != quiet {
		if address := c.find(who.ownKey()); address != nil && address.requests >= fewRequests && address.asked*8 >= a.used {
			return loud
		}
	}
	return s
}

// standingInRate is max-min fairness: whoever asks for less than another is getting goes first.
func (c *crowd) standingInRate(a *asking, tier int) standing {
	switch {
	case a.requests < fewRequests || a.asked < max(c.mostUsed[highTier], c.mostUsed[normalTier], c.mostUsed[tier]):
		return quiet
	case a.used*10 < c.mostUsed[tier]*9:
		return heavy
	}
	return heaviest
}

// standingInSlots goes by the slots held now, since one long request can outweigh many short ones.
// Refusals give away a caller whose slots were taken before the shortage.
func (c *crowd) standingInSlots(a *asking) standing {
	flooding := a.refused >= fewRequests && a.refused >= a.used
	switch share := a.held * c.holders; {
	case a.held > 0 && share >= c.held && (flooding || a.held > 1):
		return heaviest
	case flooding || a.held > 1 && 2*share >= c.held:
		return heavy
	}
	return quiet
}

// Each rank leaves a stepPart of the limit to every rank ahead of it that is asking, up to half of
// the limit in all. A caller who is alone leaves only a lonePart, for whoever comes next.
const (
	stepPart = 20
	lonePart = 50
)

func (c *crowd) headroom(at int64, of Shared, who Asker) (headroom int64, forPriority bool) {
	s := c.standing(of, who)
	rank, size := rankOf(who.tier(), s), of.size()
	forPriority = who.tier() == lowTier || s == quiet
	if at >= c.contested && c.last == who.ownKey() && s != loud {
		if rank <= ordinaryRank {
			return 0, false
		}
		return loneHeadroom(at, of), forPriority
	}
	var steps, expected int64
	for ahead := range rank {
		// Room is kept for an ordinary request, and for another address, before either has come.
		if ahead == ordinaryRank || s == loud && ahead == rank-1 || at < c.seen[ahead]+of.memory() {
			more, urgent := c.expected(at, of, ahead), ahead < rankOf(who.tier(), heavy)
			if !urgent && more > 0 && of.Rule.Algorithm == limit.SlidingWindow {
				// Equals soon catch up, and room that a sliding window keeps meanwhile is lost.
				more = min(more, size/stepPart)
			}
			steps, expected = steps+1, expected+more
			forPriority = forPriority || urgent && ahead > ordinaryRank
		}
	}
	return min(steps*((size+stepPart-1)/stepPart), size/2) + expected, forPriority
}

// expected is what a window must keep for a rank besides its step. Its room comes back in clumps,
// which would otherwise go to whoever asks fastest.
func (c *crowd) expected(at int64, of Shared, rank int) int64 {
	r, now, earlier := of.Rule, c.demand[rank], c.earlier[rank]
	switch {
	case r == nil, rank > ordinaryRank && at-c.seen[rank] > r.PeriodMicros/stepPart:
	case r.Algorithm == limit.FixedWindow:
		return int64(float64(max(now.asked, earlier.asked)) * float64(r.WindowEnd(at)-at) / float64(of.memory()))
	case r.Algorithm == limit.SlidingWindow:
		return int64(float64(max(now.refused, earlier.refused)) * float64(r.PeriodMicros) / float64(of.memory()))
	}
	return 0
}

// loneHeadroom costs a bucket nothing, since it refills above the headroom as fast as below it. A
// fixed window hands it over in its last tenth. In slots and sliding windows it stays unused, so
// small ones keep none.
func loneHeadroom(at int64, of Shared) int64 {
	const fewestSlots, fewestSliding = 4, 20
	switch r, size := of.Rule, of.size(); {
	case r == nil && size < fewestSlots,
		r != nil && r.Algorithm == limit.SlidingWindow && size < fewestSliding,
		r != nil && r.Algorithm == limit.FixedWindow && r.WindowEnd(at)-at <= r.PeriodMicros/10:
		return 0
	default:
		return (size + lonePart - 1) / lonePart
	}
}
