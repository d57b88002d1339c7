package blocks

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/history"
)

// One step of pruning deletes about this much, which keeps its transaction to milliseconds.
const (
	pruneStepBytes = 1 << 20
	pruneStepNames = 10_000
)

// Usage implements history.Reader.
func (t *transaction) Usage() (history.Usage, error) {
	return history.Usage{Next: t.nextHorizon(), Bytes: t.Bytes(), DetailBytes: t.header.DetailBytes}, t.Err()
}

func (t *transaction) nextHorizon() history.Horizon {
	var all, detail epochMinute
	lower := func(next *epochMinute, oldest, grain epochMinute) {
		if end := oldest.floor(grain) + grain; *next == 0 || end < *next {
			*next = end
		}
	}
	for table := range countTables {
		if key, _ := t.first(table.shelf(), nil); key != nil {
			lower(&all, epochMinuteIn(key), max(table.grain, hourMinutes))
			if table.detail() && epochMinuteIn(key) < t.summedUpTo(table) {
				lower(&detail, epochMinuteIn(key), hourMinutes)
			}
		}
	}
	if key, _ := t.first(episodesShelf, nil); key != nil {
		lower(&all, epochMinuteOf(episodeIDIn(key).Opened()), hourMinutes)
	}
	if key, _ := t.first(Signatures, nil); key != nil {
		lower(&all, epochMinuteIn(key), hourMinutes)
	}
	if key, value := t.first(eventsShelf, nil); key != nil {
		lower(&all, epochMinuteOf(decodeEvent(key, value).To), hourMinutes)
	}
	return history.Horizon{All: all.timeOrZero(), Detail: detail.timeOrZero()}
}

// summedUpTo is the time before which a table of minutes is also in its table of hours.
func (t *transaction) summedUpTo(minutes countTable) epochMinute {
	return t.rolledUpTo(countTable{minutes.set, hourMinutes})
}

// Prune implements history.Store.
func (h *History) Prune(ctx context.Context, horizon history.Horizon) error {
	all, detail := epochMinuteOf(horizon.All), epochMinuteOf(horizon.Detail)
	budget := pruneStepBytes
	_, err := h.update(ctx, func(t *transaction) error {
		t.header.PrunedAll, t.header.PrunedDetail = max(t.header.PrunedAll, all), max(t.header.PrunedDetail, detail)
		t.deleteBefore(Signatures, all.key(), &budget)
		t.deleteBefore(episodesShelf, episodeKey(history.FirstEpisodeID(all.time())), &budget)
		if t.pruneCounts(all, detail, &budget); budget > 0 { // Nothing is left that needs the old names.
			t.pruneNames(all)
			t.pruneRuns(all)
		}
		return t.pruneEvents(all)
	})
	return err
}

// deleteBefore deletes keys below bound while the budget lasts, and returns the bytes they held.
func (t *transaction) deleteBefore(shelf Shelf, bound []byte, budgetBytes *int) (freed int) {
	if *budgetBytes <= 0 {
		return 0
	}
	var keys [][]byte
	t.Scan(Span{Shelf: shelf, To: bound}, func(key, value []byte) bool {
		keys, freed = append(keys, key), freed+len(key)+len(value)
		return freed < *budgetBytes
	})
	*budgetBytes -= freed
	for _, key := range keys {
		t.Delete(shelf, key)
	}
	return freed
}

func (t *transaction) pruneCounts(all, detail epochMinute, budget *int) {
	for table := range countTables {
		before := all.floor(table.grain)
		if table.detail() {
			before = max(before, min(detail, t.summedUpTo(table)))
		} else if table == routesTable && detail > dayMinutes {
			before = max(before, detail-dayMinutes)
		}
		if freed := t.deleteBefore(table.shelf(), before.key(), budget); table.detail() {
			t.header.DetailBytes -= int64(freed)
		}
	}
}

func (t *transaction) pruneEvents(before epochMinute) error {
	events, err := t.Events(history.Range{To: before.time()})
	for _, event := range events {
		if event.To.Before(before.time()) {
			t.Delete(eventsShelf, eventKey(event.ID))
		}
	}
	return err
}
