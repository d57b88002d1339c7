package node

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/web/internal/send"
)

func (n *Node) openDeliveries(ctx context.Context, options Options) error {
	sender, err := send.New(options.SMTP)
	if err != nil {
		return err
	}
	attempts := promauto.With(n.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "falaj_delivery_attempts_total", Help: "Attempts that this instance made to deliver webhooks and mail.",
	}, []string{"outcome"})
	queue := delivery.Options{
		Feed: n.feed, Store: n.Stores.Deliveries, Clock: n.Clock, Log: n.Log, Bounds: delivery.DefaultBounds(), Leap: n.leap,
		HasTenant: func(id string) bool { return n.Tenants.Tenant(id) != nil },
		Send: func(ctx context.Context, attempt delivery.Attempt) delivery.Outcome {
			outcome := sender.Send(ctx, attempt)
			attempts.WithLabelValues(cmp.Or(string(outcome.Cause), string(delivery.Delivered))).Inc()
			return outcome
		},
	}
	if n.Stores.Shared() {
		queue.Leads = n.Replicas.Leads
	}
	if n.Deliveries, err = delivery.Open(ctx, queue); err != nil {
		return err
	}
	n.closers = append(n.closers, withTimeout(func(ctx context.Context) error {
		defer sender.Close()
		return n.Deliveries.Close(ctx)
	}))
	return n.Metrics.Register(&deliveryTotals{
		queue:    n.Deliveries,
		held:     prometheus.NewDesc("falaj_deliveries", "The deployment's deliveries that are not delivered.", []string{"state"}, nil),
		accepted: prometheus.NewDesc("falaj_deliveries_accepted_total", "Deliveries that the deployment has ever accepted.", nil, nil),
	})
}

// deliveryTotals reads the store when it is scraped, and reports nothing while that is down.
type deliveryTotals struct {
	queue          *delivery.Queue
	held, accepted *prometheus.Desc
}

func (c *deliveryTotals) Describe(to chan<- *prometheus.Desc) {
	to <- c.held
	to <- c.accepted
}

func (c *deliveryTotals) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if totals, err := c.queue.Totals(ctx); err == nil {
		to <- prometheus.MustNewConstMetric(c.held, prometheus.GaugeValue, float64(totals.Waiting), string(delivery.Waiting))
		to <- prometheus.MustNewConstMetric(c.held, prometheus.GaugeValue, float64(totals.Failed), string(delivery.Failed))
		to <- prometheus.MustNewConstMetric(c.accepted, prometheus.CounterValue, float64(totals.Accepted))
	}
}
