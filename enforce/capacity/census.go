package capacity

import (
	"iter"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Census is who can call, and through how many replicas. The zero value has no tenants and one replica.
type Census struct {
	// Plans counts the tenants on each plan, with "" for those on none.
	Plans map[string]int64
	// Overrides are those in force. Their tenants are counted in Plans too.
	Overrides []evidence.Override
	Replicas  int
}

// TakeCensus walks every tenant, so call it outside a transaction. Suspended tenants count, since
// nothing need be shown to reinstate one.
func TakeCensus(tenants iter.Seq[*tenant.Tenant], replicas int, now time.Time) Census {
	census := Census{Plans: map[string]int64{}, Replicas: replicas}
	for t := range tenants {
		census.Plans[t.Plan]++
		for _, o := range t.Overrides {
			if o.Active(now) {
				census.Overrides = append(census.Overrides, evidence.Override{Tenant: t.ID, Plan: t.Plan, Class: o.Class, Limits: o.Limits})
			}
		}
	}
	return census
}

// With returns the census once some overrides have replaced those of the same tenant and class.
func (c Census) With(overrides []evidence.Override) Census {
	if len(overrides) == 0 {
		return c
	}
	replaced := map[[2]string]bool{}
	for _, o := range overrides {
		replaced[[2]string{o.Tenant, o.Class}] = true
	}
	c.Overrides = append(slices.DeleteFunc(slices.Clone(c.Overrides), func(o evidence.Override) bool {
		return replaced[[2]string{o.Tenant, o.Class}]
	}), overrides...)
	return c
}
