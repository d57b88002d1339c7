package limit

import (
	"math"
	"math/bits"
	"sync"
)

// slot is one counter in 48 bytes, with no pointer for the collector to follow.
type slot struct {
	key      Key
	at, part int64
	used     uint32
	busy     uint32
	// ahead is the units spent that the disk may not have yet.
	ahead uint32
	// bits holds the flags below, then the pool, then the index of the rule (zero for none).
	bits uint32
}

const (
	flagLive   = 1 << iota
	flagMarks  // the shard's marks has an entry
	flagExcess // the shard's excess has an entry
	flagDirty  // listed for the next batch
	flagQueued // to be written when a batch has room

	poolShift = 5
	ruleShift = 7
)

func (s *slot) has(flags uint32) bool { return s.bits&flags != 0 }
func (s *slot) pool() Pool            { return Pool(s.bits >> poolShift & 3) }
func (s *slot) ruleIndex() uint32     { return s.bits >> ruleShift }
func (s *slot) setRuleIndex(i uint32) { s.bits = s.bits&(1<<ruleShift-1) | i<<ruleShift }

func (s *slot) addAhead(units int64) {
	s.ahead = uint32(min(int64(s.ahead)+units, math.MaxUint32))
}

// ShardCount is the number of shards. Which shard holds an owner is stored in crash records,
// so neither this nor shardOf ever changes.
const ShardCount = 256

// sharedShard holds the deployment's counters and no others. It is always locked last.
const sharedShard = 0

// golden, 2⁶⁴ over the golden ratio, spreads a number's low bits into its high ones.
const golden = 0x9e3779b97f4a7c15

func shardOf(owner uint64) int {
	if owner == 0 {
		return sharedShard
	}
	index, _ := bits.Mul64(owner*golden, ShardCount-1)
	return int(index) + 1
}

// shard is an open-addressed table of counters. Go's map would take up to twice the memory,
// never give it back, and need a second lookup to write.
type shard struct {
	mu sync.Mutex
	// now is the latest moment seen. Counters never see an earlier one.
	now int64
	// seed is random, so that callers cannot choose addresses that crowd one run of slots.
	seed  Key
	slots []slot
	live  int
	// marks and excess hold the parts of a balance that most counters lack.
	marks  map[Key][]Mark
	excess map[Key]Mark

	dirty []Key
	// backlog is set while some slot may be flagQueued.
	backlog bool
	// armed is set while the disk says that this shard may run ahead of it. wanted asks the next
	// batch to say so, and active keeps it wanted through the next Rest.
	armed, wanted, active bool
	crashes               []Crash
}

func (s *shard) tick(now int64) { s.now = max(s.now, now) }

// probe returns the key's slot, or the empty one where it belongs.
func (s *shard) probe(key Key) *slot {
	high, low := bits.Mul64(key.Owner^s.seed.Owner, key.Item^s.seed.Item)
	i, _ := bits.Mul64((high^low)*golden, uint64(len(s.slots)))
	for {
		if candidate := &s.slots[i]; candidate.key == key || !candidate.has(flagLive) {
			return candidate
		}
		if i++; i == uint64(len(s.slots)) {
			i = 0
		}
	}
}

func (s *shard) find(key Key) *slot {
	if s.live == 0 {
		return nil
	}
	if found := s.probe(key); found.has(flagLive) {
		return found
	}
	return nil
}

// reserve makes room for more counters, so that inserting them moves no slot.
func (s *shard) reserve(more int) {
	if (s.live+more)*5 > len(s.slots)*4 {
		s.rebuild(more)
	}
}

// rebuild moves the live slots to an array that is 60% full. It grows again at 80%, so a
// counter costs between 60 and 80 bytes.
func (s *shard) rebuild(more int) {
	old := s.slots
	s.slots = nil
	if s.live+more == 0 {
		return
	}
	s.slots = make([]slot, (s.live+more)*5/3+4)
	for i := range old {
		if old[i].has(flagLive) {
			*s.probe(old[i].key) = old[i]
		}
	}
}

func (s *shard) insert(key Key, pool Pool) *slot {
	inserted := s.probe(key)
	*inserted = slot{key: key, bits: flagLive | uint32(pool)<<poolShift}
	s.live++
	return inserted
}

func (s *shard) load(from *slot, balance *Balance) {
	balance.At, balance.Used, balance.Part, balance.Marks = from.at, int64(from.used), from.part, nil
	balance.sameMarks = true
	if balance.Excess = (Mark{}); from.has(flagExcess) {
		balance.Excess = s.excess[from.key]
	}
	if from.has(flagMarks) {
		balance.Marks = s.marks[from.key]
	}
}

func (s *shard) save(to *slot, balance *Balance) {
	to.at, to.used, to.part = balance.At, uint32(balance.Used), balance.Part
	switch {
	case len(balance.Marks) > 0 && balance.sameMarks:
	case len(balance.Marks) > 0:
		if s.marks == nil {
			s.marks = map[Key][]Mark{}
		}
		// Moving the marks to the front of their array leaves room to append without allocating.
		if kept := s.marks[to.key]; cap(balance.Marks) <= cap(kept) {
			balance.Marks = append(kept[:0], balance.Marks...)
		}
		s.marks[to.key] = balance.Marks
		to.bits |= flagMarks
	case to.has(flagMarks):
		delete(s.marks, to.key)
		to.bits &^= flagMarks
	}
	switch {
	case balance.Excess.Units > 0:
		if s.excess == nil {
			s.excess = map[Key]Mark{}
		}
		s.excess[to.key] = balance.Excess
		to.bits |= flagExcess
	case to.has(flagExcess):
		delete(s.excess, to.key)
		to.bits &^= flagExcess
	}
}

func (s *shard) markDirty(changed *slot) {
	if !changed.has(flagDirty) {
		changed.bits |= flagDirty
		s.dirty = append(s.dirty, changed.key)
	}
}

func (s *shard) queue(changed *slot) {
	changed.bits |= flagQueued
	s.backlog = true
}

// bring moves a balance kept under one rule to the shard's present and to the current rule,
// charging on the way each crash that it has not met yet.
func (s *shard) bring(balance *Balance, kept, current *Rule) {
	for _, crash := range s.crashes {
		if crash.At <= balance.At {
			continue
		}
		// The run that crashed may have been on either rule.
		slice := max(kept.Slice(), current.Slice())
		balance.advance(kept, crash.At)
		if !kept.equal(current) {
			balance.convert(kept, current)
			kept = current
		}
		balance.Marks = balance.Marks[:len(balance.Marks):len(balance.Marks)] // spend on a copy
		balance.spend(current, min(slice*crash.Times, current.Burst-balance.Used))
	}
	balance.advance(kept, s.now)
	if !kept.equal(current) {
		balance.convert(kept, current)
	}
}
