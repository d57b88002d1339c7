package node

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/web/internal/poll"
)

func (n *Node) openAdapter(ctx context.Context, _ Options) (err error) {
	poller := poll.New()
	n.Adapter, err = pressure.OpenAdapter(ctx, n.Publisher.Live().Policy, pressure.AdapterOptions{
		Feed: n.feed, Gauges: &n.Gate.Gauges, Clock: n.Clock, Log: n.Log, Leads: n.Replicas.Leads, Poll: poller.Read,
	})
	if err != nil {
		return err
	}
	n.Publisher.OnChange(func(live *publish.Live) { n.Adapter.Configure(live.Policy) })
	n.onClose(n.Adapter.Close)
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return n.Metrics.Register(&healthCollector{
		node:       n,
		multiplier: describe("falaj_limit_multiplier", "What the limits of a class that adapts are multiplied by.", "class"),
		reason:     describe("falaj_limit_multiplier_reason", "1 for each reason that the latest judgement gave.", "class", "cause", "signal"),
		signal:     describe("falaj_signal_value", "A signal's latest reading.", "signal"),
		stale:      describe("falaj_signal_stale", "1 while a signal has no fresh reading.", "signal"),
		open:       describe("falaj_circuit_open", "1 while an upstream's circuit is open on this instance.", "upstream"),
		openings:   describe("falaj_circuit_openings_total", "Times that this instance has opened an upstream's circuit.", "upstream"),
	})
}

// healthCollector reports no signal while the store is down.
type healthCollector struct {
	node                                              *Node
	multiplier, reason, signal, stale, open, openings *prometheus.Desc
}

func (c *healthCollector) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range [...]*prometheus.Desc{c.multiplier, c.reason, c.signal, c.stale, c.open, c.openings} {
		to <- desc
	}
}

func (c *healthCollector) Collect(to chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	oneIf := map[bool]float64{true: 1}
	now := c.node.Clock.Now()
	for _, standing := range c.node.Adapter.Standings(now) {
		gauge(c.multiplier, standing.Multiplier.Float(), standing.Class)
		for _, reason := range standing.Reasons {
			gauge(c.reason, 1, standing.Class, string(reason.Cause), reason.Signal)
		}
	}
	for _, circuit := range c.node.Gate.Circuits.List() {
		gauge(c.open, oneIf[circuit.Open], circuit.Upstream)
		to <- prometheus.MustNewConstMetric(c.openings, prometheus.CounterValue, float64(circuit.Openings), circuit.Upstream)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	signals, _ := c.node.Adapter.Signals(ctx, now)
	for _, signal := range signals {
		if gauge(c.stale, oneIf[!signal.Fresh], signal.Name); !signal.At.IsZero() {
			gauge(c.signal, signal.Value, signal.Name)
		}
	}
}
