package limit

import "time"

// each calls visit for every shard in turn, with its lock held.
func (t *Table) each(visit func(index int, s *shard)) {
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		visit(i, s)
		s.mu.Unlock()
	}
}

// eachRated calls visit for every counter of the shard that has a rate.
func (s *shard) eachRated(visit func(*slot)) {
	for i := range s.slots {
		if s.slots[i].ruleIndex() != 0 {
			visit(&s.slots[i])
		}
	}
}

// Retune is Counters.Retune. A counter whose limit was removed keeps its old rule until it is
// idle, so removing and restoring a limit mints nothing.
func (t *Table) Retune(now time.Time, owners []uint64, current CurrentRule) {
	var chosen ShardSet
	for _, owner := range owners {
		chosen.add(shardOf(owner))
	}
	t.each(func(index int, s *shard) {
		if len(owners) > 0 && !chosen.has(index) {
			return
		}
		s.tick(now.UnixMicro())
		s.eachRated(func(counter *slot) {
			kept := t.rules.of(counter)
			rule := current(counter.key.Owner, kept.Limit)
			if rule == nil {
				rule = kept
			}
			var balance Balance
			s.load(counter, &balance)
			s.bring(&balance, kept, rule)
			s.save(counter, &balance)
			if !kept.equal(rule) {
				t.rules.assign(counter, rule)
				s.queue(counter)
			}
		})
	})
}

// Reset empties the rate counters of an owner. Its slots stay held.
func (t *Table) Reset(now time.Time, owner uint64) {
	s := &t.shards[shardOf(owner)]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick(now.UnixMicro())
	s.eachRated(func(counter *slot) {
		if counter.key.Owner == owner {
			s.save(counter, &Balance{At: s.now})
			s.markDirty(counter)
		}
	})
}

// Sweep forgets the counters that a new one would equal, and frees their memory.
func (t *Table) Sweep(now time.Time) {
	t.each(func(_ int, s *shard) {
		s.tick(now.UnixMicro())
		before := s.live
		for i := range s.slots {
			if counter := &s.slots[i]; counter.has(flagLive) && t.forgettable(s, counter) {
				s.save(counter, &Balance{})
				t.counts[counter.pool()].Add(-1)
				*counter = slot{}
				s.live--
			}
		}
		if s.live < before || s.live == 0 {
			s.rebuild(0)
		}
		if len(s.marks) == 0 {
			s.marks = nil
		}
		if len(s.excess) == 0 {
			s.excess = nil
		}
	})
}

func (t *Table) forgettable(s *shard, counter *slot) bool {
	if counter.busy > 0 || counter.ahead > 0 || counter.has(flagDirty|flagQueued) {
		return false
	}
	rule := t.rules.of(counter)
	if rule == nil {
		return true
	}
	var kept, fresh Balance
	t.current(s, counter, rule, &kept)
	t.current(s, nil, rule, &fresh) // A new counter may still owe for a crash.
	return kept.idle() && fresh.idle()
}

// Amend is that of Counters.
func (t *Table) Amend(now time.Time, amendments []Amendment) {
	for _, amendment := range amendments {
		claim := Claim{Owner: amendment.Key.Owner, Local: true, Checks: []Check{{Item: amendment.Key.Item, Rule: amendment.Rule}}}
		h := t.lock(now, &claim, everyCheck)
		t.examine(&h, &claim)
		check := &claim.Checks[0]
		if used := check.balance.Used; amendment.Rule.windowEnd(amendment.At.UnixMicro()) == amendment.Rule.windowEnd(check.balance.At) {
			if check.Cost = min(max(0, used-amendment.Returned, amendment.AtLeast), amendment.Rule.Burst); check.Cost != used {
				check.balance.Used, check.balance.Part, check.spent = 0, 0, true
				t.grant(&h, &claim, check)
			}
		}
		h.unlock()
	}
}
