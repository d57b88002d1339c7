package history

import (
	"strconv"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

var routesStart = time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC)

func TestRouteTrafficCoversTheLastDay(t *testing.T) {
	r := &Recorder{routed: newRouteTable(routesStart)}
	key := RouteKey{"reads", "GET /a"}
	call := func(after time.Duration, reason enforce.Reason, took time.Duration) {
		r.Routed(routesStart.Add(after), &enforce.Decision{Class: key.Class, Route: key.Route, Reason: reason}, took)
	}
	want := func(after time.Duration, admitted, refused int64, since time.Duration) {
		t.Helper()
		all, from := r.RouteTraffic(routesStart.Add(after))
		if got := all[key]; got.Admitted != admitted || got.Refused != refused || !from.Equal(routesStart.Add(since)) {
			t.Errorf("after %v: got %d and %d since %v", after, got.Admitted, got.Refused, from)
		}
	}
	call(0, enforce.Admitted, 0)
	call(0, enforce.RateLimited, 0)
	call(time.Hour, enforce.UpstreamTimeout, time.Minute)
	want(23*time.Hour, 2, 1, 0)
	want(24*time.Hour, 1, 0, 30*time.Minute)
	call(24*time.Hour, enforce.RateLimited, 0)
	call(0, enforce.Admitted, time.Second) // A request that lasted a day does not undo the new hour.
	want(24*time.Hour, 1, 1, 30*time.Minute)
}

func TestLatencyIsWithinAnEighth(t *testing.T) {
	for took := time.Millisecond; took < 2*time.Minute; took += took / 7 {
		r := &Recorder{routed: newRouteTable(routesStart)}
		for i := range 100 {
			r.Routed(routesStart, &enforce.Decision{}, []time.Duration{0, took, time.Hour}[min(i/50, 1)+i/95])
		}
		all, _ := r.RouteTraffic(routesStart)
		if p50, p95 := all[RouteKey{}].Latency(50), all[RouteKey{}].Latency(95); p50 > latencyUnit || (p95-took).Abs() > took/8 {
			t.Errorf("%v: got %v and %v", took, p50, p95)
		}
	}
}

func TestRoutesAreBoundedAndIdleOnesMakeRoom(t *testing.T) {
	r := &Recorder{routed: newRouteTable(routesStart)}
	for i := range mostRoutes + 5 {
		r.Routed(routesStart, &enforce.Decision{Route: strconv.Itoa(i)}, 0)
	}
	if size := r.routed.routes.Size(); size != mostRoutes {
		t.Errorf("the table has %d routes", size)
	}
	later, d := routesStart.Add(24*time.Hour), &enforce.Decision{Route: "new"}
	if allocations := testing.AllocsPerRun(9, func() { r.Routed(later, d, 0) }); allocations != 0 {
		t.Errorf("a request allocates %v times", allocations)
	}
	if all, _ := r.RouteTraffic(later); r.routed.routes.Size() != 1 || all[RouteKey{Route: "new"}].Admitted != 10 {
		t.Errorf("got %v", all)
	}
}

func BenchmarkRouted(b *testing.B) {
	r, d := &Recorder{routed: newRouteTable(routesStart)}, &enforce.Decision{Class: "reads", Route: "GET /{version}/items/{id}"}
	b.ReportAllocs()
	for b.Loop() {
		r.Routed(routesStart, d, 12*time.Millisecond)
	}
}
