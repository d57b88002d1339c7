package console

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
)

func (c *console) showTenantOverrides(v *visit, of tenantVisit) error {
	policy := c.Gate.Live().Policy
	if class := v.query().Get("class"); policy.Classes[class] != nil {
		return v.redirect(page.TenantOverrideURL(of.ID, class), "")
	}
	var rows []page.TenantOverride
	for _, o := range of.Overrides {
		row := page.TenantOverride{Class: o.Class, Reason: o.Reason, Expires: o.Expires, Expired: !o.Active(v.now)}
		for _, scope := range policyrecord.CallerScopes() {
			if class := policy.Classes[o.Class]; class != nil && !o.Limits[scope].IsZero() {
				row.Limits = append(row.Limits, overrideVisit{of, policy, class}.effective(scope, o.Limits))
			}
		}
		if len(row.Limits) > 0 && !row.Expired {
			row.Problems = policy.CheckOverride(o.Class, of.Plan, o.Limits)
		}
		rows = append(rows, row)
	}
	return v.render(http.StatusOK, page.TenantOverrides(of.heading, rows, policy.ClassNames()))
}

func (c *console) removeOverride(v *visit, of tenantVisit) error {
	if err := c.Tenants.RemoveOverride(v.ctx, v.actor(), of.ID, v.param("class")); err != nil {
		return err
	}
	return v.redirect(of.url("/overrides"), v.text("tenants.overrides.removed", nil))
}

// overrideVisit is the tenant and the class that a path names.
type overrideVisit struct {
	tenantVisit
	policy *policyrecord.Policy
	class  *policyrecord.Class
}

func (c *console) ofOverride(handle func(*visit, overrideVisit) error) func(*visit) error {
	return c.ofTenant(func(v *visit, of tenantVisit) error {
		policy := c.Gate.Live().Policy
		class := policy.Classes[v.param("class")]
		if class == nil {
			return echo.ErrNotFound
		}
		return handle(v, overrideVisit{of, policy, class})
	})
}

// effective is the class's limit of one scope under an override, which may leave it unlimited.
func (o overrideVisit) effective(scope policyrecord.Scope, override policyrecord.Limits) policyrecord.Effective {
	for _, e := range o.policy.Applying(o.class, o.Plan, override) {
		if e.Level == policyrecord.LevelClass && e.Scope == scope {
			return e
		}
	}
	return policyrecord.Effective{Level: policyrecord.LevelClass, Scope: scope}
}

// section is where the class's own limits lie. An override's form has the same controls.
func (o overrideVisit) section() string { return "classes." + o.class.Name + ".limits." }

func (o overrideVisit) fields(scope policyrecord.Scope) []policyrecord.Field {
	return policyrecord.FieldsUnder(o.section() + string(scope))
}

// typed reads the limits of some scopes, and judges them as saving would.
func (o overrideVisit) typed(values url.Values, scopes ...policyrecord.Scope) (policyrecord.Limits, policyrecord.Problems) {
	limits := policyrecord.Limits{}
	var problems policyrecord.Problems
	for _, scope := range scopes {
		var limit policyrecord.Limit
		for _, field := range o.fields(scope) {
			for _, problem := range limit.Set(field.Name(), page.PolicyTyped(values, field)) {
				problem.Path = string(scope) + "." + field.Name()
				problems = append(problems, problem)
			}
		}
		limits[scope] = limit
	}
	if problems != nil {
		return nil, problems
	}
	return limits, o.policy.CheckOverride(o.class.Name, o.Plan, limits)
}

func (o overrideVisit) restate(v *visit, values url.Values, scope policyrecord.Scope) string {
	limits, problems := o.typed(values, scope)
	if problems != nil {
		return phrase.Problem(v.printer, problems[0])
	}
	return v.printer.Text("tenants.overrides.with", locales.Args{"Amount": phrase.Amount(v.printer, o.effective(scope, limits))})
}

// typedExpiry reads a length of time, a moment, or a day to whose end the override lasts. It gives
// the key of a message for what it cannot read.
func typedExpiry(text string, now time.Time) (expires time.Time, problemKey string) {
	if locales.Typed(text) == "" {
		return time.Time{}, ""
	}
	if length, problems := policyrecord.ParseDuration(text); problems == nil {
		return now.Add(length).Truncate(time.Second), ""
	}
	// A time with no date is its next occurrence.
	span, err := locales.ParseTime(text, now.AddDate(0, 0, 1))
	if expires = span.From; span.To.Sub(span.From) > time.Hour {
		expires = span.To
	}
	switch {
	case errors.Is(err, locales.ErrTimeUnreadable):
		return time.Time{}, "tenants.overrides.bad_expiry"
	case err != nil:
		return time.Time{}, err.Error()
	case !expires.After(now):
		return time.Time{}, "tenants.overrides.past_expiry"
	}
	return expires, ""
}

func (v *visit) restateExpiry(expires time.Time) string {
	if expires.IsZero() {
		return v.text("tenants.overrides.lasts", nil)
	}
	return v.text("tenants.overrides.ends", locales.Args{"At": expires})
}

func (c *console) echoOverride(v *visit, o overrideVisit) error {
	typed := v.query()
	var text string
	if scope := policyrecord.Scope(typed.Get("scope")); slices.Contains(policyrecord.CallerScopes(), scope) {
		text = o.restate(v, typed, scope)
	} else if expires, problemKey := typedExpiry(typed.Get("expires"), v.now); problemKey != "" {
		text = v.text(problemKey, nil)
	} else {
		text = v.restateExpiry(expires)
	}
	return v.write(http.StatusOK, v.frame(), ui.Text(text))
}

// page echoes nothing for a value whose field already says what is wrong.
func (o overrideVisit) page(v *visit, form ui.Form) templ.Component {
	data := page.TenantOverrideData{Tenant: o.heading, Class: o.class.Name, Form: form}
	if expires, problemKey := typedExpiry(form.Values.Get("expires"), v.now); problemKey == "" {
		data.Expiry = v.restateExpiry(expires)
	}
	for _, scope := range policyrecord.CallerScopes() {
		shown := page.TenantOverrideScope{Scope: scope, Fields: o.fields(scope), Without: o.effective(scope, nil)}
		if _, problems := o.typed(form.Values, scope); problems == nil || !form.Failed() {
			shown.Echo = o.restate(v, form.Values, scope)
		}
		data.Scopes = append(data.Scopes, shown)
	}
	return page.TenantOverrideForm(data)
}

func (c *console) showOverrideForm(v *visit, o overrideVisit) error {
	var stored tenant.Override
	if i := slices.IndexFunc(o.Overrides, func(s tenant.Override) bool { return s.Class == o.class.Name }); i >= 0 {
		stored = o.Overrides[i]
	}
	return v.render(http.StatusOK, o.page(v, loadedForm(o.values(v, stored))))
}

// values fills the form. Its class is empty where there is no override.
func (o overrideVisit) values(v *visit, stored tenant.Override) url.Values {
	values := url.Values{"class": {stored.Class}, "reason": {stored.Reason}}
	if !stored.Expires.IsZero() {
		values.Set("expires", strings.TrimSuffix(stored.Expires.In(v.now.Location()).Format(time.DateTime), ":00"))
	}
	for _, scope := range policyrecord.CallerScopes() {
		for _, field := range o.fields(scope) {
			if without := o.effective(scope, nil); field.Type == policyrecord.TypeRate && without.HasRate {
				// This leaves the unit of the rate that is being replaced chosen.
				page.PolicyFill(values, field, policyrecord.Value{Text: without.Rate.String()})
			}
			page.PolicyFill(values, field, policyrecord.Value{Text: stored.Limits[scope].Text(field.Name())})
		}
	}
	return values
}

func (o overrideVisit) merge(v *visit, stored tenant.Override) (ui.Form, error) {
	values := o.values(v, stored)
	if stored.Class == "" && v.loaded(values).Get("class") != "" {
		form := ui.Form{Values: maps.Clone(v.form().Values), Problem: v.text("tenants.stale.removed", nil)}
		form.Values.Set(page.TenantLoadedField, values.Encode())
		return form, errFormStale
	}
	fields := plainFields("reason", "expires")
	for _, scope := range policyrecord.CallerScopes() {
		for _, field := range o.fields(scope) {
			fields[page.PolicyControl(field.Path)] = func(values url.Values) string { return page.PolicyTyped(values, field) }
		}
	}
	return v.merge(fields, values)
}

// read marks in the form whatever it cannot take.
func (o overrideVisit) read(v *visit, form *ui.Form) (tenant.Override, error) {
	limits, problems := o.typed(form.Values, policyrecord.CallerScopes()...)
	o.mark(v, form, problems)
	expires, problemKey := typedExpiry(form.Values.Get("expires"), v.now)
	if problemKey != "" {
		form.Fail("expires", v.text(problemKey, nil))
	}
	if locales.Typed(form.Values.Get("reason")) == "" {
		form.Fail("reason", v.text("tenants.overrides.needs_reason", nil))
	}
	if form.Failed() {
		return tenant.Override{}, errFormInvalid
	}
	return tenant.Override{Limits: limits, Reason: form.Values.Get("reason"), Expires: expires}, nil
}

func (o overrideVisit) mark(v *visit, form *ui.Form, problems policyrecord.Problems) {
	for _, problem := range problems {
		var control string
		if field, ok := policyrecord.FieldAt(o.section() + problem.Path); ok {
			control = page.PolicyControl(field.Path)
		}
		form.Fail(control, phrase.Problem(v.printer, problem))
	}
}

func (c *console) saveOverride(v *visit, o overrideVisit) error {
	var form ui.Form
	err := c.Tenants.ReviseOverride(v.ctx, v.actor(), o.ID, o.class.Name, func(stored tenant.Override) (_ tenant.Override, err error) {
		if form, err = o.merge(v, stored); err != nil {
			return stored, err
		}
		return o.read(v, &form)
	})
	if raise, raises := errors.AsType[*publish.Raise](err); raises {
		_, err = c.Publisher.Publish(v.ctx, v.actor(), raise.Edit)
	}
	var problems policyrecord.Problems
	switch {
	case err == nil:
		return v.redirect(o.url("/overrides"), v.text("tenants.overrides.saved", nil))
	case errors.Is(err, errFormStale):
		return v.render(http.StatusConflict, o.page(v, form))
	case errors.Is(err, errFormInvalid) || errors.As(err, &problems):
		o.mark(v, &form, problems)
		return v.render(http.StatusUnprocessableEntity, o.page(v, form))
	}
	fields := fieldsByCode{"reason_invalid": "reason", "override_expiry": "expires"}
	return v.refuse(err, fields, func(form ui.Form) templ.Component { return o.page(v, form) })
}
