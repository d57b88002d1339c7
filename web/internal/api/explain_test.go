package api_test

import (
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestExplainARequest(t *testing.T) {
	r := newRig(t)
	admitted := r.read(acmeKey).want(200).header.Get("Falaj-Request-Id")
	r.read(acmeKey)
	refused := r.read(acmeKey).want(429).get("request_id")
	got := r.call("GET /requests/"+refused, "", "Accept-Language", "ar").want(200,
		"outcome", "refusals", "request_id", refused, "tenant", "acme", "class", "reads", "code", "rate_limited",
		"policy_version", "1", "remaining", "0", "retry_after", "30", "time", "2027-01-04T11:05:00Z", "counts", "null",
		"findings.0.party", "customer_limit", "findings.0.checks.0.result", "over_rate", "findings.0.checks.0.rate.limit", "2/min",
		"findings.0.spent_by_key.0.name", "backend", "findings.0.spent_by_key.0.count", "2", "findings.0.published.actor.name", "policy.yaml")
	if !strings.Contains(got.get("answer"), "رُفض هذا الطلب") || !strings.Contains(got.get("replies.en"), "2 a minute") {
		t.Errorf("the words are wrong in %s", got.body)
	}
	r.call("GET /requests/"+admitted, "").want(200, "outcome", "admitted", "findings", "[]", "choices", "[]", "details", "[]")
	r.call("GET /requests/req_"+strings.Repeat("a", 56), "").want(404, "code", "request_id_unknown")
	r.call("GET /requests/acme", "").want(422, "code", "request_id_malformed")
}

func TestExplainASubject(t *testing.T) {
	r := newRig(t)
	for range 5 {
		r.read(acmeKey)
	}
	r.clock.Advance(time.Hour)
	r.call("GET /explain?"+url.Values{"q": {"اكمي"}, "at": {"١١:٠٥"}}.Encode(), "").want(200,
		"outcome", "refusals", "query", "acme", "timezone", "UTC", "from", "2027-01-04T10:55:00Z", "to", "2027-01-04T11:16:00Z",
		"counts", `{"admitted":2,"exact":true,"late":0,"observed":0,"refused":3}`, "findings.0.count", "3", "timeline.0.kind", "policy")
	r.call("GET /explain?q=acme&at=12:00", "").want(200, "outcome", "no_traffic", "other_time", "2027-01-04T11:05:00Z")
	bySecret := r.call("POST /explain", `{"q": "`+acmeKey+`"}`).want(200, "counts.refused", "3", "counts.admitted", "null")
	if strings.Contains(bySecret.body, acmeKey) || bySecret.get("key") != r.call("GET /tenants/acme/keys", "").get("items.0.id") {
		t.Errorf("a question by secret is answered with %s", bySecret.body)
	}
	r.call("GET /explain?q=acme&at=teatime", "").want(422, "code", "time_invalid")
	r.call("GET /explain?q=nobody", "").want(404, "code", "explain_no_match")
	r.call("GET /explain", "").want(422, "problems.0.code", "missing_parameter")
}
