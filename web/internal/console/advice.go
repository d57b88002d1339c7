package console

import (
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/advice"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

type advicePages struct {
	*console
	adviser *advice.Adviser
}

func (c *console) adviceRoutes() []route {
	a := advicePages{c, advice.New(c.Node)}
	return []route{
		get("/advice", support, a.showLimits),
		post("/advice/draft", admin, a.propose),
		get("/advice/refusals", support, a.showRefusals),
		get("/advice/upgrades", support, a.showUpgrades),
		get("/advice/quotas", support, a.showQuotas),
	}
}

func (a advicePages) showLimits(v *visit) error {
	limits, err := a.adviser.Limits(v.ctx)
	if err != nil {
		return err
	}
	var ready, waiting []page.AdviceLimit
	for _, g := range limits.Suggestions {
		shown := page.AdviceLimit{
			Class: g.Class, Plan: g.Plan, Verdict: string(g.Verdict), Changes: g.Changes(), Present: g.Present, Suggested: g.Suggested,
			Notes: g.Say(v.printer, limits.Range), Requests: g.Requests, Refused: g.Refused,
			Tenants: int64(g.Sampled), StillRefused: int64(g.StillRefused), MaybeRefused: int64(g.MaybeRefused),
		}
		for _, r := range g.Worst {
			shown.Worst = append(shown.Worst, page.AdviceRefused{Tenant: a.tenantRef(r.Tenant), Requests: r.Requests, Refused: r.Refused})
		}
		if g.Suggested.HasRate {
			ready = append(ready, shown)
		} else {
			waiting = append(waiting, shown)
		}
	}
	return v.render(http.StatusOK, page.AdviceLimits(ready, waiting))
}

func (a advicePages) propose(v *visit) error {
	typed := v.form().Values
	draft, err := a.adviser.Propose(v.ctx, v.actor(), v.printer, typed.Get("class"), typed.Get("plan"))
	if err != nil {
		return err
	}
	return v.draftSaved(draft.ID)
}

func (a advicePages) showRefusals(v *visit) error {
	params, data := v.rejectionsQuery("", "").params(), page.AdviceRefusalsData{Filter: v.form()}
	if params.From == "" && params.To == "" {
		data.Last = params.Last
	}
	selection, err := rejections.Params{From: params.From, To: params.To, Last: params.Last}.Select(v.now)
	if wrong, ok := errors.AsType[*rejections.ParamError](err); ok {
		if wrong.Param == "last" { // It has no control of its own.
			wrong.Param = ""
		}
		data.Filter.Fail(wrong.Param, v.text(wrong.MessageKey, nil))
		return v.render(http.StatusUnprocessableEntity, page.AdviceRefusals(data))
	}
	found, err := a.adviser.Refusals(v.ctx, selection.Range)
	if err != nil {
		return err
	}
	data.All, data.Gaps = v.adviceRate(found.Rate, found.Range, url.Values{}), rejectionsGaps(found.Gaps)
	data.TenantCount, data.RouteCount = int64(found.TenantCount), int64(found.RouteCount)
	data.RoutesFrom, data.RoutesTo = found.RouteRange.From, found.RouteRange.To
	for _, t := range found.Tenants {
		whose := url.Values{"tenant": {t.Tenant}}
		if t.Tenant == "" {
			whose = url.Values{"unverified": {"true"}}
		}
		shown := v.adviceRate(t.Rate, found.Range, whose)
		shown.Tenant = a.tenantRef(t.Tenant)
		data.Tenants = append(data.Tenants, shown)
	}
	for _, r := range found.Routes {
		shown := v.adviceRate(r.Rate, found.RouteRange, url.Values{"class": {r.Class}})
		shown.Class, shown.Route = r.Class, r.Route
		data.Routes = append(data.Routes, shown)
	}
	return v.render(http.StatusOK, page.AdviceRefusals(data))
}

// adviceRate links a rate to the episodes behind it, each of which has its explanation.
func (v *visit) adviceRate(rate advice.Rate, span history.Range, filter url.Values) page.AdviceRate {
	filter.Set("kind", string(history.Refused))
	filter.Set("from", span.From.In(v.now.Location()).Format(time.RFC3339))
	filter.Set("to", span.To.In(v.now.Location()).Format(time.RFC3339))
	shown := page.AdviceRate{Requests: rate.Requests, Refused: rate.Refused, Unsplit: rate.Unsplit(), URL: withQuery("/rejections", filter)}
	add := func(party string, part advice.Part) {
		filter.Set("code", string(part.Code))
		shown.Parts = append(shown.Parts, page.AdvicePart{Party: party, Code: string(part.Code), URL: withQuery("/rejections", filter), Count: part.Count})
	}
	add("customer", rate.Customer)
	add("capacity", rate.Capacity)
	add("request", rate.Request)
	return shown
}

func (a advicePages) showUpgrades(v *visit) error {
	found, err := a.adviser.Upgrades(v.ctx)
	if err != nil {
		return err
	}
	var shown []page.AdviceCandidate
	for _, c := range found.Candidates {
		shown = append(shown, page.AdviceCandidate{
			Tenant: a.tenantRef(c.Tenant.ID), Plan: c.Plan.Name, Covering: c.Covering, Reasons: c.Say(v.printer, found.Currency),
		})
	}
	return v.render(http.StatusOK, page.AdviceUpgrades(shown, found.Partial))
}

func (a advicePages) showQuotas(v *visit) error {
	found, err := a.adviser.Quotas(v.ctx)
	if err != nil {
		return err
	}
	var shown []page.AdviceQuota
	for _, q := range found.Plans {
		shown = append(shown, page.AdviceQuota{
			Plan: q.Plan, Quota: q.Quota, Median: q.Say(v.printer), RunsOut: q.Outcome == advice.RunsOut,
			Tenants: int64(q.Tenants), TenantsExhausted: int64(q.TenantsExhausted),
			Exhausted: int64(q.Exhausted), Lasted: int64(q.Lasted), Open: int64(q.Open),
		})
	}
	var read int64
	if found.Partial {
		read = advice.PeriodsRead
	}
	return v.render(http.StatusOK, page.AdviceQuotas(shown, read))
}
