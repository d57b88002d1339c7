package api_test

import (
	"strconv"
	"strings"
	"testing"
)

func TestPreviews(t *testing.T) {
	r := newRig(t)
	for range 12 {
		r.read(acmeKey)
	}
	policy, _, _ := strings.Cut(r.file, "tenants:")
	raised := strings.Replace(policy, "2/min", "4/min", 1)
	r.call("POST /policy/preview", raised).want(200, "against_version", "1", "loosens", "true", "changes.0.new", "4/min",
		"impact.total.requests", "12", "impact.tenants_refused_less", "1", "impact.tenants.0.tenant", "acme", "impact.blind_spots", `["bursts"]`,
		"impact.total.refused_live", "10", "impact.total.refused_proposed", "4", "impact.total.refused_proposed_most", "8")
	r.call("POST /policy/preview", strings.Replace(policy, "2/min", "fast", 1)).want(422, "problems.0.code", "bad_rate")
	r.call("POST /policy/preview", strings.Replace(policy, "free", "other", 1)).want(409, "code", "plan_in_use")
	r.call("POST /policy/preview", policy+"identity: {default_plan: free}\n").want(200, "warnings.0.code", "default_plan_unused", "warnings.#", "1")
	r.call("GET /policy/versions", "").want(200, "items.#", "1")

	r.call("POST /policy/drafts", `{"policy": `+strconv.Quote(strings.Replace(policy, "2/min", "0/min", 1))+`}`).want(201)
	r.call("PUT /policy", raised).want(200)
	r.call("GET /policy/drafts/1/preview", "").want(200, "against_version", "2", "loosens", "false",
		"conflicts", `["classes.reads.limits.tenant.rate"]`, "impact.total.refused_proposed", "12", "impact.tenants_refused_more", "1")
	r.call("POST /policy/versions/1/restore?base=1", "").want(412, "code", "version_changed")
	r.call("GET /policy/drafts/2/preview", "").want(404, "code", "draft_not_found")
}

func TestTrial(t *testing.T) {
	r := newRig(t)
	policy, _, _ := strings.Cut(r.file, "tenants:")
	r.call("POST /policy/drafts", `{"policy": `+strconv.Quote(strings.Replace(policy, "2/min", "3/min", 1))+`}`).want(201)
	r.call("GET /policy/trial", "").want(404, "code", "no_trial")
	r.call("PUT /policy/trial", `{"draft": 2}`).want(404, "code", "draft_not_found")
	r.call("PUT /policy/trial", `{"draft": 1}`).want(200, "draft", "1", "requests", "0", "rows", "[]")
	for _, status := range []int{200, 200, 429, 429} {
		r.read(acmeKey).want(status)
	}
	r.call("GET /policy/trial", "").want(200, "requests", "4", "newly_admitted", "1", "newly_refused", "0", "rows.0.tenant", "acme", "rows.0.class", "reads")
	r.call("DELETE /policy/trial", "").want(204)
	r.call("GET /policy/trial", "").want(404)
}

func TestRouteTester(t *testing.T) {
	r := newRig(t)
	r.call("GET /policy/test?path=/items&tenant=acme", "").want(200, "refusal", "null", "classes.#", "1", "classes.0.class", "reads",
		"classes.0.route", "GET /items", "classes.0.weight", "1", "classes.0.limits.0.rate.limit", "2/min", "across_classes", "[]")
	r.call("GET /policy/test?method=POST&path=/reports", "").want(200, "refusal", "unauthenticated", "classes.0.class", "reports")
	r.call("GET /policy/test?path=/items&credential=jwt&host=a.example", "").want(200, "refusal", "null", "classes.0.limits.#", "1")
	r.call("GET /policy/test?path=/a/../items", "").want(200, "refusal", "bad_request", "problem.code", "route.dot_segment", "classes", "[]")
	r.call("GET /policy/test?path=/items&tenant=nobody", "").want(404, "code", "tenant_not_found")
}
