package history

import (
	"strconv"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

var routesStart = time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC)

func TestRoutesAreBoundedAndIdleOnesMakeRoom(t *testing.T) {
	r := &Recorder{routed: newRouteTable(), backlog: newBacklog(0, "")}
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
	if r.drainRoutes(); r.routed.routes.Size() != 1 || r.backlog.counts[0].Tenant != "new" || r.backlog.counts[0].Requests != 10 {
		t.Errorf("got %v", r.backlog.counts)
	}
}

func BenchmarkRouted(b *testing.B) {
	r, d := &Recorder{routed: newRouteTable()}, &enforce.Decision{Class: "reads", Route: "GET /{version}/items/{id}"}
	b.ReportAllocs()
	for b.Loop() {
		r.Routed(routesStart, d, 12*time.Millisecond)
	}
}
