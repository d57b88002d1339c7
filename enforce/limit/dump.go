package limit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// Balances is a counter store that can be backed up and restored, while it is in use. Slots are
// not part of it.
type Balances interface {
	// Dump calls visit for every counter that is in use, perhaps twice, and stops at the first error.
	Dump(ctx context.Context, now time.Time, visit func(*Entry) error) error
	// Load raises each counter to its entry's use, durably. It lowers none, so it may be repeated.
	Load(ctx context.Context, now time.Time, entries []Entry) error
}

// Dump is that of Balances.
func (t *Table) Dump(ctx context.Context, now time.Time, visit func(*Entry) error) error {
	var entries []Entry
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		s.tick(now.UnixMicro())
		entries = entries[:0]
		s.eachRated(func(counter *slot) {
			entry := Entry{Key: counter.key, Pool: counter.pool(), Rule: t.rules.of(counter)}
			if t.current(s, counter, entry.Rule, &entry.Balance); !entry.Balance.idle() {
				entry.Balance.Marks, entry.Balance.sameMarks = slices.Clone(entry.Balance.Marks), false
				entries = append(entries, entry)
			}
		})
		s.mu.Unlock()
		for i := range entries {
			if err := errors.Join(ctx.Err(), visit(&entries[i])); err != nil {
				return err
			}
		}
	}
	return nil
}

// Raise makes a counter's use at least that of an entry.
func (t *Table) Raise(now time.Time, entry *Entry) {
	s := &t.shards[shardOf(entry.Key.Owner)]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick(now.UnixMicro())
	s.reserve(1)
	counter := s.find(entry.Key)
	if counter == nil {
		counter = s.insert(entry.Key, entry.Pool)
		t.counts[entry.Pool].Add(1)
	}
	rule := t.rules.of(counter)
	if rule == nil {
		rule = entry.Rule
	}
	var balance Balance
	t.current(s, counter, rule, &balance)
	loaded := entry.Balance
	loaded.At, loaded.Marks, loaded.sameMarks = min(loaded.At, s.now), slices.Clone(loaded.Marks), false
	loaded.advance(entry.Rule, s.now)
	if balance.Used == 0 {
		rule, balance, loaded = entry.Rule, loaded, balance
	}
	balance.spend(rule, balance.room(rule, loaded.Used-balance.Used))
	if excess := loaded.Used - balance.Used; excess > loaded.Excess.Units {
		loaded.Excess = Mark{Until: max(loaded.Excess.Until, s.now+rule.PeriodMicros), Units: excess}
	}
	if loaded.Excess.Units > balance.Excess.Units {
		balance.Excess = loaded.Excess
	}
	s.save(counter, &balance)
	t.rules.assign(counter, rule)
	s.markDirty(counter)
}

// room is how many of some units the balance can count as used.
func (b *Balance) room(r *Rule, units int64) int64 {
	if r.Quota {
		return units
	}
	return min(units, r.Burst-b.Used)
}

// dumped is one line of a dump. Backups hold it, so its names never change.
type dumped struct {
	Owner uint64 `json:"owner,string"`
	Item  uint64 `json:"item,string"`
	Pool  Pool   `json:"pool,omitempty"`

	Limit     uint64    `json:"limit,string"`
	Algorithm Algorithm `json:"algorithm"`
	Units     int64     `json:"units"`
	Period    int64     `json:"period"`
	Burst     int64     `json:"burst"`
	MaxWait   int64     `json:"max_wait,omitempty"`
	Zone      string    `json:"zone,omitempty"`
	MonthDay  uint8     `json:"month_day,omitempty"`
	Quota     bool      `json:"quota,omitempty"`

	At     int64  `json:"at"`
	Used   int64  `json:"used"`
	Part   int64  `json:"part"`
	Marks  []Mark `json:"marks,omitempty"`
	Excess Mark   `json:"excess,omitzero"`
}

// WriteBalances writes a store's counters as lines of JSON, which any engine can load.
func WriteBalances(ctx context.Context, now time.Time, to io.Writer, from Balances) error {
	encoder := json.NewEncoder(to)
	return from.Dump(ctx, now, func(e *Entry) error {
		r, b := e.Rule, &e.Balance
		return encoder.Encode(dumped{
			e.Key.Owner, e.Key.Item, e.Pool,
			r.Limit, r.Algorithm, r.Units, r.PeriodMicros, r.Burst, r.MaxWaitMicros, r.key().zone, r.MonthDay, r.Quota,
			b.At, b.Used, b.Part, b.Marks, b.Excess,
		})
	})
}

// ReadBalances loads what WriteBalances wrote.
func ReadBalances(ctx context.Context, now time.Time, from io.Reader, into Balances) error {
	const chunk = 10_000
	decoder := json.NewDecoder(from)
	var entries []Entry
	for line := 1; ; line++ {
		var d dumped
		err := decoder.Decode(&d)
		if errors.Is(err, io.EOF) {
			return into.Load(ctx, now, entries)
		}
		var zone *time.Location
		if err == nil {
			zone, err = LoadZone(d.Zone)
		}
		entry := Entry{
			Key: Key{d.Owner, d.Item}, Pool: d.Pool,
			Rule:    &Rule{d.Limit, d.Algorithm, d.Units, d.Period, d.Burst, d.MaxWait, zone, d.MonthDay, d.Quota},
			Balance: Balance{At: d.At, Used: d.Used, Part: d.Part, Marks: d.Marks, Excess: d.Excess},
		}
		if err == nil && !entry.Valid() {
			err = errors.New("its numbers are not those of any limit")
		}
		if err != nil {
			return fmt.Errorf("counter %d cannot be read: %w", line, err)
		}
		if entries = append(entries, entry); len(entries) == chunk {
			if err := into.Load(ctx, now, entries); err != nil {
				return err
			}
			entries = nil
		}
	}
}
