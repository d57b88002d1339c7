package history_test

import (
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func limits(all ...policyrecord.Effective) history.LimitsFunc {
	return func(_, class string) (applying []policyrecord.Effective) {
		for _, limit := range all {
			if limit.Class == "" || limit.Class == class {
				applying = append(applying, limit)
			}
		}
		return applying
	}
}

func TestPreview(t *testing.T) {
	r := newRig(t, history.Options{})
	r.Record(origin.Add(-25*time.Hour), admitted("yesterday", "k", 49))
	// For ten minutes from 14:55, each minute: 100 reads by busy, a fifth of them refused, and
	// 10 writes of weight 5; 2 reads by calm.
	for minute := range 10 {
		r.at(time.Duration(55+minute) * time.Minute)
		r.record(80, admitted("busy", "k", 49))
		r.record(20, refused("busy", "k"))
		r.record(10, with(admitted("busy", "k", 49), func(d *enforce.Decision) { d.Class, d.Weight = "writes", 5 }))
		r.record(9, with(refused("busy", "k"), func(d *enforce.Decision) { d.Reason = enforce.TenantSuspended }))
		r.record(2, admitted("calm", "k", 49))
		if minute == 6 {
			check(r.Flush(r.ctx))
		}
	}
	changed := func(limit policyrecord.Effective, change func(*policyrecord.Effective)) policyrecord.Effective {
		change(&limit)
		return limit
	}
	window := func(algorithm policyrecord.Algorithm, units int64, period time.Duration) policyrecord.Effective {
		return changed(rate("reads", units, period, units), func(l *policyrecord.Effective) { l.Algorithm = algorithm })
	}
	for _, c := range []struct {
		name              string
		limit             policyrecord.Effective
		zone              *time.Location
		refused, observed int64
		blind             []history.BlindSpot
	}{
		{name: "roomy", limit: rate("reads", 100, time.Minute, 100)},
		{name: "bucket", limit: rate("reads", 60, time.Minute, 60), refused: 1000 - 60 - 600},
		{name: "small burst", limit: rate("reads", 1, time.Second, 5), refused: 1000 - 5 - 600, blind: []history.BlindSpot{history.BlindBursts}},
		{name: "weights", limit: rate("writes", 25, time.Minute, 25), refused: 100 - 5 - 50},
		{name: "minute window", limit: window(policyrecord.FixedWindow, 70, time.Minute), refused: 300},
		{name: "hour window", limit: window(policyrecord.FixedWindow, 300, time.Hour), refused: 400},
		{name: "in a half-hour zone", limit: window(policyrecord.FixedWindow, 300, time.Hour), zone: time.FixedZone("", 19800), refused: 700},
		{name: "sliding", limit: window(policyrecord.SlidingWindow, 200, 4*time.Minute), refused: 400},
		{name: "across classes", limit: rate("", 0, time.Minute, 0), refused: 1120},
		{name: "observed", limit: changed(rate("reads", 60, time.Minute, 60), func(l *policyrecord.Effective) { l.Observed = true }), observed: 340},
		{name: "unseen", limit: changed(rate("reads", 1, time.Minute, 1), func(l *policyrecord.Effective) {
			l.Scope, l.HasConcurrency = policyrecord.ScopeUser, true
		}), blind: []history.BlindSpot{history.BlindConcurrency, history.BlindScopes}},
	} {
		p := must(r.Preview(r.ctx, limits(), limits(c.limit), c.zone))
		same(t, c.name, p.Estimate, history.Estimate{Requests: 1120, Proposed: c.refused, Observed: c.observed})
		same(t, c.name+": blind spots", p.BlindSpots, c.blind)
	}

	tight, loose := limits(window(policyrecord.FixedWindow, 1, time.Minute)), limits(window(policyrecord.FixedWindow, 90, time.Minute))
	p := must(r.Preview(r.ctx, loose, tight, time.UTC))
	same(t, "tenants", []int{p.Active, p.Worse, p.Better}, []int{2, 2, 0})
	same(t, "impacts", p.Tenants, []history.Impact{
		{Tenant: "busy", Estimate: history.Estimate{Requests: 1100, Live: 100, Proposed: 990}, Minutes: 10},
		{Tenant: "calm", Estimate: history.Estimate{Requests: 20, Proposed: 10}, Minutes: 10},
	})
	same(t, "loosened", must(r.Preview(r.ctx, tight, loose, time.UTC)).Better, 2)
}
