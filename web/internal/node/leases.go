package node

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/falaj-gateway/falaj/enforce/lease"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
)

// openLeases needs the gate, in which it takes the slots of leases that outlived their run.
func (n *Node) openLeases(ctx context.Context) (err error) {
	n.Leases, err = lease.Open(ctx, lease.Options{
		Store: n.Records, Clock: n.Clock, Log: n.Log, Run: n.Stores.Run, Alive: n.Replicas.Alive, Shared: n.Stores.Shared(),
		Occupy: func(ctx context.Context, l lease.Lease) func() {
			return n.Gate.Occupy(ctx, n.Clock.Now(), gateway.WorkerOf(n.Tenants.Tenant(l.Tenant), l.User), l.Class).Finish
		},
	})
	if err != nil {
		return err
	}
	n.closers = append(n.closers, n.Leases.Close)
	promauto.With(n.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "falaj_leases", Help: "Workers' leases whose slots this instance holds."},
		func() float64 { return float64(n.Leases.Held()) })
	return nil
}
