package demo

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// batchTakes is how long a sample worker spends on a batch of records.
const batchTakes = 5 * time.Second

// playWorker syncs a tenant's catalogue, a batch at a time, until ctx ends.
func playWorker(ctx context.Context, n *node.Node, tenant, name string) {
	for ctx.Err() == nil {
		got, _ := n.Gateway.Admit(ctx, &gateway.Work{ // A visitor may have changed or removed the class.
			Tenant: n.Tenants.Tenant(tenant), Work: enforce.Work{Class: "catalogue-sync", Units: 500},
			Worker: name, Term: 30 * time.Second, Language: locales.English,
		})
		select {
		case <-ctx.Done():
		case <-n.Clock.After(max(batchTakes, got.Wait, got.Pause)):
		}
		if got.Lease != nil {
			_ = n.Leases.Release(ctx, tenant, got.Lease.ID) // Otherwise it expires.
		}
	}
}
