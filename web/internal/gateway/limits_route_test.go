package gateway_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/limits"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

const limitsPath = "/.falaj/limits"

// openToCallers has a policy in which every internal word has "secret" in it, and every such number is 77.
func openToCallers(t *testing.T) rig {
	return open(t, "limits: {deployment: {rate: 7700/s}, ip: {rate: 2/min}}, cors_origins: [https://app.example.com]", `
plans: {free: {limits: {tenant: {rate: 100/h}}}, pro: {limits: {tenant: {rate: 3600/h}}}}
classes:
  reads:
    owner: secret@example.com
    routes: [{match: GET /items, weight: 2, note: A secret join.}]
    limits: {tenant: {rate: 6/min, concurrency: 3}, user: {rate: 4/min}, deployment: {concurrency: 77}}
    plans: {free: {tenant: {rate: 2/min}}}
    bounds: {page_size: {param: limit, max: 100}, response: 1kB, timeout: 1500ms}
  codes: {routes: [POST /codes], limits: {field: {from: query.phone, rate: 3/10min}}, exempt: [plan]}
  watched: {routes: [GET /search], mode: observe, limits: {tenant: {rate: 77/min}}, bounds: {body: 77kB}}
`)
}

// told checks that a caller's limits hold each piece of JSON, and nothing internal.
func (r rig) told(key string, pieces ...string) (body string) {
	r.t.Helper()
	answer := r.Call(key, "GET", limitsPath)
	body = answer.Body.String()
	if answer.Code != http.StatusOK || !json.Valid(answer.Body.Bytes()) || strings.Contains(body, "77") || strings.Contains(body, "secret") {
		r.t.Fatalf("%d: %s", answer.Code, body)
	}
	r.has(answer, "Content-Type", "application/json", "Cache-Control", "no-store")
	for _, piece := range pieces {
		if !strings.Contains(body, piece) {
			r.t.Errorf("no %s in %s", piece, body)
		}
	}
	return body
}

func TestACallerReadsItsLimitsAndSpendsNothing(t *testing.T) {
	r := openToCallers(t)
	key, other := r.AddTenant("acme", "pro"), r.AddTenant("globex", "free")
	release := r.hold(key, "GET", "/items")
	defer release()
	first := r.told(key, `{"tenant":"acme","plan":"pro","test":false,"policy_version":1,`,
		`{"name":"reads","routes":[{"match":"GET /items","weight":2}],"limits":[`+
			`{"name":"reads","scope":"tenant","across_classes":false,`+
			`"rate":{"limit":6,"period_seconds":60,"burst":6,"algorithm":"token_bucket","remaining":4,"reset_seconds":10},`+
			`"concurrency":{"limit":3,"remaining":2}},`+
			`{"name":"plan.tenant","scope":"tenant","across_classes":true,`+
			`"rate":{"limit":3600,"period_seconds":3600,"burst":3600,"algorithm":"token_bucket","remaining":3598,"reset_seconds":1}}],`+
			`"bounds":{"page_size":{"max":100,"param":"limit"},"response_bytes":1000,"timeout_seconds":1.5},`+
			`"retry":{"attempts":3,"deadline_seconds":120},"billing":"completed","idempotency":"off"}`,
		`"limits":[{"name":"codes.field","scope":"field","field":"phone","across_classes":false,`+
			`"rate":{"limit":3,"period_seconds":600,"burst":3,"algorithm":"sliding_window"}}]`)
	for range 10 {
		r.told(key, first)
	}
	r.told(other, `"tenant":"globex"`, `"limit":2,"period_seconds":60,"burst":2,"algorithm":"token_bucket","remaining":2}`)
	r.told(r.AddKey("acme", "analyst"), `"user":"analyst"`, `"name":"reads.user"`)

	r.admits(2, 3, key, "GET", "/items")
	r.told(key, `"remaining":0`)
	r.DiskFails.Store(true)
	r.told(key, `"remaining":0`)
}

func TestATestKeyReadsTheTestLimit(t *testing.T) {
	r := openToCallers(t)
	r.AddTenant("acme", "pro")
	_, key, err := r.Tenants.IssueKey(t.Context(), nodetest.Actor(), "acme", tenant.KeySpec{Name: "trial", Test: true})
	if err != nil {
		t.Fatal(err)
	}
	r.admits(1, 1, key, "GET", "/items")
	body := r.told(key, `"test":true`, `"name":"codes.field"`,
		`"across_classes":true,"rate":{"limit":10,"period_seconds":60,"burst":10,"algorithm":"token_bucket","remaining":9,`)
	if strings.Contains(body, "plan.tenant") || strings.Contains(body, `"limit":6,`) {
		t.Errorf("a test key is told of production's limits: %s", body)
	}
}

func TestLimitsNeedATenant(t *testing.T) {
	r := openToCallers(t)
	r.refused(r.Call("", "GET", limitsPath), 401, "unauthenticated")
	r.refused(r.Call("flj_wrong", "GET", limitsPath), 401, "unauthenticated")
	r.refused(r.Call("flj_wrong", "GET", limitsPath), 429, "rate_limited")
	r.refused(r.Call(r.AddTenant("acme", ""), "GET", limitsPath, "Falaj-Tenant", "globex"), 403, "tenant_mismatch")

	observing := open(t, "mode: observe", "identity: {unverified: pass}")
	observing.refused(observing.Call("", "GET", limitsPath), 401, "unauthenticated")
}

func TestAPageReadsLimits(t *testing.T) {
	r := openToCallers(t)
	key := r.AddTenant("acme", "")
	for origin, allowed := range map[string]string{"https://app.example.com": "https://app.example.com", "https://example.org": ""} {
		asked := r.Call("", "OPTIONS", limitsPath, "Origin", origin, "Access-Control-Request-Method", "GET")
		if asked.Code != http.StatusNoContent || !strings.Contains(asked.Header().Get("Access-Control-Allow-Headers"), "Authorization") {
			t.Errorf("the preflight got %d with %v", asked.Code, asked.Header())
		}
		r.has(asked, "Access-Control-Allow-Origin", allowed)
		r.has(r.Call(key, "GET", limitsPath, "Origin", origin), "Access-Control-Allow-Origin", allowed)
	}
}

func TestACallerHearsOfADowngrade(t *testing.T) {
	r := openToCallers(t)
	key := r.AddTenant("acme", "pro")
	if _, _, err := r.Tenants.Put(t.Context(), nodetest.Actor(), tenant.Profile{ID: "acme", Plan: "free"}); err != nil {
		t.Fatal(err)
	}
	r.told(key, `"plan":"pro","plan_change":{"plan":"free","at":"2027-02-01T00:00:00Z"}`)
}

func TestThePublishedPageExplainsEveryRefusal(t *testing.T) {
	r := openToCallers(t)
	page, err := limits.New(r.Catalogue.Printer(locales.English), r.Gate.Live().Policy, limits.Choice{})
	if err != nil {
		t.Fatal(err)
	}
	file, err := page.File(t.Context(), limits.HTML)
	if err != nil {
		t.Fatal(err)
	}
	for _, reason := range rejections.Reasons() {
		heading := `id="` + string(reason) + `"><code dir="ltr">` + strconv.Itoa(gateway.Status(reason))
		if reason != enforce.UpstreamLimited && !strings.Contains(string(file.Data), heading) {
			t.Errorf("the page lacks %s", heading)
		}
	}
}
