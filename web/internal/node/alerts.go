package node

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/notice"
)

func (n *Node) openAlerts(ctx context.Context, options Options) (err error) {
	writer := func(language string) notice.Writer {
		return notice.Writer{Printer: n.Catalogue.Printer(locales.Language(language)), Policy: n.Publisher.Live().Policy}
	}
	n.SendsMail = options.SMTP != ""
	n.Alerts, err = alert.Open(ctx, alert.Options{
		Feed: n.feed, Clock: n.Clock, Log: n.Log, Gate: n.Gate, Tenants: n.Tenants, History: n.History,
		Usage: n.Usage, Ledger: n.Ledger, Replicas: n.Replicas, Restores: n.Restores, Queue: n.Deliveries, Publisher: n.Publisher,
		Word: func(told alert.Notice, to delivery.Channel) delivery.Message {
			return writer(to.Language).Message(told, to)
		},
		WordPlan: func(told tenant.PlanNotice) delivery.Message {
			return writer(told.Language).Plan(told, cmp.Or(n.Tenants.Tenant(told.Tenant), new(tenant.Tenant)))
		},
	})
	if err != nil {
		return err
	}
	n.onClose(n.Alerts.Close)
	return n.Metrics.Register(&firingAlerts{n.Alerts, prometheus.NewDesc("falaj_alerts_firing", "The deployment's alerts that are firing.", []string{"rule"}, nil)})
}

// firingAlerts reads the store when it is scraped. While that is down it reports this instance's outages.
type firingAlerts struct {
	watcher *alert.Watcher
	firing  *prometheus.Desc
}

func (c *firingAlerts) Describe(to chan<- *prometheus.Desc) { to <- c.firing }

func (c *firingAlerts) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	counts, _ := c.watcher.Counts(ctx)
	for _, terms := range alert.Rules() {
		to <- prometheus.MustNewConstMetric(c.firing, prometheus.GaugeValue, float64(counts.Firing[terms.Rule]), string(terms.Rule))
	}
}
