package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

const day = 24 * time.Hour

// view is one snapshot of the store together with everything that it does not hold yet.
type view struct {
	stored State
	reader Reader
	run    uint64
	// unwritten episodes and events replace the stored ones of the same id; counts add to them.
	unwrittenEpisodes map[EpisodeID]*Episode
	unwrittenCounts   []Count
	unwrittenEvents   map[uint64]Event
	now, horizon      time.Time
}

// errOvertaken means that a batch left memory after the snapshot was taken, and is in neither.
var errOvertaken = errors.New("history was written during a query")

// query runs ask on a view.
func query[Answer any](ctx context.Context, r *Recorder, how depth, ask func(*view) (Answer, error)) (Answer, error) {
	for {
		confirmed := r.confirmed.Load()
		answer, err := read(ctx, r.store, func(reader Reader) (none Answer, err error) {
			v, err := r.viewOver(reader, confirmed, how)
			if err != nil {
				return none, err
			}
			return ask(v)
		})
		if !errors.Is(err, errOvertaken) {
			return answer, err
		}
	}
}

func read[Answer any](ctx context.Context, store Store, ask func(Reader) (Answer, error)) (answer Answer, err error) {
	err = store.View(ctx, func(reader Reader) error {
		answer, err = ask(reader)
		return err
	})
	return answer, err
}

// viewOver adds memory to a snapshot, before which the given batch was the last to be confirmed.
// The stored batch number says whether one in flight has landed.
func (r *Recorder) viewOver(reader Reader, confirmed uint64, how depth) (v *view, err error) {
	now := r.clock.Now()
	v = &view{
		reader: reader, run: r.number, now: now, horizon: r.horizon(now),
		unwrittenEpisodes: map[EpisodeID]*Episode{}, unwrittenEvents: map[uint64]Event{},
	}
	if v.stored, err = reader.State(r.number); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.confirmed.Load() > max(confirmed, v.stored.Batch) {
		return nil, errOvertaken
	}
	r.drainLocked(now, how)
	if batch := r.writing; batch != nil && batch.Mark.Batch > v.stored.Batch {
		v.include(batch)
	}
	maps.Copy(v.unwrittenEpisodes, r.backlog.episodes)
	maps.Copy(v.unwrittenEvents, r.backlog.events)
	v.unwrittenCounts = append(v.unwrittenCounts, r.backlog.counts...)
	return v, nil
}

func (v *view) include(batch *Batch) {
	for _, e := range batch.Episodes {
		v.unwrittenEpisodes[e.ID] = e
	}
	for _, event := range batch.Events {
		v.unwrittenEvents[event.ID] = event
	}
	v.unwrittenCounts = append(v.unwrittenCounts, batch.Counts...)
}

// resolve fills in a range's ends and confines it to whole minutes within retention. A range
// that lies wholly outside comes back empty.
func (v *view) resolve(span Range) Range {
	if span.To.IsZero() {
		span.To = minuteAt(v.now).To
	}
	if span.empty() {
		return Range{From: v.horizon, To: v.horizon}
	}
	// A clock that was set back leaves records in the future, but not in the far future.
	end := v.now.Add(366 * day)
	confine := func(t time.Time) time.Time { return earlier(later(t, v.horizon), end) }
	return Range{From: confine(span.From), To: confine(span.To)}.widened(time.Minute)
}

func (v *view) episode(id EpisodeID) (*Episode, error) {
	if e := v.unwrittenEpisodes[id]; e != nil {
		return e, nil
	}
	return v.reader.Episode(id)
}

// episodes returns up to limit episodes with ids below before, highest first.
func (v *view) episodes(filter *Filter, before EpisodeID, limit int) ([]*Episode, error) {
	var found []*Episode
	asked := *filter
	asked.Wanted = limit
	err := v.reader.Episodes(&asked, before, func(e *Episode) bool {
		if v.unwrittenEpisodes[e.ID] == nil {
			found = append(found, e)
		}
		return len(found) < limit
	})
	for id, e := range v.unwrittenEpisodes {
		if id < before && filter.Matches(e) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b *Episode) int { return cmp.Compare(b.ID, a.ID) })
	return found[:min(len(found), limit)], err
}

const anyEpisode = ^EpisodeID(0)

// hourly reports whether some of the range is too old for a detailed set's minutes.
func (v *view) hourly(span Range) bool { return span.From.Before(v.stored.Pruned.Detail) }

// covered widens to the hour each end of the range for which a detailed set has no minutes.
func (v *view) covered(span Range) Range {
	hours := span.widened(time.Hour)
	if v.hourly(span) && !span.empty() {
		span.From = hours.From
		if span.To.Before(v.stored.Pruned.Detail) {
			span.To = hours.To
		}
	}
	return span
}

// counts visits the stored rows, oldest first, and then the unwritten ones. Only a query that takes
// hours is widened to them.
func (v *view) counts(q CountQuery, visit func(*Count)) error {
	if q.Set.Detailed() && q.Coarsest >= time.Hour {
		q.Range = v.covered(q.Range)
	}
	err := v.reader.Counts(q, visit)
	v.unwritten(q, visit)
	return err
}

func (v *view) unwritten(q CountQuery, visit func(*Count)) {
	for i := range v.unwrittenCounts {
		if c := &v.unwrittenCounts[i]; q.matches(c) {
			visit(c)
		}
	}
}

// traffic visits the admissions and refusals of the query's tenant, or of the whole deployment.
func (v *view) traffic(q CountQuery, visit func(*Count)) error {
	if !q.OneTenant {
		q.Set = Deployment
		return v.counts(q, visit)
	}
	q.Set = Admissions
	if err := v.counts(q, visit); err != nil {
		return err
	}
	q.Set = Refusals
	return v.counts(q, visit)
}

func (v *view) events(span Range) ([]Event, error) {
	if span.empty() {
		return nil, nil
	}
	events, err := v.reader.Events(span)
	events = slices.DeleteFunc(events, func(e Event) bool { return v.unwrittenEvents[e.ID].ID != 0 })
	events = slices.AppendSeq(events, maps.Values(v.unwrittenEvents))
	if pruned := v.stored.Pruned.All; pruned.After(v.horizon) {
		events = append(events, Event{Kind: Trimmed, Range: Range{From: v.horizon, To: pruned}})
	}
	events = slices.DeleteFunc(events, func(e Event) bool { return !e.Touches(span) })
	slices.SortFunc(events, func(a, b Event) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.ID, b.ID)) })
	return events, err
}

func (v *view) gaps(span Range) ([]Event, error) {
	events, err := v.events(span)
	return slices.DeleteFunc(events, func(e Event) bool { return !e.Gap() }), err
}
