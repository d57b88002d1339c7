package limit

import (
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Mirror is one replica's memory of a store that several share: the balances that it last saw, the
// slots that it holds, and what it admitted alone while the store was down. Its times are the
// store's, in microseconds.
//
// Its lock must be held for every method but Retune, Sweep and Each, which take it a shard at a
// time. A counter that its pool has no room for is not remembered.
type Mirror struct {
	sync.Mutex
	// seen is used under the mirror's lock, not its own. A slot's ahead counts recent refusals.
	seen *Table
	held map[Key]holding

	shares      map[Key]*share
	shareCounts [poolCount]int64
}

type holding struct{ slots, refusals int64 }

// NewMirror returns a mirror that has seen nothing.
func NewMirror(sizes PoolSizes) *Mirror {
	return &Mirror{seen: NewTable(sizes), held: map[Key]holding{}, shares: map[Key]*share{}}
}

// Len is the number of counters remembered.
func (m *Mirror) Len() int64 { return m.seen.Len() }

// Counter names the counter of one of the claim's checks.
func (c *Claim) Counter(check *Check) (Key, Pool) {
	if check.Shared {
		return Key{Item: check.Item}, poolOf(c, check)
	}
	return Key{Owner: c.Owner, Item: check.Item}, c.Pool
}

// Found is what the store had for a check, before the claim.
type Found struct {
	// Rule is the one that Balance was kept under; nil if there was no counter.
	Rule    *Rule
	Balance Balance
	Busy    int64
	// Full is set if there was no counter, and no room for one.
	Full bool
}

// Settle fills in a claim that the store decided at a moment, and remembers the outcome. clock is
// the store's time, which is earlier than at if it has stepped back. found is left as the same claim
// would find it next.
func (m *Mirror) Settle(at, clock int64, claim *Claim, found []Found, granted bool) {
	for i := range claim.Checks {
		check, found := &claim.Checks[i], &found[i]
		check.Result, check.balance = Result{Busy: found.Busy}, found.Balance
		if check.Rule != nil {
			check.balance.bring(found.Rule, check.Rule, at)
		}
	}
	observedOver := claim.weigh(1)
	for i := range claim.Checks {
		check := &claim.Checks[i]
		if found[i].Full && !check.Observed {
			claim.Granted, claim.Full = false, true
		}
		if granted && !found[i].Full {
			m.grant(claim, check, observedOver, 1)
		}
		if found[i].Busy = check.Busy; check.spent {
			found[i].Rule, found[i].Balance = check.Rule, check.balance
		}
		m.remember(claim, check, &found[i], at)
	}
	report(time.UnixMicro(clock), claim)
}

func (m *Mirror) remember(claim *Claim, check *Check, found *Found, at int64) {
	key, pool := claim.Counter(check)
	if check.OverSlots {
		if held, holds := m.held[key]; holds {
			m.held[key] = holding{held.slots, held.refusals + 1}
		}
	}
	if check.Rule == nil {
		return
	}
	rule := check.Rule
	if found.Rule != nil { // Unless it spent, the store has not converted it.
		rule = found.Rule
	}
	found.Balance.bring(found.Rule, rule, at)
	switch counter := m.keep(key, pool, rule, &found.Balance, found.Rule != nil || check.OverRate); {
	case counter == nil:
	case check.OverRate:
		counter.ahead = min(counter.ahead+1, longestFlood)
	case check.spent:
		counter.ahead /= 2
	}
}

// keep stores a copy of a balance, in a new counter only if create is set.
func (m *Mirror) keep(key Key, pool Pool, rule *Rule, balance *Balance, create bool) *slot {
	s := &m.seen.shards[shardOf(key.Owner)]
	counter := s.find(key)
	if counter == nil {
		if !create || m.seen.counts[pool].Load() >= m.seen.sizes[pool] {
			return nil
		}
		s.reserve(1)
		counter = s.insert(key, pool)
		m.seen.counts[pool].Add(1)
	}
	copied := *balance
	if copied.sameMarks = false; len(copied.Marks) > 0 {
		copied.Marks = append(s.marks[key][:0], copied.Marks...)
	}
	s.save(counter, &copied)
	m.seen.rules.assign(counter, rule)
	return counter
}

func (m *Mirror) find(key Key) *slot { return m.seen.shards[shardOf(key.Owner)].find(key) }

// See remembers a counter as the store has it, unless the mirror has seen it at a later moment.
func (m *Mirror) See(entry *Entry) {
	if counter := m.find(entry.Key); counter == nil || counter.at <= entry.Balance.At {
		m.keep(entry.Key, entry.Pool, entry.Rule, &entry.Balance, true)
	}
}

// recall loads a check with what the mirror last saw, as of a moment.
func (m *Mirror) recall(key Key, check *Check, at int64) (seen bool) {
	check.Result, check.balance = Result{}, Balance{At: at}
	if check.HasSlots {
		check.Busy = m.held[key].slots
	}
	counter := m.find(key)
	if counter == nil || check.Rule == nil {
		return false
	}
	m.seen.shards[shardOf(key.Owner)].load(counter, &check.balance)
	check.balance.bring(m.seen.rules.of(counter), check.Rule, at)
	return true
}

// Recall fills in a claim's results from what was last seen, and takes nothing.
func (m *Mirror) Recall(at int64, claim *Claim) {
	for i := range claim.Checks {
		key, _ := claim.Counter(&claim.Checks[i])
		m.recall(key, &claim.Checks[i], at)
	}
	claim.weigh(1)
	report(time.UnixMicro(at), claim)
}

// bring moves a balance kept under one rule, or under none, to a moment and to another rule.
func (b *Balance) bring(kept, current *Rule, at int64) {
	if kept == nil {
		*b = Balance{At: at}
		return
	}
	if b.advance(kept, at); !kept.equal(current) {
		b.convert(kept, current)
	}
}

// weigh judges a claim whose balances and Busy are loaded, for one of that many replicas that
// decide without each other.
func (c *Claim) weigh(replicas int64) (observedOver bool) {
	c.Granted, c.Full, c.Delay = true, false, 0
	for i := range c.Checks {
		check := &c.Checks[i]
		check.spent, check.holds, check.alone = false, false, false
		if check.weigh(replicas); check.Over() {
			observedOver = observedOver || check.Observed
			c.Granted = c.Granted && check.Observed
		}
	}
	return observedOver || c.WouldRefuse
}

// weigh makes a request need room for its cost at every replica. A limit too small for that must
// be unused, or it would admit nothing at all.
func (c *Check) weigh(replicas int64) {
	c.OverSlots = c.HasSlots && c.Busy >= min(c.Slots, max(1, c.Slots/replicas))
	if c.Rule == nil {
		return
	}
	if c.Cost <= c.Rule.Burst {
		c.Wait = micros(c.balance.waitFor(c.Rule, min(c.Cost*replicas, c.Rule.Burst), c.Headroom))
	}
	c.OverRate = c.Wait > 0 || c.Cost > c.Rule.Burst
}

// grant spends from a check's own copy of its balance, and counts its slot.
func (m *Mirror) grant(claim *Claim, check *Check, observedOver bool, replicas int64) {
	if check.spent, check.holds = claim.takes(check, observedOver); check.holds {
		key, _ := claim.Counter(check)
		held := m.held[key]
		held.slots++
		m.held[key] = held
		check.Busy++
	}
	if check.spent {
		if check.Rule.Algorithm == LeakyBucket {
			claim.pace(check)
		}
		check.balance.spend(check.Rule, min(check.Cost*replicas, policyrecord.MaxUnits-check.balance.Used))
	}
}

// Release frees the slots that a claim holds, and names each.
func (m *Mirror) Release(claim *Claim, freed func(Key)) {
	for i := range claim.Checks {
		check := &claim.Checks[i]
		if !check.holds {
			continue
		}
		check.holds = false
		key, _ := claim.Counter(check)
		if held := m.held[key]; held.slots > 1 {
			m.held[key] = holding{held.slots - 1, held.refusals}
		} else {
			delete(m.held, key)
		}
		freed(key)
	}
}

// Held names the slots that this replica holds.
func (m *Mirror) Held(visit func(key Key, slots int64)) {
	for key, held := range m.held {
		visit(key, held.slots)
	}
}

// eachShard visits the shards of the given owners, or with none given all of them, under the lock.
func (m *Mirror) eachShard(owners []uint64, visit func(*shard)) {
	chosen := shardsOf(owners)
	for i := range m.seen.shards {
		if len(owners) == 0 || chosen.has(i) {
			m.Lock()
			visit(&m.seen.shards[i])
			m.Unlock()
		}
	}
}

// Retune moves counters to the rules now in force, and names each that the store must move too.
// moved is called with the lock held.
func (m *Mirror) Retune(owners []uint64, current CurrentRule, moved func(Key, Pool, *Rule)) {
	m.retuneShares(owners, current)
	m.eachShard(owners, func(s *shard) {
		s.eachRated(func(counter *slot) {
			kept := m.seen.rules.of(counter)
			rule := current(counter.key.Owner, kept.Limit)
			if rule == nil || kept.equal(rule) {
				return
			}
			var balance Balance
			s.load(counter, &balance)
			balance.convert(kept, rule)
			m.keep(counter.key, counter.pool(), rule, &balance, false).ahead = 0
			moved(counter.key, counter.pool(), rule)
		})
	})
}

// Each calls visit, without the lock, for a copy of every remembered counter that wanted chooses.
// Given owners, it looks only where theirs are. It stops at the first error.
func (m *Mirror) Each(owners []uint64, wanted func(Key) bool, visit func([]Entry) error) error {
	chosen := shardsOf(owners)
	for i := range m.seen.shards {
		if len(owners) > 0 && !chosen.has(i) {
			continue
		}
		var entries []Entry
		s := &m.seen.shards[i]
		m.Lock()
		s.eachRated(func(counter *slot) {
			if wanted(counter.key) {
				entry := Entry{Key: counter.key, Pool: counter.pool(), Rule: m.seen.rules.of(counter)}
				s.load(counter, &entry.Balance)
				entry.Balance.Marks = slices.Clone(entry.Balance.Marks)
				entries = append(entries, entry)
			}
		})
		m.Unlock()
		if err := visit(entries); err != nil {
			return err
		}
	}
	return nil
}

// Sweep forgets the counters that were idle at a moment and have not been seen since.
func (m *Mirror) Sweep(at int64) {
	m.eachShard(nil, func(s *shard) {
		m.seen.sweep(s, func(counter *slot) bool {
			entry := Entry{Rule: m.seen.rules.of(counter)}
			s.load(counter, &entry.Balance)
			return entry.IdleAt(at)
		})
	})
	m.Lock()
	defer m.Unlock()
	m.dropShares(func(_ Key, s *share) bool { return s.IdleAt(at) })
}
