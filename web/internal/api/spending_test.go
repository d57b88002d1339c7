package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/web/internal/api"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/serve"
)

// chargingRig serves the API of a node with paid classes, and returns the key of its tenant acme.
func chargingRig(t *testing.T) (*rig, *nodetest.Rig, string) {
	n := nodetest.Open(t, nodetest.ChargingPolicy, func(o *node.Options) { o.AdminToken = adminToken })
	server := httptest.NewServer(api.New(n.Node))
	t.Cleanup(server.Close)
	return &rig{t: t, Server: &serve.Server{ConsoleURL: server.URL}}, n, n.AddTenant("acme", "")
}

func TestResolvingOperations(t *testing.T) {
	r, n, key := chargingRig(t)
	for id, path := range map[string]string{"a/b c.d": "a%2Fb%20c.d", "..": "%2E%2E", "50%": "50%25", "/x/": "%2Fx%2F"} {
		n.Charge(key, "sms", id, nodetest.Lost, "")
		r.call("GET /tenants/acme/operations/"+path, "").want(http.StatusOK, "id", id, "state", "uncertain", "reserved", "0.25", "cost", "null")
		r.call("POST /tenants/acme/operations/"+path+"/release", `{"amount": "0.10"}`).want(http.StatusUnprocessableEntity, "code", "release_amount")
		r.call("POST /tenants/acme/operations/"+path+"/release", `{"amount": "0", "note": "never sent"}`).want(http.StatusOK, "state", "released")
		r.call("POST /tenants/acme/operations/"+path+"/release", "").want(http.StatusOK, "state", "released", "cost", "0.00")
	}
	n.Charge(key, "sms", "job", "pending", "SM1")
	n.Charge("", "otp", "code", nodetest.Lost, "")
	r.call("GET /spending", "").want(http.StatusOK, "deployment.held", "0.35", "deployment.remaining", "499.65", "uncertain.count", "1", "pending.held", "0.25")
	r.call("GET /operations?state=pending", "").want(http.StatusOK, "items.#", "1", "items.0.reference", "SM1")
	r.call("GET /operations?state=lost", "").want(http.StatusUnprocessableEntity, "problems.0.path", "query.state")

	const job = "POST /tenants/acme/operations/job/"
	for _, body := range []string{`{}`, `{"amount": null}`, `{"amount": ""}`, `{"amount": -1}`, `{"amount": "1,5"}`, `{"amount": true}`, `{"amount": "1 USD"}`} {
		r.call(job+"settle", body).want(http.StatusUnprocessableEntity)
	}
	r.call(job+"correct", `{"amount": "1"}`).want(http.StatusConflict, "code", "operation_open")
	r.call(job+"settle", `{"amount": 0.3}`).want(http.StatusOK, "cost", "0.30", "overrun", "true", "cause", "application")
	r.call(job+"settle", `{"amount": "0.30"}`).want(http.StatusOK)
	r.call(job+"settle", `{"amount": "0.31"}`).want(http.StatusConflict, "code", "operation_settled")
	r.call(job+"correct", `{"amount": 123456789012.000001, "note": "=invoice"}`).want(http.StatusOK, "cost", "123456789012.000001", "corrected", "true")
	r.call("GET /operations?overrun=true", "").want(http.StatusOK, "items.#", "1")
	if file := r.call("GET /operations.csv?overrun=true", "").body; strings.Count(file, "\n") != 2 || !strings.Contains(file, `"'=invoice"`) {
		t.Errorf("the export is %q", file)
	}

	anonymous := r.call("GET /operations?tenant=-", "").want(http.StatusOK, "items.#", "1", "items.0.tenant", "").get("items.0.id")
	r.call("POST /tenants/-/operations/"+anonymous+"/settle", `{"amount": "0.10", "note": "seen"}`).want(http.StatusOK, "cause", "by_hand", "note", "seen")
	r.call("PUT /tenants/-", `{}`).want(http.StatusUnprocessableEntity, "code", "tenant_id")
	r.call("POST /spending/classes/sms/draft", "").want(http.StatusConflict, "code", "spending_no_proposal")
}

func TestADisputeAndAnEarlierCurrencyAreTold(t *testing.T) {
	r, n, key := chargingRig(t)
	n.Dispute(key, "acme", "early")
	r.call("GET /tenants/acme/operations/early", "").want(http.StatusOK, "state", "released", "cost", "0.00", "answer_cost", "0.30")
	n.Charge(key, "sms", "riyals", nodetest.Lost, "")
	n.Set("deployment.currency", "AED")
	n.Charge(key, "calls", "dirhams", nodetest.Lost, "")
	r.call("GET /spending", "").want(http.StatusOK, "uncertain.held", "1.00", "uncertain.held_in_other_currencies.SAR", "0.25")
}

func TestStatementCalls(t *testing.T) {
	r, n, key := chargingRig(t)
	n.Charge(key, "sms", "a", nodetest.Lost, "")
	n.Charge(key, "calls", "b", "1.00", "")
	r.call("POST /statements", "id,amount\n\na,lots").want(http.StatusUnprocessableEntity, "code", "statement_amount", "problems.0.line", "3")
	r.call("POST /statements?from=2027-01-01&class=sms&class=calls", "id,amount\na,0.30\nx,1\ny,1").want(http.StatusCreated,
		"number", "1", "theirs", "2.30", "ours", "1.00", "differences.not_charged.items.0.id", "b", "differences.open_charged.theirs", "0.30")
	r.call("GET /statements/1/differences?kind=unknown&limit=1", "").want(http.StatusOK, "items.0.reference", "x", "next", "1")
	r.call("POST /statements/1/apply", `{"kinds": ["unknown"]}`).want(http.StatusUnprocessableEntity, "code", "statement_kinds")
	r.call("POST /statements/1/apply", `{"kinds": ["open_charged"]}`).want(http.StatusOK, "applied", "1", "remaining", "0")
	r.call("GET /tenants/acme/operations/a", "").want(http.StatusOK, "cost", "0.30", "cause", "statement")
	r.call("GET /statements", "").want(http.StatusOK, "items.0.unresolved", "3")
	r.call("GET /statements/2", "").want(http.StatusNotFound)
}
