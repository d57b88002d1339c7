package gateway

import (
	"bytes"
	"io"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/falaj-gateway/falaj/enforce"
)

// maxReadAhead bounds the body that is read before its request waits.
const maxReadAhead = 64 << 10

// awaitSlot lets a request that lacks only a slot wait for one. It then counts as having arrived
// when the wait ended, so that the wait is no part of its latency or of its class's time.
func (x *exchange) awaitSlot() {
	if !x.ticket.MayWait(&x.decision) || !x.readAhead() {
		return
	}
	g, class, began := x.gateway, x.decision.Class, x.gateway.clock.Now()
	ending := g.gate.Await(x.request.Context(), &x.asked, &x.ticket, &x.decision, func() {
		x.arrived = g.clock.Now()
		x.refreshCaller()
		x.decide()
	})
	if x.decision.Reason != enforce.Admitted {
		x.arrived = g.clock.Now()
	}
	g.queueSeconds.WithLabelValues(class, string(ending)).Observe(x.arrived.Sub(began).Seconds())
}

// readAhead reads a small body into memory, since net/http notices that an HTTP/1 caller has left
// only once its body has been read. It returns false if the body broke.
func (x *exchange) readAhead() bool {
	r := x.request
	if r.ProtoMajor != 1 || r.ContentLength <= 0 || r.ContentLength > maxReadAhead {
		return true
	}
	x.limitReading(time.Now().Add(peekTimeout))
	body, err := io.ReadAll(io.LimitReader(r.Body, maxReadAhead+1))
	x.limitReading(time.Time{})
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
	delete(r.Header, "Expect") // Reading has answered it.
	return err == nil
}

func newQueueMetrics(registry prometheus.Registerer, gate *enforce.Gate) *prometheus.HistogramVec {
	registry.MustRegister(&queueCollector{gate, prometheus.NewDesc("falaj_queue_waiting", "Requests waiting for a slot.", []string{"class"}, nil)})
	return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "falaj_queue_wait_seconds", Help: "Time spent waiting for a slot, by how the wait ended.",
		Buckets: []float64{.005, .025, .1, .25, .5, 1, 2.5, 10, 60},
	}, []string{"class", "outcome"})
}

type queueCollector struct {
	gate    *enforce.Gate
	waiting *prometheus.Desc
}

func (c *queueCollector) Describe(to chan<- *prometheus.Desc) { to <- c.waiting }

func (c *queueCollector) Collect(to chan<- prometheus.Metric) {
	for name, class := range c.gate.Live().Policy.Classes {
		if class.Queue != nil {
			to <- prometheus.MustNewConstMetric(c.waiting, prometheus.GaugeValue, float64(c.gate.Queues().Tally(name).Waiting), name)
		}
	}
}
