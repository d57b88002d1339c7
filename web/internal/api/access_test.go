package api_test

import (
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/web/internal/access"
)

func TestTokens(t *testing.T) {
	r := newRig(t)
	token := r.call("POST /tokens", `{"name": "ci", "role": "admin"}`).want(201)
	bearer := "bearer " + token.get("secret")
	r.call("PUT /tenants/beta", "{}", "Authorization", bearer).want(201)
	r.call("GET /audit?limit=1", "").want(200, "items.0.actor", `{"kind":"token","name":"ci"}`)
	r.call("GET /tokens", "").want(200, "items.0.name", "ci", "items.0.secret", "null")
	r.call("DELETE /tokens/"+token.get("id"), "").want(204)
	r.call("GET /status", "", "Authorization", bearer).want(401)
}

func TestUsers(t *testing.T) {
	r := newRig(t)
	const name = "ops@example.com"
	invitation := r.call("POST /users", `{"name": "`+name+`", "role": "support"}`).want(201).get("path")
	r.send(r.ConsoleURL, "GET "+invitation, "").want(200)
	session, err := r.Node.Access.Join(t.Context(), strings.TrimPrefix(invitation, string(access.JoinPath)), "a long enough password")
	if err != nil {
		t.Fatal(err)
	}
	r.call("GET /users", "").want(200, "items.0.name", name, "items.0.has_password", "true")

	link := r.call("POST /users/"+name+"/reset", "").want(200).get("path")
	if _, err := r.Node.Access.SessionUser(t.Context(), session.Secret); err == nil {
		t.Error("the session outlived the reset")
	}
	r.send(r.ConsoleURL, "GET "+link, "").want(200)
	r.call("PUT /users/"+name, `{"role": "admin"}`).want(200, "role", "admin", "has_password", "false")
	r.call("DELETE /users/"+name, "").want(409, "code", "user_last_admin")

	r.call("POST /users", `{"name": "desk", "role": "support"}`).want(201)
	r.call("DELETE /users/desk", "").want(204)
	r.call("POST /users/desk/reset", "").want(404, "code", "user_not_found")
}
