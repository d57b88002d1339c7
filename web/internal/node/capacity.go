package node

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

func (n *Node) openCapacity(ctx context.Context, _ Options) error {
	n.Capacity = &capacity.Shelf{Feed: n.feed, Clock: n.Clock, Policy: n.Publisher.PolicyIn}
	n.Peaks = &capacity.Observer{
		Store: n.Records, Clock: n.Clock, Log: n.Log, Throughputs: &n.Gate.Throughputs,
		Policy: func() *policyrecord.Policy { return n.Gate.Live().Policy },
	}
	stop := n.Peaks.Start(ctx)
	n.closers = append(n.closers, func() error {
		stop()
		return nil
	})
	return nil
}

// Census counts the tenants and replicas as they stand. Call it outside a transaction.
func (n *Node) Census() capacity.Census {
	return capacity.TakeCensus(n.Tenants.Glance(), n.Replicas.Count(), n.Clock.Now())
}

// SurveyCapacity sets each live class's demand beside its capacity, and then the deployment's.
func (n *Node) SurveyCapacity(ctx context.Context) ([]evidence.Raise, error) {
	policy, census := n.Publisher.Live().Policy, n.Census()
	return records.Read(ctx, n.Records, func(r records.Reader) ([]evidence.Raise, error) {
		return capacity.Survey(r, n.Clock.Now(), policy, census)
	})
}
