package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go collects whenever the heap has doubled. A busy gateway with few tenants would then collect
// many times a second, and one with a million would hold twice their memory.
const (
	// A busy process is given room for collectEvery's garbage, while its whole heap fits in roomyBytes.
	collectEvery = 8 * time.Second
	roomyBytes   = 176 << 20
	// The room is never less than leastPercent of what is live, so that collecting costs each request
	// the same however many tenants there are. At mostPercent, Go lets any heap reach 64 MB.
	leastPercent, mostPercent = 25, 1600
)

// roomPercent is the GOGC for a heap, of which garbageBytes were made in the last cycle.
func roomPercent(liveBytes, garbageBytes uint64, cycle time.Duration) int {
	room := min(float64(garbageBytes)*collectEvery.Seconds()/max(cycle, time.Millisecond).Seconds(), roomyBytes-float64(liveBytes))
	return int(min(max(100*room/float64(max(liveBytes, 1)), leastPercent), mostPercent))
}

// paceCollector sets GOGC after each collection, unless the operator has. GOMEMLIMIT still holds.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	var allocated uint64
	var collected func(time.Time)
	collected = func(before time.Time) {
		metrics.Read(samples)
		debug.SetGCPercent(roomPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()-allocated, time.Since(before)))
		allocated = samples[1].Value.Uint64()
		runtime.AddCleanup(new(*int), collected, time.Now())
	}
	runtime.AddCleanup(new(*int), collected, time.Now())
}
