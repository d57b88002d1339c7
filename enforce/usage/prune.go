package usage

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// prunedKey holds the first month whose statement is whole. It is absent until a month is pruned.
const prunedKey = "usage/pruned"

// Prune deletes the statements of the months whose periods had all ended before a time: those
// periods, and the adjustments that were booked in those months.
func (b *Books) Prune(ctx context.Context, before time.Time) error {
	// A period that begins in a month may last almost to the end of the next, in any zone.
	year, month, _ := before.UTC().AddDate(0, 0, -1).Date()
	first := time.Date(year, month-1, 1, 0, 0, 0, 0, time.UTC)
	kept := MonthOf(first)
	return records.Prune(ctx, b.options.Store, closingKey, func(tx records.Tx) (bool, error) {
		var tenants, byPeriod []string
		moreRows, errRows := records.DeleteWhile(tx, rowPrefix, entriesPerFold, func(key string, value []byte) (bool, error) {
			if key >= monthPrefix(rowPrefix, kept) {
				return false, nil
			}
			return true, decode(key, value, func(d *decoder) { tenants = append(tenants, readRow(d).tenant) })
		})
		moreAdjustments, errAdjustments := records.DeleteWhile(tx, bookedPrefix, entriesPerFold, func(key string, value []byte) (expired bool, err error) {
			err = decode(key, value, func(d *decoder) {
				a := readAdjustment(d)
				if expired = MonthOf(a.BookedAt).String() < kept.String(); expired {
					filed, _ := adjustmentKeys(a)
					tenants, byPeriod = append(tenants, a.Tenant), append(byPeriod, filed)
				}
			})
			return expired, err
		})
		if err := errors.Join(errRows, errAdjustments); err != nil || tenants == nil {
			return false, err
		}
		return moreRows || moreAdjustments, errors.Join(records.DeleteAll(tx, byPeriod), pruneSpans(tx, tenants, kept), notePruned(tx, kept))
	})
}

func pruneSpans(tx records.Tx, tenants []string, kept Month) error {
	keys := make([]string, len(tenants))
	for i, tenant := range tenants {
		keys[i] = spansPrefix + tenant
	}
	err := records.Prefetch(tx, keys)
	for _, key := range slices.Compact(keys) {
		value := newEncoder()
		err = errors.Join(err, get(tx, key, func(d *decoder) {
			for d.More() {
				if each := readSpan(d); each.month.String() >= kept.String() {
					value = each.appendTo(value)
				}
			}
		}))
		if len(value) == len(newEncoder()) {
			err = errors.Join(err, tx.Delete(key))
		} else {
			err = errors.Join(err, tx.Put(key, value))
		}
	}
	return err
}

func notePruned(tx records.Tx, kept Month) error {
	earlier, _, err := records.Get[string](tx, prunedKey)
	return errors.Join(err, records.Put(tx, prunedKey, max(earlier, kept.String())))
}

// CheckKept refuses a month that has been pruned, whose statement would pass for one with no usage.
func (b *Books) CheckKept(ctx context.Context, month Month) error {
	return b.options.Store.View(ctx, func(r records.Reader) error { return checkKept(r, month) })
}

func checkKept(r records.Reader, month Month) error {
	first, _, err := records.Get[string](r, prunedKey)
	if err == nil && month.String() < first {
		err = records.NotFound("usage_pruned", records.Args{"Month": first})
	}
	return err
}
