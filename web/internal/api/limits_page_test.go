package api_test

import (
	"strings"
	"testing"
)

func TestLimitsPage(t *testing.T) {
	r := newRig(t)
	page := r.call("GET /policy/limits-page", "").want(200)
	if page.header.Get("Content-Type") != "text/html; charset=utf-8" || !strings.Contains(page.body, "1,000 an hour") {
		t.Errorf("%v: %s", page.header, page.body)
	}
	page = r.call("GET /policy/limits-page?format=markdown&lang=ar&plans=free&classes=reads,default", "").want(200)
	if page.header.Get("Content-Language") != "ar" || !strings.Contains(page.body, "| 2 في الدقيقة") ||
		strings.Contains(page.body, "`pro`") || strings.Contains(page.body, "/reports") {
		t.Errorf("%v: %s", page.header, page.body)
	}
	r.call("GET /policy/limits-page?plans=gold", "").want(422, "code", "limits_plan_unknown")
	r.call("GET /policy/limits-page?format=pdf", "").want(422, "code", "request_invalid")
}
