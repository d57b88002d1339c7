package history

import (
	"strconv"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// These tests fill the bounds directly: through a store it would take a million requests.

var boundsOrigin = time.Date(2027, 1, 4, 14, 0, 0, 0, time.UTC)

func TestFullBacklogMarksWhatItDrops(t *testing.T) {
	b := newBacklog(0, "")
	kept := Count{CountKey: CountKey{Start: boundsOrigin, Kind: Refused}, Requests: 1}
	b.addCount(kept)
	b.counts = append(b.counts, make([]Count, backlogCounts-1)...)
	for id := range EpisodeID(backlogEpisodes) {
		b.episodes[id] = &Episode{}
	}
	b.addCount(kept)
	b.addEpisode(&Episode{ID: 1, Count: 2}, false)
	if len(b.events) != 0 || b.counts[0].Requests != 2 || b.episodes[1].Count != 2 {
		t.Fatal("a full backlog must go on adding to what it holds")
	}

	kept.Start = boundsOrigin.Add(time.Minute)
	b.addCount(kept)
	b.addEpisode(&Episode{ID: backlogEpisodes, First: boundsOrigin.Add(time.Hour), Last: boundsOrigin.Add(time.Hour)}, true)
	want := Event{ID: 1, Kind: Overflowed, Range: Range{From: kept.Start, To: boundsOrigin.Add(61 * time.Minute)}}
	batch := b.takeAll()
	if len(batch.Counts) != backlogCounts || len(batch.Episodes) != backlogEpisodes || len(batch.Events) != 1 || batch.Events[0] != want {
		t.Fatalf("%d counts, %d episodes, events %+v", len(batch.Counts), len(batch.Episodes), batch.Events)
	}
}

func TestShardMakesRoomWithoutLosingCounts(t *testing.T) {
	r := &Recorder{backlog: newBacklog(0, "")}
	sh := &r.shards[0]
	sh.streams = map[uint64]*stream{}
	tenants := 0
	arrive := func(count int) {
		for range count {
			tenants++
			d := &enforce.Decision{Tenant: strconv.Itoa(tenants)}
			// Neighbours share a hash, so they collide.
			if s := r.streamFor(sh, uint64(tenants/2*2), boundsOrigin.UnixMilli(), d); s != nil {
				sh.count(s, boundsOrigin.UnixMilli(), Admitted, enforce.Admitted, d)
			}
		}
		r.drainLocked(boundsOrigin, drainCounts)
	}
	for range 5 {
		arrive(shardStreams / 2)
	}
	if len(r.backlog.counts) != tenants || len(r.backlog.events) != 0 || sh.cells != 0 {
		t.Fatalf("%d of %d tenants counted, events %v", len(r.backlog.counts), tenants, r.backlog.events)
	}
	arrive(shardStreams + 1)
	if gap := r.backlog.events[1]; gap.Kind != Overflowed || gap.Range != minuteAt(boundsOrigin) {
		t.Fatalf("too many at once left the events %v", r.backlog.events)
	}
}

func TestACrowdIsForgottenAsItIsDrainedUntilItHasGone(t *testing.T) {
	r := &Recorder{backlog: newBacklog(0, "")}
	sh, now, requests := &r.shards[0], boundsOrigin, int64(0)
	sh.streams = map[uint64]*stream{}
	arrive := func(tenants ...int) (remembered int) {
		for _, tenant := range tenants {
			d := &enforce.Decision{Tenant: strconv.Itoa(tenant)}
			sh.count(r.streamFor(sh, uint64(tenant), now.UnixMilli(), d), now.UnixMilli(), Admitted, enforce.Admitted, d)
			requests++
		}
		r.drainLocked(now, drainCounts)
		return len(sh.streams)
	}
	var many []int
	for tenant := range shardStreams/2 + 1 {
		many = append(many, 100+tenant)
	}
	arrive(many...)
	if remembered := arrive(1, 2, 2); remembered != 1 || sh.streams[2] == nil {
		t.Errorf("in a crowd, %d streams are remembered; want only the one that came twice", remembered)
	}
	now = now.Add(time.Minute)
	arrive()
	if remembered := arrive(3); remembered != 2 {
		t.Errorf("after the crowd, %d streams are remembered; want 2", remembered)
	}
	for _, c := range r.backlog.counts {
		requests -= c.Requests
	}
	if requests != 0 {
		t.Errorf("%d requests were not counted", requests)
	}
}
