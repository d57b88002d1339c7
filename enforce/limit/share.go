package limit

import (
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// share is a counter during an outage. A replica cannot know what the others admit, so it charges
// its balance as if each of them admitted the same. That leaves it 1/N of what was left and of the
// refill, under the counter's own rule.
type share struct {
	Entry
	replicas int64
	// owed is the units that this replica really admitted, and the store has not been told of.
	owed int64
}

// Alone is what a replica knows when it must decide without the store.
type Alone struct {
	// Replicas is how many may be doing the same. It is at least one.
	Replicas int64
	// Blind is set if the replica has not yet read the store's counters, for BlindMicros. One that it
	// has not seen then has only its slice left, and what has refilled in that time, so that a restart
	// during an outage is no fresh burst.
	Blind       bool
	BlindMicros int64
}

// TakeAlone decides a claim from this replica's share of each counter.
func (m *Mirror) TakeAlone(at int64, claim *Claim, alone Alone) {
	observedOver := m.examineAlone(at, claim, alone)
	for i := range claim.Checks {
		check := &claim.Checks[i]
		key, pool := claim.Counter(check)
		if !claim.Granted || m.noRoomForShare(key, pool, check) && check.Observed {
			continue
		}
		if m.grant(claim, check, observedOver, alone.Replicas); !check.spent {
			continue
		}
		s := m.shares[key]
		if s == nil {
			s = &share{Entry: Entry{Key: key, Pool: pool}}
			m.shares[key] = s
			m.shareCounts[pool]++
		}
		s.Rule, s.Balance, s.replicas, check.alone = check.Rule, check.balance, alone.Replicas, true
		s.owed += check.Cost
	}
	reportAlone(at, claim, alone)
}

// PeekAlone is TakeAlone that takes nothing.
func (m *Mirror) PeekAlone(at int64, claim *Claim, alone Alone) {
	m.examineAlone(at, claim, alone)
	reportAlone(at, claim, alone)
}

func (m *Mirror) noRoomForShare(key Key, pool Pool, check *Check) bool {
	return check.Rule != nil && (!check.Shared || check.ByValue) && m.shareCounts[pool] >= m.seen.sizes[pool] && m.shares[key] == nil
}

func (m *Mirror) examineAlone(at int64, claim *Claim, alone Alone) (observedOver bool) {
	full := false
	for i := range claim.Checks {
		check := &claim.Checks[i]
		key, pool := claim.Counter(check)
		full = full || !check.Observed && m.noRoomForShare(key, pool, check)
		seen, rule := m.recall(key, check, at), check.Rule
		known := check.balance.Used
		switch s := m.shares[key]; {
		case rule == nil:
		case s != nil:
			known += s.owed
			check.balance = s.Balance
			check.balance.bring(s.Rule, rule, at)
		case seen:
			check.balance.Marks = slices.Clone(check.balance.Marks)
		case alone.Blind && !rule.Quota && !check.Observed:
			// A quota is spared, since "used up until next month" would be untrue.
			check.balance.spend(rule, rule.Burst-max(check.Cost*alone.Replicas, rule.Slice()+rule.unitsIn(alone.BlindMicros)))
		}
		check.OverShare = alone.Replicas > 1 && rule != nil && rule.Quota && !check.Observed && known+check.Cost <= rule.Burst
	}
	observedOver = claim.weigh(alone.Replicas)
	claim.Granted, claim.Full = claim.Granted && !full, full
	return observedOver
}

func reportAlone(at int64, claim *Claim, alone Alone) {
	report(time.UnixMicro(at), claim)
	for i := range claim.Checks {
		check := &claim.Checks[i]
		check.Remaining /= alone.Replicas
		check.OverShare = check.OverShare && check.OverRate
	}
}

// Refund returns the units that a claim spent. Those that the store has, or has been told of, are
// given to owed, with the balance that spending them left.
func (m *Mirror) Refund(at int64, claim *Claim, owed func(receipt Entry, units int64)) {
	for i := range claim.Checks {
		check := &claim.Checks[i]
		if !check.spent {
			continue
		}
		check.spent = false
		key, pool := claim.Counter(check)
		if s := m.shares[key]; check.alone && s != nil && s.owed >= check.Cost {
			if s.Rule.equal(check.Rule) {
				s.owed -= check.Cost
				s.Balance.advance(s.Rule, at)
				s.Balance.refund(s.Rule, check.Cost*s.replicas, check.balance)
			}
			continue
		}
		m.distrust(key)
		owed(Entry{Key: key, Pool: pool, Rule: check.Rule, Balance: check.balance}, check.Cost)
	}
}

// Amend applies an amendment to what this replica knows, and returns what the store must still be told.
func (m *Mirror) Amend(at int64, amendment Amendment) Amendment {
	key, rule, atLeast := amendment.Key, amendment.Rule, min(amendment.AtLeast, policyrecord.MaxUnits)
	if m.distrust(key); rule.WindowEnd(amendment.At.UnixMicro()) != rule.WindowEnd(at) {
		return amendment
	}
	s := m.shares[key]
	if s == nil {
		seen := Check{Rule: rule}
		if m.recall(key, &seen, at); seen.balance.Used < atLeast {
			seen.balance.spend(rule, atLeast-seen.balance.Used)
			m.keep(key, Verified, rule, &seen.balance, true)
		}
		return amendment
	}
	s.Balance.bring(s.Rule, rule, at)
	returned := min(amendment.Returned, s.owed)
	used := max(s.Balance.Used-returned*s.replicas, atLeast)
	s.Rule, s.Balance, s.owed = rule, Balance{At: s.Balance.At}, s.owed-returned
	s.Balance.spend(rule, used)
	// The ledger has counted what is owed, and the store is charged that afterwards.
	amendment.Returned, amendment.AtLeast = amendment.Returned-returned, max(0, atLeast-s.owed)
	return amendment
}

// Debts hands over what the chosen counters admitted alone and still counts at a moment. The
// store must be charged each, once.
func (m *Mirror) Debts(at int64, wanted func(Key) bool, charge func(counter *Entry, units int64)) {
	for key, s := range m.shares {
		if s.owed == 0 || !wanted(key) {
			continue
		}
		s.Balance.advance(s.Rule, at)
		if units := min(s.owed, (s.Balance.Used+s.Balance.Excess.Units+s.replicas-1)/s.replicas); units > 0 {
			charge(&s.Entry, units)
		}
		s.owed = 0
	}
}

// Rejoin ends the outage of the chosen counters, whose Debts have been handed over. Each share
// stands as last seen until the store's balance is, so that an outage that soon returns gives nothing
// afresh. A quota's does not, since a write-back would make that estimate last for its whole period.
func (m *Mirror) Rejoin(wanted func(Key) bool) {
	m.dropShares(func(key Key, s *share) bool {
		if !wanted(key) {
			return false
		}
		if !s.Rule.Quota {
			m.keep(key, s.Pool, s.Rule, &s.Balance, true)
			m.distrust(key)
		}
		return true
	})
}

// retuneShares moves the chosen owners' shares, or with none chosen all, to the rules now in force.
func (m *Mirror) retuneShares(owners []uint64, current CurrentRule) {
	chosen := shardsOf(owners)
	m.Lock()
	defer m.Unlock()
	for key, s := range m.shares {
		if len(owners) > 0 && !chosen.has(shardOf(key.Owner)) {
			continue
		}
		if rule := current(key.Owner, s.Rule.Limit); rule != nil && !s.Rule.equal(rule) {
			s.Balance.convert(s.Rule, rule)
			s.Rule = rule
		}
	}
}

func (m *Mirror) dropShares(drop func(Key, *share) bool) {
	maps.DeleteFunc(m.shares, func(key Key, s *share) bool {
		dropped := drop(key, s)
		if dropped {
			m.shareCounts[s.Pool]--
		}
		return dropped
	})
	if len(m.shares) == 0 { // A map never gives its memory back.
		m.shares = map[Key]*share{}
	}
}
