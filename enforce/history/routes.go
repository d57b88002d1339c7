package history

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/falaj-gateway/falaj/enforce"
)

const (
	routeHours = 24
	// mostRoutes bounds the table. When it is full of routes called within routeHours, a new one
	// is not counted.
	mostRoutes = 20_000
	// Latencies fall in four buckets for each doubling, from latencyUnit to about two minutes.
	latencyUnit    = 250 * time.Microsecond
	latencyBuckets = 72
)

// RouteKey names a route in a class. Route is empty for the requests that match none.
type RouteKey struct{ Class, Route string }

// RouteTraffic is what a route has served.
type RouteTraffic struct {
	Admitted, Refused int64
	latencies         [latencyBuckets]int64
}

type routeTable struct {
	routes *xsync.Map[RouteKey, *routeDay]

	// mu is held to add a route or an hour, and guards the fields after it.
	mu sync.Mutex
	// since is the start, or the earliest request if that is dated before it.
	since time.Time
	// swept is the hour in which idle routes were last dropped.
	swept int64
}

// routeDay is a ring of hours. Those in which the route was not called take no memory.
type routeDay [routeHours]atomic.Pointer[routeHour]

type routeHour struct {
	number    int64
	refused   atomic.Uint32
	latencies [latencyBuckets]atomic.Uint32
}

func newRouteTable(now time.Time) *routeTable {
	return &routeTable{routes: xsync.NewMap[RouteKey, *routeDay](), since: now}
}

func hourNumber(at time.Time) int64 { return max(at.Unix(), 0) / 3600 }

// Routed counts a request under its route, in memory. took is how long an admitted one lasted.
// Only a route's first request in an hour allocates or takes a lock.
func (r *Recorder) Routed(now time.Time, d *enforce.Decision, took time.Duration) {
	key, number := RouteKey{d.Class, d.Route}, hourNumber(now)
	var hour *routeHour
	if day, known := r.routed.routes.Load(key); known {
		hour = day[number%routeHours].Load()
	}
	if hour == nil || hour.number != number {
		if hour = r.routed.open(key, now); hour == nil {
			return
		}
	}
	if took == 0 && d.Reason != enforce.Admitted {
		hour.refused.Add(1)
		return
	}
	hour.latencies[latencyBucket(took)].Add(1)
}

// open returns a route's hour, or nil if there is no room for the route or the hour is long past.
func (t *routeTable) open(key RouteKey, now time.Time) *routeHour {
	number := hourNumber(now)
	t.mu.Lock()
	defer t.mu.Unlock()
	if number > t.swept {
		t.swept = number
		t.routes.DeleteMatching(func(_ RouteKey, day *routeDay) (drop, stop bool) {
			return day.traffic(number) == RouteTraffic{}, false
		})
	}
	day, known := t.routes.Load(key)
	if !known {
		if t.routes.Size() >= mostRoutes {
			return nil
		}
		day = new(routeDay)
		t.routes.Store(key, day)
	}
	if now.Before(t.since) {
		t.since = now
	}
	slot := &day[number%routeHours]
	switch hour := slot.Load(); {
	case hour == nil || hour.number < number:
		slot.Store(&routeHour{number: number})
	case hour.number > number:
		return nil
	}
	return slot.Load()
}

// traffic adds up the day that ends with an hour.
func (day *routeDay) traffic(last int64) (sum RouteTraffic) {
	for i := range day {
		hour := day[i].Load()
		if hour == nil || hour.number <= last-routeHours {
			continue
		}
		sum.Refused += int64(hour.refused.Load())
		for bucket := range hour.latencies {
			count := int64(hour.latencies[bucket].Load())
			sum.latencies[bucket] += count
			sum.Admitted += count
		}
	}
	return sum
}

// RouteTraffic returns what Routed has counted in this hour and the 23 before it, and when that
// began: at the start, if that is more recent.
func (r *Recorder) RouteTraffic(now time.Time) (traffic map[RouteKey]*RouteTraffic, since time.Time) {
	number := hourNumber(now)
	traffic = map[RouteKey]*RouteTraffic{}
	for key, day := range r.routed.routes.All() {
		if sum := day.traffic(number); sum.Admitted+sum.Refused > 0 {
			traffic[key] = &sum
		}
	}
	r.routed.mu.Lock()
	defer r.routed.mu.Unlock()
	return traffic, later(r.routed.since, time.Unix((number-routeHours+1)*3600, 0)).UTC()
}

// Add counts other's requests too.
func (t *RouteTraffic) Add(other *RouteTraffic) {
	t.Admitted += other.Admitted
	t.Refused += other.Refused
	for bucket, count := range other.latencies {
		t.latencies[bucket] += count
	}
}

// Latency estimates the time within which that percentage of the admitted requests ended, to
// within an eighth of it or an eighth of a millisecond. It is zero if none was admitted.
func (t *RouteTraffic) Latency(percent int64) time.Duration {
	rank := (t.Admitted*percent + 99) / 100
	for bucket, count := range t.latencies {
		if rank -= count; count > 0 && rank <= 0 {
			return (bucketStart(bucket) + bucketStart(bucket+1)) / 2
		}
	}
	return 0
}

func latencyBucket(took time.Duration) int {
	units := uint64(max(took, 0) / latencyUnit)
	shift := max(bits.Len64(units)-3, 0)
	return min(shift*4+int(units>>shift), latencyBuckets-1)
}

func bucketStart(bucket int) time.Duration {
	shift := max(bucket/4-1, 0)
	return time.Duration(bucket-shift*4) << shift * latencyUnit
}
