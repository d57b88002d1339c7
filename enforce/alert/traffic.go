package alert

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

const (
	windowMinutes = 5
	window        = windowMinutes * time.Minute
	// minRefusals within the window are the least that make an alert, and half of it keeps one.
	minRefusals = 20
	// A route's alert needs one in routeShare of its class's callers to be refused.
	routeShare = 10
	// maxEpisodes bounds what is read for one class. A route's numbers are then a lower bound.
	maxEpisodes = 2000
)

// traffic is the last whole minutes. The unverified callers are the tenant with no id.
type traffic struct {
	history.Range
	// tenants has only those that were refused.
	tenants map[string]*tenantTraffic
	classes map[string]*classTraffic
}

type tenantTraffic struct {
	refused, admitted [windowMinutes]int64
	// overQuota and overBudget have a bit for each minute with such a refusal.
	overQuota, overBudget uint8
}

const lastMinute = 1 << (windowMinutes - 1)

type classTraffic struct {
	// callers says of each tenant whether it was refused.
	callers map[string]bool
	refused int64
}

func (e *evaluation) readTraffic(ctx context.Context) (*traffic, error) {
	end := e.now.Truncate(time.Minute)
	t := &traffic{history.Range{From: end.Add(-window), To: end}, map[string]*tenantTraffic{}, map[string]*classTraffic{}}
	return t, e.options.History.Recent(ctx, t.Range, t.add)
}

// add is given every refusal before any admission.
func (t *traffic) add(c *history.Count) {
	minute, of, class := c.Start.Sub(t.From)/time.Minute, t.tenants[c.Tenant], t.classes[c.Class]
	if c.Kind == history.Admitted {
		if of != nil {
			of.admitted[minute] += c.Requests
		}
		if class != nil && c.Tenant != "" && !class.callers[c.Tenant] {
			class.callers[c.Tenant] = false
		}
		return
	}
	if c.Code == enforce.TenantSuspended { // Someone meant that.
		return
	}
	if of == nil {
		of = new(tenantTraffic)
		t.tenants[c.Tenant] = of
	}
	if of.refused[minute] += c.Requests; c.Tenant == "" {
		return
	}
	if c.Code == enforce.QuotaExhausted {
		of.overQuota |= 1 << minute
	}
	if c.Code == enforce.BudgetExhausted {
		of.overBudget |= 1 << minute
	}
	if class == nil {
		class = &classTraffic{callers: map[string]bool{}}
		t.classes[c.Class] = class
	}
	if !class.callers[c.Tenant] {
		class.callers[c.Tenant] = true
		class.refused++
	}
}

func (t *tenantTraffic) sum() (refused, all int64) {
	for minute, count := range t.refused {
		refused, all = refused+count, all+count+t.admitted[minute]
	}
	return refused, all
}

func (t *tenantTraffic) overInEachMinute(percent int64) bool {
	for minute, refused := range t.refused {
		if refused*100 <= percent*(refused+t.admitted[minute]) {
			return false
		}
	}
	return true
}

func (e *evaluation) judgeTenants(t *traffic) {
	percent := e.Setting(TenantRefused).Threshold
	v := verdict{holds: func(a *Alert) bool {
		of := t.tenants[a.Subject]
		if of == nil {
			return false
		}
		refused, all := of.sum()
		return 2*refused >= minRefusals && 2*refused*100 > percent*all
	}}
	for id, of := range t.tenants {
		if refused, all := of.sum(); id != "" && refused >= minRefusals && of.overInEachMinute(percent) {
			facts := e.ofTenant(id)
			facts.Part, facts.Whole, facts.Since, facts.Until = refused, all, t.From, t.To
			v.found = append(v.found, Alert{Subject: id, Facts: facts})
		}
	}
	e.verdicts[TenantRefused] = v
}

func (e *evaluation) judgeRoutes(ctx context.Context, t *traffic) error {
	setting, held := e.Setting(RouteRefused), map[string]bool{}
	v := verdict{holds: func(a *Alert) bool { return held[a.Subject] }}
	for name, class := range t.classes {
		callers := int64(len(class.callers))
		if setting.Off || 2*class.refused < setting.Threshold || 2*class.refused*routeShare < callers {
			continue
		}
		episodes, err := e.options.History.LatestEpisodes(ctx, history.Filter{Class: name, Kind: history.Refused, Range: t.Range}, maxEpisodes)
		if err != nil {
			return err
		}
		refusals, tenants := map[string]int64{}, map[string]map[string]bool{}
		for _, episode := range episodes {
			if episode.Tenant == "" || episode.Code == enforce.TenantSuspended {
				continue
			}
			if tenants[episode.Route] == nil {
				tenants[episode.Route] = map[string]bool{}
			}
			refusals[episode.Route] += episode.CountIn(t.Range)
			tenants[episode.Route][episode.Tenant] = true
		}
		for route, count := range refusals {
			subject, refused := name+" "+route, int64(len(tenants[route]))
			held[subject] = 2*refused >= setting.Threshold && 2*count >= minRefusals
			if refused >= setting.Threshold && count >= minRefusals && class.refused*routeShare >= callers {
				facts := Facts{Class: name, Route: route, Count: count, Tenants: refused, Since: t.From, Until: t.To}
				v.found = append(v.found, Alert{Subject: subject, Facts: facts})
			}
		}
	}
	e.verdicts[RouteRefused] = v
	return nil
}

// judgeAddresses fires on what history is sure of, and holds on what it allows.
func (e *evaluation) judgeAddresses(ctx context.Context, t *traffic) (err error) {
	var episodes []*history.Episode
	if t.tenants[""] != nil {
		filter := history.Filter{Subject: history.Subject{Unverified: true}, Kind: history.Refused, Range: t.Range}
		if episodes, err = e.options.History.LatestEpisodes(ctx, filter, maxEpisodes); err != nil {
			return err
		}
	}
	surely, possibly := map[string]int64{}, map[string]int64{}
	for _, episode := range episodes {
		if episode.Code != enforce.Unauthenticated && episode.Limit != enforce.TooManyFailures && episode.Limit != enforce.IdentityThrottled {
			continue
		}
		for _, address := range episode.Addresses.Tallies {
			least, most := episode.AddressIn(address, t.Range)
			surely[address.Name] += least
			possibly[address.Name] += most
		}
	}
	threshold := e.Setting(FailedCredentials).Threshold
	v := verdict{holds: func(a *Alert) bool { return 2*possibly[a.Subject] >= threshold }}
	for address, count := range surely {
		if count >= threshold {
			v.found = append(v.found, Alert{Subject: address, Facts: Facts{Count: count, Since: t.From, Until: t.To}})
		}
	}
	e.verdicts[FailedCredentials] = v
	return nil
}
