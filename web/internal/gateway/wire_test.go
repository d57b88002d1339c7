package gateway_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func (r rig) unix(after time.Duration) string {
	return strconv.FormatInt(r.Time.Now().Add(after).Unix(), 10)
}

func TestRefusalIsTheContractsProblem(t *testing.T) {
	r := open(t, `docs_url: "https://docs.example.com/limits"`, oneClass("limits: {tenant: {rate: 30/min, burst: 2}, key: {rate: 100/min}}"))
	key := r.AddTenant("acme", "")
	r.has(r.Call(key, "GET", "/items"), "RateLimit-Policy", `"reads";q=30;w=60;falaj-burst=2, "reads.key";q=100;w=60`,
		"RateLimit", `"reads";r=1;t=2, "reads.key";r=99;t=1`, "Retry-After", "", "Falaj-Reason", "",
		"X-RateLimit-Limit", "30", "X-RateLimit-Remaining", "1", "X-RateLimit-Reset", r.unix(2*time.Second))
	r.Call(key, "GET", "/items")

	english, arabic := r.Call(key, "GET", "/items"), r.Call(key, "GET", "/items", "Accept-Language", "fr, ar-SA;q=0.8, en;q=0.5")
	r.has(english, "Content-Language", "en", "Retry-After", "2", "X-RateLimit-Remaining", "0")
	r.has(arabic, "Content-Language", "ar", "Retry-After", "2")
	for _, p := range []problem{r.refused(english, 429, "rate_limited"), r.refused(arabic, 429, "rate_limited")} {
		if p.Type != "https://docs.example.com/limits#rate_limited" || p.Scope != "tenant" || p.Class != "reads" ||
			*p.Limit != 30 || *p.Remaining != 0 || p.PolicyVersion != 1 {
			t.Errorf("%+v", p)
		}
	}
	if !strings.Contains(english.Body.String(), "in 2 seconds") || !strings.Contains(arabic.Body.String(), "بعد ثانيتين") {
		t.Errorf("the waits read %s and %s", english.Body, arabic.Body)
	}

	if _, _, err := r.Tenants.Put(t.Context(), nodetest.Actor(), tenant.Profile{ID: "acme", Language: "ar"}); err != nil {
		t.Fatal(err)
	}
	r.has(r.Call(key, "GET", "/items"), "Content-Language", "ar")
	r.has(r.Call(key, "GET", "/items", "Accept-Language", "en"), "Content-Language", "en")

	page := r.Call(key, "GET", "/items", "Sec-Fetch-Mode", "navigate")
	r.has(page, "Content-Type", "text/html; charset=utf-8", "Retry-After", "2", "Falaj-Reason", "rate_limited")
	if body := page.Body.String(); page.Code != 429 || !strings.Contains(body, `dir="rtl"`) || !strings.Contains(body, page.Header().Get("Falaj-Request-Id")) {
		t.Errorf("the page is %d %s", page.Code, body)
	}
}

func TestEveryScopeHasItsWords(t *testing.T) {
	for _, scope := range []string{"tenant", "user", "key", "ip"} {
		r := open(t, "", oneClass("limits: {"+scope+": {rate: 1/day}}")+"  default: {limits: {"+scope+": {concurrency: 1}}}")
		r.AddTenant("acme", "")
		key := r.AddKey("acme", "u1")
		r.Call(key, "GET", "/items")
		release := r.hold(key, "GET", "/other")
		for _, language := range []string{"en", "ar"} {
			r.refused(r.Call(key, "GET", "/items", "Accept-Language", language), 429, "rate_limited")
			r.refused(r.Call(key, "GET", "/other", "Accept-Language", language), 429, "concurrency_limited")
		}
		release()
	}
}

func TestUpstreamLearnsOnlyWhatWasVerified(t *testing.T) {
	r := open(t, "", oneClass(""))
	r.AddTenant("acme", "")
	key := r.AddKey("acme", "u1")
	seen := r.seen(r.Request("the-apis-own-token", "GET", "/items", "X-API-Key", key, "Falaj-Tenant", "acme",
		"Falaj-User", "admin", "Falaj_Tenant", "other", "Falaj-Cost", "0", "X-Forwarded-For", "203.0.113.9"))
	r.has(seen, "Falaj-Tenant", "acme", "Falaj-User", "u1", "Falaj-Class", "reads", "Falaj_Tenant", "", "Falaj-Cost", "",
		"X-API-Key", "", "Authorization", "Bearer the-apis-own-token", "X-Forwarded-For", "192.0.2.1")
	if seen.Header().Get("Falaj-Request-Id") == "" {
		t.Error("no request id")
	}
}

func TestCallersWhoProveNoTenantOrTheWrongOne(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 1/h}}"))
	key, other := r.AddTenant("acme", ""), r.AddTenant("other", "")
	for _, language := range []string{"en", "ar"} {
		answer := r.Call("flj_madeup", "GET", "/items", "Accept-Language", language)
		r.refused(answer, 401, "unauthenticated")
		r.has(answer, "WWW-Authenticate", "Bearer")
		r.refused(r.Call(key, "GET", "/items", "Falaj-Tenant", "other", "Accept-Language", language), 403, "tenant_mismatch")
		r.refused(r.Call(key, "GET", "/items", "X-API-Key", other), 403, "tenant_mismatch")
	}
	r.refused(r.Call(other, "GET", "/items", "X-API-Key", key+",1,2,3"), 400, "bad_request")
	if err := r.Tenants.Suspend(t.Context(), nodetest.Actor(), "other", ""); err != nil {
		t.Fatal(err)
	}
	r.refused(r.Call(other, "GET", "/items"), 403, "tenant_suspended")
	r.admits(1, 2, key, "GET", "/items")
}

const reportsPolicy = `
classes:
  reports: {routes: ["POST /{version}/reports", GET /v1/export], limits: {tenant: {rate: 1/h}}}
  reads: {routes: ["GET /{rest...}"]}
  status: {routes: [GET /status], public: true}
`

func TestSpellingDodgesNoClass(t *testing.T) {
	r := open(t, "", reportsPolicy)
	key := r.AddTenant("acme", "")
	r.admits(1, 1, key, "POST", "/v1/reports")
	for _, spelling := range [][]string{
		{"POST", "/v2/reports"}, {"POST", "/v1/reports/"}, {"POST", "/v1//reports"}, {"POST", "/v1/%72eports"},
		{"POST", "/V1/Reports"}, {"POST", "/v1/reports;jsessionid=1"}, {"POST", "/v1/reports.json"}, {"POST", "/v1%2Freports"},
		{"POST", "/index.php/v1/reports"}, {"post", "/v1/reports"}, {"HEAD", "/v1/export"}, {"POST", "http://example.com/v1/reports"},
		{"POST", "/v1/reports", "X-HTTP-Method-Override", "GET"}, {"GET", "/v1/reports", "X-HTTP-Method-Override", "POST"},
		{"POST", "/v1/export?_method=get"},
	} {
		answer := r.Call(key, spelling[0], spelling[1], spelling[2:]...)
		if answer.Code != 429 || r.refused(answer, 429, "rate_limited").Class != "reports" {
			t.Errorf("%q gave %d", spelling, answer.Code)
		}
	}
	for _, path := range []string{"/v1/x/../reports", "/v1/./reports", "/status/%2e%2e/v1/reports", "/status/..;/v1/reports"} {
		r.refused(r.Call(key, "POST", path), 400, "bad_request")
	}
	form := httptest.NewRequest("POST", "/v1/export", strings.NewReader("a=1&_method=GET"))
	form.Header = r.Request(key, "POST", "/", "Content-Type", "application/x-www-form-urlencoded").Header
	r.refused(r.Send(form), 429, "rate_limited")
	r.refused(r.Call("", "POST", "/status", "X-HTTP-Method-Override", "GET"), 401, "unauthenticated")
}

func TestOverrideCannotShortenTheTimeout(t *testing.T) {
	r := open(t, "", "classes:\n  quick: {routes: [GET /reports], bounds: {timeout: 1s}}\n  slow: {routes: [POST /reports], bounds: {timeout: 5m}}")
	var timeout time.Duration
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) { timeout = w.(forward.Exchange).Timeout() }
	if r.Call(r.AddTenant("acme", ""), "POST", "/reports", "X-HTTP-Method-Override", "GET"); timeout != 5*time.Minute {
		t.Errorf("the slot would be freed after %v", timeout)
	}
}

func TestPeopleBehindOneAddressAreNotOneCustomer(t *testing.T) {
	r := open(t, "limits: {ip: {rate: 3/h}}", oneClass("public: true, limits: {ip: {rate: 5/h}}"))
	r.admits(0, 3, "flj_madeup", "GET", "/other")
	if p := r.refused(r.Call("flj_madeup", "GET", "/other"), 429, "rate_limited"); p.Scope != "ip" {
		t.Errorf("scope %s", p.Scope)
	}
	r.admits(3, 9, "", "GET", "/items")
	r.admits(5, 9, r.AddTenant("acme", ""), "GET", "/items")
	r.admits(5, 9, r.AddTenant("other", ""), "GET", "/items")
	for i := range 4 {
		answer := r.from("[2001:db8::"+strconv.Itoa(i+1)+"]:1", "", "GET", "/items")
		if admitted := answer.Code == 200; admitted != (i < 3) {
			t.Errorf("call %d from one /64 gave %d", i+1, answer.Code)
		}
	}
}

func TestForwardingHeadersCountOnlyFromTrustedProxies(t *testing.T) {
	r := open(t, "", oneClass("public: true, limits: {ip: {rate: 1/h}}"))
	via := func(client string) int {
		return r.from("10.0.0.7:1", "", "GET", "/items", "X-Forwarded-For", client).Code
	}
	if via("203.0.113.1") != 200 || via("203.0.113.2") != 429 {
		t.Error("an untrusted peer chose its own address")
	}
	if peers := r.Gateway.Proxies.List(nil); len(peers) != 1 || peers[0].String() != "10.0.0.7" {
		t.Errorf("the untrusted proxies are %v", peers)
	}
	r.Set("deployment.trusted_proxies", "10.0.0.0/8")
	if via("203.0.113.1") != 200 || via("203.0.113.2") != 200 || via("198.51.100.1, 203.0.113.2") != 429 {
		t.Error("a trusted proxy's word was not taken, or a client's was")
	}
}

func TestBrowsersCanAskAndRead(t *testing.T) {
	const app = "https://app.example.com"
	r := open(t, "", "classes:\n  reads: {routes: [/items], limits: {tenant: {rate: 1/h}}}")
	key := r.AddTenant("acme", "")
	preflight := []string{"Origin", app, "Access-Control-Request-Method", "GET"}
	r.admits(3, 3, "", "OPTIONS", "/items", preflight...)
	r.has(r.seen(r.Request("the-apis-own-token", "OPTIONS", "/items", preflight...)), "Authorization", "", "Falaj-Tenant", "")
	for _, name := range []string{"X-API-Key", "X_API_Key", "X.API.Key", "Cookie"} {
		r.has(r.seen(r.Request("", "OPTIONS", "/items", append(preflight, name, "the-apis-own-key")...)), name, "")
	}
	r.refused(r.Call("", "OPTIONS", "/items", append(preflight, "X-HTTP-Method-Override", "GET")...), 401, "unauthenticated")
	r.refused(r.Call("", "OPTIONS", "/items"), 401, "unauthenticated")

	r.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Access-Control-Allow-Origin", app) }
	admitted, refused := r.Call(key, "GET", "/items", "Origin", app), r.Call(key, "GET", "/items", "Origin", app)
	r.has(refused, "Access-Control-Allow-Origin", "*", "Access-Control-Allow-Credentials", "", "Falaj-Reason", "rate_limited")
	for _, answer := range []*httptest.ResponseRecorder{admitted, refused} {
		if exposed := answer.Header().Get("Access-Control-Expose-Headers"); !strings.Contains(exposed, "Retry-After") {
			t.Errorf("a %d exposes %q", answer.Code, exposed)
		}
	}
	r.Set("deployment.cors_origins", app)
	r.has(r.Call(key, "GET", "/items", "Origin", app), "Access-Control-Allow-Origin", app, "Access-Control-Allow-Credentials", "true")
	r.has(r.Call(key, "GET", "/items", "Origin", "https://elsewhere.example"), "Access-Control-Allow-Origin", "")
}

func (r rig) recorded() (codes []string) {
	r.t.Helper()
	page, err := r.History.Rejections(r.t.Context(), history.Filter{}, "", 0)
	if err != nil {
		r.t.Fatal(err)
	}
	for _, item := range page.Items {
		codes = append(codes, string(item.Code))
	}
	return codes
}

func TestUpstreamsOwn429PassesThroughAsItsOwn(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 9/h}}"))
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "77")
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.WriteHeader(http.StatusEarlyHints)
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, "slow down")
	}
	server := httptest.NewServer(r.Gateway.Wrap(r.Upstream))
	defer server.Close()
	request := r.Request(r.AddTenant("acme", ""), "GET", server.URL+"/items")
	request.RequestURI = ""
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	r.has(headers(response.Header), "Retry-After", "77", "X-RateLimit-Remaining", "0", "Falaj-Reason", "")
	if codes := r.recorded(); response.StatusCode != 429 || string(body) != "slow down" || len(codes) != 1 || codes[0] != "upstream_rate_limited" {
		t.Errorf("%d %s, recorded as %v", response.StatusCode, body, codes)
	}
}

func TestFailuresAreAnsweredAndRecorded(t *testing.T) {
	for _, c := range []struct {
		failure   forward.Failure
		status    int
		code      string
		remaining string
	}{
		{forward.Failure{Kind: forward.Unreachable}, 502, "upstream_failed", "7"},
		{forward.Failure{Kind: forward.TimedOut, Sent: true}, 504, "upstream_timeout", "7"},
		{forward.Failure{Kind: forward.BodyFailed, Sent: true}, 400, "bad_request", "7"},
		{forward.Failure{Kind: forward.Unforwardable}, 400, "bad_request", "8"},
	} {
		r := open(t, "", oneClass("limits: {tenant: {rate: 9/h}}"))
		key := r.AddTenant("acme", "")
		r.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.(forward.Exchange).Fail(&c.failure) }
		r.refused(r.Call(key, "GET", "/items", "Accept-Language", "ar"), c.status, c.code)
		r.Upstream = func(http.ResponseWriter, *http.Request) {}
		r.has(r.Call(key, "GET", "/items"), "X-RateLimit-Remaining", c.remaining)
		if codes := r.recorded(); len(codes) != 1 || codes[0] != c.code {
			t.Errorf("%s was recorded as %v", c.code, codes)
		}
	}
}

func TestReadyFailsWhileDraining(t *testing.T) {
	r := open(t, "", "")
	r.admits(1, 1, "", "GET", "/.falaj/ready")
	r.Gateway.Drain()
	if status := r.Call("", "GET", "/.falaj/ready").Code; status != 503 {
		t.Errorf("ready gives %d", status)
	}
	r.admits(1, 1, r.AddTenant("acme", ""), "GET", "/items")
}
