package api

import (
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/billing"
)

func (a *api) usageCalls() {
	answer(a, operation("GET /tenants/{id}/usage", support, "get-usage", "A tenant's quota and budget in its current period"), a.getUsage)
	answer(a, operation("GET /tenants/{id}/usage/periods", support, "list-tenant-periods", "A tenant's billing periods, the latest first"), a.listTenantPeriods)
	answer(a, operation("GET /tenants/{id}/usage/adjustments", support, "list-adjustments", "The adjustments to a tenant's periods that begin in a month"), a.listAdjustments)
	answer(a, operation("GET /usage", support, "list-periods", "All tenants' billing periods that begin in a month"), a.listPeriods)
	for _, format := range []billing.Format{billing.CSV, billing.JSON} {
		export := operation("GET /usage."+string(format), support, "export-usage-"+string(format), "A month's statement, for invoicing")
		export.Tags = []string{"usage"}
		export.Responses = map[string]*huma.Response{"200": {
			Description: "The periods that begin in the month, and the adjustments that were booked in it.",
			Content:     map[string]*huma.MediaType{format.ContentType(): {}},
		}}
		register(a, export, func(c *call, in *UsageMonth) (*huma.StreamResponse, error) { return a.exportUsage(c, in, format) })
	}
}

// UsageMonth is embedded in the input of a call about a month.
type UsageMonth struct {
	Month string `query:"month" example:"2027-01" doc:"By default the current one, in the deployment's zone."`
}

type usagePeriodView struct {
	Tenant      string               `json:"tenant" doc:"Empty for what was spent on callers who proved none."`
	Month       string               `json:"month" doc:"The one in which the period begins."`
	PeriodStart time.Time            `json:"period_start"`
	PeriodEnd   time.Time            `json:"period_end"`
	Closed      bool                 `json:"closed" doc:"A closed period never changes. What is booked to it later is an adjustment."`
	Plan        string               `json:"plan,omitempty"`
	Units       int64                `json:"units"`
	Quota       *int64               `json:"quota"`
	QuotaPer    policyrecord.Cycle   `json:"quota_per,omitempty" enum:"day,month"`
	QuotaUsed   int64                `json:"quota_used"`
	Overage     int64                `json:"overage"`
	Classes     []billing.ClassUsage `json:"classes" nullable:"false"`
	Gaps        []restore.Gap        `json:"gaps,omitempty" doc:"Times in the period whose usage a restore has lost."`
}

func (a *api) viewUsagePeriod(p usage.Period) usagePeriodView {
	view := usagePeriodView{
		Tenant: p.Tenant, Month: p.Month.String(), PeriodStart: p.Start.UTC(), PeriodEnd: p.End.UTC(), Closed: p.Closed, Plan: p.Plan,
		Units: p.Units, QuotaUsed: p.QuotaUnits, Overage: p.Overage, Classes: billing.Classes(p.Lines), Gaps: a.Restores.Gaps(p.Start, p.End),
	}
	if p.Quota != nil {
		view.Quota, view.QuotaPer = &p.Quota.Units, p.Quota.Per
	}
	return view
}

func (a *api) getUsage(c *call, in *TenantPath) (billing.TenantUsage, error) {
	of, err := a.Tenants.Require(in.ID)
	if err != nil {
		return billing.TenantUsage{}, err
	}
	account, err := billing.AccountOf(c, a.Usage, a.Ledger, a.Gate.Live().Policy, of, c.now)
	if err != nil {
		return billing.TenantUsage{}, err
	}
	view := account.ForStaff()
	view.Gaps = a.Restores.Gaps(view.PeriodStart, view.PeriodEnd)
	return view, nil
}

func (a *api) listTenantPeriods(c *call, in *struct {
	TenantPath
	Paging
},
) (none list[usagePeriodView], _ error) {
	of, err := a.Tenants.Require(in.ID)
	if err != nil {
		return none, err
	}
	page, err := a.Usage.Periods(c, of.ID, in.request())
	return listOf(page.Items, page.Next, a.viewUsagePeriod), err
}

func (a *api) listAdjustments(c *call, in *struct {
	TenantPath
	UsageMonth
	Paging
},
) (none list[billing.UsageRow], _ error) {
	of, err := a.Tenants.Require(in.ID)
	if err != nil {
		return none, err
	}
	month, err := billing.ChooseMonth(in.Month, a.localNow(c))
	if err != nil {
		return none, err
	}
	page, err := a.Usage.Adjustments(c, of.ID, month, in.request())
	return listOf(page.Items, page.Next, billing.AdjustmentRow), err
}

func (a *api) listPeriods(c *call, in *struct {
	UsageMonth
	Paging
},
) (none list[usagePeriodView], _ error) {
	month, err := billing.ChooseMonth(in.Month, a.localNow(c))
	if err != nil {
		return none, err
	}
	page, err := a.Usage.Month(c, month, in.request())
	return listOf(page.Items, page.Next, a.viewUsagePeriod), err
}

func (a *api) exportUsage(c *call, in *UsageMonth, format billing.Format) (*huma.StreamResponse, error) {
	month, err := billing.ChooseMonth(in.Month, a.localNow(c))
	if err != nil {
		return nil, err
	}
	export := billing.Export{Books: a.Usage, Tenants: a.Tenants, Log: a.Log, Month: month, Format: format}
	export.Gaps = billing.GapsIn(month, a.localNow(c).Location(), a.Restores, a.Tenants)
	return streamed(func(w http.ResponseWriter) { export.Serve(c, w) }), export.Prepare(c)
}
