package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

func (a *api) tenantCalls() {
	answer(a, operation("GET /tenants", support, "list-tenants", "List or search the tenants"), a.listTenants)
	answer(a, operation("GET /tenants/{id}", support, "get-tenant", "A tenant"), a.getTenant)
	put := operation("PUT /tenants/{id}", admin, "put-tenant", "Create a tenant, or change its name, plan or language")
	register(a, put, a.putTenant)
	documented := a.huma.OpenAPI().Paths[put.Path].Put.Responses
	documented["201"] = &huma.Response{Description: "Created", Content: documented["200"].Content}
	answer(a, operation("POST /tenants/{id}/suspend", admin, "suspend-tenant", "Refuse a tenant's requests"), a.suspendTenant)
	answer(a, operation("POST /tenants/{id}/resume", admin, "resume-tenant", "End a suspension"), a.resumeTenant)
}

// TenantPath is embedded in the input of a call on one tenant.
type TenantPath struct {
	ID string `path:"id" doc:"The tenant's id."`
}

func (a *api) findTenant(id string) (*tenant.Tenant, error) {
	if found := a.Tenants.Tenant(id); found != nil {
		return found, nil
	}
	return nil, records.NotFound("tenant_not_found", records.Args{"Tenant": id})
}

type tenantView struct {
	ID               string         `json:"id"`
	Name             string         `json:"name"`
	Plan             string         `json:"plan"`
	Language         string         `json:"language"`
	Suspended        bool           `json:"suspended"`
	Overrides        []overrideView `json:"overrides" nullable:"false"`
	Created          time.Time      `json:"created,omitzero" doc:"Lists of tenants leave out this and the two below."`
	SuspensionReason string         `json:"suspension_reason,omitempty"`
	InFile           bool           `json:"in_file,omitempty" doc:"The policy file lists the tenant."`
}

func (c *call) viewTenant(t *tenant.Tenant) tenantView {
	return tenantView{ID: t.ID, Name: t.Name, Plan: t.Plan, Language: t.Language, Suspended: t.Suspended, Overrides: each(t.Overrides, c.viewOverride)}
}

type listTenantsInput struct {
	Query string `query:"q" doc:"Words of an id or a name, in any letter case or Arabic spelling. The best matches come first."`
	Paging
}

func (a *api) listTenants(c *call, in *listTenantsInput) (list[tenantView], error) {
	if in.Query != "" {
		page := a.Tenants.Search(in.Query, in.request())
		return listOf(page.Items, page.Next, c.viewTenant), nil
	}
	page, err := a.Tenants.List(c, in.request())
	return listOf(page.Items, page.Next, c.viewTenant), err
}

func (a *api) getTenant(c *call, in *TenantPath) (tenantView, error) {
	found, err := a.findTenant(in.ID)
	if err != nil {
		return tenantView{}, err
	}
	details, err := a.Tenants.Details(c, in.ID)
	view := c.viewTenant(found)
	view.Created, view.SuspensionReason, view.InFile = details.Created.UTC(), details.SuspensionReason, details.InFile
	return view, err
}

// tenantProfile keeps what it leaves out, so that renaming a tenant cannot take it off its plan.
type tenantProfile struct {
	Name     keptText `json:"name,omitempty" doc:"A field that is left out stays as it is, and an empty one is cleared."`
	Plan     keptText `json:"plan,omitempty"`
	Language keptText `json:"language,omitempty" doc:"en or ar: the language of its refusals."`
}

// keptText is a field that may be left out. It refuses null, by which some clients mean "keep" and
// others "clear".
type keptText struct{ text *string }

func (keptText) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

func (k *keptText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &k.text) != nil || k.text == nil {
		return errors.New("null text")
	}
	return nil
}

func (k keptText) or(old string) string { return *cmp.Or(k.text, &old) }

type tenantOutput struct {
	Status int
	Body   tenantView
}

func (a *api) putTenant(c *call, in *struct {
	TenantPath
	Body tenantProfile
}) (*tenantOutput, error) {
	old := cmp.Or(a.Tenants.Tenant(in.ID), &tenant.Tenant{})
	stored, created, err := a.Tenants.Put(c, c.actor(), tenant.Profile{
		ID: in.ID, Name: in.Body.Name.or(old.Name), Plan: in.Body.Plan.or(old.Plan), Language: in.Body.Language.or(old.Language),
	})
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
