package api_test

import (
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/capacity"
)

func TestCapacityEvidenceIsAddedListedAndWithdrawn(t *testing.T) {
	r := newRig(t)
	r.call("GET /capacity", "").want(200, "items.0.class", "reads", "items.0.demand.rate", "7/min", "items.0.shortfall", "no_evidence", "items.3.class", "")
	r.call("POST /capacity/notes", `{"class": "reads", "supports": "lots", "note": "x"}`).want(422, "problems.0.path", "supports", "problems.0.code", "bad_rate")
	r.call("POST /capacity/notes", `{"class": "reads", "note": "x"}`).want(422, "problems.0.code", "evidence_needs_load")
	r.call("POST /capacity/notes", `{"class": "gone", "supports": "1/s", "note": "x"}`, "Accept-Language", "ar").want(404, "code", "evidence_class")
	r.call("POST /capacity/notes", `{"class": "reads", "supports": "6/min", "note": "Tested."}`).want(201, "id", "1", "source", "note")
	r.call("GET /capacity", "").want(200, "items.0.shortfall", "rate", "items.0.covered", "false")

	const attach = "POST /capacity/reports?class=reads&supports=7/min&concurrency=3&name=a%22b.html"
	r.call(attach, strings.Repeat("x", capacity.MaxAttachmentBytes+1)).want(422, "code", "attachment_size")
	r.call(attach, "<script>").want(201, "attachment.bytes", "8")
	r.call("GET /capacity", "").want(200, "items.0.covered", "true", "items.0.capacity", `{"concurrency":3,"rate":"7/min"}`, "items.0.evidence.#", "2")
	got := r.call("GET /capacity/evidence/2/report", "").want(200)
	if got.body != "<script>" || got.header.Get("Content-Type") != "application/octet-stream" || got.header.Get("Content-Disposition") != `attachment; filename="a\"b.html"` {
		t.Errorf("the report is %q, with %v", got.body, got.header)
	}
	r.call("DELETE /capacity/evidence/2", "").want(204)
	r.call("GET /capacity/evidence/2/report", "").want(404, "code", "attachment_not_found")
	r.call("DELETE /capacity/peaks/reads", "").want(404, "code", "evidence_not_found")
	r.call("GET /capacity", "").want(200, "items.0.covered", "false")
}
