package history

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/places"
)

// A backlog that is at one of its bounds drops what is new to it, and marks the time as lost.
const (
	backlogEpisodes = 150_000
	backlogCounts   = 500_000
	backlogEvents   = 10_000
)

// backlog is what has left the shards and is not yet in a batch.
type backlog struct {
	episodes map[EpisodeID]*Episode
	// unseen lists the episodes of which the store has no version, and which ids already name.
	unseen []EpisodeID
	counts []Count
	places places.Index
	seed   maphash.Seed
	events map[uint64]Event
	// summaries has those that changed. If it is not nil, a batch is due even with nothing in it.
	summaries map[string][]byte
	replica   string
	// lastEvent is the id last given to an event.
	lastEvent uint64
	// overflow is the latest gap, which grows while losses go on.
	overflow Event
}

func newBacklog(run uint64, replica string) backlog {
	return backlog{
		episodes: map[EpisodeID]*Episode{}, seed: maphash.MakeSeed(), events: map[uint64]Event{},
		replica: replica, lastEvent: GapID(run),
	}
}

func (b *backlog) empty() bool {
	return len(b.episodes)+len(b.counts)+len(b.events) == 0 && b.summaries == nil
}

func (b *backlog) halfFull() bool {
	return len(b.episodes) > backlogEpisodes/2 || len(b.counts) > backlogCounts/2
}

// crowded calls for a write well short of the bounds, which are for a store that fails.
func (b *backlog) crowded() bool { return b.halfFull() || len(b.counts) > backlogCounts/5 }

func (b *backlog) addEpisode(e *Episode, unseen bool) {
	if len(b.episodes) >= backlogEpisodes && b.episodes[e.ID] == nil {
		b.lose(minuteAt(e.First).including(minuteAt(e.Last)))
		return
	}
	b.episodes[e.ID] = e
	if unseen {
		b.unseen = append(b.unseen, e.ID)
	}
}

func (b *backlog) addCount(c Count) {
	hash := maphash.Comparable(b.seed, c.CountKey)
	switch place, ok := b.places.Find(hash, func(place uint32) bool { return b.counts[place].CountKey == c.CountKey }); {
	case ok:
		b.counts[place].Requests += c.Requests
		b.counts[place].Units += c.Units
	case len(b.counts) < backlogCounts:
		b.places.Add(hash, uint32(len(b.counts)))
		if len(b.counts) == cap(b.counts) {
			b.counts = slices.Grow(b.counts, len(b.counts)) // append would add only a quarter.
		}
		b.counts = append(b.counts, c)
	case !c.In(Spenders):
		b.lose(minuteAt(c.Start))
	}
}

func (b *backlog) newEvent(kind EventKind, span Range) Event {
	b.lastEvent++
	return newEvent(b.lastEvent, kind, b.replica, span)
}

func (b *backlog) note(kind EventKind, span Range) {
	if len(b.events) >= backlogEvents {
		b.lose(minuteAt(span.From))
		return
	}
	event := b.newEvent(kind, span)
	b.events[event.ID] = event
}

// lose marks whole minutes as a gap.
func (b *backlog) lose(span Range) {
	_, unwritten := b.events[b.overflow.ID]
	adjoins := !span.From.After(b.overflow.To) && !span.To.Before(b.overflow.From)
	if unwritten || adjoins {
		b.overflow.Range = b.overflow.including(span)
	} else {
		b.overflow = b.newEvent(Overflowed, span)
	}
	b.events[b.overflow.ID] = b.overflow
}

// takeAll empties the backlog into a batch.
func (b *backlog) takeAll() *Batch {
	batch := &Batch{Episodes: slices.Collect(maps.Values(b.episodes)), Counts: b.counts, Events: b.takeEvents(), Summaries: b.summaries}
	b.episodes, b.unseen, b.summaries = map[EpisodeID]*Episode{}, nil, nil
	b.counts, b.places = nil, places.Index{}
	return batch
}

// takeUnseen takes only what a store can append: new episodes, and events.
func (b *backlog) takeUnseen() *Batch {
	batch := &Batch{Events: b.takeEvents()}
	for _, id := range b.unseen {
		batch.Episodes = append(batch.Episodes, b.episodes[id])
		delete(b.episodes, id)
	}
	b.unseen = nil
	return batch
}

func (b *backlog) takeEvents() []Event {
	events := slices.Collect(maps.Values(b.events))
	clear(b.events)
	return events
}
