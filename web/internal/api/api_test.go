package api_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// documented is a call as the OpenAPI document has it.
type documented struct {
	OperationID, Summary string
	Security             []map[string][]string
	Responses            map[string]struct{ Content map[string]any }
}

// documentedCalls returns every call by its route, and the document.
func (r *rig) documentedCalls() (map[string]documented, reply) {
	r.t.Helper()
	document := r.call("GET /openapi.json", "", "Authorization", "").want(200, "openapi", "3.1.0", "servers.0.url", "/api/v1")
	var parsed struct {
		Paths map[string]map[string]documented
	}
	if err := json.Unmarshal([]byte(document.body), &parsed); err != nil {
		r.t.Fatal(err)
	}
	calls := map[string]documented{}
	for path, methods := range parsed.Paths {
		for method, call := range methods {
			calls[strings.ToUpper(method)+" "+path] = call
		}
	}
	if len(calls) < 30 {
		r.t.Fatalf("only %d calls are documented", len(calls))
	}
	return calls, document
}

func TestEveryCallAsAnonymousAndAsSupport(t *testing.T) {
	r := newRig(t)
	token := r.call("POST /tokens", `{"name": "desk", "role": "support"}`).want(201)
	key := r.call("POST /tenants/acme/keys", "").want(201)
	link := r.call("POST /users", `{"name": "ops", "role": "support"}`).want(201).get("path")
	r.call("POST /policy/drafts", `{"policy": `+r.call("GET /policy", "").body+`}`).want(201)
	secrets := []string{adminToken, token.get("secret"), key.get("secret"), link, acmeDigest}
	fill := strings.NewReplacer("{id}", "acme", "{key}", key.get("id"), "{class}", "reads", "{version}", "1", "{draft}", "1",
		"{name}", "ops", "{token}", token.get("id"))
	before := r.call("GET /audit", "").body

	calls, _ := r.documentedCalls()
	for pattern, call := range calls {
		route := fill.Replace(pattern)
		for _, credential := range []string{"", "Bearer", "Bearer wrong", "Basic " + adminToken, "Bearer " + acmeKey} {
			r.call(route, "", "Authorization", credential).want(401, "code", "unauthenticated")
		}
		got := r.call(route, "", "Authorization", "Bearer "+token.get("secret"))
		forAdmins := slices.Equal(call.Security[0]["token"], []string{"admin"})
		switch {
		case forAdmins != (got.status == 403), got.status >= 500:
			t.Errorf("%s gives support %d, and is documented for %v", route, got.status, call.Security)
		case !forAdmins && strings.Contains(route, " /users"), !forAdmins && strings.Contains(route, " /tokens"):
			t.Errorf("%s is open to support", route)
		case !forAdmins && !strings.HasPrefix(route, "GET ") && !slices.Contains(readingPosts, call.OperationID):
			t.Errorf("%s (%s) is open to support, and not listed as only reading", route, call.OperationID)
		case slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(got.body, secret) }):
			t.Errorf("%s shows support a secret: %s", route, got.body)
		}
	}
	r.call("GET /policy?tenants=true", "", "Authorization", "Bearer "+token.get("secret")).want(403, "code", "digests_forbidden")
	if after := r.call("GET /audit", "").body; after != before {
		t.Errorf("the walk changed something: %s", after)
	}
}

// readingPosts lists the calls that take a body and change nothing.
var readingPosts = []string{"explain-privately"}

func TestOpenAPIDocument(t *testing.T) {
	r := newRig(t)
	calls, document := r.documentedCalls()
	for route, call := range calls {
		if call.OperationID == "" || call.Summary == "" || len(call.Responses) < 2 || call.Responses["default"].Content["application/problem+json"] == nil {
			t.Errorf("%s lacks an id, a summary, an answer or its problem: %+v", route, call)
		}
	}
	for _, ref := range regexp.MustCompile(`"#/(components/schemas/\w+)"`).FindAllStringSubmatch(document.body, -1) {
		if !strings.Contains(document.body, `"`+strings.TrimPrefix(ref[1], "components/schemas/")+`":{`) {
			t.Errorf("%s is not defined", ref[1])
		}
	}
	var parsed struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]any }
		}
	}
	if err := json.Unmarshal([]byte(document.body), &parsed); err != nil || parsed.Components.Schemas["Problem"].Properties["code"] == nil {
		t.Fatalf("no schema of a problem: %v", err)
	}
	snakeCase := regexp.MustCompile(`^[a-z0-9_]+$`)
	for name, schema := range parsed.Components.Schemas {
		for property := range schema.Properties {
			if !snakeCase.MatchString(property) {
				t.Errorf("%s has the property %s", name, property)
			}
		}
	}
	r.call("GET /docs", "").want(404, "code", "call_not_found")
}

func TestBadRequestsAreNamedInBothLanguages(t *testing.T) {
	r := newRig(t)
	const importing = "POST /tenants/acme/keys/import"
	for _, c := range []struct {
		route, body string
		status      int
		code, fault string
	}{
		{"GET /tenant", "", 404, "call_not_found", ""},
		{"PATCH /policy", "", 405, "method_not_allowed", ""},
		{"GET /tenants/nobody", "", 404, "tenant_not_found", ""},
		{"PUT /policy", "deployment: {}", 422, "policy_invalid", "deployment.upstream required"},
		{"GET /tenants?limit=0", "", 422, "request_invalid", "query.limit too_small"},
		{"GET /tenants?limit=ten", "", 422, "request_invalid", "query.limit want_integer"},
		{"GET /policy/versions/-1", "", 422, "request_invalid", "path.version want_integer"},
		{"GET /policy?tenants=perhaps", "", 422, "request_invalid", "query.tenants want_boolean"},
		{"GET /audit?subject=50%", "", 400, "query_invalid", ""},
		{"PUT /tenants/acme", `{"plan": null}`, 422, "request_invalid", "body null_text"},
		{"PUT /tenants/acme", `{"plan": 1}`, 422, "request_invalid", "body.plan want_text"},
		{"POST /tokens", `{"name": "ci"}`, 422, "request_invalid", "body missing_field"},
		{"POST /tokens", `{"name": "ci", "role": "root"}`, 422, "request_invalid", "body.role want_choice"},
		{importing, "", 400, "body_required", ""},
		{importing, `{"key": "a-secret-key", "label": "x"}`, 422, "request_invalid", "body.label unknown_field"},
		{importing, `{"key": "a-secret-key", "name": 7}`, 422, "request_invalid", "body.name want_text"},
		{importing, `["a-secret-key"]`, 422, "request_invalid", "body want_object"},
		{importing, `{"key": "a-secret-key", "Key": "another-key"}`, 400, "request_invalid", "body repeated_field"},
		{importing, `{"key": "a-secret-key"} {}`, 400, "request_invalid", "body not_json"},
		{importing, `key=a-secret-key`, 400, "request_invalid", "body not_json"},
		{importing, "{\"key\": \"a-secret-key\", \"name\": \"\xd4\xd1\xdf\xc9\"}", 400, "request_invalid", "body not_utf8"},
		{importing, `{"key": "` + strings.Repeat("a", 1<<20) + `"}`, 413, "body_too_large", ""},
	} {
		english := r.call(c.route, c.body).want(c.status, "code", c.code)
		arabic := r.call(c.route, c.body, "Accept-Language", "ar-SA,en;q=0.5").want(c.status, "code", c.code)
		translated := []string{"title", "detail"}
		if path, code, listed := strings.Cut(c.fault, " "); listed {
			english.want(c.status, "problems.0.path", path, "problems.0.code", code)
			translated = append(translated, "problems.0.message")
		}
		for _, member := range translated {
			if english.get(member) == arabic.get(member) {
				t.Errorf("%s: %s is not translated: %s", c.route, member, arabic.body)
			}
		}
		if english.header.Get("Content-Type") != "application/problem+json" || arabic.header.Get("Content-Language") != "ar" ||
			strings.Contains(english.body, "a-secret-key") || strings.Contains(english.body, "\u2068") {
			t.Errorf("%s: %v %s", c.route, english.header, english.body)
		}
	}
	r.call("GET /tenants/acme/keys", "").want(200, "items.#", "1")
}

func TestBodiesAsToolsSendThem(t *testing.T) {
	r := newRig(t)
	r.call("PUT /tenants/curl", `{"plan": "pro"}`, "Content-Type", "application/x-www-form-urlencoded").want(201, "plan", "pro")
	r.call("PUT /tenants/notepad", "\ufeff{\"plan\": \"pro\"}\r\n", "Accept", "text/html").want(201, "plan", "pro")
	r.call("POST /tenants/curl/suspend", "null").want(422, "problems.0.code", "want_object")
}
