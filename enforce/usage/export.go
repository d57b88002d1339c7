package usage

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// exportStep is how many values an export reads in one transaction.
const exportStep = 500

// Export visits the periods that begin in a month, by tenant id and then by start, and then the
// adjustments to them. Together they hold all that was booked to those periods before the call.
// It folds the journal first, so the store must take writes. No transaction is open during a visit.
func (b *Books) Export(ctx context.Context, month Month, period func(Period) error, adjustment func(Adjustment) error) error {
	if err := b.Fold(ctx); err != nil {
		return err
	}
	// Read before the rows, this cannot mark as closed one that was still changing.
	closing, err := b.readClosing(ctx)
	if err != nil {
		return err
	}
	err = stream(ctx, b.options.Store, records.Span{Prefix: monthPrefix(rowPrefix, month)}, "", readRow,
		func(r *row) error { return period(r.period(closing.through)) })
	if err != nil {
		return err
	}
	return stream(ctx, b.options.Store, records.Span{Prefix: monthPrefix(adjustmentPrefix, month)}, "", readAdjustment,
		func(a *Adjustment) error { return adjustment(*a) })
}

// ExportBooked visits the adjustments that were booked from one moment until before another, to
// whichever period, the earliest first. It is otherwise like Export.
func (b *Books) ExportBooked(ctx context.Context, from, to time.Time, adjustment func(Adjustment) error) error {
	if err := b.Fold(ctx); err != nil {
		return err
	}
	key := func(moment time.Time) string { return bookedPrefix + sortable(max(0, moment.UnixMicro())) }
	return stream(ctx, b.options.Store, records.Span{Prefix: bookedPrefix, After: key(from)}, key(to), readAdjustment,
		func(a *Adjustment) error { return adjustment(*a) })
}

// stream visits a span's values, up to the key end if that is not empty.
func stream[T any](ctx context.Context, store records.Store, span records.Span, end string, read func(*decoder) T, visit func(T) error) error {
	for {
		var step []T
		err := store.View(ctx, func(r records.Reader) error {
			return r.Scan(span, func(key string, value []byte) (bool, error) {
				if end != "" && key >= end {
					return false, nil
				}
				err := decode(key, value, func(d *decoder) { step, span.After = append(step, read(d)), key })
				return len(step) < exportStep, err
			})
		})
		for i := 0; err == nil && i < len(step); i++ {
			err = visit(step[i])
		}
		if err != nil || len(step) < exportStep {
			return err
		}
	}
}
