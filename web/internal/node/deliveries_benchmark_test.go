package node_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const benchDestinations, benchCallers = 1000, 256

// outbox is a node with synced files and the real clock, and its customers' server on loopback.
type outbox struct {
	*nodetest.Rig
	b            *testing.B
	data         string
	destinations []string
}

func (o *outbox) check(err error) {
	if err != nil {
		o.b.Error(err)
		runtime.Goexit()
	}
}

func openOutbox(b *testing.B, pace string, adjust ...func(*node.Options)) *outbox {
	customers := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	b.Cleanup(customers.Close)
	o := &outbox{b: b}
	o.Rig = nodetest.Open(b, nodetest.Policy, append(adjust, func(options *node.Options) {
		options.Clock, options.Log, o.data = clockwork.NewRealClock(), slog.New(slog.DiscardHandler), options.Data
	})...)
	_, err := o.Deliveries.Allow(b.Context(), nodetest.Actor(), "127.0.0.1", "")
	o.check(err)
	for i := range benchDestinations {
		tenant, url := fmt.Sprint("t", i/10), fmt.Sprint(customers.URL, "/", i)
		if i%10 == 0 {
			o.AddTenant(tenant, "")
		}
		d, err := o.Deliveries.Add(b.Context(), nodetest.Actor(), tenant, delivery.Settings{URL: &url, Pace: &pace}, "")
		o.check(err)
		o.destinations = append(o.destinations, d.ID)
	}
	return o
}

// hand spreads deliveries of 500 bytes over the destinations, and returns how many it made a second.
func (o *outbox) hand(count int64) float64 {
	began, payload := time.Now(), bytes.Repeat([]byte("1"), 500)
	var handed atomic.Int64
	var callers sync.WaitGroup
	for range benchCallers {
		callers.Go(func() {
			for i := handed.Add(1); i <= count; i = handed.Add(1) {
				message := delivery.Message{Destination: o.destinations[i%benchDestinations], Reference: fmt.Sprint(i), Payload: payload}
				_, err := o.Deliveries.Hand(o.b.Context(), nodetest.Actor(), message)
				o.check(err)
			}
		})
	}
	callers.Wait()
	return float64(count) / time.Since(began).Seconds()
}

func (o *outbox) await(delivered int64) {
	for range time.Tick(10 * time.Millisecond) {
		totals, err := o.Deliveries.Totals(o.b.Context())
		if o.check(err); totals.Delivered >= delivered || o.b.Failed() {
			return
		}
	}
}

func heapMegabytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// Each of b.N deliveries is accepted, signed, sent over HTTP and recorded.
func BenchmarkDeliveries(b *testing.B) {
	b.Run("bbolt", func(b *testing.B) { openOutbox(b, "10/s").deliver() })
	b.Run("PostgreSQL", func(b *testing.B) {
		openOutbox(b, "10/s", sharing(b, "fsync=on", "synchronous_commit=on", "full_page_writes=on")).deliver()
	})
}

func (o *outbox) deliver() {
	b := o.b
	b.ResetTimer()
	o.hand(int64(b.N))
	o.await(int64(b.N))
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "delivered/s")
}

// The backlog is b.N deliveries, of which a twentieth is sent after a restart.
func BenchmarkBacklog(b *testing.B) {
	o := openOutbox(b, "1/h")
	b.ResetTimer()
	b.ReportMetric(o.hand(int64(b.N)), "accepted/s")
	b.StopTimer()

	began := time.Now()
	o.Restart()
	b.ReportMetric(time.Since(began).Seconds()*1000, "restart-ms")
	file, err := os.Stat(filepath.Join(o.data, "deliveries.db"))
	o.check(err)
	b.ReportMetric(float64(file.Size())/1e6, "file-MB")

	for _, id := range o.destinations {
		_, err := o.Deliveries.Change(b.Context(), nodetest.Actor(), id, delivery.Settings{Pace: new("10/s")})
		o.check(err)
	}
	before, err := o.Deliveries.Totals(b.Context())
	o.check(err)
	began, count := time.Now(), min(int64(b.N/20), before.Waiting)
	o.await(before.Delivered + count)
	b.ReportMetric(float64(count)/time.Since(began).Seconds(), "delivered/s")
	b.ReportMetric(heapMegabytes(), "heap-MB")
}
