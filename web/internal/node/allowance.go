package node

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

// ResetAllowance gives a tenant all its rates back. Counters and records are separate stores, so
// the audit entry is committed first: a reset never happens without one.
func (n *Node) ResetAllowance(ctx context.Context, actor records.Actor, tenantID, reason string) error {
	reason, err := tenant.CleanReason(reason)
	if err != nil {
		return err
	}
	of, err := n.Tenants.Require(tenantID)
	if err != nil {
		return err
	}
	now, unavailable := n.Clock.Now(), records.Conflict("counters_unavailable", nil)
	if n.Gate.Outage(now) != nil {
		return unavailable
	}
	err = n.feed.Update(ctx, actor, now, func(c *records.Change) error {
		return c.Audit("allowance_reset", tenant.Subject(of.ID), map[string]string{"reason": reason})
	})
	if err == nil && n.Gate.ResetAllowance(ctx, now, of) != nil {
		return unavailable
	}
	return err
}
