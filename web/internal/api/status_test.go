package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestStatusShowsProxiesAndOutages(t *testing.T) {
	r := newRig(t)
	r.call("GET /status", "").want(200, "policy_version", "1", "time", "2027-01-04T11:05:00Z", "outage", "null", "untrusted_proxies", "[]")

	r.diskDown.Store(true)
	r.send(r.Node.GatewayURL, "GET /items", "", "X-API-Key", acmeKey, "X-Forwarded-For", "203.0.113.9").want(200)
	r.call("GET /status", "").want(200,
		"untrusted_proxies", `["127.0.0.1"]`, "trust_line", "trusted_proxies: [127.0.0.1/32]",
		"outage.since", "2027-01-04T11:05:00Z",
		"outage.classes.1", `{"action":"fallback","class":"reads","fallback_until":"2027-01-04T11:20:00Z"}`,
		"outage.classes.2", `{"action":"reject","class":"reports"}`)
	r.call("GET /tenants/acme/limits", "").want(200, "items.0.class", "reads", "items.0.fallback_until", "2027-01-04T11:20:00Z",
		"items.1.class", "reports", "items.1.rejecting", "true")
}

func TestAnIdentitySourceThatIsDownAndABound(t *testing.T) {
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer source.Close()
	r := newRig(t)
	r.call("GET /status", "").want(200, "identity_sources", "[]")
	policy := strings.Replace(r.file, "  reads:\n", "  reads:\n    bounds: {page_size: {param: limit, max: 50}}\n", 1)
	r.call("PUT /policy", "identity: {lookup: {url: "+source.URL+"}}\n"+policy).want(200)
	r.send(r.Node.GatewayURL, "GET /items", "", "Authorization", "Bearer unknown").want(503)
	r.call("GET /status", "").want(200, "identity_sources.0.state", "down", "identity_sources.0.fault", "status", "identity_sources.0.detail", "502")
	r.call("GET /explain?q=127.0.0.1", "").want(200, "findings.0.party", "identity_source", "findings.0.checks.0.result", "no_answer")

	r.send(r.Node.GatewayURL, "GET /items?limit=900", "", "X-API-Key", acmeKey).want(422)
	r.call("GET /explain?q=acme", "").want(200, "findings.0.bound", `{"max":50,"name":"page_size","seen":900}`, "findings.0.checks.0.result", "over_bound")
	r.call("GET /rejections?code=bounds_exceeded", "").want(200, "items.0.limit", "reads.bounds.page_size")
}
