package console

import (
	"net/http"
	"net/url"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/overview"
)

func (c *console) overviewRoutes() []route {
	return []route{get("/", support, c.showOverview)}
}

// mostRefused is how many tenants the overview ranks.
const mostRefused = 5

func (c *console) showOverview(v *visit) error {
	taken, err := overview.Take(v.ctx, c.Node, v.now)
	if err != nil {
		return err
	}
	policy, tenants := c.Gate.Live().Policy, taken.Totals.Tenants
	lastHour := rejectionsQuery{path: "/rejections", values: url.Values{"last": {policyrecord.FormatDuration(overview.Recent)}}}
	data := page.OverviewData{
		Fresh: len(policy.Classes) == 1, Open: policy.Deployment.Mode == policyrecord.Observe,
		Reasons: lastHour.totals("code", taken.Totals.Reasons),
		Tenants: c.tenantTotals(lastHour, tenants[:min(len(tenants), mostRefused)], history.Refused),
		Outage:  overviewOutage(taken.Outage, policy),
	}
	if data.Traffic, err = c.trafficOver(v, "", overview.Recent); err != nil {
		return err
	}
	for _, near := range taken.Near {
		data.Near = append(data.Near, page.OverviewNear{
			Tenant: c.tenantRef(near.Tenant), Limit: near.Limit.Effective, Remaining: near.Remaining, At: near.At,
		})
	}
	for _, class := range taken.Observing {
		data.Observing = append(data.Observing, page.OverviewObserved{
			Class: class.Name, Requests: class.Admitted + class.Refused, Observed: class.Observed,
		})
	}
	return v.render(http.StatusOK, page.Overview(data))
}

func overviewOutage(outage *enforce.Outage, policy *policyrecord.Policy) *page.OverviewOutage {
	if outage == nil {
		return nil
	}
	shown := &page.OverviewOutage{Since: outage.Since}
	for _, state := range outage.Classes {
		class := policy.Classes[state.Class]
		shown.Classes = append(shown.Classes, page.OverviewClassOutage{
			Class: state.Class, FallbackUntil: state.FallbackUntil,
			Expired: state.FallbackUntil.IsZero() && class != nil && class.Outage.Action == policyrecord.Fallback,
		})
	}
	return shown
}
