package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/views/page"
)

var tenantTabs = []string{"", "/history", "/keys", "/overrides", "/settings", "/audit"}

func TestTenantsAreAddedFoundAndPaged(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	c.get("/tenants").is(http.StatusOK, "No tenants yet")
	c.post("/tenants", "id", " hospital ", "name", "مستشفى الأمل", "plan", "pro", "language", "ar").goesTo("/tenants/hospital/keys")
	c.post("/tenants", "id", "hospital", "name", "Typed with care").is(http.StatusConflict, "already a tenant", `value="Typed with care"`)
	c.post("/tenants", "id", "a/b").is(http.StatusUnprocessableEntity, `aria-invalid="true"`)
	for i := range 55 {
		c.post("/tenants", "id", fmt.Sprintf("shop-%02d", i))
	}
	c.get("/tenants?q="+url.QueryEscape("مستشفي امل")).is(http.StatusOK, "مستشفى الأمل").lacks("shop-")
	c.get("/tenants?q=nobody").is(http.StatusOK, "No tenant matches")
	for _, path := range []string{"/tenants", "/tenants?q=shop"} {
		next := c.get(path).is(http.StatusOK, "56 tenants", "shop-48").lacks("shop-50").find(`rel="next" href="([^"]*)"`)
		c.get(next).is(http.StatusOK, "shop-50", "shop-54").lacks("/tenants/shop-48")
	}
	c.get("/tenants/nobody").is(http.StatusNotFound, "There is no tenant")
}

func TestAwkwardTenantIDsAndNames(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	for _, id := range []string{"..", ".", "a?b#c", "50%", "a%2Fb", "a,b%41", `"><i>x`, `a\b`, "a+b&c=d", "*"} {
		c.post("/tenants", "id", id, "name", "<i>name</i> "+id).goesTo(page.TenantURL(id) + "/keys")
		base := c.get("/tenants?q=" + url.QueryEscape("name</i>"+id)).find(`<strong><a href="([^"]*)"`)
		key := c.post(base+"/keys", "name", "<i>key</i>").is(http.StatusOK).lacks("<i>").copyable()
		s.readItems(key, 6)
		c.post(base+"/overrides/reads", "limits.tenant.concurrency", "1", "reason", "<i>why</i>").goesTo(base + "/overrides")
		c.post(base+"/settings/suspend", "reason", "<i>why</i>").goesTo(base + "/settings")
		if !s.Tenants.Tenant(id).Suspended {
			t.Errorf("%s does not lead to %s", base, id)
		}
		for _, tab := range tenantTabs {
			other := c.get(base+tab).is(http.StatusOK, "&lt;i&gt;name").lacks("<i>").find(`href="([^"]*lang=ar[^"]*)"`)
			if got, want := must(url.Parse(other)).Path, must(url.Parse(base+tab)).Path; got != want {
				t.Errorf("the language switch of %s leads to %s", want, got)
			}
		}
		c.get(c.get(base+"/history").find(`href="(/rejections.csv[^"]*)"`)).is(http.StatusOK, "rate_limited")
	}
	c.get("/rejections").is(http.StatusOK, "&lt;i&gt;name").lacks("<i>")
	c.get("/").is(http.StatusOK, "&lt;i&gt;name").lacks("<i>")
}

func TestTenantStanding(t *testing.T) {
	s := newSite(t)
	s.Set("classes.reads.limits.user.rate", "7/min", "classes.reads.limits.ip.rate", "77/min")
	key, c := s.AddTenant("acme", "pro"), s.as("admin", admin)
	s.readItems(key, 8)
	s.Upstream = func(http.ResponseWriter, *http.Request) {
		shown := c.get("/tenants/acme").is(http.StatusOK, "600 a minute, up to 50 at once", "Class, for this plan", "42 left", "9,991 left", "1 of 2", "7 a minute").lacks("7 left")
		if plans, separate := strings.Count(shown.body, "10,000 an hour"), strings.Count(shown.body, "Each has its own"); plans != 1 || separate != 2 {
			t.Errorf("the plan's limit is listed %d times, and %d limits have no remainder", plans, separate)
		}
	}
	s.Call(key, http.MethodPost, "/v1/reports")
	s.Upstream = func(http.ResponseWriter, *http.Request) {}

	c.post("/tenants/acme/settings", "name", "Acme", "plan", "free").goesTo("/tenants/acme/settings")
	c.post("/tenants/acme/settings/plan/force").goesTo("/tenants/acme/settings")
	c.get("/tenants/acme").is(http.StatusOK, ">0 left", "more <time", "0 of 2")
	c.post("/tenants/acme/reset", "reason", "Our own retries").goesTo("/tenants/acme")
	if got := s.readItems(key, 6); got != 5 {
		t.Errorf("after a reset, %d requests were admitted", got)
	}
	c.get("/tenants/acme/audit").is(http.StatusOK, "Allowance reset", "Our own retries", "Previous plan")

	c.post("/tenants/acme/settings", "name", "Kept", "plan", "gone").is(http.StatusUnprocessableEntity, `value="Kept"`, "not in the policy")
	c.post("/tenants/acme/settings/suspend", "reason", "Unpaid").goesTo("/tenants/acme/settings")
	c.get("/tenants/acme").is(http.StatusOK, "is suspended", "Unpaid")
	suspended := s.Call(key, http.MethodPost, "/v1/reports").Code
	c.post("/tenants/acme/settings/resume").goesTo("/tenants/acme/settings")
	if resumed := s.Call(key, http.MethodPost, "/v1/reports").Code; suspended != http.StatusForbidden || resumed != http.StatusOK {
		t.Errorf("suspended gives %d, and resumed %d", suspended, resumed)
	}
}

func TestTenantKeys(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	c.post("/tenants", "id", "acme", "plan", "pro")
	works := func(key string, want bool) {
		t.Helper()
		if got := s.readItems(key, 1) == 1; got != want {
			t.Errorf("the key works: %t, want %t", got, want)
		}
	}
	newest := func() string { return "/tenants/acme/keys/" + must(s.Tenants.Keys(t.Context(), "acme"))[0].ID }

	c.post("/tenants/acme/keys", "name", "kept", "user", "a b").is(http.StatusUnprocessableEntity, `value="kept"`)
	issued := c.post("/tenants/acme/keys", "name", "backend")
	first := issued.copyable()
	issued.is(http.StatusOK, "Authorization: Bearer "+first)
	c.get("/tenants/acme/keys").is(http.StatusOK, "Never").lacks(first)
	works(first, true)
	c.get("/tenants/acme/keys").is(http.StatusOK, "In the last minute")

	c.post(newest() + "/rotate").is(http.StatusUnprocessableEntity) // A missing overlap must not end the key.
	second := c.post(newest()+"/rotate", "overlap", "1h").is(http.StatusOK, "works until 2 Jan 2027, 15:05").copyable()
	works(first, true)
	s.clock.Advance(time.Hour)
	works(first, false)
	third := c.post(newest()+"/rotate", "overlap", "none").is(http.StatusOK, "has stopped").copyable()
	works(second, false)
	works(third, true)
	c.post(newest() + "/revoke").goesTo("/tenants/acme/keys")
	works(third, false)

	const own, hashed = "sk_own_0001", "sk_own_0002"
	digest := fmt.Sprintf("%X", sha256.Sum256([]byte(hashed)))
	c.post("/tenants/acme/keys/import", "secret", own, "sha256", digest).is(http.StatusUnprocessableEntity, "either the key or", digest).lacks(own)
	c.post("/tenants/acme/keys/import", "sha256", own).is(http.StatusUnprocessableEntity, "64 hexadecimal").lacks(own)
	c.post("/tenants/acme/keys/import", "secret", third).is(http.StatusConflict, "cannot be used again").lacks(third)
	c.post("/tenants/acme/keys/import", "secret", " "+own+"\n").goesTo("/tenants/acme/keys")
	c.post("/tenants/acme/keys/import", "sha256", digest).goesTo("/tenants/acme/keys")
	works(own, true)
	works(hashed, true)

	staff := s.as("support", support)
	for _, tab := range tenantTabs {
		staff.get("/tenants/acme"+tab).is(http.StatusOK).lacks(`method="post" action="/tenants`, "flj_", own, strings.ToLower(digest))
	}
	for range 48 {
		s.AddKey("acme", "")
	}
	next := staff.get("/tenants/acme/keys").lacks("Revoked", "Replaced").find(`rel="next" href="([^"]*)"`)
	staff.get(next).is(http.StatusOK, "Revoked", "Replaced").lacks("Active")
}

func TestTenantOverrides(t *testing.T) {
	const form, rate, unit = "/tenants/acme/overrides/reads", "limits.tenant.rate", "limits.tenant.rate:unit"
	s := newSite(t)
	key, c := s.AddTenant("acme", ""), s.as("admin", admin)
	c.get("/tenants/acme/overrides?class=reads").goesTo(form)
	c.get("/tenants/acme/overrides/nothing").is(http.StatusNotFound)
	c.get(form).is(http.StatusOK, "Usually: 5 a minute")
	c.get(form+"/echo?scope=tenant&"+url.Values{rate: {"٩"}, unit: {"h"}}.Encode()).is(http.StatusOK, "9 an hour, up to 9 at once")
	c.get(form+"/echo?scope=tenant&"+rate+"=1/min").is(http.StatusOK, "GET /v1/items") // Its weight could never fit.
	for typed, want := range map[string]string{
		"": "until someone removes it", "٧ أيام": "9 Jan 2027, 14:05", "2027-01-31": "1 Feb 2027, 00:00", "9:00": "3 Jan 2027, 09:00",
		"18:00": "2 Jan 2027, 18:00", "2027-01-01": "has passed", "1/2/2027": "either way", "soon": "Write a length",
	} {
		c.get(form+"/echo?expires="+url.QueryEscape(typed)).is(http.StatusOK, want)
	}

	wrong := c.post(form, rate, "many", "expires", "soon").is(http.StatusUnprocessableEntity, `value="many"`, `value="soon"`, "Say why")
	if marked := strings.Count(wrong.body, `aria-invalid="true"`); marked != 3 {
		t.Errorf("%d fields are marked, want 3", marked)
	}
	c.post(form, "reason", "Nothing").is(http.StatusUnprocessableEntity, "at least one value", `value="Nothing"`)
	c.post(form, rate, "9", unit, "h", "reason", "Launch", "expires", "2h").goesTo("/tenants/acme/overrides")
	if got := s.readItems(key, 10); got != 9 {
		t.Errorf("under the override, %d requests were admitted", got)
	}
	c.get("/tenants/acme").is(http.StatusOK, "9 an hour", "Tenant&#39;s override")
	c.get(form).is(http.StatusOK, `value="9"`, `<option value="h" selected`, `value="2027-01-02 16:05"`, `value="Launch"`)
	s.as("support", support).get("/tenants/acme/overrides").is(http.StatusOK, "9 an hour", "Launch", "in 2 hours").lacks(form)

	s.clock.Advance(2 * time.Hour)
	c.get("/tenants/acme").is(http.StatusOK, "5 a minute").lacks("9 an hour")
	c.get("/tenants/acme/overrides").is(http.StatusOK, "Expired")
	c.post(form + "/remove").goesTo("/tenants/acme/overrides")
	c.get("/tenants/acme/overrides").is(http.StatusOK, "No overrides")
}

func TestAPlanThatAnOverrideDoesNotFit(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "pro")
	c := s.as("admin", admin)
	// One a minute admits the route of weight 2 only with the plan's burst.
	c.post("/tenants/acme/overrides/reads", "limits.tenant.rate", "1/min", "reason", "Slow").goesTo("/tenants/acme/overrides")
	c.post("/tenants/acme/settings", "name", "Kept", "plan", "free").is(http.StatusUnprocessableEntity, "does not fit this plan", `value="Kept"`)
}

func TestALookupsPlanThatAnOverrideDoesNotFitBlocksNothing(t *testing.T) {
	const settings = "/tenants/acme/settings"
	s := newSite(t)
	s.AddTenant("acme", "pro")
	c := s.as("admin", admin)
	c.post("/tenants/acme/overrides/reads", "limits.tenant.rate", "1/min", "reason", "Slow").goesTo("/tenants/acme/overrides")
	s.Tenants.Admit(t.Context(), tenant.Seen{ID: "acme", Plan: "free", Hash: tenant.Hash("acme")}, "")
	c.edit(settings, "name", "Acme").goesTo(settings)
	c.publish(c.edit("/policy/classes/reports/edit", "limits.tenant.rate", "11").is(http.StatusOK)).is(http.StatusSeeOther)
	c.post(settings + "/plan/force").goesTo(settings)
	c.publish(c.edit("/policy/classes/reports/edit", "limits.tenant.rate", "12").is(http.StatusOK)).is(http.StatusSeeOther)
	s.policyHas("classes.reports.limits.tenant.rate", "12/min")
	c.get("/tenants/acme/overrides").is(http.StatusOK, "Does not fit the plan")
}

func TestARefusedReasonIsKept(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "")
	c, long := s.as("admin", admin), strings.Repeat("x", tenant.MaxReasonLength+1)
	for _, action := range []string{"/tenants/acme/reset", "/tenants/acme/settings/suspend"} {
		refused := c.post(action, "reason", long).is(http.StatusUnprocessableEntity, `value="`+long+`"`, "Shorten")
		c.submit(refused, "reason", "Short").is(http.StatusSeeOther)
	}
	c.get("/tenants/acme/audit").is(http.StatusOK, "Allowance reset", "is suspended")
}

func TestTenantStandingInAnOutage(t *testing.T) {
	s := newSite(t)
	s.Set("classes.reads.outage.ceiling", "3/min")
	key, c := s.AddTenant("acme", "pro"), s.as("support", support)
	c.get("/tenants/acme").is(http.StatusOK, ">10 left").lacks("3 a minute", "Refusing")
	s.DiskFails.Store(true)
	s.readItems(key, 6)
	c.get("/tenants/acme").is(http.StatusOK, "Refusing every request", "On a fallback until 14:20", "3 a minute", ">0 left").lacks(">10 left")
	s.clock.Advance(15 * time.Minute)
	c.get("/tenants/acme").is(http.StatusOK, "Refusing every request").lacks(" left<", "On a fallback")
}
