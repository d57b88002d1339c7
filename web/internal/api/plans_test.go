package api_test

import (
	"strings"
	"testing"
)

func TestADowngradeWaits(t *testing.T) {
	r := newRig(t)
	const route = "PUT /tenants/acme"
	r.call(route, `{"plan": "pro", "billing_day": 20}`).want(200, "plan", "pro", "pending", "null", "period.end", "2027-01-20T00:00:00Z")
	r.call(route, `{"plan": "free"}`).want(200, "plan", "pro", "pending.plan", "free", "pending.at", "2027-01-20T00:00:00Z")
	r.call(route, `{"name": "Acme"}`).want(200, "pending.plan", "free", "billing_day", "20")
	r.wantReadLimit(acmeKey, "5")
	r.call("DELETE /tenants/acme/pending", "").want(200, "plan", "pro", "pending", "null")
	r.call("DELETE /tenants/acme/pending", "").want(404, "code", "no_plan_change")
	r.call(route, `{"plan": "free", "force": true}`).want(200, "plan", "free", "pending", "null")
	r.wantReadLimit(acmeKey, "2")

	r.call(route, `{"billing_day": 32}`).want(422, "code", "billing_day")
	r.call(route, `{"billing_day": null}`).want(422)
	r.call(route, `{"billing_day": "first"}`).want(422)
	r.call(route, `{"kind": "robot"}`).want(422, "code", "tenant_kind")
}

func TestServices(t *testing.T) {
	r := newRig(t)
	r.call("PUT /tenants/search", `{"kind": "service", "plan": "pro"}`).want(201, "kind", "service", "period", "null")
	r.call("PUT /tenants/search", `{"plan": "free"}`).want(200, "plan", "free", "pending", "null")
	r.call("PUT /tenants/search", `{"billing_day": 3}`).want(422, "code", "service_billing_day")
	r.call("GET /tenants?kind=service", "").want(200, "items.#", "1", "items.0.id", "search")
	r.call("GET /tenants?kind=customer&q=c", "").want(200, "items.#", "1", "items.0.id", "acme")
	r.call("GET /tenants?kind=robot", "").want(422)
}

func TestTestKeys(t *testing.T) {
	r := newRig(t)
	key := r.call("POST /tenants/acme/keys", `{"test": true}`).want(201, "test", "true")
	r.call("POST /tenants/acme/keys/import", `{"key": "sk_test_0001", "test": true}`).want(201, "test", "true")
	r.read(key.get("secret")).want(200)
	r.read("sk_test_0001").want(200)
	r.call("GET /tenants/acme/limits", "").want(200, "items.0.rate.remaining", "2", "items.1.rate.source", "test", "items.1.rate.remaining", "8")
}

func TestAFilesServicesAndTestKeysAreExported(t *testing.T) {
	r := newRig(t)
	file := r.call("GET /policy?format=yaml&tenants=true", "").body + `  search: {kind: service}
  beta: {plan: pro, billing_day: 31, keys: [{name: trial, test: true, sha256: "` + strings.Repeat("a", 64) + `"}]}
`
	r.call("POST /policy/apply", file).want(200, "tenants.#", "3")
	for _, format := range []string{"yaml", "json"} {
		exported := r.call("GET /policy?tenants=true&format="+format, "").body
		r.call("POST /policy/apply", exported).want(200, "tenants.#", "0")
	}
	r.call("POST /policy/apply", strings.Replace(file, "plan: pro, billing", "plan: free, billing", 1)).
		want(200, "tenants.0.action", "plan_change_scheduled", "tenants.0.detail.effective", "2027-01-31T00:00:00Z")
}
