package history

import (
	"context"
	"math/bits"
	"strconv"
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
	// refusedCode is the Code of a route's refusals. That of its other counts is a bucket's number.
	refusedCode enforce.Reason = "refused"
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

	// mu is held to add a route or an hour, and guards the field after it.
	mu sync.Mutex
	// swept is the hour in which idle routes were last dropped.
	swept int64
}

// routeDay is a ring of hours. Those in which the route was not called take no memory.
type routeDay [routeHours]atomic.Pointer[routeHour]

// routeHour counts since the last drain.
type routeHour struct {
	number    int64
	dirty     atomic.Bool
	refused   atomic.Uint32
	latencies [latencyBuckets]atomic.Uint32
}

func newRouteTable() *routeTable {
	return &routeTable{routes: xsync.NewMap[RouteKey, *routeDay]()}
}

func hourNumber(at time.Time) int64 { return max(at.Unix(), 0) / 3600 }

// Routed counts a request under its route. took is how long an admitted one lasted.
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
	} else {
		hour.latencies[latencyBucket(took)].Add(1)
	}
	if !hour.dirty.Load() {
		hour.dirty.Store(true)
	}
}

// open returns a route's hour, or nil if there is no room for the route or the hour is long past.
func (t *routeTable) open(key RouteKey, now time.Time) *routeHour {
	number := hourNumber(now)
	t.mu.Lock()
	defer t.mu.Unlock()
	if number > t.swept {
		t.swept = number
		t.routes.DeleteMatching(func(_ RouteKey, day *routeDay) (drop, stop bool) {
			return day.idle(number), false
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
	slot := &day[number%routeHours]
	switch hour := slot.Load(); {
	case hour == nil || hour.number < number:
		slot.Store(&routeHour{number: number})
	case hour.number > number:
		return nil
	}
	return slot.Load()
}

// idle reports whether the route was not called in the day that ends with an hour.
func (day *routeDay) idle(last int64) bool {
	for i := range day {
		if hour := day[i].Load(); hour != nil && hour.number > last-routeHours {
			return false
		}
	}
	return true
}

// drainRoutes moves the table's counts into the backlog, for as long as that has room to spare.
func (r *Recorder) drainRoutes() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, day := range r.routed.routes.All() {
		if r.backlog.halfFull() {
			return
		}
		for i := range day {
			if hour := day[i].Load(); hour != nil && hour.dirty.Swap(false) {
				hour.moveTo(&r.backlog, key)
			}
		}
	}
}

func (h *routeHour) moveTo(b *backlog, route RouteKey) {
	key := CountKey{Start: time.Unix(h.number*3600, 0).UTC(), Tenant: route.Route, Class: route.Class, Kind: Served}
	move := func(counter *atomic.Uint32, code enforce.Reason) {
		if requests := int64(counter.Swap(0)); requests > 0 {
			key.Code = code
			b.addCount(Count{CountKey: key, Requests: requests, Units: requests})
		}
	}
	move(&h.refused, refusedCode)
	for bucket := range h.latencies {
		move(&h.latencies[bucket], enforce.Reason(strconv.Itoa(bucket)))
	}
}

// RoutesServed is what Routed has counted, on every replica, in this hour and the 23 before it.
type RoutesServed struct {
	Routes map[RouteKey]*RouteTraffic
	// Since begins the first of those hours that had a request, or else this one.
	Since time.Time
}

// RouteTraffic returns the last day's traffic by route.
func (r *Recorder) RouteTraffic(ctx context.Context) (RoutesServed, error) {
	r.drainRoutes()
	return query(ctx, r, drainCounts, func(v *view) (RoutesServed, error) {
		hour := v.now.Truncate(time.Hour).UTC()
		served := RoutesServed{Routes: map[RouteKey]*RouteTraffic{}, Since: hour}
		span := Range{From: hour.Add((1 - routeHours) * time.Hour), To: hour.Add(time.Hour)}
		var key RouteKey
		var traffic *RouteTraffic
		err := v.counts(CountQuery{Set: Routes, Range: span, Coarsest: time.Hour}, func(c *Count) {
			if next := (RouteKey{c.Class, c.Tenant}); traffic == nil || next != key {
				if key, traffic = next, served.Routes[next]; traffic == nil {
					traffic = new(RouteTraffic)
					served.Routes[key] = traffic
				}
			}
			served.Since = earlier(served.Since, c.Start)
			if c.Code == refusedCode {
				traffic.Refused += c.Requests
				return
			}
			bucket, _ := strconv.Atoi(string(c.Code)) // It is as moveTo wrote it.
			traffic.Admitted += c.Requests
			traffic.latencies[bucket] += c.Requests
		})
		return served, err
	})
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

// OfRefusals reports whether a count of Routes is of refused requests.
func (k *CountKey) OfRefusals() bool { return k.Code == refusedCode }
