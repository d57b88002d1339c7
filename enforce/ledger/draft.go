package ledger

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
)

// draft is a sheet that is being changed.
type draft struct {
	*sheet
	tx records.Tx
	// wrote says that the update has something to commit.
	wrote           bool
	usage           []usage.Entry
	maxAnswersBytes int64
}

// alter is the one way to change an operation. edit may change its state, cost and count, and the
// accounts, the backlog, the lists and the usage follow. An entry with no State is not in the ledger.
func (d *draft) alter(e *entry, now time.Time, edit func()) error {
	before := *e
	edit()
	if e.State != "" && !e.Open() && e.EndedAt.IsZero() {
		e.EndedAt = now
	}
	d.wrote = true
	d.head.tally(&before, -1)
	d.head.tally(e, 1)
	held, spent := e.held()-before.held(), e.Cost-before.Cost
	if e.Paid && (before.State == "" || held != 0 || spent != 0) {
		for _, key := range accountKeys(e.Tenant, e.Class) {
			a, err := d.account(key)
			if err != nil {
				return err
			}
			a.move(e.dayEnd, e.Currency, held, spent)
		}
	}
	posting := usage.Entry{
		Tenant: e.Tenant, BillingDay: e.BillingDay, Plan: e.Plan, Class: e.Class, Operation: e.ID,
		ChargedAt: e.ReservedAt, BookedAt: now, Spent: spent, Currency: e.Currency,
	}
	if e.Counted && !before.Counted {
		posting.Units = 1
	}
	if posting.Units != 0 || posting.Spent != 0 {
		d.usage = append(d.usage, posting)
	}
	b, err := d.block(e.number / blockRows)
	if err != nil {
		return err
	}
	b.set(e)
	if e.State == "" {
		return d.tx.Delete(entryKey(e.number))
	}
	return d.tx.Put(entryKey(e.number), e.encode())
}

// remove takes a final operation and its id out of the ledger. What it cost stays spent.
func (d *draft) remove(e *entry) error {
	if err := d.alter(e, time.Time{}, func() { e.State = "" }); err != nil {
		return err
	}
	return d.unindex(e)
}

// finish writes what the changes left in memory.
func (d *draft) finish(books *usage.Books) error {
	if err := d.capAnswers(); err != nil {
		return err
	}
	for key, a := range d.accounts {
		if a.changed {
			if err := d.tx.Put(key, a.encode()); err != nil {
				return err
			}
		}
	}
	for number, b := range d.blocks {
		if b.changed {
			if err := d.writeBlock(number, b); err != nil {
				return err
			}
		}
	}
	if len(d.usage) > 0 {
		if err := books.Post(d.tx, d.usage); err != nil {
			return err
		}
	}
	return d.tx.Put(headKey, d.head.encode())
}

func (d *draft) writeBlock(number uint64, b *block) error {
	lists := b.lists()
	for _, list := range slices.Concat(lists, b.listed) {
		var err error
		if !slices.Contains(lists, list) {
			err = d.tx.Delete(numbered(list, number))
		} else if !slices.Contains(b.listed, list) {
			err = d.tx.Put(numbered(list, number), nil)
		}
		if err != nil {
			return err
		}
	}
	if len(lists) == 0 {
		return d.tx.Delete(blockKey(number))
	}
	return d.tx.Put(blockKey(number), b.encode())
}
