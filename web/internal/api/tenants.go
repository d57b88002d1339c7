package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/tenant"
)

func (a *api) tenantCalls() {
	answer(a, operation("GET /tenants", support, "list-tenants", "List or search the tenants"), a.listTenants)
	answer(a, operation("GET /tenants/{id}", support, "get-tenant", "A tenant"), a.getTenant)
	put := operation("PUT /tenants/{id}", admin, "put-tenant", "Create a tenant, or change its profile or plan")
	register(a, put, a.putTenant)
	documented := a.huma.OpenAPI().Paths[put.Path].Put.Responses
	documented["201"] = &huma.Response{Description: "Created", Content: documented["200"].Content}
	answer(a, operation("DELETE /tenants/{id}/pending", admin, "cancel-plan-change", "Cancel a downgrade that is waiting"), a.cancelPlanChange)
	answer(a, operation("POST /tenants/{id}/suspend", admin, "suspend-tenant", "Refuse a tenant's requests"), a.suspendTenant)
	answer(a, operation("POST /tenants/{id}/resume", admin, "resume-tenant", "End a suspension"), a.resumeTenant)
}

// TenantPath is embedded in the input of a call on one tenant.
type TenantPath struct {
	ID string `path:"id" doc:"The tenant's id."`
}

type tenantView struct {
	ID               string          `json:"id"`
	Name             string          `json:"name"`
	Plan             string          `json:"plan"`
	Pending          *planChangeView `json:"pending,omitempty" doc:"A downgrade that waits for the end of the billing period."`
	Kind             string          `json:"kind" enum:"customer,service"`
	BillingDay       uint8           `json:"billing_day" doc:"The day of the month on which its billing periods begin; 0 for calendar months."`
	Language         string          `json:"language"`
	Suspended        bool            `json:"suspended"`
	Overrides        []overrideView  `json:"overrides" nullable:"false"`
	Created          time.Time       `json:"created,omitzero" doc:"Lists of tenants leave out this and all below."`
	Period           *periodView     `json:"period,omitempty" doc:"The billing period now. A service has none."`
	Contact          string          `json:"contact,omitempty"`
	SuspensionReason string          `json:"suspension_reason,omitempty"`
	InFile           bool            `json:"in_file,omitempty" doc:"The policy file lists the tenant."`
}

type planChangeView struct {
	Plan string    `json:"plan"`
	At   time.Time `json:"at" doc:"The first moment on that plan."`
}

type periodView struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end" doc:"The first moment of the next."`
}

func (c *call) viewTenant(t *tenant.Tenant) tenantView {
	return tenantView{
		ID: t.ID, Name: t.Name, Plan: t.Plan, Pending: (*planChangeView)(t.Pending), Kind: string(t.Kind()), BillingDay: t.BillingDay,
		Language: t.Language, Suspended: t.Suspended, Overrides: each(t.Overrides, c.viewOverride),
	}
}

type listTenantsInput struct {
	Query string `query:"q" doc:"Words of an id or a name, in any letter case or Arabic spelling. The best matches come first."`
	Kind  string `query:"kind" enum:"customer,service"`
	Paging
}

func (a *api) listTenants(c *call, in *listTenantsInput) (list[tenantView], error) {
	page, err := a.Tenants.Find(c, tenant.Kind(in.Kind), in.Query, in.request())
	return listOf(page.Items, page.Next, c.viewTenant), err
}

func (a *api) getTenant(c *call, in *TenantPath) (tenantView, error) {
	found, err := a.Tenants.Require(in.ID)
	if err != nil {
		return tenantView{}, err
	}
	details, err := a.Tenants.Details(c, in.ID)
	view := c.viewTenant(found)
	view.Created, view.SuspensionReason, view.InFile = details.Created.UTC(), details.SuspensionReason, details.InFile
	view.Contact = details.Contact
	if !found.Service {
		period := found.Period(c.now, a.Gate.Live().Policy.Deployment.Zone)
		view.Period = &periodView{period.Start.UTC(), period.End.UTC()}
	}
	return view, err
}

// tenantProfile keeps what it leaves out, so that renaming a tenant cannot take it off its plan.
type tenantProfile struct {
	Name       kept[string] `json:"name,omitempty" doc:"A field that is left out stays as it is, and an empty one is cleared."`
	Plan       kept[string] `json:"plan,omitempty" doc:"Replaces any pending change, so the present plan cancels one. A downgrade waits for the end of the billing period."`
	Force      bool         `json:"force,omitempty" doc:"Makes a downgrade apply now: the one in plan, or else the one that is pending."`
	Kind       kept[string] `json:"kind,omitempty" doc:"customer or service."`
	BillingDay kept[int]    `json:"billing_day,omitempty" doc:"1 to 31, or 0 for calendar months."`
	Language   kept[string] `json:"language,omitempty" doc:"en or ar: the language of its refusals and mail."`
	Contact    kept[string] `json:"contact,omitempty" doc:"The e-mail address that is told of changes of plan."`
}

func (p tenantProfile) patch() (tenant.Patch, error) {
	patch := tenant.Patch{Name: p.Name.value, Plan: p.Plan.value, Language: p.Language.value, BillingDay: p.BillingDay.value, Contact: p.Contact.value, Force: p.Force}
	if p.Kind.value == nil {
		return patch, nil
	}
	kind, err := tenant.ParseKind(*p.Kind.value)
	patch.Service = new(kind == tenant.KindService)
	return patch, err
}

// kept is a field that may be left out. It refuses null, by which some clients mean "keep" and
// others "clear".
type kept[T string | int] struct{ value *T }

func (kept[T]) Schema(r huma.Registry) *huma.Schema {
	return huma.SchemaFromType(r, reflect.TypeFor[T]())
}

func (k *kept[T]) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &k.value) != nil || k.value == nil {
		return errors.New("null text")
	}
	return nil
}

type tenantOutput struct {
	Status int
	Body   tenantView
}

func (a *api) putTenant(c *call, in *struct {
	TenantPath
	Body tenantProfile
}) (*tenantOutput, error) {
	patch, err := in.Body.patch()
	if err != nil {
		return nil, err
	}
	stored, created, err := a.Tenants.Patch(c, c.actor(), in.ID, patch)
	if err != nil {
		return nil, err
	}
	out := &tenantOutput{Status: http.StatusOK}
	if created {
		out.Status = http.StatusCreated
	}
	out.Body, err = a.getTenant(c, &TenantPath{stored.ID})
	return out, err
}

func (a *api) cancelPlanChange(c *call, in *TenantPath) (tenantView, error) {
	if err := a.Tenants.CancelPlanChange(c, c.actor(), in.ID); err != nil {
		return tenantView{}, err
	}
	return a.getTenant(c, in)
}

type reasoned struct {
	Reason string `json:"reason,omitempty" doc:"Why, for the audit log."`
}

type reasonedInput struct {
	TenantPath
	Body *reasoned
}

func (in *reasonedInput) reason() string { return cmp.Or(in.Body, &reasoned{}).Reason }

func (a *api) suspendTenant(c *call, in *reasonedInput) (tenantView, error) {
	if err := a.Tenants.Suspend(c, c.actor(), in.ID, in.reason()); err != nil {
		return tenantView{}, err
	}
	return a.getTenant(c, &in.TenantPath)
}

func (a *api) resumeTenant(c *call, in *TenantPath) (tenantView, error) {
	if err := a.Tenants.Resume(c, c.actor(), in.ID); err != nil {
		return tenantView{}, err
	}
	return a.getTenant(c, in)
}
