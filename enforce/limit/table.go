package limit

import (
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// PoolSizes bounds the number of counters in each pool. At the bound, a claim that needs a new
// counter is refused as Full; no counter is evicted to make room.
type PoolSizes [poolCount]int64

// DefaultPoolSizes is far above real use: about 1.3 GB for tenants and 80 MB for each of the
// others.
func DefaultPoolSizes() PoolSizes {
	return PoolSizes{Verified: 16_000_000, Anonymous: 1_000_000, Rejected: 1_000_000, Values: 1_000_000}
}

// Table holds counters in memory and decides claims on them. An engine makes it durable through
// Collect and Settle. It is safe for concurrent use.
type Table struct {
	shards [ShardCount]shard
	rules  ruleIndex
	sizes  PoolSizes
	counts [poolCount]atomic.Int64
}

// NewTable returns an empty table.
func NewTable(sizes PoolSizes) *Table {
	t := &Table{sizes: sizes}
	t.rules.init()
	for i := range t.shards {
		t.shards[i].seed = Key{rand.Uint64(), rand.Uint64()}
	}
	return t
}

// Len is the number of counters in memory.
func (t *Table) Len() (counters int64) {
	for i := range t.counts {
		counters += t.counts[i].Load()
	}
	return counters
}

// held is the locked shards of one claim; either is nil if no check is in it.
type held struct {
	owner       uint64
	own, shared *shard
}

func (t *Table) lock(now time.Time, claim *Claim, wanted func(*Check) bool) held {
	h := held{owner: claim.Owner}
	for i := range claim.Checks {
		if check := &claim.Checks[i]; !wanted(check) {
			continue
		} else if check.Shared || claim.Owner == 0 {
			h.shared = &t.shards[sharedShard]
		} else {
			h.own = &t.shards[shardOf(claim.Owner)]
		}
	}
	for _, s := range [...]*shard{h.own, h.shared} {
		if s != nil {
			s.mu.Lock()
			s.tick(now.UnixMicro())
		}
	}
	return h
}

func (h *held) unlock() {
	for _, s := range [...]*shard{h.shared, h.own} {
		if s != nil {
			s.mu.Unlock()
		}
	}
}

func (h *held) place(check *Check) (*shard, Key) {
	if check.Shared || h.owner == 0 {
		return h.shared, Key{Item: check.Item}
	}
	return h.own, Key{Owner: h.owner, Item: check.Item}
}

func everyCheck(*Check) bool { return true }

// Take decides a claim. If it returns true, the grant went further than a crash would charge
// for, and the request must wait until a batch collected from now on is stored.
func (t *Table) Take(now time.Time, claim *Claim) (mustWait bool) {
	h := t.lock(now, claim, everyCheck)
	defer h.unlock()
	observedOver := t.examine(&h, claim) || claim.WouldRefuse
	if claim.Granted {
		for i := range claim.Checks {
			check := &claim.Checks[i]
			if check.spent, check.holds = claim.takes(check, observedOver); check.spent || check.holds {
				mustWait = t.grant(&h, claim, check) || mustWait
			}
		}
	}
	report(now, claim)
	return mustWait
}

// takes says what a check of a granted claim takes.
func (c *Claim) takes(check *Check, observedOver bool) (units, slot bool) {
	return check.Rule != nil && (!observedOver || check.Rule.Quota || !check.Observed && !c.Rehearsal),
		check.HasSlots && (!observedOver || !check.Observed)
}

// pace delays the claim until the queue has drained, in a leaky bucket that it is about to join.
func (c *Claim) pace(check *Check) {
	if !check.Observed {
		c.Delay = max(c.Delay, micros(check.balance.microsToFree(check.Rule, check.balance.Used)))
	}
}

// Peek fills in a claim's results and takes nothing.
func (t *Table) Peek(now time.Time, claim *Claim) {
	h := t.lock(now, claim, everyCheck)
	defer h.unlock()
	t.examine(&h, claim)
	report(now, claim)
}

// examine finds each check's counter and whether it has room. It changes no counter.
func (t *Table) examine(h *held, claim *Claim) (observedOver bool) {
	claim.Granted, claim.Full, claim.Delay = true, false, 0
	for _, s := range [...]*shard{h.own, h.shared} {
		if s != nil {
			s.reserve(len(claim.Checks))
		}
	}
	for i := range claim.Checks {
		check := &claim.Checks[i]
		s, key := h.place(check)
		check.Result, check.spent, check.holds = Result{}, false, false
		if check.slot = s.find(key); check.slot != nil {
			check.Busy = int64(check.slot.busy)
		} else if !check.Observed && t.full(claim, check) {
			claim.Granted, claim.Full = false, true
		}
		check.OverSlots = check.HasSlots && check.Busy >= check.Slots
		if rule := check.Rule; rule != nil {
			t.current(s, check.slot, rule, &check.balance)
			if check.Cost > rule.Burst {
				check.OverRate = true
			} else {
				check.Wait = micros(check.balance.waitFor(rule, check.Cost, check.Headroom))
				check.OverRate = check.Wait > 0
			}
		}
		if check.Over() {
			observedOver = observedOver || check.Observed
			claim.Granted = claim.Granted && check.Observed
		}
	}
	return observedOver
}

func (t *Table) full(claim *Claim, check *Check) bool {
	pool := poolOf(claim, check)
	return (check.Rule != nil || check.HasSlots) && (!check.Shared || check.ByValue) && t.counts[pool].Load() >= t.sizes[pool]
}

func poolOf(claim *Claim, check *Check) Pool {
	switch {
	case !check.Shared:
		return claim.Pool
	case check.ByValue:
		return Values
	}
	return Verified
}

// current sets balance to that of a counter, which may not exist yet, now and under rule.
func (t *Table) current(s *shard, counter *slot, rule *Rule, balance *Balance) {
	if counter == nil || counter.ruleIndex() == 0 {
		*balance = Balance{}
		s.bring(balance, rule, rule)
		return
	}
	s.load(counter, balance)
	s.bring(balance, t.rules.of(counter), rule)
}

func (t *Table) grant(h *held, claim *Claim, check *Check) (mustWait bool) {
	s, key := h.place(check)
	counter := check.slot
	if counter == nil {
		if check.Observed && t.full(claim, check) {
			check.spent, check.holds = false, false
			return false
		}
		pool := poolOf(claim, check)
		counter = s.insert(key, pool)
		t.counts[pool].Add(1)
	}
	if check.holds {
		counter.busy++
		check.Busy++
	}
	if !check.spent {
		return false
	}
	rule, balance := check.Rule, &check.balance
	if rule.Algorithm == LeakyBucket {
		claim.pace(check)
	}
	balance.spend(rule, check.Cost)
	s.save(counter, balance)
	t.rules.assign(counter, rule)
	s.markDirty(counter)
	counter.addAhead(check.Cost)
	if check.Observed || claim.Local {
		return false
	}
	s.wanted, s.active = true, true
	return !s.armed || int64(counter.ahead) > t.rules.sliceOf(counter)
}

// report fills in the numbers that a caller is told, and drops what is safe only under the lock.
func report(now time.Time, claim *Claim) {
	for i := range claim.Checks {
		check := &claim.Checks[i]
		check.slot = nil
		if check.Rule == nil {
			continue
		}
		balance := &check.balance
		check.Remaining = balance.remaining(check.Rule)
		check.Reset = micros(balance.microsToMore(check.Rule, check.Remaining))
		balance.Marks = nil
		// If the clock stepped back, the counter stands still until it has caught up.
		if behind := micros(balance.At - now.UnixMicro()); behind > 0 {
			if check.Wait > 0 {
				check.Wait += behind
			}
			if check.Reset > 0 {
				check.Reset += behind
			}
		}
	}
}

func micros(n int64) time.Duration { return time.Duration(n) * time.Microsecond }

// Release frees the slots that a claim holds. Calling it again does nothing.
func (t *Table) Release(claim *Claim) {
	h := t.lock(time.Time{}, claim, func(check *Check) bool { return check.holds })
	defer h.unlock()
	for i := range claim.Checks {
		if check := &claim.Checks[i]; check.holds {
			s, key := h.place(check)
			s.find(key).busy--
			check.holds = false
		}
	}
}

// Refund returns the units that a claim spent. Calling it again does nothing, and neither does
// it for a counter whose rule has changed since, unless that is a quota.
func (t *Table) Refund(now time.Time, claim *Claim) {
	h := t.lock(now, claim, func(check *Check) bool { return check.spent })
	defer h.unlock()
	for i := range claim.Checks {
		check := &claim.Checks[i]
		if !check.spent {
			continue
		}
		check.spent = false
		s, key := h.place(check)
		counter := s.find(key)
		if counter == nil || counter.ruleIndex() == 0 || !check.Rule.Quota && !t.rules.of(counter).equal(check.Rule) {
			continue
		}
		var balance Balance
		s.load(counter, &balance)
		balance.advance(check.Rule, s.now)
		balance.refund(check.Rule, check.Cost, check.balance)
		s.save(counter, &balance)
		s.markDirty(counter)
	}
}
