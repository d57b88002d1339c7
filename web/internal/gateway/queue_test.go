package gateway_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/pressure"
)

// queueRig has an upstream that tells of each request, and answers one when told to.
type queueRig struct {
	rig
	keys    map[string]string
	entered chan string
	leave   chan struct{}
}

func openQueue(t *testing.T, settings string) queueRig {
	q := queueRig{open(t, "", oneClass(settings)), map[string]string{}, make(chan string, 100), make(chan struct{})}
	for _, id := range []string{"a", "b", "c"} {
		q.keys[id] = q.AddTenant(id, "")
	}
	q.Upstream = func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		q.entered <- r.URL.RawQuery + string(body)
		<-q.leave
	}
	t.Cleanup(func() {
		q.Gateway.Drain()
		close(q.leave)
	})
	return q
}

// send starts a request whose name begins with its tenant.
func (q queueRig) send(ctx context.Context, name string) chan *httptest.ResponseRecorder {
	answer := make(chan *httptest.ResponseRecorder, 1)
	go func() { answer <- q.Send(q.Request(q.keys[name[:1]], "GET", "/items?"+name).WithContext(ctx)) }()
	return answer
}

func (q queueRig) waiting(want int64) {
	q.t.Helper()
	eventually(q.t, fmt.Sprint(want, " wait"), func() bool { return q.Gate.Queues().Tally("reads").Waiting == want })
}

func (q queueRig) enqueue(name string) chan *httptest.ResponseRecorder {
	q.t.Helper()
	before, answer := q.Gate.Queues().Tally("reads").Waiting, q.send(q.t.Context(), name)
	q.waiting(before + 1)
	return answer
}

func (q queueRig) enters(want string) {
	q.t.Helper()
	eventually(q.t, want+" is admitted", func() bool { return len(q.entered) > 0 })
	if got := <-q.entered; got != want {
		q.t.Fatalf("%s was admitted, want %s", got, want)
	}
}

func (q queueRig) run(name string) {
	q.t.Helper()
	q.send(q.t.Context(), name)
	q.enters(name)
}

func TestTenantsTakeTurnsInAQueue(t *testing.T) {
	q := openQueue(t, "limits: {deployment: {concurrency: 1}}, queue: {wait: 2s}")
	q.run("a0")
	for _, name := range []string{"a1", "a2", "a3", "b1", "b2", "c1"} {
		q.enqueue(name)
	}
	if got := q.metric("falaj_queue_waiting", "reads"); got != 6 {
		t.Errorf("the metric has %v waiting", got)
	}
	for _, name := range []string{"a1", "b1", "c1", "a2", "b2", "a3"} {
		q.leave <- struct{}{}
		q.enters(name)
	}
}

func TestATenantThatFreesItsOwnSlotDoesNotKeepTheSharedOne(t *testing.T) {
	q := openQueue(t, "limits: {tenant: {concurrency: 1}, deployment: {concurrency: 1}}, queue: {wait: 2s}")
	q.run("a0")
	for _, name := range []string{"b1", "a1", "a2", "b2"} {
		q.enqueue(name)
	}
	for _, name := range []string{"b1", "a1", "b2", "a2"} {
		q.leave <- struct{}{}
		q.enters(name)
	}
}

func TestWaitingSpendsNothingAndEndsInTheUsualRefusal(t *testing.T) {
	q := openQueue(t, "limits: {tenant: {rate: 2/h, concurrency: 1}}, queue: {wait: 2s, length: 4}")
	q.run("a0")
	first, second := q.enqueue("a1"), q.enqueue("a2")
	q.refused(<-q.send(t.Context(), "a3"), 429, "concurrency_limited") // Its half of the queue is full.
	q.run("b0")                                                        // Another tenant's slots are its own.
	q.Time.Advance(2 * time.Second)
	q.refused(<-first, 429, "concurrency_limited")
	q.refused(<-second, 429, "concurrency_limited")

	first, second = q.enqueue("a4"), q.enqueue("a5")
	q.leave <- struct{}{}
	q.leave <- struct{}{}
	q.enters("a4")
	q.refused(<-second, 429, "rate_limited")
	q.refused(<-q.send(t.Context(), "a6"), 429, "rate_limited")
	if q.leave <- struct{}{}; (<-first).Code != 200 {
		t.Error("the request that waited failed")
	}
}

func TestAFullQueueMakesRoomForAnotherTenant(t *testing.T) {
	q := openQueue(t, "limits: {deployment: {concurrency: 1}}, queue: {length: 4}")
	q.run("a0")
	q.enqueue("a1")
	newest := q.enqueue("a2")
	q.enqueue("b1")
	q.enqueue("b2")
	q.send(t.Context(), "c1")
	q.refused(<-newest, 503, "capacity_exhausted")
	q.refused(<-q.send(t.Context(), "c2"), 503, "capacity_exhausted")
}

func TestANewcomerDoesNotOvertake(t *testing.T) {
	q := openQueue(t, "limits: {deployment: {concurrency: 1}}, queue: {wait: 1m}")
	q.run("a0")
	q.enqueue("b1")
	q.enqueue("b2")
	q.Set("classes.reads.limits.deployment.concurrency", "2") // No release tells of this slot.
	q.send(t.Context(), "c1")
	eventually(t, "the newcomer is queued or admitted", func() bool { return q.Gate.Queues().Tally("reads").Waiting == 3 || len(q.entered) > 0 })
	q.Time.Advance(pressure.PollEvery)
	q.enters("b1")
}

func TestAWaitIsNotUpstreamLatency(t *testing.T) {
	q := openQueue(t, "limits: {tenant: {concurrency: 1}}, queue: {wait: 1m}")
	q.run("a0")
	second := q.enqueue("a1")
	q.Time.Advance(7 * time.Second)
	q.leave <- struct{}{}
	q.enters("a1")
	q.leave <- struct{}{}
	<-second
	families, _ := q.Metrics.Gather()
	sums := map[string]float64{}
	for _, family := range families {
		sums[family.GetName()] = family.GetMetric()[0].GetHistogram().GetSampleSum()
	}
	if upstream, waited := sums["falaj_upstream_seconds"], sums["falaj_queue_wait_seconds"]; int(upstream) != 7 || waited != 7 {
		t.Errorf("%v s upstream and %v s waiting, want 7 of each", upstream, waited)
	}
}

func TestADrainOrARemovedQueueEndsTheWait(t *testing.T) {
	q := openQueue(t, "limits: {tenant: {concurrency: 1}}, queue: {wait: 1m}")
	q.run("a0")
	first, second := q.enqueue("a1"), q.enqueue("a2")
	q.Set("classes.reads.queue.wait", "")
	q.Time.Advance(pressure.PollEvery)
	q.refused(<-first, 429, "concurrency_limited")
	q.refused(<-second, 429, "concurrency_limited")

	// A request that was not read for the new bound must not be admitted under it.
	q.Set("classes.reads.queue.wait", "1m")
	first = q.enqueue("a3")
	q.Set("classes.reads.bounds.body", "1KiB", "classes.reads.limits.tenant.concurrency", "5")
	q.Time.Advance(pressure.PollEvery)
	eventually(t, "it is answered or admitted", func() bool { return len(first)+len(q.entered) > 0 })
	if len(q.entered) == 0 {
		q.refused(<-first, 429, "concurrency_limited")
	} else {
		t.Fatal("it was admitted unread")
	}

	q.Set("classes.reads.limits.tenant.concurrency", "1")
	first = q.enqueue("a4")
	q.Gateway.Drain()
	q.refused(<-first, 429, "concurrency_limited")
	q.refused(<-q.send(t.Context(), "a5"), 429, "concurrency_limited")
}

func TestACallerWhoLeavesGivesUpItsPlace(t *testing.T) {
	for _, bounds := range []string{"", ", bounds: {records: {path: items, max: 5}}"} {
		q := openQueue(t, "limits: {tenant: {concurrency: 1}}, queue: {wait: 1m}"+bounds)
		q.run("a0")
		server := httptest.NewServer(q.Gateway.Wrap(q.Upstream))
		const body = `{"items": [1]}`
		call := func(name string) net.Conn {
			connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(server.URL, "http://"))
			if err != nil {
				t.Fatal(err)
			}
			_, _ = fmt.Fprintf(connection, "GET /items?%s HTTP/1.1\r\nHost: a\r\nX-API-Key: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
				name, q.keys["a"], len(body), body)
			return connection
		}
		leaving := call("a1")
		q.waiting(1)
		staying := call("a2")
		q.waiting(2)
		_ = leaving.Close()
		q.waiting(1)
		q.leave <- struct{}{}
		q.enters("a2" + body)
		q.leave <- struct{}{}
		_ = staying.Close()
		server.Close()
	}
}
