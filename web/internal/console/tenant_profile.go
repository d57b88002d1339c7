package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
)

// showTenants also shows the form for a new tenant, since any path below it could be a tenant's id.
func (c *console) showTenants(v *visit) (err error) {
	search := v.form()
	if search.Values.Has("add") && v.user.Role == admin {
		return v.render(http.StatusOK, c.newTenantPage(ui.Form{}))
	}
	var found records.Page[*tenant.Tenant]
	if query := locales.Typed(search.Values.Get("q")); query != "" {
		found = c.Tenants.Search(query, v.pageRequest())
	} else if found, err = c.Tenants.List(v.ctx, v.pageRequest()); err != nil {
		return err
	}
	data := page.TenantsData{Search: search, Total: c.Tenants.Len(), Pages: v.pages(found.Next)}
	for _, of := range found.Items {
		overridden := slices.ContainsFunc(of.Overrides, func(o tenant.Override) bool { return o.Active(v.now) })
		data.Rows = append(data.Rows, page.TenantsRow{TenantHeading: tenantHeading(of), Overridden: overridden})
	}
	return v.render(http.StatusOK, page.Tenants(data))
}

func (c *console) newTenantPage(form ui.Form) templ.Component {
	return page.NewTenant(c.Gate.Live().Policy.PlanNames(), form)
}

func typedTenantProfile(id string, typed url.Values) tenant.Profile {
	return tenant.Profile{ID: id, Name: typed.Get("name"), Plan: typed.Get("plan"), Language: typed.Get("language")}
}

func tenantProfileFields() fieldsByCode {
	return fieldsByCode{
		"tenant_id": "id", "tenant_exists": "id", "name_invalid": "name",
		"unknown_plan": "plan", "no_plans": "plan", "tenant_language": "language",
	}
}

func (c *console) createTenant(v *visit) error {
	typed := v.form().Values
	created, err := c.Tenants.Create(v.ctx, v.actor(), typedTenantProfile(locales.Typed(typed.Get("id")), typed))
	if err != nil {
		return v.refuse(err, tenantProfileFields(), c.newTenantPage)
	}
	return v.redirect(page.TenantURL(created.ID)+"/keys", v.text("tenants.created_done", nil))
}

func (c *console) tenantSettingsPage(of tenantVisit, form ui.Form) templ.Component {
	return page.TenantSettings(page.TenantSettingsData{
		Tenant: of.heading, Language: of.Language, Created: of.details.Created, InFile: of.details.InFile,
		Plans: c.Gate.Live().Policy.PlanNames(),
	}, form)
}

func (c *console) showTenantSettings(v *visit, of tenantVisit) error {
	form := ui.Form{Values: url.Values{"name": {of.Name}, "plan": {of.Plan}, "language": {of.Language}}}
	return v.render(http.StatusOK, c.tenantSettingsPage(of, form))
}

func (c *console) saveTenantProfile(v *visit, of tenantVisit) error {
	form := v.form()
	_, _, err := c.Tenants.Put(v.ctx, v.actor(), typedTenantProfile(of.ID, form.Values))
	if problems, ok := errors.AsType[policyrecord.Problems](err); ok {
		form.Fail("plan", v.text("tenants.plan_breaks_override", nil)+" "+strings.Join(phrase.Problems(v.printer, problems), " "))
		return v.render(http.StatusUnprocessableEntity, c.tenantSettingsPage(of, form))
	}
	if err != nil {
		return v.refuse(err, tenantProfileFields(), func(form ui.Form) templ.Component { return c.tenantSettingsPage(of, form) })
	}
	return v.redirect(of.url("/settings"), v.text("tenants.saved", nil))
}

func (c *console) suspendTenant(v *visit, of tenantVisit) error {
	if err := c.Tenants.Suspend(v.ctx, v.actor(), of.ID, v.form().Values.Get("reason")); err != nil {
		return err
	}
	return v.redirect(of.url("/settings"), "")
}

func (c *console) resumeTenant(v *visit, of tenantVisit) error {
	if err := c.Tenants.Resume(v.ctx, v.actor(), of.ID); err != nil {
		return err
	}
	return v.redirect(of.url("/settings"), v.text("tenants.resumed", nil))
}
