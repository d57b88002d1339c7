package limits

import (
	"slices"
	"strconv"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// noPlan stands for every tenant, in a policy that has no plans.
const noPlan = ""

type outline struct {
	printer *locales.Printer
	policy  *policyrecord.Policy
	plans   []string
	// classes are those that the page shows.
	classes []*policyrecord.Class
	blocks  []block
	// contents links the sections written so far.
	contents line
}

func (o *outline) add(blocks ...block) { o.blocks = append(o.blocks, blocks...) }

func (o *outline) section(name string) {
	title := o.printer.Text("limits.section."+name, nil)
	if o.contents != nil {
		o.contents = append(o.contents, span{text: " · "})
	}
	o.contents = append(o.contents, span{text: title, anchor: name})
	o.add(heading{2, name, words(title)})
}

func (o *outline) write(classes []string) {
	for _, name := range classes {
		// A class that none of the page's readers may call is left out.
		if class := o.policy.Classes[name]; !class.Background && slices.ContainsFunc(o.callers(class), allowance.isOpen) {
			o.classes = append(o.classes, class)
		}
	}
	deployments := "deployments"
	if o.policy.CountsGlobally() != nil {
		deployments = "deployments_shared"
	}
	load := "fixed"
	if slices.ContainsFunc(o.classes, adapts) {
		load = "adaptive"
	}
	o.section("essentials")
	o.add(list(o.sayEach("essential", "units", "refused", "billed", load, deployments, "standing", "usage")))
	o.writePlans()
	o.writeUsage()
	o.section("operations")
	o.add(paragraph(o.say("operations.lead", nil)))
	for _, class := range o.classes {
		o.writeClass(class)
	}
	o.writeOperations()
	o.section("retrying")
	o.add(list(o.sayEach("retry", "wait", "backoff", "exhausted", "never", "unsure")))
	o.section("testing")
	o.add(paragraph(o.say("testing.body", locales.Args{"Rate": phrase.Rate(o.printer, o.policy.Identity.TestRate)})))
	o.writeHeaders()
	o.writeCodes()
	o.blocks = slices.Insert(o.blocks, 0, block(paragraph(o.say("lead", nil))), block(paragraph(o.contents)))
}

func (o *outline) writeHeaders() {
	o.section("headers")
	headers := table{head: o.sayEach("column", "header", "meaning")}
	for _, h := range [][2]string{
		{"RateLimit-Policy", "policy"}, {"RateLimit", "standing"}, {"X-RateLimit-Limit", "limit"},
		{"X-RateLimit-Remaining", "remaining"}, {"X-RateLimit-Reset", "reset"}, {"Retry-After", "retry_after"},
		{"Falaj-Reason", "reason"}, {"Falaj-Request-Id", "request_id"}, {"X-Should-Retry", "should_retry"},
		{"Falaj-Cost", "cost"}, {"Falaj-Budget-Remaining", "budget"}, {"Idempotent-Replayed", "replayed"},
	} {
		headers.rows = append(headers.rows, []line{code(h[0]), o.say("header."+h[1], nil)})
	}
	o.add(headers)
}

func (o *outline) writeCodes() {
	o.section("codes")
	o.add(paragraph(o.say("codes.lead", nil)))
	for _, answer := range []struct {
		status int
		code   string
	}{
		{429, "rate_limited"}, {429, "concurrency_limited"}, {429, "quota_exhausted"}, {429, "budget_exhausted"},
		{503, "capacity_exhausted"}, {503, "admission_unavailable"}, {503, "upstream_unavailable"}, {501, "not_enforceable"},
		{400, "bad_request"}, {401, "unauthenticated"}, {403, "tenant_mismatch"}, {403, "tenant_suspended"}, {403, "test_key_refused"},
		{413, "body_too_large"}, {422, "bounds_exceeded"}, {422, "model_not_priced"},
		{400, "idempotency_key_required"}, {422, "idempotency_key_reused"},
		{409, "operation_in_progress"}, {409, "operation_uncertain"}, {409, "operation_completed"},
		{502, "upstream_failed"}, {502, "response_too_large"}, {504, "upstream_timeout"},
	} {
		o.add(heading{3, answer.code, code(strconv.Itoa(answer.status) + " " + answer.code)}, paragraph(o.say("code."+answer.code, nil)))
	}
}
