package limit

import (
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// each calls visit for every shard in turn, with its lock held.
func (t *Table) each(visit func(index int, s *shard)) {
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		visit(i, s)
		s.mu.Unlock()
	}
}

// eachAtOnce is each, on every core.
func (t *Table) eachAtOnce(visit func(index int, s *shard)) {
	var visits errgroup.Group
	visits.SetLimit(runtime.GOMAXPROCS(0))
	for i := range t.shards {
		visits.Go(func() error {
			s := &t.shards[i]
			s.mu.Lock()
			defer s.mu.Unlock()
			visit(i, s)
			return nil
		})
	}
	_ = visits.Wait()
}

// eachRated calls visit for every counter of the shard that has a rate.
func (s *shard) eachRated(visit func(*slot)) {
	for i := range s.slots {
		if s.slots[i].ruleIndex() != 0 {
			visit(&s.slots[i])
		}
	}
}

func shardsOf(owners []uint64) (set ShardSet) {
	for _, owner := range owners {
		set.add(shardOf(owner))
	}
	return set
}

// Retune is Counters.Retune. A counter whose limit was removed keeps its old rule until it is
// idle, so removing and restoring a limit mints nothing.
func (t *Table) Retune(now time.Time, owners []uint64, current CurrentRule) {
	chosen, each := shardsOf(owners), t.each
	if len(owners) == 0 {
		each = t.eachAtOnce
	}
	each(func(index int, s *shard) {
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

// Reset empties the rate counters of an owner. Its slots stay held, and its quotas used.
func (t *Table) Reset(now time.Time, owner uint64) {
	s := &t.shards[shardOf(owner)]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick(now.UnixMicro())
	s.eachRated(func(counter *slot) {
		if counter.key.Owner == owner && !t.rules.of(counter).Quota {
			s.save(counter, &Balance{At: s.now})
			s.markDirty(counter)
		}
	})
}

// Sweep forgets the counters that a new one would equal, and frees their memory.
func (t *Table) Sweep(now time.Time) {
	t.each(func(_ int, s *shard) {
		s.tick(now.UnixMicro())
		t.sweep(s, func(counter *slot) bool { return t.forgettable(s, counter) })
	})
}

func (t *Table) sweep(s *shard, forgettable func(*slot) bool) {
	before := s.live
	for i := range s.slots {
		if counter := &s.slots[i]; counter.has(flagLive) && forgettable(counter) {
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

// Amend is that of Counters. What it raises is not ahead of the disk, since the ledger has it too.
func (t *Table) Amend(now time.Time, amendments []Amendment) {
	for i := range amendments {
		t.amend(now, &amendments[i])
	}
}

func (t *Table) amend(now time.Time, amendment *Amendment) {
	key, rule := amendment.Key, amendment.Rule
	s := &t.shards[shardOf(key.Owner)]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick(now.UnixMicro())
	s.reserve(1)
	counter := s.find(key)
	var balance Balance
	t.current(s, counter, rule, &balance)
	used := max(0, balance.Used-amendment.Returned, min(amendment.AtLeast, policyrecord.MaxUnits))
	if used == balance.Used || rule.WindowEnd(amendment.At.UnixMicro()) != rule.WindowEnd(balance.At) {
		return
	}
	if counter == nil {
		counter = s.insert(key, Verified)
		t.counts[Verified].Add(1)
	}
	balance.Used, balance.Part = 0, 0
	balance.spend(rule, used)
	s.save(counter, &balance)
	t.rules.assign(counter, rule)
	s.markDirty(counter)
}
