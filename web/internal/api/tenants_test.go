package api_test

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestTenants(t *testing.T) {
	r := newRig(t)
	r.call("PUT /tenants/beta", `{"name": "مؤسسة أحمد", "plan": "free", "language": "ar"}`).want(201, "created", "2027-01-04T11:05:00Z")
	key := r.call("POST /tenants/beta/keys", "").want(201).get("secret")
	r.wantReadLimit(key, "2")
	r.call("PUT /tenants/beta", `{"plan": "pro"}`).want(200, "name", "مؤسسة أحمد", "language", "ar")
	r.wantReadLimit(key, "5")
	r.call("PUT /tenants/beta", `{"language": ""}`).want(200, "plan", "pro", "language", "")
	r.call("PUT /tenants/beta", `{"plan": "gold"}`).want(422, "code", "unknown_plan")
	r.call("PUT /tenants/a%2Fb", `{}`).want(422, "code", "tenant_id")
	r.call("PUT /tenants/"+url.PathEscape("auth0|a?b%"), `{}`).want(201, "id", "auth0|a?b%")

	r.call("GET /tenants?q="+url.QueryEscape("مؤسسه احمد"), "").want(200, "items.#", "1", "items.0.id", "beta")
	r.call("GET /tenants?q=nobody", "").want(200, "items", "[]")
	first := r.call("GET /tenants?limit=2", "").want(200, "items.0.id", "acme")
	r.call("GET /tenants?cursor="+url.QueryEscape(first.get("next")), "").want(200, "items.#", "1", "items.0.id", "beta", "next", "null")

	r.call("POST /tenants/beta/suspend", `{"reason": "unpaid"}`).want(200, "suspended", "true", "suspension_reason", "unpaid")
	r.read(key).want(403, "code", "tenant_suspended")
	r.call("POST /tenants/beta/resume", "").want(200, "suspended", "false")
	r.read(key).want(200)
	for _, route := range []string{"GET /tenants/x", "GET /tenants/x/limits", "GET /tenants/x/keys", "POST /tenants/x/suspend", "POST /tenants/x/reset"} {
		r.call(route, "").want(404, "code", "tenant_not_found")
	}
}

func TestOverridesAndAllowances(t *testing.T) {
	r := newRig(t)
	r.read(acmeKey).want(200)
	r.read(acmeKey).want(200)
	r.read(acmeKey).want(429)
	r.call("GET /tenants/acme/limits", "").want(200, "items.#", "1", "items.0.rate.source", "class", "items.0.rate.remaining", "0")
	r.call("POST /tenants/acme/reset", `{"reason": "our fault"}`).want(204)
	r.read(acmeKey).want(200)
	r.call("GET /audit?subject=tenant/acme", "").want(200, "items.0.action", "allowance_reset", "items.0.detail.reason", "our fault")

	const route = "PUT /tenants/acme/overrides/reads"
	r.call(route, `{"limits": {"tenant": {"rate": "9/min", "concurrency": 3}, "key": {"rate": "50/s"}}, "expires": "2027-01-04T15:05:00+03:00"}`).
		want(200, "overrides.0.expires", "2027-01-04T12:05:00Z", "overrides.0.limits.tenant", `{"concurrency":3,"rate":"9/min"}`)
	r.wantReadLimit(acmeKey, "9")
	r.call("GET /tenants/acme/limits", "").want(200, "items.0.rate.source", "override", "items.0.rate.remaining", "7",
		"items.0.concurrency.limit", "3", "items.1.scope", "key", "items.1.rate.remaining", "null")
	r.clock.Advance(time.Hour)
	r.call("GET /tenants/acme", "").want(200, "overrides.0.expired", "true")
	r.wantReadLimit(acmeKey, "2")

	r.call(route, `{"limits": {"tenant": {"rate": "fast"}}}`).want(422, "problems.0.path", "tenant.rate")
	r.call(route, `{"limits": {"tenant": {"rat": "9/min"}}}`).want(422, "problems.0.path", "tenant.rat")
	r.call(route, `{"limits": {"tenants": {"rate": "9/min"}}}`).want(422, "problems.0.code", "unknown_field")
	r.call(route, `{"limits": {"tenant": "9/min"}}`).want(422, "problems.0.code", "want_object")
	r.call(route, `{"limits": {"TENANT": {"rate": "9/min"}}}`).want(422)
	r.call(route, `{"limits": {"tenant": null}}`).want(422)
	r.call(route, `{"limits": {"tenant": {"rate": "9/min"}}, "expires": "tomorrow"}`).want(422, "problems.0.code", "want_time")
	r.call("PUT /tenants/acme/overrides/none", `{"limits": {"tenant": {"rate": "9/min"}}}`).want(422, "code", "policy_invalid")
	r.call(route, `{"limits": {"tenant": {"rate": "7/min"}}}`).want(200)
	r.wantReadLimit(acmeKey, "7")
	r.call("DELETE /tenants/acme/overrides/reads", "").want(204)
	r.wantReadLimit(acmeKey, "2")
}

func TestKeys(t *testing.T) {
	r := newRig(t)
	r.editElsewhere(readsRate, "100/min")
	rotate := func(old reply, body string) reply {
		return r.call("POST /tenants/acme/keys/"+old.get("id")+"/rotate", body)
	}
	first := r.call("POST /tenants/acme/keys", `{"name": "mobile"}`).want(201)
	r.read(first.get("secret")).want(200)
	listed := r.call("GET /tenants/acme/keys", "").want(200, "items.0.id", first.get("id"), "items.0.last_used", "2027-01-04T11:05:00Z")
	if strings.Contains(listed.body, "secret") {
		t.Errorf("the list shows a secret: %s", listed.body)
	}

	rotate(first, `{"overlap": "soon"}`).want(422, "problems.0.path", "overlap")
	second := rotate(first, "").want(201, "name", "mobile")
	r.clock.Advance(24*time.Hour - time.Second)
	r.read(first.get("secret")).want(200)
	r.clock.Advance(time.Second)
	r.read(first.get("secret")).want(401)
	third := rotate(second, `{"overlap": "0s"}`).want(201)
	r.read(second.get("secret")).want(401)
	fourth := rotate(third, `{"overlap": "7d"}`).want(201)
	r.call("GET /tenants/acme/keys", "").want(200, "items.1.expires", "2027-01-12T11:05:00Z", "items.2.works", "false")
	r.read(fourth.get("secret")).want(200)
	r.call("DELETE /tenants/acme/keys/"+fourth.get("id"), "").want(204)
	r.read(fourth.get("secret")).want(401)

	const importing = "POST /tenants/acme/keys/import"
	r.call(importing, `{"key": "an-older-key"}`).want(201, "source", "imported", "secret", "null")
	r.read("an-older-key").want(200)
	r.call(importing, fmt.Sprintf(`{"sha256": "%x", "user": "u1"}`, sha256.Sum256([]byte("another-key")))).want(201, "user", "u1")
	r.read("another-key").want(200)
	r.call(importing, `{"name": "neither"}`).want(422, "code", "key_or_sha256")
}
