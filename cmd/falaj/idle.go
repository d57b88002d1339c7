package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go collects only as it allocates, so a gateway that falls quiet would hold the garbage of its
// start or its last rush for minutes.
const (
	// The process is quiet if it allocates less than quietBytes in quietFor: some dozens of requests.
	quietFor   = 4 * time.Second
	quietBytes = 256 << 10
	// worthBytes is the least garbage for which a quiet process collects.
	worthBytes = 4 << 20
)

// lull tells, from the bytes allocated so far, when to give memory back.
type lull struct{ seen, freed uint64 }

func (l *lull) begun(allocated uint64) bool {
	begun := allocated-l.seen < quietBytes && allocated-l.freed >= worthBytes
	if l.seen = allocated; begun {
		l.freed = allocated
	}
	return begun
}

// shrinkWhenQuiet runs until ctx ends.
func shrinkWhenQuiet(ctx context.Context) {
	allocated, watch := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}, lull{}
	for tick := time.Tick(quietFor); ; {
		if metrics.Read(allocated); watch.begun(allocated[0].Value.Uint64()) {
			runtime.GC() // What pools hold outlives one collection.
			debug.FreeOSMemory()
			unmapProgram()
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
