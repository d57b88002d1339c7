package usage

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	tallyShards = 64
	// maxCells bounds the counts in memory, each for one tenant, class and day: about 150 MB.
	// Units that need another are lost, and the log says how many.
	maxCells = 1 << 20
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
	mu       sync.Mutex
	byTenant map[uint64][]cell
	cells    int
	// dayStart and dayEnd, in seconds, are the day last counted in, in the zone of policy.
	policy           *policyrecord.Policy
	dayStart, dayEnd int64
	_                [16]byte // Each shard has a cache line of its own.
}

// cell does not point at its tenant, whose value the directory may make anew for each request.
type cell struct {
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
	return c.tenant == of.ID && c.plan == of.Plan && c.billingDay == of.BillingDay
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

func (t *tally) add(policy *policyrecord.Policy, now time.Time, of *tenant.Tenant, class string, units int64) {
	s, second, at := &t.shards[of.Hash%tallyShards], now.Unix(), now.UnixMicro()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.policy != policy || second < s.dayStart || second >= s.dayEnd {
		start, end := limit.Day(now, policy.Deployment.Zone)
		s.policy, s.dayStart, s.dayEnd = policy, start.Unix(), end.Unix()
	}
	cells := s.byTenant[of.Hash]
	for i := range cells {
		if c := &cells[i]; c.isOf(of) && c.policy == policy && c.day == s.dayStart && c.class == class {
			if c.quiet > 0 || at > c.at {
				c.at = at
			}
			c.units, c.quiet = c.units+units, 0
			return
		}
	}
	if s.cells >= maxCells/tallyShards {
		t.lost.Add(units)
		return
	}
	if s.byTenant == nil {
		s.byTenant = map[uint64][]cell{}
	}
	s.byTenant[of.Hash] = append(cells, cell{
		tenant: of.ID, plan: of.Plan, billingDay: of.BillingDay, class: class, policy: policy, day: s.dayStart, at: at, units: units,
	})
	s.cells++
}

// appendEntries adds an entry for each cell that has been used since the last flush.
func appendEntries(entries []entry, cells []cell, now time.Time) []entry {
	for i := range cells {
		if c := &cells[i]; c.quiet == 0 {
			e := newEntry(c.policy, c.tenant, c.plan, c.billingDay, c.class)
			e.at, e.booked, e.units = c.at, now.UnixMicro(), c.units
			entries = append(entries, e)
		}
	}
	return entries
}

// drain empties the tally into values for the journal.
func (t *tally) drain(now time.Time) (values [][]byte) {
	var entries []entry
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		if s.cells == 0 {
			s.byTenant = nil
		}
		crowded := s.cells > keptCells/tallyShards
		for hash, cells := range s.byTenant {
			if entries = appendEntries(entries, cells, now); crowded {
				continue
			}
			kept := slices.DeleteFunc(cells, func(c cell) bool { return c.quiet >= keptFlushes })
			for i := range kept {
				kept[i].units, kept[i].quiet = 0, kept[i].quiet+1
			}
			if s.cells -= len(cells) - len(kept); len(kept) == 0 {
				delete(s.byTenant, hash)
			} else if len(kept) < len(cells) {
				s.byTenant[hash] = kept
			}
		}
		if crowded {
			clear(s.byTenant)
			s.cells = 0
		}
		s.mu.Unlock()
		if len(entries) >= entriesPerValue || len(entries) > 0 && i == tallyShards-1 {
			values, entries = append(values, encodeEntries(entries)), entries[:0]
		}
	}
	return values
}

// peek returns the entries that draining would give for the selected tenants.
func (t *tally) peek(now time.Time, of *selection) (entries []entry) {
	for id := range of.ids {
		hash := tenant.Hash(id)
		s := &t.shards[hash%tallyShards]
		s.mu.Lock()
		entries = appendEntries(entries, s.byTenant[hash], now)
		s.mu.Unlock()
	}
	for i := 0; of.ids == nil && i < len(t.shards); i++ {
		s := &t.shards[i]
		s.mu.Lock()
		for _, cells := range s.byTenant {
			if of.has([]byte(cells[0].tenant)) {
				entries = appendEntries(entries, cells, now)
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
