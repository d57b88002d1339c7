package api

import (
	"cmp"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/advice"
)

type adviceAPI struct {
	*api
	adviser *advice.Adviser
}

func (a *api) adviceCalls() {
	d := adviceAPI{a, advice.New(a.Node)}
	answer(a, operation("GET /advice/refusals", support, "get-refusal-rates", "Refusal rates by tenant and by route"), d.getRefusals)
	answer(a, operation("GET /advice/quotas", support, "get-quota-times", "The median time to exhaust each plan's quota"), d.getQuotas)
	answer(a, operation("GET /advice/upgrades", support, "list-upgrade-candidates", "Customers that have outgrown their plan"), d.getUpgrades)
	answer(a, operation("GET /advice/limits", support, "list-suggested-limits", "Twice the p95 of demand, by class and plan"), d.getLimits)
	answer(a, creating(operation("POST /advice/limits/{class}/draft", admin, "propose-limit", "Save a draft with a suggested limit")), d.propose)
}

// RefusalRate is embedded wherever refusals are split by party.
type RefusalRate struct {
	Requests int64 `json:"requests"`
	Refused  int64 `json:"refused"`
	Customer int64 `json:"customer_limit" doc:"Refused for the tenant's own rate, concurrency, quota or budget."`
	Capacity int64 `json:"capacity" doc:"Refused for overload, an outage or a shared budget."`
	Request  int64 `json:"request" doc:"Refused for a credential, a form, a size or a suspension."`
	Unsplit  int64 `json:"unsplit,omitempty" doc:"A route's refusals that lie before the latest 10,000 episodes."`
}

func viewRefusalRate(r advice.Rate) RefusalRate {
	return RefusalRate{r.Requests, r.Refused, r.Customer.Count, r.Capacity.Count, r.Request.Count, r.Unsplit()}
}

type tenantRefusalRateView struct {
	Tenant string `json:"tenant" doc:"Empty for callers who proved no tenant."`
	RefusalRate
}

type routeRefusalRateView struct {
	Class string `json:"class"`
	Route string `json:"route" doc:"Empty for requests that matched none."`
	RefusalRate
}

type refusalRatesView struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	RefusalRate
	Tenants     []tenantRefusalRateView `json:"tenants" nullable:"false" doc:"The 20 most refused."`
	TenantCount int                     `json:"tenant_count"`
	Routes      []routeRefusalRateView  `json:"routes" nullable:"false" doc:"The 20 most refused."`
	RouteCount  int                     `json:"route_count"`
	RoutesFrom  time.Time               `json:"routes_from" doc:"Routes are counted in whole hours, and kept for about three days."`
	RoutesTo    time.Time               `json:"routes_to"`
	Gaps        []historyGapView        `json:"gaps" nullable:"false"`
}

func (a adviceAPI) getRefusals(c *call, in *struct {
	From string `query:"from" doc:"As for /rejections."`
	To   string `query:"to"`
	Last string `query:"last" example:"7d" doc:"For a query with no from or to; by default 24h."`
}) (refusalRatesView, error) {
	selection, err := a.selection(c, RejectionFilter{From: in.From, To: in.To, Last: cmp.Or(in.Last, "24h")})
	if err != nil {
		return refusalRatesView{}, err
	}
	r, err := a.adviser.Refusals(c, selection.Range)
	return refusalRatesView{
		From: r.From.UTC(), To: r.To.UTC(), RefusalRate: viewRefusalRate(r.Rate), TenantCount: r.TenantCount, RouteCount: r.RouteCount,
		RoutesFrom: r.RouteRange.From.UTC(), RoutesTo: r.RouteRange.To.UTC(), Gaps: viewGaps(r.Gaps),
		Tenants: each(r.Tenants, func(t advice.TenantRate) tenantRefusalRateView {
			return tenantRefusalRateView{t.Tenant, viewRefusalRate(t.Rate)}
		}),
		Routes: each(r.Routes, func(t advice.RouteRate) routeRefusalRateView {
			return routeRefusalRateView{t.Class, t.Route, viewRefusalRate(t.Rate)}
		}),
	}, err
}

type quotaTimeView struct {
	Plan             string `json:"plan"`
	Quota            int64  `json:"quota"`
	Per              string `json:"per" enum:"day,month"`
	Outcome          string `json:"outcome" enum:"runs_out,lasts,too_early,unused"`
	MedianSeconds    *int64 `json:"median_seconds" doc:"From the period's start; null unless the outcome is runs_out. Whole days for a monthly quota."`
	Summary          string `json:"summary"`
	Tenants          int    `json:"tenants"`
	TenantsExhausted int    `json:"tenants_exhausted"`
	Exhausted        int    `json:"periods_exhausted"`
	Lasted           int    `json:"periods_lasted" doc:"They ended with some left."`
	Open             int    `json:"periods_open"`
}

type quotaTimesView struct {
	Plans   []quotaTimeView `json:"plans" nullable:"false"`
	Partial bool            `json:"partial" doc:"A month had over 20,000 periods, and only the first were read."`
}

func (a adviceAPI) getQuotas(c *call, _ *struct{}) (quotaTimesView, error) {
	found, err := a.adviser.Quotas(c)
	return quotaTimesView{Partial: found.Partial, Plans: each(found.Plans, func(q advice.PlanQuota) quotaTimeView {
		view := quotaTimeView{
			q.Plan, q.Quota.Units, string(q.Quota.Per), string(q.Outcome), nil, q.Say(c.printer),
			q.Tenants, q.TenantsExhausted, q.Exhausted, q.Lasted, q.Open,
		}
		if q.Outcome == advice.RunsOut {
			view.MedianSeconds = new(int64(q.Median / time.Second))
		}
		return view
	})}, err
}

type upgradeReasonView struct {
	Code    string `json:"code" enum:"rate,daily_quota,quota,quota_ahead,budget,budget_ahead"`
	Message string `json:"message"`
}

type upgradeCandidateView struct {
	Tenant   string              `json:"tenant"`
	Plan     string              `json:"plan"`
	Reasons  []upgradeReasonView `json:"reasons" nullable:"false"`
	Covering string              `json:"covering_plan,omitempty" doc:"The smallest plan that would have covered the tenant, if one would."`
}

type upgradesView struct {
	Candidates []upgradeCandidateView `json:"candidates" nullable:"false" doc:"At most 50."`
	Partial    bool                   `json:"partial" doc:"There may be more."`
}

func (a adviceAPI) getUpgrades(c *call, _ *struct{}) (upgradesView, error) {
	found, err := a.adviser.Upgrades(c)
	return upgradesView{Partial: found.Partial, Candidates: each(found.Candidates, func(one advice.Candidate) upgradeCandidateView {
		view := upgradeCandidateView{Tenant: one.Tenant.ID, Plan: one.Plan.Name, Covering: one.Covering}
		for i, sentence := range one.Say(c.printer, found.Currency) {
			view.Reasons = append(view.Reasons, upgradeReasonView{string(one.Reasons[i].Ground), sentence})
		}
		return view
	})}, err
}

type advisedRateView struct {
	Rate  string `json:"rate"`
	Burst int64  `json:"burst"`
}

func viewAdvisedRate(limit policyrecord.Effective) *advisedRateView {
	if !limit.HasRate {
		return nil
	}
	return &advisedRateView{limit.Rate.String(), limit.Burst}
}

type stillRefusedView struct {
	Tenant   string `json:"tenant"`
	Requests int64  `json:"requests"`
	Refused  int64  `json:"refused"`
}

type suggestedLimitView struct {
	Class         string             `json:"class"`
	Plan          string             `json:"plan" doc:"Empty for tenants on none."`
	Verdict       string             `json:"verdict" enum:"raise,lower,set,harsh,fits,too_little,too_long"`
	Notes         []string           `json:"notes" nullable:"false" doc:"The figure behind the suggestion, or what is lacking for one."`
	Present       *advisedRateView   `json:"present,omitempty"`
	Suggested     *advisedRateView   `json:"suggested,omitempty"`
	P95           int64              `json:"p95,omitempty" doc:"Units of demand in each window."`
	WindowSeconds int64              `json:"window_seconds,omitempty"`
	Active        int                `json:"active_tenants"`
	Sampled       int                `json:"sampled_tenants" doc:"At most 200. The figures after this one are theirs."`
	Floods        int                `json:"floods"`
	Minutes       int64              `json:"active_minutes"`
	StillRefused  int                `json:"still_refused"`
	MaybeRefused  int                `json:"maybe_refused" doc:"How many more, if each minute's requests come all at once."`
	Worst         []stillRefusedView `json:"most_refused" nullable:"false"`
}

type suggestedLimitsView struct {
	Version uint64               `json:"policy_version"`
	From    time.Time            `json:"from"`
	To      time.Time            `json:"to"`
	Items   []suggestedLimitView `json:"items" nullable:"false"`
}

func (a adviceAPI) getLimits(c *call, _ *struct{}) (suggestedLimitsView, error) {
	found, err := a.adviser.Limits(c)
	return suggestedLimitsView{found.Version, found.From.UTC(), found.To.UTC(), each(found.Suggestions, func(g advice.Suggestion) suggestedLimitView {
		return suggestedLimitView{
			Class: g.Class, Plan: g.Plan, Verdict: string(g.Verdict), Notes: g.Say(c.printer, found.Range),
			Present: viewAdvisedRate(g.Present), Suggested: viewAdvisedRate(g.Suggested), P95: g.P95, WindowSeconds: int64(g.Window / time.Second),
			Active: g.Active, Sampled: g.Sampled, Floods: g.Floods, Minutes: g.Minutes, StillRefused: g.StillRefused, MaybeRefused: g.MaybeRefused,
			Worst: each(g.Worst, func(r advice.Refused) stillRefusedView { return stillRefusedView(r) }),
		}
	})}, err
}

func (a adviceAPI) propose(c *call, in *struct {
	Class string `path:"class"`
	Plan  string `query:"plan" doc:"Leave it out for tenants on no plan."`
}) (draftView, error) {
	draft, err := a.adviser.Propose(c, c.actor(), c.printer, in.Class, in.Plan)
	if err != nil {
		return draftView{}, err
	}
	return a.viewWholeDraft(c, draft)
}
