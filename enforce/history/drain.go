package history

import (
	"maps"
	"slices"
	"time"
)

// depth says whether a drain takes the spenders of the minute that is still running. Each time it
// does, their list starts again, so it is done only when they are asked for.
type depth bool

const (
	drainCounts   depth = false
	drainSpenders depth = true
)

// drainLocked moves what the shards hold into the backlog, holding a shard for one stream at a
// time. It reports whether any stream was left to be drained when its minute is over.
func (r *Recorder) drainLocked(now time.Time, how depth) (left bool) {
	var taken drained
	for i := range r.shards {
		sh := &r.shards[i]
		sh.mu.Lock()
		taken.streams = append(taken.streams[:0], sh.dirty...)
		clear(sh.dirty)
		sh.dirty = sh.dirty[:0]
		lost := sh.lost
		sh.lost = Range{}
		sh.mu.Unlock()

		if !lost.empty() {
			r.backlog.lose(lost)
		}
		for _, s := range taken.streams {
			left = sh.drainStream(s, now, how, &taken) || left
			taken.moveTo(&r.backlog, s)
		}
		sh.makeRoom(now)
	}
	return left
}

// drained carries a stream's contents out from under its shard's lock.
type drained struct {
	streams       []*stream
	cells         []cell
	seen, unseens []*Episode
}

func (sh *shard) drainStream(s *stream, now time.Time, how depth, taken *drained) (left bool) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if s.spending.notable && (how == drainSpenders || s.spending.minute != now.UnixMilli()/minuteMillis) {
		sh.settleSpending(s)
	}
	taken.cells = append(taken.cells, s.cells...)
	sh.cells -= len(s.cells)
	if s.cells = s.cells[:0]; cap(s.cells) > 4*TopSize {
		s.cells = nil
	}
	for _, e := range s.episodes {
		switch {
		case !e.drained:
			taken.unseens = append(taken.unseens, e.snapshot(s))
		case e.dirty:
			taken.seen = append(taken.seen, e.snapshot(s))
		}
		e.dirty, e.drained = false, true
	}
	sh.closeEpisodes(s, s.lastMillis-quietGap.Milliseconds())
	if s.dirty = s.spending.notable; s.dirty {
		sh.dirty = append(sh.dirty, s)
	} else if sh.crowd.present && !s.repeated && len(s.episodes) == 0 && !s.fullest.near() && sh.streams[s.key] == s {
		delete(sh.streams, s.key)
		sh.crowd.passed++
	}
	return s.dirty
}

// crowd is more callers in a minute than a shard can remember for that long. While there is one, a
// stream with one unremarkable request is forgotten as it is drained, and not a few seconds later:
// in between, the collector would scan them all many times.
type crowd struct {
	present bool
	// passed counts the streams forgotten so, until the minute that ends at review.
	passed int
	review time.Time
}

func (d *drained) moveTo(b *backlog, s *stream) {
	for _, c := range d.cells {
		key := CountKey{
			Start: time.Unix(c.minute*60, 0).UTC(), Tenant: s.tenant, Class: s.class, Kind: c.kind, Code: c.code, Spender: c.spender,
		}
		b.addCount(Count{CountKey: key, Requests: c.requests, Units: c.units})
	}
	for _, e := range d.unseens {
		b.addEpisode(e, true)
	}
	for _, e := range d.seen {
		b.addEpisode(e, false)
	}
	d.cells, d.seen, d.unseens = d.cells[:0], d.seen[:0], d.unseens[:0]
}

func (sh *shard) closeEpisodes(s *stream, beforeMillis int64) {
	open := len(s.episodes)
	s.episodes = slices.DeleteFunc(s.episodes, func(e *openEpisode) bool { return !e.dirty && e.touchedMillis < beforeMillis })
	sh.episodes -= open - len(s.episodes)
}

// makeRoom keeps half of a shard free by forgetting ever more recent streams. That loses no
// count: a caller who comes back opens a new episode.
func (sh *shard) makeRoom(now time.Time) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if sh.crowd.present && !now.Before(sh.crowd.review) {
		sh.crowd = crowd{present: sh.crowd.passed > shardStreams/2, review: now.Add(time.Minute)}
	}
	for tier, before := range [...]int64{now.Add(-time.Minute).UnixMilli(), now.Add(-2 * time.Second).UnixMilli(), 1 << 62} {
		if len(sh.streams) <= shardStreams/2 && sh.episodes <= shardEpisodes/2 {
			return
		}
		if tier > 0 && len(sh.streams) > shardStreams/2 && !sh.crowd.present {
			sh.crowd = crowd{present: true, review: now.Add(time.Minute)}
		}
		sh.forgetLocked(before)
	}
}

// forgetLocked frees what has been drained and has had no request since the given time.
func (sh *shard) forgetLocked(beforeMillis int64) {
	maps.DeleteFunc(sh.streams, func(_ uint64, s *stream) bool {
		sh.closeEpisodes(s, beforeMillis)
		if s.lastMillis >= beforeMillis {
			return false
		}
		// The stream stays among the dirty, so the next drain still finds these spenders.
		sh.settleSpending(s)
		return len(s.episodes) == 0
	})
}
