package gateway_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const trustsTests = "trusted_proxies: [192.0.2.1], currency: SAR"

func (r rig) checkAt(key, method, target string, headers ...string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	r.Gateway.Check(answer, r.Request(key, method, target, headers...))
	return answer
}

// checkOf asks as Traefik does, whose refusals need no putting together.
func (r rig) checkOf(key, method, target string, headers ...string) *httptest.ResponseRecorder {
	return r.checkAt(key, "GET", "/.falaj/check/traefik", append(headers, "X-Forwarded-Method", method, "X-Forwarded-Uri", target)...)
}

func (r rig) hasStatus(answer *httptest.ResponseRecorder, status int) {
	r.t.Helper()
	if answer.Code != status {
		r.t.Errorf("got %d %s, want %d", answer.Code, answer.Body, status)
	}
}

func TestCheckRefusesWhatItCannotEnforce(t *testing.T) {
	settings := map[string]string{
		"slots": "limits: {tenant: {rate: 1/h, concurrency: 2}}", "shared": "limits: {deployment: {concurrency: 2}}",
		"queue": "limits: {deployment: {concurrency: 2}}, queue: {wait: 1s}", "body": "bounds: {body: 1MiB}",
		"records": "bounds: {records: {max: 5}}", "files": "bounds: {files: 1}", "page": "bounds: {page_size: {param: limit, max: 5}}",
		"response": "bounds: {response: 1MiB}", "duration": "bounds: {duration: 5s}", "timeout": "bounds: {timeout: 5s}",
		"field": "limits: {field: {from: body.phone, rate: 1/h}}", "spend": "spend: {reserve: 1}", "once": "idempotency: optional",
	}
	policy := "classes:\n  watched: {routes: [POST /watched], mode: observe, limits: {tenant: {concurrency: 1}}}\n"
	for name, setting := range settings {
		policy += "  " + name + ": {routes: [POST /" + name + "], " + setting + "}\n"
	}
	r := open(t, trustsTests, policy)
	key := r.AddTenant("acme", "")
	for name := range settings {
		answer := r.checkOf(key, "POST", "/"+name)
		if p := r.refused(answer, 501, "not_enforceable"); p.Class != name {
			t.Errorf("%s was refused as %s", name, p.Class)
		}
		r.has(answer, "X-Should-Retry", "false", "Falaj-Class", "")
	}
	r.refused(r.checkOf(key, "POST", "/spend", "Accept-Language", "ar"), 501, "not_enforceable")
	r.hasStatus(r.checkOf(key, "POST", "/watched"), 200)
	r.admits(1, 2, key, "POST", "/slots") // The refusal spent nothing.
}

func TestCheckAndLimitsAcrossClasses(t *testing.T) {
	r := open(t, trustsTests, `
plans:
  slots: {limits: {tenant: {concurrency: 5}}}
  metered: {quota: 2/month}
classes:
  reads: {routes: [GET /items]}
  counted: {routes: [GET /counted], billing: attempted}
  spared: {routes: [GET /spared], exempt: [plan]}
`)
	slots, metered := r.AddTenant("a", "slots"), r.AddTenant("b", "metered")
	r.refused(r.checkOf(slots, "GET", "/items"), 501, "not_enforceable")
	r.refused(r.checkOf(metered, "GET", "/items"), 501, "not_enforceable")
	r.hasStatus(r.checkOf(slots, "GET", "/spared"), 200)
	r.hasStatus(r.checkOf(metered, "GET", "/counted"), 200)
	r.hasStatus(r.checkOf(metered, "GET", "/counted"), 200)
	r.refused(r.checkOf(metered, "GET", "/counted"), 429, "quota_exhausted")

	planless := r.AddTenant("c", "")
	for _, path := range []string{"/items", "/items", "/counted"} {
		r.hasStatus(r.checkOf(planless, "GET", path), 200)
	}
	if usage := r.Call(planless, "GET", "/.falaj/usage").Body.String(); !strings.Contains(usage, `"quota_used":1,`) {
		t.Errorf("only the attempt can be counted, but the usage is %s", usage)
	}
	r.Set("deployment.limits.deployment.concurrency", "100")
	r.refused(r.checkOf(planless, "GET", "/counted"), 501, "not_enforceable")
}

func TestCheckReadsTheQuery(t *testing.T) {
	r := open(t, trustsTests, oneClass("bounds: {page_size: {param: limit, max: 5}}, limits: {field: {from: query.q, rate: 1/h}}"))
	key := r.AddTenant("acme", "")
	r.refused(r.checkOf(key, "GET", "/items?limit=6"), 422, "bounds_exceeded")
	r.hasStatus(r.checkOf(key, "GET", "/items?limit=5&q=a"), 200)
	r.refused(r.checkOf(key, "GET", "/items?q=a"), 429, "rate_limited")
	r.hasStatus(r.checkOf(key, "GET", "/items?q=b"), 200)
}

func TestCheckRefusesABodyThatMayHoldAParameter(t *testing.T) {
	r := open(t, trustsTests, oneClass("bounds: {page_size: {param: limit, max: 5}}"))
	key := r.AddTenant("acme", "")
	described := []string{"X-Forwarded-Method", "GET", "X-Forwarded-Uri", "/items"}
	r.refused(r.checkAt(key, "GET", "/.falaj/check/caddy", described...), 501, "not_enforceable") // The proxy does not say.
	for length, status := range map[string]int{"0": 200, "00": 200, "010": 501, "0chunked": 501} {
		r.hasStatus(r.checkAt(key, "GET", "/.falaj/check/caddy", append(described, "X-Forwarded-Length", length)...), status)
	}

	check, answer := r.Request(key, "GET", "/.falaj/check/envoy/items", "X-Forwarded-Length", "0"), httptest.NewRecorder()
	check.ContentLength = 1
	r.Gateway.Check(answer, check)
	r.has(answer, "Falaj-Status", "501", "Falaj-Reason", "not_enforceable")
}

func TestCheckAnswersOnlyATrustedProxysOwnQuestions(t *testing.T) {
	r := open(t, trustsTests, oneClass("limits: {tenant: {rate: 1/h}}"))
	key := r.AddTenant("acme", "")
	described := []string{"X-Forwarded-Method", "GET", "X-Forwarded-Uri", "/items"}
	r.hasStatus(r.Call(key, "GET", "/.falaj/check/caddy", described...), 404)
	r.hasStatus(r.checkAt(key, "GET", "/.falaj/check/caddy"), 400)
	r.hasStatus(r.checkAt(key, "GET", "/.falaj/check/caddy", append(described, described...)...), 400)
	r.hasStatus(r.checkAt(key, "GET", "/.falaj/check/apache", described...), 404)
	r.refused(r.checkAt(key, "GET", "/.falaj/check/envoy/../caddy", described...), 400, "bad_request")
	r.refused(r.checkOf("", "GET", "/items"), 401, "unauthenticated")
	r.Set("deployment.trusted_proxies", "192.0.2.2")
	r.hasStatus(r.checkOf(key, "GET", "/items"), 403)
	r.admits(1, 2, key, "GET", "/items")
}

func TestCheckAsEnvoyAsks(t *testing.T) {
	r := open(t, trustsTests, oneClass("limits: {deployment: {rate: 1/h}}"))
	key := r.AddTenant("acme", "")
	answer := r.checkAt(key, "GET", "/.falaj/check/envoy/items?a=1", "X-Forwarded-Uri", "/other", "Falaj-User", "root", "Falaj-Class", "other")
	r.hasStatus(answer, http.StatusOK)
	r.has(answer, "Falaj-Tenant", "acme", "Falaj-Class", "reads", "Authorization", "", "X-Envoy-Auth-Headers-To-Remove", "authorization,falaj-user")

	answer = r.checkAt(key, "GET", "/.falaj/check/envoy/items")
	r.hasStatus(answer, http.StatusForbidden)
	r.has(answer, "Falaj-Status", "503", "Retry-After", "3600", "Falaj-Reason", "capacity_exhausted")
}

func TestCheckMetersAPreflightWithCredentials(t *testing.T) {
	r := open(t, trustsTests, "classes:\n  reads: {routes: [/items], limits: {tenant: {rate: 1/h}}}\n")
	key, preflight := r.AddTenant("acme", ""), []string{"Origin", "https://app.example.com", "Access-Control-Request-Method", "GET"}
	r.hasStatus(r.checkOf("", "OPTIONS", "/items", preflight...), 200)
	r.refused(r.checkOf("", "OPTIONS", "/items", append(preflight, "Content-Type", "application/json")...), 401, "unauthenticated")
	r.hasStatus(r.checkOf(key, "OPTIONS", "/items", preflight...), 200)
	r.refused(r.checkOf(key, "OPTIONS", "/items", preflight...), 429, "rate_limited")
}
