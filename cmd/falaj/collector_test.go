package main

import (
	"context"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
)

func TestTheCollectorsRoomFollowsTheLoad(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		name          string
		live, garbage uint64
		cycle         time.Duration
		percent       int
	}{
		{"idle", 8 * mb, mb, 2 * time.Minute, 25},
		{"steady", 16 * mb, 64 * mb, 16 * time.Second, 200},
		{"flat out", 16 * mb, 16 * mb, 50 * time.Millisecond, 1000},
		{"flat out with more tenants", 88 * mb, 64 * mb, time.Second, 100},
		{"flat out with a million tenants", 320 * mb, 128 * mb, time.Second, 25},
		{"at the start", 0, 4 * mb, 0, 1600},
	} {
		if got := roomPercent(c.live, c.garbage, c.cycle); got != c.percent {
			t.Errorf("%s: GOGC=%d, want %d", c.name, got, c.percent)
		}
	}
}

func TestAHeapThatLeapsLosesItsRoomWithNoWordFromTheRuntime(t *testing.T) {
	const mb = 1 << 20
	clock, readings, percents := clockwork.NewFakeClock(), make(chan heapReading, 1), make(chan int, 1)
	p := &pacer{clock: clock, lastAt: clock.Now(), read: func() heapReading { return <-readings }, setPercent: func(percent int) int {
		percents <- percent
		return 0
	}}
	small := heapReading{collections: 1, liveBytes: 4 * mb, allocatedBytes: 8 * mb}
	readings <- small
	if p.adjust(); <-percents != mostPercent {
		t.Fatal("a small, busy heap was not given the most room")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, heap := range []heapReading{small, {collections: 2, liveBytes: 160 * mb, allocatedBytes: 300 * mb}} {
		if err := clock.BlockUntilContext(ctx, 1); err != nil {
			t.Fatal("the pacer does not look again")
		}
		readings <- heap
		clock.Advance(lookEvery)
	}
	if got := <-percents; got != leastPercent {
		t.Errorf("GOGC=%d after the leap", got)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.looking {
		t.Error("it goes on looking, which wakes an idle process")
	}
}
