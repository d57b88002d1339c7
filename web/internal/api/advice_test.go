package api_test

import (
	"testing"
	"time"
)

func TestAdviceCalls(t *testing.T) {
	r := newRig(t)
	for range 4 {
		r.read(acmeKey)
	}
	r.call("GET /advice/refusals", "").want(200, "requests", "4", "tenants.0.tenant", "acme", "tenants.0.customer_limit", "2",
		"routes.0.class", "reads", "routes.0.refused", "2", "routes.0.capacity", "0")
	r.call("GET /advice/refusals?last=soon", "").want(422)
	r.call("GET /advice/upgrades", "").want(200, "candidates", "[]")
	r.call("GET /advice/quotas", "").want(200, "partial", "false")
	r.call("GET /advice/limits", "").want(200, "items.0.verdict", "too_little", "items.0.notes.0", "Active tenants: 1 of the 3 needed.")
	r.call("POST /advice/limits/reads/draft", "").want(409)

	var keys []string
	for _, id := range []string{"one", "two", "three"} {
		r.call("PUT /tenants/"+id, `{}`).want(201)
		keys = append(keys, r.call("POST /tenants/"+id+"/keys", `{"name": "backend"}`).get("secret"))
	}
	for range 34 {
		r.clock.Advance(2 * time.Minute)
		for i := range 9 {
			r.read(keys[i%3])
		}
	}
	r.call("POST /advice/limits/reads/draft", "").want(201, "id", "1")
	r.call("POST /policy/drafts/1/publish", `{"revision": 1}`).want(200)
	r.call("GET /advice/limits", "").want(200, "items.1.plan", "", "items.1.p95", "3", "items.1.present.rate", "6/min", "items.1.verdict", "fits")
}
