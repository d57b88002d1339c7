package console

import (
	"net/http"
	"strings"
	"testing"
)

func TestTwoAdminsEditOneProfile(t *testing.T) {
	const settings = "/tenants/acme/settings"
	s := newSite(t)
	s.AddTenant("acme", "free")
	a, b := s.as("first", admin), s.as("second", admin)
	opened := a.get(settings)
	b.edit(settings, "plan", "pro", "language", "ar", "billing_day", "9").goesTo(settings)
	a.submit(opened, "name", "Acme").goesTo(settings)
	if of := s.Tenants.Tenant("acme"); of.Name != "Acme" || of.Plan != "pro" || of.Pending != nil || of.Language != "ar" || of.BillingDay != 9 {
		t.Errorf("the tenant is %+v", of)
	}
	refused := b.submit(opened, "name", "Mine").is(http.StatusConflict, `value="Mine"`)
	if said := refused.besideField("name"); !strings.Contains(said, "Acme") || s.Tenants.Tenant("acme").Name != "Acme" {
		t.Errorf("the refusal says %q", said)
	}
	b.submit(refused).goesTo(settings)
	if of := s.Tenants.Tenant("acme"); of.Name != "Mine" || of.Plan != "pro" || of.Pending != nil {
		t.Errorf("after saving again, the tenant is %+v", of)
	}
}

// submitOverride is submit for the override's form, which is wider than a main form.
func (c *client) submitOverride(shown reply, fields ...string) reply {
	c.site.t.Helper()
	shown.body = strings.Replace(shown.body, `<form class="stack" `, `<form class="stack form" `, 1)
	return c.submit(shown, fields...)
}

func TestTwoAdminsEditOneOverride(t *testing.T) {
	const list, form, rate = "/tenants/acme/overrides", "/tenants/acme/overrides/reads", "limits.tenant.rate"
	s := newSite(t)
	s.AddTenant("acme", "")
	a, b := s.as("first", admin), s.as("second", admin)
	a.submitOverride(a.get(form), rate, "20", "reason", "Launch").goesTo(list)
	opened := a.get(form)
	b.submitOverride(b.get(form), rate, "90").goesTo(list)
	a.submitOverride(opened, "expires", "2h").goesTo(list)
	a.get(list).is(http.StatusOK, "90 a minute", "in 2 hours")

	refused := a.submitOverride(opened, rate, "30").is(http.StatusConflict, `value="30"`, "90/min")
	a.get(list).is(http.StatusOK, "90 a minute")
	a.submitOverride(refused).goesTo(list)
	a.get(list).is(http.StatusOK, "30 a minute", "in 2 hours")

	opened = a.get(form)
	b.post(form + "/remove").goesTo(list)
	a.submitOverride(a.submitOverride(opened, "reason", "Longer").is(http.StatusConflict, "was removed", `value="Longer"`)).goesTo(list)
	a.get(list).is(http.StatusOK, "30 a minute", "Longer")
}
