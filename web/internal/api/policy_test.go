package api_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
)

const readsRate = "classes.reads.limits.tenant.rate"

// editElsewhere publishes one setting as the console does.
func (r *rig) editElsewhere(path, value string) {
	r.t.Helper()
	live := r.Node.Publisher.Live()
	settings := live.Settings.Clone()
	if problems := settings.Set(path, value); problems != nil {
		r.t.Fatal(problems)
	}
	_, err := r.Node.Publisher.Publish(r.t.Context(), records.Actor{Kind: records.ActorUser, Name: "ops"}, publish.Edit{Base: live.Number, Settings: settings})
	if err != nil {
		r.t.Fatal(err)
	}
}

// wantReadLimit spends one request to see the limit that the gateway enforces.
func (r *rig) wantReadLimit(key, want string) {
	r.t.Helper()
	if got := r.read(key); got.header.Get("X-RateLimit-Limit") != want {
		r.t.Errorf("the gateway's limit is %q, want %s: %d %s", got.header.Get("X-RateLimit-Limit"), want, got.status, got.body)
	}
}

// changed replaces text that must be there.
func (r *rig) changed(text, old, replacement string) string {
	r.t.Helper()
	if !strings.Contains(text, old) {
		r.t.Fatalf("no %q in %s", old, text)
	}
	return strings.Replace(text, old, replacement, 1)
}

func TestGetEditPutMakesTheBodyLive(t *testing.T) {
	for _, accept := range []string{"application/json", "application/yaml"} {
		r := newRig(t)
		r.editElsewhere(readsRate, "8/min")
		r.editElsewhere("classes.extra.routes", "GET /extra")
		got := r.call("GET /policy", "", "Accept", accept).want(200)
		if tag := got.header.Get("ETag"); tag != `"3"` || got.header.Get("Content-Type") != accept {
			t.Fatalf("headers: %v", got.header)
		}
		r.call("PUT /policy", got.body).want(200, "version", "3", "changes", "[]")

		// Back to the last file's value, which an apply would take for no change.
		edited := r.changed(got.body, "8/min", "2/min")
		r.call("PUT /policy?dry_run=true", edited).want(200, "dry_run", "true", "version", "3",
			"changes", `[{"kind":"changed","loosens":false,"new":"2/min","old":"8/min","path":"`+readsRate+`"}]`)
		r.wantReadLimit(acmeKey, "8")
		put := r.call("PUT /policy?note=back", edited, "If-Match", `"3"`).want(200, "version", "4", "tenants", "[]")
		if put.header.Get("ETag") != `"4"` {
			t.Errorf("ETag %s", put.header.Get("ETag"))
		}
		r.wantReadLimit(acmeKey, "2")
		r.call("GET /policy/versions", "").want(200, "items.0.note", "back", "items.0.actor.kind", "token")

		// A PUT is no file, so the unchanged file undoes none of it.
		r.call("POST /policy/apply", r.file).want(200, "version", "4", "changes", "[]", "kept.0.path", "classes.extra")
	}
}

func TestStaleOrBrokenPoliciesChangeNothing(t *testing.T) {
	r := newRig(t)
	r.editElsewhere(readsRate, "8/min")
	for _, route := range []string{"PUT /policy", "PUT /policy?dry_run=true", "POST /policy/apply"} {
		raised := r.changed(r.file, "2/min", "9/min")
		for _, tag := range []string{`"1"`, `W/"1"`, "1", `"3"`} {
			r.call(route, raised, "If-Match", tag).want(412, "code", "version_changed")
		}
		r.call(route, raised, "If-Match", "latest").want(422, "code", "if_match_invalid")
		r.call(route, r.changed(r.file, "rate: 2/min", "rat: 2/min")).want(422, "code", "policy_invalid",
			"problems.0.path", "classes.reads.limits.tenant.rat", "problems.0.line", "12")
		r.call(route, "").want(400, "code", "body_required")
		r.call(route, strings.Repeat("#", 1<<20+1)).want(413, "code", "body_too_large")
	}
	r.call("PUT /policy?dry_run=", r.file).want(422, "problems.#", "1", "problems.0.path", "query.dry_run")
	r.call("POST /policy/apply", r.file, "If-Match", "").want(422, "problems.0.code", "no_value")
	r.call("PUT /policy?dry_run", r.file).want(200, "dry_run", "true")
	r.call("PUT /policy?dryrun=true", r.file).want(422, "problems.0.code", "unknown_parameter")
	r.call("GET /status", "").want(200, "policy_version", "2")
	r.wantReadLimit(acmeKey, "8")
}

func TestApplyChangesOnlyWhatChangedInTheFile(t *testing.T) {
	r := newRig(t)
	r.editElsewhere(readsRate, "8/min")
	file := r.changed(r.changed(r.file, "name: test", "name: riyadh"), "شركة أكمي", "Acme")
	r.call("POST /policy/apply?dry_run=true", file).want(200, "version", "2", "changes.#", "1", "tenants.0.action", "tenant_changed")
	r.call("GET /tenants/acme", "").want(200, "name", "شركة أكمي")
	r.call("POST /policy/apply", file, "If-Match", `"2"`).want(200, "version", "3", "changes.0.path", "deployment.name", "kept.0.new", "8/min")
	r.call("GET /tenants/acme", "").want(200, "name", "Acme", "in_file", "true")
	r.wantReadLimit(acmeKey, "8")

	r.call("POST /policy/apply", r.changed(file, "2/min", "3/min")).want(200, "conflicts.0", readsRate, "kept", "[]")
	r.wantReadLimit(acmeKey, "3")
}

func TestPutTakesAWholeFile(t *testing.T) {
	r := newRig(t)
	r.editElsewhere(readsRate, "8/min")
	withBeta := r.file[:strings.Index(r.file, "tenants:")] + "tenants: {beta: {plan: pro}}\n"
	r.call("PUT /policy", withBeta).want(409, "code", "tenants_with_edits")
	r.call("GET /tenants/beta", "").want(404)

	r.call("PUT /policy", r.file).want(200, "changes.0.new", "2/min", "tenants", "[]")
	withBeta = r.changed(withBeta, "2/min", "4/min")
	r.call("PUT /policy?dry_run=true", withBeta).want(200, "tenants.#", "1")
	r.call("PUT /policy", withBeta).want(200, "version", "4", "tenants.#", "1", "tenants.0.action", "tenant_created")
	r.wantReadLimit(acmeKey, "4") // The tenant that the body omits keeps its key.
}

func TestAnExportAppliesWithoutChange(t *testing.T) {
	r := newRig(t)
	r.call("POST /policy/apply", r.file+`  "1e3": {}
  "a.b:#'\"\\":
    name: "\"yes\": \\ \u200f# 😀"
    language: ar
    keys: [{name: "007", user: "12", sha256: "`+strings.Repeat("1", 64)+`"}]
    overrides: {reads: {tenant: {rate: 9/min, burst: 3}, user: {concurrency: 0}}}
`).want(200, "tenants.#", "4")
	r.editElsewhere(readsRate, "8/min")
	for _, format := range []string{"yaml", "json"} {
		exported := r.call("GET /policy?tenants=true&format="+format, "").want(200).body
		r.call("POST /policy/apply", exported).want(200, "changes", "[]", "kept", "[]", "tenants", "[]")
	}
}

func TestVersions(t *testing.T) {
	r := newRig(t)
	r.call("POST /policy/rollback", "").want(409, "code", "no_earlier_version")
	r.editElsewhere(readsRate, "8/min")
	r.editElsewhere(readsRate, "9/min")
	first := r.call("GET /policy/versions?limit=2", "").want(200, "items.0.version", "3", "items.0.policy", "null")
	r.call("GET /policy/versions?cursor="+first.get("next"), "").want(200, "items.#", "1", "items.0.actor.name", "policy.yaml", "next", "null")
	r.call("GET /policy/versions/2", "").want(200, "policy."+readsRate, "8/min")
	r.call("GET /policy/versions/3/diff", "").want(200, "changes.0.old", "8/min", "changes.0.loosens", "true")
	r.call("GET /policy/versions/1/diff?from=3", "").want(200, "changes.0.old", "9/min", "changes.0.new", "2/min")
	r.call("GET /policy/versions/1/diff", "").want(200, "from", "0", "changes.0.kind", "added")
	for _, route := range []string{"GET /policy/versions/0", "GET /policy/versions/0/diff", "GET /policy/versions/1/diff?from=7", "POST /policy/versions/7/restore"} {
		r.call(route, "").want(404, "code", "version_not_found")
	}
	r.call("POST /policy/rollback", "").want(200, "version", "4", "restores", "2")
	r.wantReadLimit(acmeKey, "8")
	r.call("POST /policy/versions/1/restore?note=incident", "").want(200, "version", "5", "restores", "1")
	r.wantReadLimit(acmeKey, "2")
	r.call("GET /audit?subject=policy&limit=1", "").want(200, "items.0.action", "policy_restored", "items.0.detail.note", "incident")
}

func TestDrafts(t *testing.T) {
	r := newRig(t)
	asText := func(policy string) string {
		encoded, _ := json.Marshal(policy)
		return `{"note": "more", "policy": ` + string(encoded) + `}`
	}
	r.call("POST /policy/drafts", asText(r.file)).want(422, "code", "draft_tenants")
	r.call("POST /policy/drafts", `{"policy": 3}`).want(422, "problems.0.code", "not_a_policy")
	raised := asText(r.changed(r.call("GET /policy?format=yaml", "").body, "2/min", "6/min"))
	draft := r.call("POST /policy/drafts", raised).want(201, "id", "1", "revision", "1", "base", "1", "changes.0.new", "6/min")
	revised := `{"revision": 1, "policy": ` + r.changed(draft.get("policy"), "6/min", "7/min") + `}`
	r.call("PUT /policy/drafts/1", revised).want(200, "revision", "2", "note", "more")
	r.call("PUT /policy/drafts/1", revised).want(409, "code", "draft_changed")
	r.call("POST /policy/drafts", raised).want(201, "id", "2")
	r.call("GET /policy/drafts/1", "").want(200, "policy."+readsRate, "7/min")
	r.wantReadLimit(acmeKey, "2")

	r.editElsewhere("deployment.name", "riyadh")
	r.call("POST /policy/drafts/1/publish", `{"revision": 1}`).want(409, "code", "draft_changed")
	r.call("POST /policy/drafts/1/publish", `{"revision": 2}`).want(200, "changes.#", "1")
	r.wantReadLimit(acmeKey, "7")
	r.call("POST /policy/drafts/2/publish", `{"revision": 1}`).want(409, "code", "edit_conflict")
	r.call("GET /policy/drafts", "").want(200, "items.#", "1")
	r.call("DELETE /policy/drafts/2", "").want(204)
	r.call("GET /policy/drafts", "").want(200, "items", "[]")
}

func TestClassRecords(t *testing.T) {
	r := newRig(t)
	r.call("GET /policy/classes", "").want(200, "items.#", "3", "items.0.routes", `["GET /items"]`, "items.2.name", "default")
	english := r.call("GET /policy/classes/reads", "").want(200)
	arabic := r.call("GET /policy/classes/reads", "", "Accept-Language", "ar").want(200, "record.0.topic", english.get("record.0.topic"))
	if !strings.Contains(english.body, "2 a minute") || arabic.get("record.0.label") == english.get("record.0.label") {
		t.Errorf("records:\n%s\n%s", english.body, arabic.body)
	}
	r.call("GET /policy/classes/none", "").want(404, "code", "no_such_class")
}
