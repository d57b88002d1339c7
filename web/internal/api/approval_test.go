package api_test

import (
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// tokenOf returns the header of a new admin token that a user made.
func (r *rig) tokenOf(user string) []string {
	_, secret, err := r.Node.Access.IssueToken(r.t.Context(), records.Actor{Kind: records.ActorUser, Name: user}, user, access.Admin)
	if err != nil {
		r.t.Fatal(err)
	}
	return []string{"Authorization", "Bearer " + secret}
}

func TestAHeldRaiseGoesLiveWithASecondAdmin(t *testing.T) {
	r := newRig(t)
	first, second := r.tokenOf("first"), r.tokenOf("second")
	file := strings.Replace(r.file, "approval: none", "approval: two_person", 1)
	r.call("POST /policy/apply", file).want(200, "version", "2", "approval", "null")
	raised := strings.Replace(file, "tenant: {rate: 2/min}", "tenant: {rate: 3/min}\n    evidence: {supports: 8/min}", 1)
	r.call("PUT /policy?dry_run=true", raised).want(200, "held", "null", "approval.missing.#", "2")
	held := r.call("PUT /policy", raised, first...).want(202, "version", "2", "held", "true", "draft", "1", "approval.missing.1.code", "second_admin",
		"approval.raises.0.after.rate", "8/min")
	if got := held.header.Get("Location"); got != "/api/v1/policy/drafts/1" {
		t.Errorf("the draft is at %s", got)
	}
	subject := `{"subject": "` + held.get("approval.subject") + `"}`
	chained := r.call("POST /tokens", `{"name": "chained", "role": "admin"}`, first...).want(201).get("secret")
	r.call("POST /policy/drafts/1/approve", subject, "Authorization", "Bearer "+chained).want(409, "code", "own_approval")
	r.call("POST /policy/drafts/1/approve", subject).want(409, "code", "approver_unknown")
	r.call("POST /policy/drafts/1/approve", `{"subject": "other"}`, second...).want(409, "code", "approval_outdated")
	r.call("POST /policy/drafts/1/approve", subject, second...).want(200, "approvals.0.name", "second")
	r.call("POST /policy/drafts/1/publish", `{"revision": 1}`).want(200, "version", "3", "approval.ground", "proven")
	r.call("GET /policy/versions/3", "").want(200, "ground", "proven", "basis.approvals.0.name", "second", "basis.run.scenarios.0.verdict", "passed")
	r.call("GET /policy/suite", "").want(200, "passed", "true")
	r.call("GET /policy/drafts", "").want(200, "items.#", "0")
}

func TestAnOverrideAboveEveryPlanIsHeldOrAnEmergency(t *testing.T) {
	r := newRig(t)
	r.call("POST /policy/apply", strings.Replace(r.file, "  approval: none\n", "", 1)).want(200)
	const route, tooMuch = "PUT /tenants/acme/overrides/reads", `{"limits": {"tenant": {"rate": "6/min"}}}`
	r.call(route, `{"limits": {"tenant": {"rate": "5/min"}}}`).want(200, "id", "acme", "approval", "null")
	r.call(route, tooMuch).want(202, "overrides.0.limits.tenant.rate", "5/min", "draft", "1")
	r.call("GET /policy/drafts/1", "").want(200, "overrides.0.tenant", "acme")
	r.call(route+"?emergency=", tooMuch).want(422, "code", "emergency_reason")
	r.call(route+"?emergency=Launch&for=2d", tooMuch).want(422, "code", "emergency_length")
	r.call(route+"?emergency=Launch&for=30m", tooMuch).want(200, "overrides.0.limits.tenant.rate", "6/min", "approval.expires", "2027-01-04T11:35:00Z")
	r.call("GET /policy/emergencies", "").want(200, "items.0.undoes", `["tenants.acme.overrides.reads"]`)
	r.call("POST /policy/emergencies/1/keep", "").want(202, "draft", "2")
	if err := r.Node.Alerts.Evaluate(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.call("GET /alerts", "").want(200, "items.#", "2", "items.0.rule", "emergency_expiring", "items.1.title", "Draft 2 raises a limit, and is not live")
	r.call("POST /policy/emergencies/1/renew", `{"reason": "More"}`).want(200, "expires", "2027-01-05T11:05:00Z")
	r.call("DELETE /policy/emergencies/1", "").want(200, "emergencies", "null")
	r.call("GET /tenants/acme", "").want(200, "overrides.0.limits.tenant.rate", "5/min")
	r.call("DELETE /policy/emergencies/1", "").want(404, "code", "emergency_not_found")
	r.call("GET /policy/drafts", "").want(200, "items.#", "0")
}
