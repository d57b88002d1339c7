package api

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

func (a *api) rejectionCalls() {
	answer(a, operation("GET /rejections", support, "list-rejections", "Episodes of refusals, the latest to begin first"), a.listRejections)
	answer(a, operation("GET /rejections/totals", support, "sum-rejections", "Totals by reason, class and tenant"), a.sumRejections)
	export := operation("GET /rejections.csv", support, "export-rejections", "The episodes as a file for a spreadsheet")
	export.Tags = []string{"rejections"}
	export.Responses = map[string]*huma.Response{"200": {
		Description: "A last row of the kind cut says that the file is not whole.",
		Content:     map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}},
	}}
	register(a, export, a.exportRejections)
}

// RejectionFilter is embedded in the input of a call that reads history.
type RejectionFilter struct {
	Tenant     string `query:"tenant"`
	Unverified bool   `query:"unverified" doc:"Only the callers who proved no tenant."`
	Class      string `query:"class"`
	Code       string `query:"code" example:"rate_limited"`
	Kind       string `query:"kind" doc:"refused, observed or late. By default all three."`
	From       string `query:"from" doc:"RFC 3339, or a date or time in the deployment's zone. By default the start of history."`
	To         string `query:"to" doc:"Likewise; by default now. A date or a minute is included, and an exact moment is not. Both ends widen to whole minutes."`
	Last       string `query:"last" example:"24h" doc:"A length of time up to now, for a query with no from or to."`
}

// localNow is the call's time in the deployment's zone.
func (a *api) localNow(c *call) time.Time { return c.now.In(a.Gate.Live().Policy.Deployment.Zone) }

func (a *api) selection(c *call, filter RejectionFilter) (history.Selection, error) {
	selection, err := rejections.Params(filter).Select(a.localNow(c))
	return selection, c.wordingParam(err)
}

// wordingParam gives a parameter that cannot be read its place in the problem.
func (c *call) wordingParam(err error) error {
	wrong, ok := errors.AsType[*rejections.ParamError](err)
	if !ok {
		return err
	}
	refused := c.refuse(http.StatusUnprocessableEntity, "rejections_filter", nil)
	code := wrong.MessageKey[strings.LastIndexByte(wrong.MessageKey, '.')+1:]
	refused.Problems = []fault{{Path: "query." + wrong.Param, Code: code, Message: c.text(wrong.MessageKey, nil)}}
	return refused
}

type rejectionView struct {
	Tenant        string    `json:"tenant" doc:"Empty for callers who proved no tenant."`
	Class         string    `json:"class"`
	Code          string    `json:"code"`
	Kind          string    `json:"kind" enum:"refused,observed,late" doc:"Only refused requests were refused by Falaj. Observed ones would have been, but for observe mode; late ones were admitted, and then failed or met the upstream's own 429."`
	Count         int64     `json:"count" doc:"The episode's requests within the range, which first and last bound."`
	First         time.Time `json:"first"`
	Last          time.Time `json:"last"`
	PolicyVersion uint64    `json:"policy_version"`
	Route         string    `json:"route,omitempty"`
	Scope         string    `json:"scope,omitempty" doc:"Of the limit that refused, if one did."`
	Limit         string    `json:"limit,omitempty" doc:"That limit's name, as in the RateLimit header; CLASS.bounds.NAME for a bound; unverified.source or unverified.lookups for the identity source."`
	Fallback      bool      `json:"fallback" doc:"The counter store was down, and the class's fallback decided."`
}

type historyGapView struct {
	Cause string    `json:"cause" enum:"crashed,overflowed,trimmed,restored"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
}

func viewGaps(events []history.Event) []historyGapView {
	gaps := []historyGapView{}
	for _, event := range events {
		if event.Gap() {
			gaps = append(gaps, historyGapView{string(event.Kind), event.From.UTC(), event.To.UTC()})
		}
	}
	return gaps
}

type rejectionListView struct {
	Items []rejectionView  `json:"items" nullable:"false"`
	Next  *string          `json:"next" doc:"The cursor of the next page; null on the last."`
	Gaps  []historyGapView `json:"gaps" nullable:"false" doc:"Times in the range for which counts may be too low."`
}

func (a *api) listRejections(c *call, in *struct {
	RejectionFilter
	Paging
}) (rejectionListView, error) {
	selection, err := a.selection(c, in.RejectionFilter)
	if err != nil {
		return rejectionListView{}, err
	}
	page, err := rejections.List(c, a.History, selection, in.request())
	rows := listOf(page.Rows, page.Next, func(r rejections.Row) rejectionView {
		return rejectionView{
			Tenant: r.Tenant, Class: r.Class, Code: string(r.Code), Kind: string(r.Kind), Count: r.Count, First: r.First.UTC(), Last: r.Last.UTC(),
			PolicyVersion: r.Version, Route: r.Route, Scope: string(r.Scope), Limit: r.Limit, Fallback: r.Fallback,
		}
	})
	return rejectionListView{rows.Items, rows.Next, viewGaps(page.Gaps)}, err
}

// TrafficCounts is embedded wherever requests are summed.
type TrafficCounts struct {
	Admitted int64 `json:"admitted" doc:"Includes the observed and the late. A filter by code or kind leaves it zero."`
	Refused  int64 `json:"refused"`
	Observed int64 `json:"observed" doc:"Would have been refused, but for observe mode."`
	Late     int64 `json:"late" doc:"Admitted, and then failed or met the upstream's own 429."`
}

func viewTraffic(t history.Traffic) TrafficCounts {
	return TrafficCounts{t.Admitted, t.Refused, t.Observed, t.Late}
}

type shareView struct {
	Name string `json:"name" doc:"A code or a class."`
	TrafficCounts
}

func viewShare(s history.Share) shareView { return shareView{s.Name, viewTraffic(s.Traffic)} }

type tenantTotalView struct {
	Tenant string `json:"tenant" doc:"Empty for callers who proved no tenant."`
	Count  int64  `json:"count"`
}

type totalsView struct {
	From time.Time `json:"from" doc:"The range, confined to what history keeps."`
	To   time.Time `json:"to"`
	TrafficCounts
	Reasons     []shareView       `json:"reasons" nullable:"false"`
	Classes     []shareView       `json:"classes" nullable:"false"`
	Tenants     []tenantTotalView `json:"tenants" nullable:"false" doc:"The 50 with the most requests of the kind asked for, or else refused."`
	TenantCount int               `json:"tenant_count" doc:"How many such tenants there are, listed or not."`
	Gaps        []historyGapView  `json:"gaps" nullable:"false"`
}

func viewTotals(t history.Totals) totalsView {
	return totalsView{
		From: t.From.UTC(), To: t.To.UTC(), TrafficCounts: viewTraffic(t.Traffic),
		Reasons: each(t.Reasons, viewShare), Classes: each(t.Classes, viewShare), TenantCount: t.TenantCount, Gaps: viewGaps(t.Gaps),
		Tenants: each(t.Tenants, func(t history.Tally) tenantTotalView { return tenantTotalView{t.Name, t.Count} }),
	}
}

func (a *api) sumRejections(c *call, in *RejectionFilter) (totalsView, error) {
	selection, err := a.selection(c, *in)
	if err != nil {
		return totalsView{}, err
	}
	totals, err := a.History.Totals(c, selection)
	return viewTotals(totals), err
}

func (a *api) exportRejections(c *call, in *RejectionFilter) (*huma.StreamResponse, error) {
	selection, err := a.selection(c, *in)
	if err != nil {
		return nil, err
	}
	export, err := rejections.NewExport(c, a.Node, c.printer, selection, a.localNow(c))
	if err != nil {
		return nil, err
	}
	return streamed(func(w http.ResponseWriter) { export.Serve(c, w) }), nil
}
