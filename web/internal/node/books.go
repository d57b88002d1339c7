package node

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// openBooks needs a live policy, for its zone, currency and quotas.
func (n *Node) openBooks(ctx context.Context, options Options) (err error) {
	policy := func() *policyrecord.Policy { return n.Publisher.Live().Policy }
	n.Usage, err = usage.Open(ctx, usage.Options{
		Store: n.Stores.Ledger, Clock: n.Clock, Log: n.Log, Policy: policy, Run: n.Stores.Run, Leads: n.Replicas.Leads, Leap: n.leap,
	})
	if err != nil {
		return err
	}
	n.closers = append(n.closers, withTimeout(n.Usage.Close))
	n.Ledger, err = ledger.Open(ctx, ledger.Options{
		Store: n.Stores.Ledger, Audit: n.Records, Usage: n.Usage, Clock: n.Clock, Log: n.Log, Leap: n.leap,
		// A paid request has no fallback, so it is given longer than a counter is.
		Timeout:    max(options.StoreTimeout, ledger.DefaultTimeout),
		Deployment: func() *policyrecord.Deployment { return &policy().Deployment },
		Run:        n.Stores.Run, Alive: n.Replicas.Alive, Leads: n.Replicas.Leads, Paused: n.Restores.Paused, OnReleased: n.returnQuota,
	})
	if err != nil {
		return err
	}
	n.closers = append(n.closers, withTimeout(n.Ledger.Close))
	return nil
}

func (n *Node) returnQuota(released ledger.Operation) {
	class := n.Publisher.Live().Policy.Classes[released.Class]
	took := released.Billing != policyrecord.BillNone && class != nil && !class.IsExempt(policyrecord.ExemptPlan)
	if of := n.Tenants.Tenant(released.Tenant); of != nil && took {
		n.Gate.ReturnQuota(n.Clock.Now(), of, released.ReservedAt)
	}
}
