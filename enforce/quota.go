package enforce

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// QuotaName is the Name of a plan's hard quota among a request's limits.
const QuotaName = "plan.quota"

// quotaLimits is a plan's hard quota, by the tenant's billing day.
type quotaLimits [tenant.MaxBillingDay + 1]*Limit

// newQuotaLimits returns nil unless the quota is hard.
func newQuotaLimits(quota *policyrecord.Quota, deployment *policyrecord.Deployment) *quotaLimits {
	if quota == nil || quota.Soft {
		return nil
	}
	// A day and a month have counters of their own, since neither's use says what the other's is.
	id, limits := tenant.Hash(QuotaName+"/"+string(quota.Per)), new(quotaLimits)
	for day := range limits {
		rule := limit.NewQuotaRule(id, *quota, uint8(day), deployment.Zone)
		limits[day] = &Limit{Name: QuotaName, Quota: true, id: id, rule: rule, Effective: policyrecord.Effective{
			Level: policyrecord.LevelPlan, Scope: policyrecord.ScopeTenant, Counted: policyrecord.PerDeployment,
			Observed: deployment.Mode == policyrecord.Observe, RateFrom: policyrecord.LevelPlan, BurstFrom: policyrecord.LevelPlan,
			HasRate: true, Algorithm: policyrecord.FixedWindow, Burst: quota.Units,
			Rate: policyrecord.Rate{Units: quota.Units, Period: time.Duration(rule.PeriodMicros) * time.Microsecond},
		}}
	}
	return limits
}

// quotaOf returns a tenant's hard quota; nil if it has none, or is nil itself.
func (v *Version) quotaOf(of *tenant.Tenant) *Limit {
	if len(v.quotas) == 0 || of == nil || of.Service {
		return nil
	}
	if limits := v.quotas[of.Plan]; limits != nil {
		return limits[of.BillingDay]
	}
	return nil
}

// billings has the ways of counting, each of which counts every request that those before it do.
var billings = [...]policyrecord.Billing{
	policyrecord.BillNone, policyrecord.BillCompleted, policyrecord.BillAccepted, policyrecord.BillAttempted,
}

// bill says whether and how the request is a unit.
func (t *Ticket) bill(request *Request, matches []Match) {
	strictest, inQuota := 0, false
	t.BilledClass = ""
	if of := request.Caller.Tenant; of != nil && !of.Service && !request.Caller.Test && !request.Preflight && !request.Unbilled {
		for _, match := range matches {
			c := match.class
			if strictest == 0 && c.billing > 0 || c.inQuota && !inQuota {
				t.BilledClass, inQuota = c.Name, c.inQuota
			}
			strictest = max(strictest, c.billing)
		}
	}
	t.Billing, t.inQuota = billings[strictest], inQuota
}

// addQuota puts the tenant's hard quota into the claim, if the request is a unit of it.
func (t *Ticket) addQuota(request *Request) {
	// Until its body is read, a request with a key may yet turn out to be a replay.
	if !t.inQuota || request.Foresee && request.Keyed && t.operations != nil {
		return
	}
	if quota := request.Version.quotaOf(request.Caller.Tenant); quota != nil {
		t.add(quota, request, 1)
	}
}

func (t *Ticket) quotaCheck() *limit.Check {
	if at := slices.IndexFunc(t.checks, func(check Check) bool { return check.Limit.Quota }); at >= 0 {
		return &t.claim.Checks[at]
	}
	return nil
}

// HoldsQuota says whether the request has taken a unit of a hard quota, and not returned it. It is
// false after Finish.
func (t *Ticket) HoldsQuota() bool {
	check := t.quotaCheck()
	return t.gate != nil && check != nil && check.Cost > 0
}

// ReturnQuota gives back the request's unit of a hard quota and nothing else, because its work does
// not count. It does nothing the second time, or after Finish.
func (t *Ticket) ReturnQuota(now time.Time) {
	if t.trial != nil {
		if check := t.shadow.quotaCheck(); check != nil && t.shadow.claim.Granted && check.Cost > 0 {
			check.Cost = 0
			t.trial.table.Amend(now, returned(t.claim.Owner, check.Rule, t.admitted))
		}
	}
	if t.HoldsQuota() {
		t.quotaCheck().Cost = 0 // That leaves Cancel nothing to return.
		t.gate.returnQuota(now, t.claim.Owner, t.admitted)
	}
}

// ReturnQuota gives back a unit that was taken at takenAt, for an operation that is released after
// its request has ended. It does nothing once the quota's period has ended.
func (g *Gate) ReturnQuota(now time.Time, of *tenant.Tenant, takenAt time.Time) {
	g.returnQuota(now, of.Hash, takenAt)
}

// returnQuota looks the tenant up, since an old rule would put its counter back under that rule.
func (g *Gate) returnQuota(now time.Time, owner uint64, takenAt time.Time) {
	of := g.tenants.ByHash(owner)
	if quota := g.knowing(of, g.Live()).quotaOf(of); quota != nil {
		g.counters.Amend(now, returned(owner, quota.rule, takenAt))
	}
}

func returned(owner uint64, quota *limit.Rule, takenAt time.Time) []limit.Amendment {
	return []limit.Amendment{{Key: limit.Key{Owner: owner, Item: quota.Limit}, Rule: quota, At: takenAt, Returned: 1}}
}

// noteReset says when the quota that is the decision's cause, if one is, begins again.
func (d *Decision) noteReset(now time.Time) {
	if d.Cause != nil && d.Cause.Limit.Quota {
		rule := d.Cause.Limit.rule
		d.ResetsAt = time.UnixMicro(rule.WindowEnd(now.UnixMicro())).In(rule.Zone)
	}
}
