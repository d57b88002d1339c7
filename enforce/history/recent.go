package history

import (
	"context"
	"time"
)

// Recent visits every tenant's refusals in a short range, by the minute, and then its admissions if
// there was any refusal. The Count is valid only during the call, and one may come in several parts.
func (r *Recorder) Recent(ctx context.Context, span Range, visit func(*Count)) error {
	_, err := query(ctx, r, drainCounts, func(v *view) (refused bool, err error) {
		q := CountQuery{Set: Refusals, Kind: Refused, Range: v.resolve(span), Coarsest: time.Minute}
		err = v.counts(q, func(c *Count) {
			refused = true
			visit(c)
		})
		if q.Set, q.Kind = Admissions, Admitted; err == nil && refused {
			err = v.counts(q, visit)
		}
		return refused, err
	})
	return err
}

// LatestEpisodes returns at most limit episodes, the last opened first.
func (r *Recorder) LatestEpisodes(ctx context.Context, filter Filter, limit int) ([]*Episode, error) {
	return query(ctx, r, drainCounts, func(v *view) ([]*Episode, error) {
		filter.Range = v.resolve(filter.Range)
		return v.episodes(&filter, anyEpisode, limit)
	})
}

// CountIn returns how many of the episode's requests fell in a range of whole minutes.
func (e *Episode) CountIn(span Range) int64 { return e.countIn(span.MinutesOf(e.ID.Hour())) }

// AddressIn bounds how many of one of Addresses' requests fell in a range of whole minutes.
func (e *Episode) AddressIn(address Tally, span Range) (least, most int64) {
	minutes := span.MinutesOf(e.ID.Hour())
	least, _ = e.countOf(e.Addresses, address, minutes)
	return least, min(address.Count, e.countIn(address.Minutes&minutes))
}
