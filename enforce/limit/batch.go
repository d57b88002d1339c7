package limit

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// ShardSet is a set of shards, one bit each.
type ShardSet [ShardCount / 64]uint64

func (set *ShardSet) add(index int)      { set[index/64] |= 1 << (index % 64) }
func (set *ShardSet) has(index int) bool { return set[index/64]&(1<<(index%64)) != 0 }

// Entry is a counter as it is stored. A later entry for a key replaces an earlier one.
type Entry struct {
	Key     Key
	Pool    Pool
	Rule    *Rule
	Balance Balance

	ahead uint32
}

// Header is what an engine stores, whole, with every batch.
type Header struct {
	// At is the latest moment that any counter has seen.
	At int64
	// Armed lists the shards that may run ahead of the disk. It is empty after a clean stop, and
	// after a run that admitted nothing lately.
	Armed ShardSet
}

// Batch is what changed since the batch before. An engine stores it in one transaction. Its
// entries are valid until it is collected into again.
type Batch struct {
	Header
	Entries []Entry
	// Backlog is set if queued counters remain that the batch had no room for.
	Backlog bool

	// marks backs the entries' copies of their marks.
	marks []Mark
}

// Collect fills batch with every counter that was spent from, and with up to room of those that
// are only queued. Settle must follow before the next Collect.
func (t *Table) Collect(batch *Batch, room int) {
	*batch = Batch{Entries: emptied(batch.Entries), marks: emptied(batch.marks)}
	t.each(func(index int, s *shard) {
		batch.At = max(batch.At, s.now)
		if s.armed = s.armed && s.wanted; s.wanted {
			batch.Armed.add(index)
		}
		for _, key := range s.dirty {
			t.collect(batch, s, s.find(key))
		}
		if s.dirty = emptied(s.dirty); cap(s.dirty) > keptDirtyKeys {
			s.dirty = nil
		}
		if s.backlog && room > 0 {
			s.backlog = false
			s.eachRated(func(counter *slot) {
				if counter.has(flagQueued) && room > 0 {
					t.collect(batch, s, counter)
					room--
				}
				s.backlog = s.backlog || counter.has(flagQueued)
			})
		}
		batch.Backlog = batch.Backlog || s.backlog
	})
}

// keptDirtyKeys bounds what a shard's list of changes may keep between batches.
const keptDirtyKeys = 256

// emptied returns a list for reuse, unless it is far larger than its last use: what a burst made
// it grow to is given back.
func emptied[T any](list []T) []T {
	if cap(list) > 8*len(list)+64 {
		return nil
	}
	return list[:0]
}

func (t *Table) collect(batch *Batch, s *shard, counter *slot) {
	var balance Balance
	if s.load(counter, &balance); len(balance.Marks) > 0 {
		batch.marks = append(batch.marks, balance.Marks...)
		balance.Marks = slices.Clip(batch.marks[len(batch.marks)-len(balance.Marks):])
	}
	balance.sameMarks = false
	counter.bits &^= flagDirty | flagQueued
	batch.Entries = append(batch.Entries, Entry{
		Key: counter.key, Pool: counter.pool(), Rule: t.rules.of(counter), Balance: balance, ahead: counter.ahead,
	})
}

// Settle tells the table whether a batch is on the disk. If not, or if that is unknown, its
// counters go into the next one.
func (t *Table) Settle(batch *Batch, stored bool) {
	entries := batch.Entries // in shard order
	t.each(func(index int, s *shard) {
		if stored {
			s.armed = batch.Armed.has(index)
		}
		for ; len(entries) > 0 && shardOf(entries[0].Key.Owner) == index; entries = entries[1:] {
			switch counter := s.find(entries[0].Key); {
			case counter == nil || counter.ruleIndex() == 0: // It was idle, and has been forgotten.
			case stored:
				counter.ahead -= entries[0].ahead
			default:
				s.markDirty(counter)
			}
		}
	})
}

// QueueAll queues every counter, so that once the backlog is stored no earlier batch is needed.
func (t *Table) QueueAll() {
	t.each(func(_ int, s *shard) { s.eachRated(s.queue) })
}

// Rest disarms the shards that admitted nothing since the last Rest, so that a crash does not
// charge their tenants. It returns true if a batch should be stored to say so.
func (t *Table) Rest() (changed bool) {
	t.each(func(_ int, s *shard) {
		changed = changed || s.wanted && !s.active
		s.wanted, s.active = s.wanted && s.active, false
	})
	return changed
}

// Disarm makes the next batch say that no shard runs ahead of the disk, as at a clean stop.
func (t *Table) Disarm() {
	t.each(func(_ int, s *shard) { s.wanted, s.active = false, false })
}

// Restore puts a stored entry back. Entries are restored oldest first, before Resume.
func (t *Table) Restore(entry *Entry) {
	s := &t.shards[shardOf(entry.Key.Owner)]
	s.reserve(1)
	counter := s.find(entry.Key)
	if counter == nil {
		counter = s.insert(entry.Key, entry.Pool)
		t.counts[entry.Pool].Add(1)
	}
	s.save(counter, &entry.Balance)
	t.rules.assign(counter, entry.Rule)
}

// IdleAt says whether a counter has been left alone since a moment, and had nothing in use by then.
func (e *Entry) IdleAt(at int64) bool {
	balance := e.Balance
	balance.advance(e.Rule, at)
	return balance.At <= at && balance.idle()
}

// Valid says whether an entry that was read from outside is safe to do arithmetic on.
func (e *Entry) Valid() bool {
	r, b := e.Rule, &e.Balance
	return e.Pool < poolCount && TokenBucket <= r.Algorithm && r.Algorithm <= LeakyBucket &&
		(r.Algorithm != FixedWindow || r.Zone != nil) && r.PeriodMicros >= policyrecord.MinPeriod.Microseconds() &&
		min(r.Units, r.Burst, r.MaxWaitMicros, b.Used, b.Part, b.Excess.Units) >= 0 &&
		max(r.Units, r.Burst, b.Used, b.Excess.Units) <= policyrecord.MaxUnits &&
		(!r.isBucket() || r.Units > 0 || r.Burst+b.Used == 0)
}
