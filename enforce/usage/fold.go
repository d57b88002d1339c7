package usage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// maxSortBytes and maxSortValues bound how much of the journal one transaction replaces.
	maxSortBytes  = 16 << 20
	maxSortValues = 8192
	// entriesPerFold bounds the rows that one transaction rewrites, for which paid operations wait.
	entriesPerFold = 256
	// mergeWithin is a span that no period's end falls inside: every zone is a multiple of it from UTC.
	mergeWithin = 15 * time.Minute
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
	for c.through = d.number(); d.more(); {
		c.ends = append(c.ends, d.number())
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
func (b *Books) fold(ctx context.Context) error {
	return b.folding.take(ctx, func() error {
		asOf := b.options.Clock.Now()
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
	select {
	case <-time.After(2 * time.Since(began)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *Books) foldValue(ctx context.Context, key string) error {
	var folded *draft
	err := b.options.Store.Update(ctx, []string{closingKey}, func(tx records.Tx) error {
		value, err := take(tx, key)
		if err != nil {
			return err
		}
		var entries []entry
		if err := b.decodeEntries(key, value, everyTenant, func(e *entry) { entries = append(entries, *e) }); err != nil {
			return err
		}
		folded = b.newDraft(tx, entries)
		return folded.store(tx)
	})
	if hook := b.onFolded.Load(); err == nil && hook != nil && len(folded.changedRows) > 0 {
		var changed []Period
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

// shorten sorts the journal, if anything has been appended to it.
func (b *Books) shorten(ctx context.Context) error {
	appended := false
	err := b.options.Store.View(ctx, func(r records.Reader) error {
		return r.Scan(records.Span{Prefix: appendedPrefix}, func(string, []byte) (bool, error) {
			appended = true
			return false, nil
		})
	})
	if err != nil || !appended {
		return err
	}
	whole := true
	err = b.folding.take(ctx, func() (err error) {
		_, whole, err = b.sort(ctx)
		return err
	})
	switch {
	case errors.Is(err, errOvertaken):
		return nil
	case err == nil && !whole:
		return b.fold(ctx)
	}
	return err
}

// sort replaces the journal, or as much as it may if that is not whole, with values that hold its
// entries merged and in the order of their rows. It returns their keys.
func (b *Books) sort(ctx context.Context) (sorted []string, whole bool, err error) {
	var old []string
	var merged merger
	size := 0
	err = b.options.Store.View(ctx, func(r records.Reader) error {
		return r.Scan(records.Span{Prefix: journalPrefix}, func(key string, value []byte) (bool, error) {
			old, size = append(old, key), size+len(value)
			return size < maxSortBytes && len(old) < maxSortValues, b.decodeEntries(key, value, everyTenant, merged.add)
		})
	})
	whole = size < maxSortBytes && len(old) < maxSortValues
	if err != nil || len(old) == 0 || strings.HasPrefix(old[0], sortedPrefix) {
		return old, whole, err
	}
	sortEntries(merged.entries)
	var values [][]byte
	for some := range slices.Chunk(merged.entries, entriesPerFold) {
		sorted, values = append(sorted, b.newKey(sortedPrefix)), append(values, encodeEntries(some))
	}
	return sorted, whole, b.options.Store.Update(ctx, []string{closingKey}, func(tx records.Tx) error {
		err := records.Prefetch(tx, old)
		for i := 0; err == nil && i < len(old); i++ {
			_, err = take(tx, old[i])
		}
		for i := 0; err == nil && i < len(values); i++ {
			err = tx.Put(sorted[i], values[i])
		}
		return err
	})
}

// merger adds up the entries that are sure to end in the same line of the same day.
type merger struct {
	entries []entry
	places  map[mergeKey]int
}

type mergeKey struct {
	subject
	slot int64
}

func (m *merger) add(e *entry) {
	if e.operation != "" || e.slow() {
		m.entries = append(m.entries, *e)
		return
	}
	key := mergeKey{e.subject, e.at / mergeWithin.Microseconds()}
	if place, found := m.places[key]; found {
		sum := &m.entries[place]
		sum.at, sum.booked, sum.units, sum.spent = max(sum.at, e.at), max(sum.booked, e.booked), sum.units+e.units, plus(sum.spent, e.spent)
		return
	}
	if m.places == nil {
		m.places = map[mergeKey]int{}
	}
	m.places[key], m.entries = len(m.entries), append(m.entries, *e)
}
