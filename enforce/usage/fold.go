package usage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// errOvertaken ends an update whose part of the journal another process has taken.
var errOvertaken = errors.New("another process is folding the usage journal")

// closing says which periods are closed: those that end at or before through.
type closing struct {
	through int64
	// ends has the ends of the open periods, in order.
	ends []int64
}

func (c *closing) read(d *decoder) {
	for c.through = d.Signed(); d.More(); {
		c.ends = append(c.ends, d.Signed())
	}
}

func (c *closing) encode() []byte { return newEncoder().numbers(c.through).numbers(c.ends...) }

func (c *closing) expect(end int64) {
	if end > c.through {
		entryFor(&c.ends, end, cmp.Compare)
	}
}

// due is how many of the ends are a grace or more ago.
func (c *closing) due(now time.Time) int {
	due, _ := slices.BinarySearch(c.ends, now.Add(-Grace).UnixMicro()+1)
	return due
}

func (b *Books) readClosing(ctx context.Context) (c closing, err error) {
	if err = b.options.Store.View(ctx, func(r records.Reader) error { return get(r, closingKey, c.read) }); err == nil {
		b.closedThrough.Store(c.through)
	}
	return c, err
}

// closeDue closes the periods whose grace had passed at a moment. All that the journal held then
// must have been folded.
func (b *Books) closeDue(ctx context.Context, asOf time.Time) error {
	if known, err := b.readClosing(ctx); err != nil || known.due(asOf) == 0 {
		return err
	}
	err := b.options.Store.Update(ctx, []string{closingKey}, func(tx records.Tx) error {
		var c closing
		if err := get(tx, closingKey, c.read); err != nil || c.due(asOf) == 0 {
			return err
		}
		due := c.due(asOf)
		c.through, c.ends = c.ends[due-1], c.ends[due:]
		return tx.Put(closingKey, c.encode())
	})
	_, unread := b.readClosing(ctx)
	return cmp.Or(err, unread)
}

// fold empties the journal of all that it held at the call, and closes the periods then due.
func (b *Books) fold(ctx context.Context, now func() time.Time) error {
	return b.folding.Take(ctx, func() error {
		asOf := now()
		for {
			keys, whole, err := b.sort(ctx)
			for i := 0; err == nil && i < len(keys); i++ {
				err = paced(ctx, i < len(keys)-1, func() error { return b.foldValue(ctx, keys[i]) })
			}
			switch {
			case errors.Is(err, errOvertaken):
			case err != nil:
				return err
			case whole:
				return b.closeDue(ctx, asOf)
			}
		}
	})
}

// paced leaves the store to others for twice as long as work held it, if more is to follow. That is
// real time, since it measures a real disk.
func paced(ctx context.Context, more bool, work func() error) error {
	began := time.Now()
	if err := work(); err != nil || !more {
		return err
	}
	return background.Sleep(ctx, 2*time.Since(began))
}

func (b *Books) foldValue(ctx context.Context, key string) error {
	var folded *draft
	err := b.options.Store.Update(ctx, []string{closingKey}, func(tx records.Tx) error {
		value, err := take(tx, key)
		if err != nil {
			return err
		}
		entries := make([]entry, 0, len(value)/leastEntryBytes)
		if err := decodeEntries(key, value, everyTenant, func(e *entry) { entries = append(entries, *e) }); err != nil {
			return err
		}
		folded = newDraft(tx, entries)
		return folded.store(tx)
	})
	if hook := b.onFolded.Load(); err == nil && hook != nil && len(folded.changedRows) > 0 {
		changed := make([]Period, 0, len(folded.changedRows))
		for key := range folded.changedRows {
			changed = append(changed, folded.rows[key].period(folded.closing.through))
		}
		(*hook)(changed)
	}
	return err
}

// take removes a value from the journal. No key is used twice, so one that is there is unchanged.
func take(tx records.Tx, key string) ([]byte, error) {
	value, err := tx.Get(key)
	if err != nil || value == nil {
		return nil, cmp.Or(err, errOvertaken)
	}
	return value, tx.Delete(key)
}

// shorten sorts the journal, if anything has been appended to it. While few entries merge, as when a
// great many tenants call once each, it lets the journal fill and then folds it.
func (b *Books) shorten(ctx context.Context) error {
	appended, whole := false, true
	err := b.folding.Take(ctx, func() error {
		size, values := 0, 0
		err := b.options.Store.View(ctx, func(r records.Reader) error {
			return r.Scan(records.Span{Prefix: appendedPrefix}, func(_ string, value []byte) (bool, error) {
				appended, size, values = true, size+len(value), values+1
				return b.sortsInVain, nil
			})
		})
		if err != nil || !appended {
			return err
		}
		if b.sortsInVain {
			whole = size < maxSortBytes*2/3 && values < maxSortValues*2/3
			return nil
		}
		_, whole, err = b.sort(ctx)
		return err
	})
	switch {
	case errors.Is(err, errOvertaken):
		return nil
	case err == nil && !whole:
		return b.fold(ctx, b.believedNow)
	}
	return err
}
