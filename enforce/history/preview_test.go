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
		// bunched is how many more there are if each minute's requests come at once.
		bunched int64
		blind   []history.BlindSpot
	}{
		{name: "roomy", limit: rate("reads", 100, time.Minute, 100)},
		{name: "bucket", limit: rate("reads", 60, time.Minute, 60), refused: 1000 - 60 - 600, bunched: 60},
		{name: "small burst", limit: rate("reads", 1, time.Second, 5), refused: 1000 - 5 - 600, bunched: 555},
		{name: "weights", limit: rate("writes", 25, time.Minute, 25), refused: 200 + 100 - 5 - 50, bunched: 5},
		{name: "minute window", limit: window(policyrecord.FixedWindow, 70, time.Minute), refused: 300},
		{name: "hour window", limit: window(policyrecord.FixedWindow, 300, time.Hour), refused: 400},
		{name: "in a half-hour zone", limit: window(policyrecord.FixedWindow, 300, time.Hour), zone: time.FixedZone("", 19800), refused: 700},
		{name: "sliding", limit: window(policyrecord.SlidingWindow, 200, 4*time.Minute), refused: 400},
		{name: "across classes", limit: rate("", 0, time.Minute, 0), refused: 1120},
		{name: "observed", limit: changed(rate("reads", 60, time.Minute, 60), func(l *policyrecord.Effective) { l.Observed = true }), observed: 340, bunched: 60},
		{name: "unseen", limit: changed(rate("reads", 1, time.Minute, 1), func(l *policyrecord.Effective) {
			l.Scope, l.HasConcurrency = policyrecord.ScopeUser, true
		}), refused: 200, blind: []history.BlindSpot{history.BlindConcurrency, history.BlindScopes}},
	} {
		p := must(r.Preview(r.ctx, limits(), limits(c.limit), c.zone))
		want := history.Estimate{Requests: 1120, Live: 200, Proposed: c.refused, ProposedMost: c.refused + c.bunched}
		if c.observed > 0 {
			want.ProposedMost, want.Observed, want.ObservedMost = 0, c.observed, c.observed+c.bunched
		}
		if c.bunched > 0 {
			c.blind = []history.BlindSpot{history.BlindBursts}
		}
		same(t, c.name, p.Estimate, want)
		same(t, c.name+": blind spots", p.BlindSpots, c.blind)
	}

	tight, loose := limits(window(policyrecord.FixedWindow, 1, time.Minute)), limits(window(policyrecord.FixedWindow, 90, time.Minute))
	p := must(r.Preview(r.ctx, loose, tight, time.UTC))
	same(t, "tenants", []int{p.Active, p.Worse, p.Better}, []int{2, 2, 0})
	same(t, "order", []string{p.Tenants[0].Tenant, p.Tenants[1].Tenant}, []string{"busy", "calm"})
	same(t, "busy", p.Tenants[0].Estimate, history.Estimate{Requests: 1100, Live: 200, Proposed: 990, ProposedMost: 990})
	same(t, "calm", p.Tenants[1].Estimate, history.Estimate{Requests: 20, Proposed: 10, ProposedMost: 10})
	same(t, "loosened", must(r.Preview(r.ctx, tight, loose, time.UTC)).Better, 1)
}

func TestPreviewOfABurst(t *testing.T) {
	perMinute := func(units int64) policyrecord.Effective { return rate("reads", units, time.Minute, units) }
	byUser := perMinute(60)
	byUser.Scope = policyrecord.ScopeUser
	for name, c := range map[string]struct {
		admitted, refused int
		proposed          history.LimitsFunc
		least, most       int64
		// tenants is Worse, SurelyWorse, Better and SurelyBetter.
		tenants [4]int
	}{
		"halved":                   {55, 0, limits(perMinute(30)), 0, 25, [4]int{1, 0, 0, 0}},
		"a tenth":                  {55, 0, limits(perMinute(6)), 43, 49, [4]int{1, 1, 0, 0}},
		"out of reach":             {55, 0, limits(perMinute(55)), 0, 0, [4]int{}},
		"unchanged":                {60, 5, limits(perMinute(60)), 5, 5, [4]int{}},
		"raised":                   {60, 5, limits(perMinute(120)), 0, 0, [4]int{0, 0, 1, 1}},
		"raised, but not a user's": {60, 5, limits(perMinute(120), byUser), 0, 5, [4]int{0, 0, 1, 0}},
		"raised with no refusals":  {100, 0, limits(perMinute(70)), 0, 0, [4]int{}},
	} {
		r := newRig(t, history.Options{})
		r.record(c.admitted, admitted("acme", "k", 49))
		r.record(c.refused, refused("acme", "k"))
		for range 2 { // From memory, and then from the store.
			p := must(r.Preview(r.ctx, limits(perMinute(60)), c.proposed, time.UTC))
			same(t, name, []int64{p.Live, p.Proposed, p.ProposedMost}, []int64{int64(c.refused), c.least, c.most})
			same(t, name+": tenants", [4]int{p.Worse, p.SurelyWorse, p.Better, p.SurelyBetter}, c.tenants)
			check(r.Flush(r.ctx))
		}
	}
}
