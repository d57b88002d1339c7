package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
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
	defaultPercent            = 100
	// lookEvery is short enough that a flood allocates only tens of MB in it.
	lookEvery = 100 * time.Millisecond
)

// roomPercent is the GOGC for a heap, of which garbageBytes were made in the last cycle.
func roomPercent(liveBytes, garbageBytes uint64, cycle time.Duration) int {
	room := min(float64(garbageBytes)*collectEvery.Seconds()/max(cycle, time.Millisecond).Seconds(), roomyBytes-float64(liveBytes))
	return int(min(max(100*room/float64(max(liveBytes, 1)), leastPercent), mostPercent))
}

// heapReading is what the latest collection found, and all that has ever been allocated.
type heapReading struct{ collections, liveBytes, allocatedBytes uint64 }

func readHeap() heapReading {
	samples := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return heapReading{samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()}
}

// pacer sets GOGC once after each collection. Until it has, the last percentage multiplies the new
// live heap, and a flood can put off the runtime's word of a collection for seconds. So while the
// percentage is above Go's own, it also looks for itself.
type pacer struct {
	clock      clockwork.Clock
	read       func() heapReading
	setPercent func(int) int

	mu      sync.Mutex
	last    heapReading
	lastAt  time.Time
	percent int
	looking bool
}

func (p *pacer) adjust() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if heap := p.read(); heap.collections != p.last.collections {
		p.percent = roomPercent(heap.liveBytes, heap.allocatedBytes-p.last.allocatedBytes, p.clock.Since(p.lastAt))
		p.setPercent(p.percent)
		p.last, p.lastAt = heap, p.clock.Now()
	}
	if p.percent > defaultPercent && !p.looking {
		p.looking = true
		p.clock.AfterFunc(lookEvery, p.look)
	}
}

func (p *pacer) look() {
	p.mu.Lock()
	p.looking = false
	p.mu.Unlock()
	p.adjust()
}

// paceCollector does nothing if the operator has set GOGC. GOMEMLIMIT still holds.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	var collected func(*pacer)
	collected = func(p *pacer) {
		p.adjust()
		runtime.AddCleanup(new(*int), collected, p)
	}
	runtime.AddCleanup(new(*int), collected, &pacer{clock: clockwork.NewRealClock(), read: readHeap, setPercent: debug.SetGCPercent, lastAt: time.Now()})
}
