package node

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// checkKept refuses a start whose setup cannot keep what the stored policy and overrides promise.
func (n *Node) checkKept(ctx context.Context, policy *policyrecord.Policy) error {
	if problems := policy.Unkept(); problems != nil || n.Stores.GlobalRedis != nil {
		return problems.Err()
	}
	// As a change from the fullest setup to this one, it finds no fault that the setup did not cause.
	fullest := policy.On(policyrecord.Setup{GlobalCounters: true})
	return n.Records.View(ctx, func(r records.Reader) error { return tenant.CheckPolicy(r, fullest, policy, n.Clock.Now()) })
}
