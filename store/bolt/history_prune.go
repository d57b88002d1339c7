package bolt

import (
	"context"
	"errors"

	"github.com/falaj-gateway/falaj/enforce/history"
)

// One step of pruning deletes about this much, which keeps its transaction to milliseconds.
const (
	pruneStepBytes = 1 << 20
	pruneStepNames = 10_000
)

func (t *historyTx) nextHorizon() history.Horizon {
	var all, detail epochMinute
	lower := func(next *epochMinute, oldest, grain epochMinute) {
		if end := oldest.floor(grain) + grain; *next == 0 || end < *next {
			*next = end
		}
	}
	for table := range countTables {
		if key, _ := t.bucket(table.bucketName()).Cursor().First(); key != nil {
			lower(&all, epochMinuteIn(key), max(table.grain, hourMinutes))
			if table.detail() && epochMinuteIn(key) < t.summedUpTo(table) {
				lower(&detail, epochMinuteIn(key), hourMinutes)
			}
		}
	}
	if key, _ := t.bucket(historyEpisodesBucket).Cursor().First(); key != nil {
		lower(&all, epochMinuteOf(episodeIDIn(key).Opened()), hourMinutes)
	}
	if key, _ := t.bucket(historyIndexBucket).Cursor().First(); key != nil {
		lower(&all, epochMinuteIn(key), hourMinutes)
	}
	if key, value := t.bucket(historyEventsBucket).Cursor().First(); key != nil {
		lower(&all, epochMinuteOf(decodeHistoryEvent(key, value).To), hourMinutes)
	}
	return history.Horizon{All: all.timeOrZero(), Detail: detail.timeOrZero()}
}

// summedUpTo is the time before which a table of minutes is also in its table of hours.
func (t *historyTx) summedUpTo(minutes countTable) epochMinute {
	return rolledUpTo(t.bucket(countTable{minutes.set, hourMinutes}.bucketName()))
}

// Prune implements history.Store.
func (h *History) Prune(ctx context.Context, horizon history.Horizon) error {
	all, detail := epochMinuteOf(horizon.All), epochMinuteOf(horizon.Detail)
	budget := pruneStepBytes
	_, err := h.update(ctx, func(t *historyTx) error {
		t.header.PrunedAll, t.header.PrunedDetail = max(t.header.PrunedAll, all), max(t.header.PrunedDetail, detail)
		_, indexErr := deleteBefore(t.bucket(historyIndexBucket), all.key(), &budget)
		_, episodesErr := deleteBefore(t.bucket(historyEpisodesBucket), episodeKey(history.FirstEpisodeID(all.time())), &budget)
		return errors.Join(indexErr, episodesErr, t.pruneCounts(all, detail, &budget), t.pruneEvents(all))
	})
	if err != nil || budget <= 0 {
		return err
	}
	// Names go in a transaction of their own, once it is certain that no row needs them.
	unused := h.names.forget(all, pruneStepNames)
	if len(unused) == 0 {
		return nil
	}
	_, err = h.update(ctx, func(t *historyTx) (err error) {
		bucket := t.bucket(historyNamesBucket)
		for _, number := range unused {
			err = errors.Join(err, bucket.Delete(historyNameKey(number)))
		}
		return err
	})
	return err
}

func (t *historyTx) pruneCounts(all, detail epochMinute, budget *int) error {
	for table := range countTables {
		before := all.floor(table.grain)
		if table.detail() {
			before = max(before, min(detail, t.summedUpTo(table)))
		}
		freed, err := deleteBefore(t.bucket(table.bucketName()), before.key(), budget)
		if err != nil {
			return err
		}
		if table.detail() {
			t.header.DetailBytes -= int64(freed)
		}
	}
	return nil
}

func (t *historyTx) pruneEvents(before epochMinute) error {
	events, err := t.Events(history.Range{To: before.time()})
	bucket := t.bucket(historyEventsBucket)
	for _, event := range events {
		if event.To.Before(before.time()) {
			err = errors.Join(err, bucket.Delete(historyEventKey(event.ID)))
		}
	}
	return err
}
