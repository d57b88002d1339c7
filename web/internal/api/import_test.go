package api_test

import (
	"strings"
	"testing"
)

func TestImport(t *testing.T) {
	r := newRig(t)
	const file = "\ufeffID;Name;Plan;Key;Email\r\nnoor;مؤسسة النور;PRO;noor-secret-1;\r\nacme;;pro;acme-secret-2;\r\n"
	r.call("POST /tenants/import?dry_run=true", file).want(200, "dry_run", "true", "created", "1", "changed", "1", "keys_added", "2",
		"ignored_columns.0", "Email", "sample.0.id", "noor", "sample.1.row", "3", "sample.1.changes.0.detail.old_plan", "free")
	r.call("POST /tenants/import?dry_run=", file).want(422, "problems.0.code", "no_value")
	r.read("noor-secret-1").want(401)

	r.call("POST /tenants/import", file, "Content-Type", "text/csv").want(200, "dry_run", "false", "rows", "2", "created", "1")
	r.read("noor-secret-1").want(200)
	audit := r.call("GET /audit", "").want(200, "items.0.action", "tenants_imported", "items.0.actor.kind", "token").body
	r.call("POST /tenants/import", file).want(200, "unchanged", "2", "sample", "[]")
	if again := r.call("GET /audit", "").body; again != audit || strings.Contains(audit, "secret") {
		t.Errorf("the audit log is %s", again)
	}
	r.call("POST /tenants/import", "id,plan\nnoor,free").want(200, "downgrades_scheduled", "1",
		"sample.0.plan", "pro", "sample.0.pending_plan", "free", "sample.0.pending_at", "2027-02-01T00:00:00Z")

	bad := "id,plan\nfine,pro\n" + strings.Repeat(",pro\n", 150)
	english := r.call("POST /tenants/import", bad).want(422, "code", "import_invalid", "problems.#", "101",
		"problems.0.line", "3", "problems.0.path", "id", "problems.100.message", "Only the first 100 of 150 problems are listed.")
	if arabic := r.call("POST /tenants/import", bad, "Accept-Language", "ar"); arabic.get("problems.0.message") == english.get("problems.0.message") {
		t.Errorf("not translated: %s", arabic.body)
	}
	r.call("GET /tenants/fine", "").want(404)

	// A tenant may be called import.
	r.call("POST /tenants/import", "id\nimport").want(200)
	r.call("GET /tenants/import", "").want(200, "id", "import")
}
