package blocks

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/varint"
)

// A run's mark lies under a letter and its number. An ended one is kept as long as its rows, since
// a run that was taken for dead may still retry a batch.
const (
	endedRun   = 'e'
	runningRun = 'r'
)

// endedSummaries is how many ended runs keep their summary of a topic.
const endedSummaries = 32

func runKey(running bool, run uint64) []byte {
	if running {
		return binary.BigEndian.AppendUint64([]byte{runningRun}, run)
	}
	return binary.BigEndian.AppendUint64([]byte{endedRun}, run)
}

func (t *transaction) putMark(mark history.Mark) {
	value := varint.Append(nil, int64(mark.Batch), mark.Complete.UnixMilli())
	t.Put(runsShelf, runKey(mark.Running, mark.Run), varint.AppendText(varint.AppendText(value, mark.Name), mark.Replica))
	t.Delete(runsShelf, runKey(!mark.Running, mark.Run))
}

func decodeMark(key, value []byte) history.Mark {
	r := decoder{data: value}
	return history.Mark{
		Run: binary.BigEndian.Uint64(key[1:]), Running: key[0] == runningRun,
		Batch: uint64(r.signed()), Complete: time.UnixMilli(r.signed()).UTC(), Name: r.text(), Replica: r.text(),
	}
}

func (t *transaction) mark(run uint64) (mark history.Mark, found bool) {
	keys := [][]byte{runKey(true, run), runKey(false, run)}
	for i, value := range t.Get(runsShelf, keys...) {
		if value != nil {
			return decodeMark(keys[i], value), true
		}
	}
	return history.Mark{}, false
}

func (t *transaction) marks(letter byte) (marks []history.Mark) {
	for _, e := range t.all(Span{Shelf: runsShelf, From: []byte{letter}, To: []byte{letter + 1}}) {
		marks = append(marks, decodeMark(e.key, e.value))
	}
	return marks
}

func placeOf(marks []history.Mark, run uint64) (place int, found bool) {
	place = slices.IndexFunc(marks, func(mark history.Mark) bool { return mark.Run == run })
	return place, place >= 0
}

// State implements history.Reader.
func (t *transaction) State(run uint64) (history.State, error) {
	state := history.State{
		Running: t.marks(runningRun),
		Pruned:  history.Horizon{All: t.header.PrunedAll.timeOrZero(), Detail: t.header.PrunedDetail.timeOrZero()},
	}
	if place, running := placeOf(state.Running, run); running {
		state.Batch = state.Running[place].Batch
	} else if ended, found := t.mark(run); found {
		state.Batch = ended.Batch
	}
	return state, t.Err()
}

// Join implements history.Store.
func (h *History) Join(ctx context.Context, mark history.Mark) (run uint64, err error) {
	_, err = h.update(ctx, func(t *transaction) error {
		running := t.marks(runningRun)
		switch {
		case t.header.Loading:
			return ErrHalfLoaded
		case len(running) >= history.Seats:
			return fmt.Errorf("%d replicas already share this history, which is the most: stop one", len(running))
		}
		taken := func(other history.Mark) bool { return history.Seat(other.Run) == history.Seat(mark.Run) }
		for mark.Run = t.header.LastRun + 1; slices.ContainsFunc(running, taken); {
			mark.Run++
		}
		t.header.LastRun = mark.Run
		t.pruneSummaries(running, 0)
		t.putMark(mark)
		return nil
	})
	return mark.Run, err
}

// Abandon implements history.Store.
func (h *History) Abandon(ctx context.Context, mark history.Mark, gap history.Event) error {
	_, err := h.update(ctx, func(t *transaction) error {
		if stored, _ := t.mark(mark.Run); !stored.Running || stored.Batch != mark.Batch {
			return errNothingWritten
		}
		mark.Running = false
		if t.putMark(mark); gap.Kind != "" {
			t.putEvents(gap)
		}
		return nil
	})
	return err
}

// A summary lies under its topic, a zero and its run. Its value begins with its minute.

func (t *transaction) putSummaries(batch *history.Batch) {
	for topic, summary := range batch.Summaries {
		key := binary.BigEndian.AppendUint64(append([]byte(topic), 0), batch.Mark.Run)
		t.Put(summariesShelf, key, append(epochMinuteOf(batch.Mark.Complete).key(), summary...))
	}
}

func decodeSummary(e entry) (topic string, s history.Summary) {
	name, run, _ := bytes.Cut(e.key, []byte{0})
	return string(name), history.Summary{Run: binary.BigEndian.Uint64(run), At: epochMinuteIn(e.value).time(), JSON: e.value[4:]}
}

// Summaries implements history.Reader.
func (t *transaction) Summaries(topic string) (summaries []history.Summary, err error) {
	for _, e := range t.all(Span{Shelf: summariesShelf, From: append([]byte(topic), 0), To: append([]byte(topic), 1)}) {
		_, summary := decodeSummary(e)
		summaries = append(summaries, summary)
	}
	return summaries, t.Err()
}

// pruneSummaries deletes those of ended runs that are too many, or older than the given time.
func (t *transaction) pruneSummaries(running []history.Mark, before epochMinute) {
	ended := map[string]int{}
	for _, e := range slices.Backward(t.all(Span{Shelf: summariesShelf})) {
		topic, summary := decodeSummary(e)
		if _, isRunning := placeOf(running, summary.Run); isRunning {
			continue
		}
		if ended[topic]++; ended[topic] > endedSummaries || summary.At.Before(before.time()) {
			t.Delete(summariesShelf, e.key)
		}
	}
}

// pruneRuns spares a week's marks whatever the size cap takes.
func (t *transaction) pruneRuns(before epochMinute) {
	t.pruneSummaries(t.marks(runningRun), before)
	for _, mark := range t.marks(endedRun) {
		if epochMinuteOf(mark.Complete)+weekMinutes < before {
			t.Delete(runsShelf, runKey(false, mark.Run))
		}
	}
}
