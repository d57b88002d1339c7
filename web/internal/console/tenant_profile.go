package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
)

// showTenants also shows the form for a new tenant, since any path below it could be a tenant's id.
func (c *console) showTenants(v *visit) error {
	search := v.form()
	if search.Values.Has("add") && v.user.Role == admin {
		return v.render(http.StatusOK, c.newTenantPage(ui.Form{}))
	}
	found, err := c.Tenants.Find(v.ctx, tenant.Kind(search.Values.Get("kind")), locales.Typed(search.Values.Get("q")), v.pageRequest())
	if err != nil {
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

// typedTenantProfile drops a service's billing day, since the form offers one whatever the kind.
func typedTenantProfile(id string, typed url.Values) (profile tenant.Profile, err error) {
	profile = tenant.Profile{
		ID: id, Name: typed.Get("name"), Plan: typed.Get("plan"), Language: typed.Get("language"), Contact: typed.Get("contact"),
		Service: typed.Get("kind") == string(tenant.KindService),
	}
	if day := typed.Get("billing_day"); day != "" && !profile.Service {
		if profile.BillingDay, err = strconv.Atoi(day); err != nil {
			return profile, tenant.ErrBillingDay()
		}
	}
	return profile, nil
}

func tenantProfileFields() fieldsByCode {
	return fieldsByCode{
		"tenant_id": "id", "tenant_exists": "id", "name_invalid": "name", "billing_day": "billing_day",
		"unknown_plan": "plan", "no_plans": "plan", "tenant_language": "language", "tenant_contact": "contact",
	}
}

func (c *console) createTenant(v *visit) error {
	typed := v.form().Values
	profile, err := typedTenantProfile(locales.Typed(typed.Get("id")), typed)
	var created *tenant.Tenant
	if err == nil {
		created, err = c.Tenants.Create(v.ctx, v.actor(), profile)
	}
	if err != nil {
		return v.refuse(err, tenantProfileFields(), c.newTenantPage)
	}
	return v.redirect(page.TenantURL(created.ID)+"/keys", v.text("tenants.created_done", nil))
}

func (c *console) tenantSettingsPage(v *visit, of tenantVisit, form ui.Form) templ.Component {
	policy := c.Gate.Live().Policy
	period := of.Period(v.now, policy.Deployment.Zone)
	data := page.TenantSettingsData{
		Tenant: of.heading, Language: of.Language, Created: of.details.Created, InFile: of.details.InFile,
		PeriodStart: period.Start, PeriodEnd: period.End, Contact: of.details.Contact, NoMail: !c.SendsMail,
	}
	for _, plan := range append([]string{""}, policy.PlanNames()...) {
		waits := of.Pending
		if waits == nil || waits.Plan != plan {
			waits = of.Downgrade(policy, plan, v.now)
		}
		data.Plans = append(data.Plans, page.TenantPlanChoice{Plan: plan, From: cmp.Or(waits, &tenant.PlanChange{}).At})
	}
	return page.TenantSettings(data, form)
}

func tenantProfileValues(p tenant.Profile) url.Values {
	values := url.Values{"name": {p.Name}, "plan": {p.Plan}, "language": {p.Language}, "contact": {p.Contact}, "kind": {string(tenant.KindCustomer)}}
	if p.Service {
		values.Set("kind", string(tenant.KindService))
	}
	values.Set("billing_day", strconv.Itoa(p.BillingDay))
	return values
}

func (c *console) showTenantSettings(v *visit, of tenantVisit) error {
	form := loadedForm(tenantProfileValues(tenant.Profile{
		Name: of.Name, Plan: cmp.Or(of.Pending, &tenant.PlanChange{Plan: of.Plan}).Plan, Language: of.Language,
		Service: of.Service, BillingDay: int(of.BillingDay), Contact: of.details.Contact,
	}))
	return v.render(http.StatusOK, c.tenantSettingsPage(v, of, form))
}

func (c *console) saveTenantProfile(v *visit, of tenantVisit) error {
	fields := plainFields("name", "plan", "language", "kind", "contact")
	fields["billing_day"] = func(values url.Values) string {
		if day := values.Get("billing_day"); day != "0" && day != "1" {
			return day
		}
		return "" // The form has one choice for calendar months.
	}
	var form ui.Form
	err := c.Tenants.Revise(v.ctx, v.actor(), of.ID, func(stored tenant.Profile) (_ tenant.Profile, err error) {
		if form, err = v.merge(fields, tenantProfileValues(stored)); err != nil {
			return stored, err
		}
		return typedTenantProfile(of.ID, form.Values)
	})
	if errors.Is(err, errFormStale) {
		return v.render(http.StatusConflict, c.tenantSettingsPage(v, of, form))
	}
	if problems, ok := errors.AsType[policyrecord.Problems](err); ok {
		form.Fail("plan", v.text("tenants.plan_breaks_override", nil)+" "+strings.Join(phrase.Problems(v.printer, problems), " "))
		return v.render(http.StatusUnprocessableEntity, c.tenantSettingsPage(v, of, form))
	}
	if err != nil {
		return v.refuse(err, tenantProfileFields(), func(form ui.Form) templ.Component { return c.tenantSettingsPage(v, of, form) })
	}
	return v.redirect(of.url("/settings"), v.text("tenants.saved", nil))
}

func (c *console) cancelPlanChange(v *visit, of tenantVisit) error {
	if err := c.Tenants.CancelPlanChange(v.ctx, v.actor(), of.ID); err != nil {
		return err
	}
	return v.redirect(of.url("/settings"), v.text("tenants.pending.cancelled", nil))
}

func (c *console) forcePlanChange(v *visit, of tenantVisit) error {
	if err := c.Tenants.ForcePlanChange(v.ctx, v.actor(), of.ID); err != nil {
		return err
	}
	return v.redirect(of.url("/settings"), v.text("tenants.pending.forced", nil))
}

func (c *console) suspendTenant(v *visit, of tenantVisit) error {
	if err := c.Tenants.Suspend(v.ctx, v.actor(), of.ID, v.form().Values.Get("reason")); err != nil {
		return v.refuseReason(err, of, "/settings", "suspend")
	}
	return v.redirect(of.url("/settings"), "")
}

func (c *console) resumeTenant(v *visit, of tenantVisit) error {
	if err := c.Tenants.Resume(v.ctx, v.actor(), of.ID); err != nil {
		return err
	}
	return v.redirect(of.url("/settings"), v.text("tenants.resumed", nil))
}

func (v *visit) refuseReason(err error, of tenantVisit, tab, action string) error {
	return v.refuse(err, fieldsByCode{"reason_invalid": "reason"}, func(form ui.Form) templ.Component {
		return page.TenantReason(of.heading, tab, action, form)
	})
}
