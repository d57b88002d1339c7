package gateway

import (
	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// metrics has only labels that the policy or this code chooses: classes and codes.
type metrics struct {
	admitted, refused, observed, fallback, failures *prometheus.CounterVec
	operations, spent, overruns                     *prometheus.CounterVec
	upstreamSeconds                                 *prometheus.HistogramVec
	// counted and served have the series that nearly every request moves, since finding one in its vector costs
	// several times more than moving it.
	counted *xsync.Map[[2]string, prometheus.Counter]
	served  *xsync.Map[string, *classSeries]
}

// classSeries are the series of a class's admitted requests.
type classSeries struct {
	admitted prometheus.Counter
	seconds  prometheus.Observer
}

func (m *metrics) of(class string) *classSeries {
	series, known := m.served.Load(class)
	if !known {
		series = &classSeries{m.admitted.WithLabelValues(class), m.upstreamSeconds.WithLabelValues(class)}
		m.served.Store(class, series)
	}
	return series
}

func (m *metrics) refusals(d *enforce.Decision) prometheus.Counter {
	labels := [2]string{d.Class, string(d.Reason)}
	counter, known := m.counted.Load(labels)
	if !known {
		counter = m.refused.WithLabelValues(labels[0], labels[1])
		m.counted.Store(labels, counter)
	}
	return counter
}

func newMetrics(registry prometheus.Registerer, gate *enforce.Gate, clock clockwork.Clock) *metrics {
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "falaj_policy_version", Help: "The live policy version."},
		func() float64 { return float64(gate.Live().Number) })
	registry.MustRegister(&outageCollector{
		gate: gate, clock: clock,
		up: prometheus.NewDesc("falaj_store_up", "1 while the counter store takes writes.", nil, nil),
		fallback: prometheus.NewDesc("falaj_fallback_active",
			"1 while the class admits requests on its fallback.", []string{"class"}, nil),
	})
	return &metrics{
		counted: xsync.NewMap[[2]string, prometheus.Counter](), served: xsync.NewMap[string, *classSeries](),
		admitted: counter("falaj_requests_admitted_total", "Requests admitted.", "class"),
		refused:  counter("falaj_requests_refused_total", "Requests refused at admission.", "class", "code"),
		observed: counter("falaj_requests_observed_total", "Admitted requests that enforcement would have refused.", "class", "code"),
		fallback: counter("falaj_requests_fallback_total", "Requests admitted on a fallback.", "class"),
		failures: counter("falaj_requests_failed_total",
			"Admitted requests that ended in a failure, or in the upstream's own 429.", "class", "code"),
		operations: counter("falaj_operations_total", "Operations that were handed on, by the state that the gateway left them in.", "class", "state"),
		spent:      counter("falaj_spent_total", "Money that the gateway settled, in the deployment's currency. Invoices come from the ledger.", "class"),
		overruns:   counter("falaj_overruns_total", "Operations that cost more than was reserved.", "class"),
		upstreamSeconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "falaj_upstream_seconds", Help: "Time from admission to the upstream's response headers.",
			Buckets: []float64{.001, .005, .025, .1, .25, .5, 1, 2.5, 10, 60},
		}, []string{"class"}),
	}
}

// decided returns nil for a refusal.
func (m *metrics) decided(d *enforce.Decision) *classSeries {
	if d.Reason != enforce.Admitted {
		m.refusals(d).Inc()
		return nil
	}
	series := m.of(d.Class)
	series.admitted.Inc()
	if d.Observed != enforce.Admitted {
		m.observed.WithLabelValues(d.Class, string(d.Observed)).Inc()
	}
	if d.Fallback {
		m.fallback.WithLabelValues(d.Class).Inc()
	}
	return series
}

func (m *metrics) failed(d *enforce.Decision) {
	m.failures.WithLabelValues(d.Class, string(d.Reason)).Inc()
}

func (m *metrics) concluded(class string, outcome *ledger.Outcome, estimate policyrecord.Money) {
	const microsPerUnit = 1e6
	m.operations.WithLabelValues(class, string(outcome.State)).Inc()
	m.spent.WithLabelValues(class).Add(float64(outcome.Cost) / microsPerUnit)
	if outcome.Cost > estimate {
		m.overruns.WithLabelValues(class).Inc()
	}
}

// outageCollector reads the outage when scraped, since a fallback expires with no event.
type outageCollector struct {
	gate         *enforce.Gate
	clock        clockwork.Clock
	up, fallback *prometheus.Desc
}

func (c *outageCollector) Describe(to chan<- *prometheus.Desc) {
	to <- c.up
	to <- c.fallback
}

func (c *outageCollector) Collect(to chan<- prometheus.Metric) {
	up, active := 1.0, map[string]float64{}
	if outage := c.gate.Outage(c.clock.Now()); outage != nil {
		up = 0
		for _, class := range outage.Classes {
			if !class.FallbackUntil.IsZero() {
				active[class.Class] = 1
			}
		}
	}
	to <- prometheus.MustNewConstMetric(c.up, prometheus.GaugeValue, up)
	for class := range c.gate.Live().Policy.Classes {
		to <- prometheus.MustNewConstMetric(c.fallback, prometheus.GaugeValue, active[class], class)
	}
}
