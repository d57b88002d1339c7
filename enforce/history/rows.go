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

// Counts visits rows that together cover the query's range once, in no order. The Count is valid
// only during the call, and one may come in several parts.
func (r *Recorder) Counts(ctx context.Context, q CountQuery, visit func(*Count)) error {
	if q.Set == Routes {
		r.drainRoutes()
	}
	_, err := query(ctx, r, drainCounts, func(v *view) (struct{}, error) {
		q.Range = v.resolve(q.Range)
		return struct{}{}, v.counts(q, visit)
	})
	return err
}

// LatestEpisodes returns at most limit episodes, the last opened first.
func (r *Recorder) LatestEpisodes(ctx context.Context, filter Filter, limit int) ([]*Episode, error) {
	found, err := r.LatestEpisodesOfEach(ctx, []Filter{filter}, limit)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// LatestEpisodesOfEach is LatestEpisodes for several filters, in one reading.
func (r *Recorder) LatestEpisodesOfEach(ctx context.Context, filters []Filter, limit int) ([][]*Episode, error) {
	return query(ctx, r, drainCounts, func(v *view) (found [][]*Episode, err error) {
		found = make([][]*Episode, len(filters))
		for i := 0; i < len(filters) && err == nil; i++ {
			filter := filters[i]
			filter.Range = v.resolve(filter.Range)
			found[i], err = v.episodes(&filter, anyEpisode, limit)
		}
		return found, err
	})
}
