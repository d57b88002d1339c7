package usage

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/places"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	tallyShards = 64
	// maxCells bounds the counts in memory, each for one tenant, class and day: about 150 MB.
	// Units that need another are lost, and the log says how many.
	maxCells = 1 << 20
	// crowdedCells is more than a busy second's and the kept ones together.
	crowdedCells = maxCells / 8
	// keptFlushes is how long a quiet cell is kept, so that its next unit allocates nothing.
	keptFlushes = 30
	// keptCells is the most that are kept so. Beyond it, most are of tenants who seldom call.
	keptCells = 32 << 10
	// entriesPerValue keeps a value of counts small, since bbolt rewrites its neighbours along with it.
	entriesPerValue = 512
)

// tally is the counts that have not been sealed for the store.
type tally struct {
	shards [tallyShards]tallyShard
	lost   atomic.Int64
}

type tallyShard struct {
	mu    sync.Mutex
	cells []cell
	// byTenant finds cells by their hash.
	byTenant places.Index
	// dayStart and dayEnd, in seconds, are the day last counted in, in the zone of policy.
	policy           *policyrecord.Policy
	dayStart, dayEnd int64
	_                [32]byte // No two shards share a cache line.
}

// cell does not point at its tenant, whose value the directory may make anew for each request.
type cell struct {
	hash         uint64
	tenant, plan string
	class        string
	policy       *policyrecord.Policy
	day          int64
	// at is the latest moment counted.
	at, units int64
	// quiet is the number of flushes since then.
	quiet      int32
	billingDay uint8
}

func (c *cell) isOf(of *tenant.Tenant) bool {
	return c.hash == of.Hash && c.tenant == of.ID && c.plan == of.Plan && c.billingDay == of.BillingDay
}

// Count books one unpaid unit. now is when its request was admitted, which chooses the period.
func (b *Books) Count(now time.Time, of *tenant.Tenant, class string) {
	b.tally.add(b.options.Policy(), now, of, class, 1)
}

// Follow brings the tenants' open periods under the plan, quota and billing day now in force.
// Their next unit would do the same.
func (b *Books) Follow(now time.Time, tenants []*tenant.Tenant) {
	for _, of := range tenants {
		b.tally.add(b.options.Policy(), now, of, "", 0)
	}
}

// Crowded says that counts are piling up in memory, as while the store is down. Follow should then
// wait, since it takes the room that units need.
func (b *Books) Crowded() bool {
	cells := 0
	for i := range b.tally.shards {
		s := &b.tally.shards[i]
		s.mu.Lock()
		cells += len(s.cells)
		s.mu.Unlock()
	}
	return cells >= crowdedCells
}

func (t *tally) add(policy *policyrecord.Policy, now time.Time, of *tenant.Tenant, class string, units int64) {
	s, second, at := &t.shards[of.Hash%tallyShards], now.Unix(), now.UnixMicro()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.policy != policy || second < s.dayStart || second >= s.dayEnd {
		start, end := limit.Day(now, policy.Deployment.Zone)
		s.policy, s.dayStart, s.dayEnd = policy, start.Unix(), end.Unix()
	}
	place, found := s.byTenant.Find(of.Hash, func(place uint32) bool {
		c := &s.cells[place]
		return c.isOf(of) && c.policy == policy && c.day == s.dayStart && c.class == class
	})
	switch {
	case found:
		c := &s.cells[place]
		if c.quiet > 0 || at > c.at {
			c.at = at
		}
		c.units, c.quiet = c.units+units, 0
	case len(s.cells) >= maxCells/tallyShards:
		t.lost.Add(units)
	default:
		s.byTenant.Add(of.Hash, uint32(len(s.cells)))
		s.cells = append(s.cells, cell{
			hash: of.Hash, tenant: of.ID, plan: of.Plan, billingDay: of.BillingDay, class: class, policy: policy, day: s.dayStart, at: at, units: units,
		})
	}
}

// appendEntry adds the cell's entry, if it has been used since the last flush.
func (c *cell) appendEntry(entries []entry, now time.Time) []entry {
	if c.quiet > 0 {
		return entries
	}
	e := newEntry(c.policy, c.tenant, c.plan, c.billingDay, c.class)
	e.at, e.booked, e.units = c.at, now.UnixMicro(), c.units
	return append(entries, e)
}

// drain empties the tally into values for the journal.
func (t *tally) drain(now time.Time) (values [][]byte) {
	var entries []entry
	for i := range t.shards {
		entries = t.shards[i].drain(entries, now)
		if len(entries) >= entriesPerValue || len(entries) > 0 && i == tallyShards-1 {
			values, entries = append(values, encodeEntries(entries)), entries[:0]
		}
	}
	return values
}

func (s *tallyShard) drain(entries []entry, now time.Time) []entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.cells)
	for i := range s.cells {
		c := &s.cells[i]
		entries = c.appendEntry(entries, now)
		c.units, c.quiet = 0, c.quiet+1
	}
	s.cells = slices.DeleteFunc(s.cells, func(c cell) bool { return c.quiet > keptFlushes || before > keptCells/tallyShards })
	switch {
	case before < cap(s.cells)/4: // The rush that needed the room is over.
		s.cells, s.byTenant = append([]cell(nil), s.cells...), places.Index{}
	case len(s.cells) < before:
		s.byTenant.Clear()
	default:
		return entries
	}
	for place := range s.cells {
		s.byTenant.Add(s.cells[place].hash, uint32(place))
	}
	return entries
}

// peek returns the entries that draining would give for the selected tenants.
func (t *tally) peek(now time.Time, of *selection) (entries []entry) {
	for id := range of.ids {
		hash := tenant.Hash(id)
		s := &t.shards[hash%tallyShards]
		s.mu.Lock()
		s.byTenant.Find(hash, func(place uint32) bool {
			if c := &s.cells[place]; c.tenant == id {
				entries = c.appendEntry(entries, now)
			}
			return false
		})
		s.mu.Unlock()
	}
	for i := 0; of.ids == nil && i < len(t.shards); i++ {
		s := &t.shards[i]
		s.mu.Lock()
		for place := range s.cells {
			if c := &s.cells[place]; of.has([]byte(c.tenant)) {
				entries = c.appendEntry(entries, now)
			}
		}
		s.mu.Unlock()
	}
	return entries
}

// batch is counts on their way to the journal. It is offered unchanged until the store confirms
// it, and its number, stored with it, tells whether an unconfirmed commit happened.
type batch struct {
	number int64
	values [][]byte
}

func (b *Books) runKey() string { return runPrefix + b.run }

// isStored says whether the journal has been given the sealed batch.
func (b *Books) isStored(r records.Reader) (stored bool, err error) {
	err = get(r, b.runKey(), func(d *decoder) { stored = d.Signed() >= b.sealed.number })
	return stored, err
}

// flush stores all that was counted before the call.
func (b *Books) flush(ctx context.Context) error {
	return b.flushing.Take(ctx, func() error {
		if lost := b.tally.lost.Swap(0); lost > 0 {
			b.options.Log.Error("there is no room in memory for more counted usage, so some is missing from invoices; "+
				"mend the ledger's store", "units", lost)
		}
		if err := b.storeSealed(ctx); err != nil {
			return err
		}
		b.seal()
		return b.storeSealed(ctx)
	})
}

func (b *Books) seal() {
	b.sealing.Lock()
	defer b.sealing.Unlock()
	if b.sealed.values = b.tally.drain(b.options.Clock.Now()); b.sealed.values != nil {
		b.sealed.number++
	}
}

func (b *Books) storeSealed(ctx context.Context) error {
	if b.sealed.values == nil {
		return nil
	}
	err := b.options.Store.Update(ctx, []string{b.runKey()}, func(tx records.Tx) error {
		if stored, err := b.isStored(tx); err != nil || stored {
			return err
		}
		for _, value := range b.sealed.values {
			if err := tx.Put(b.newKey(appendedPrefix), value); err != nil {
				return err
			}
		}
		return tx.Put(b.runKey(), newEncoder().numbers(b.sealed.number))
	})
	if err == nil {
		b.sealing.Lock()
		b.sealed.values = nil
		b.sealing.Unlock()
	}
	return err
}
