package main

import (
	"testing"
	"time"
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
