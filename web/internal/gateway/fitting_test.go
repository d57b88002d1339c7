package gateway_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func TestRoutesByHost(t *testing.T) {
	r := open(t, "trusted_proxies: [10.0.0.0/8]", `
classes:
  any: {routes: [GET /items]}
  shops: {routes: [{match: GET /items, host: "*.example.com"}]}
  partner: {routes: [{match: GET /items, host: partner.example.com}], limits: {tenant: {rate: 2/h}}}
  one: {routes: [{match: GET /items/1, credential: cookie}]}
`)
	key := r.AddTenant("acme", "")
	for target, class := range map[string]string{
		"http://example.com/items": "any", "http://a.b.example.com/items": "any", "http://shop.example.com/items": "shops",
		"http://PARTNER.example.com.:8443/items": "partner", "http://example.com/items/1": "default",
	} {
		r.has(r.seen(r.Request(key, "GET", target)), "Falaj-Class", class)
	}
	r.has(r.seen(r.Request(key, "GET", "/items", "X-Forwarded-Host", "partner.example.com")), "Falaj-Class", "any", "X-Forwarded-Host", "example.com")
	for _, want := range []int{200, 429} { // From a trusted proxy the upstream may go by either name.
		if got := r.from("10.0.0.7:1", key, "GET", "/items", "X-Forwarded-Host", "example.com, partner.example.com").Code; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestExemptions(t *testing.T) {
	r := open(t, "limits: {ip: {rate: 1/h}, deployment: {rate: 3/h}}", `
plans: {free: {limits: {tenant: {rate: 1/h}}}}
classes:
  hooks: {routes: [POST /hooks], public: true, exempt: [ip, deployment], limits: {ip: {rate: 9/h}}}
  billing: {routes: [GET /billing], exempt: [plan, suspension, deployment]}
  default: {exempt: [plan]}
  reads: {routes: [GET /items, PUT /hooks]}
`)
	key := r.AddTenant("acme", "free")
	r.admits(9, 12, "", "POST", "/hooks")
	r.admits(1, 3, key, "GET", "/items")
	r.admits(5, 5, key, "GET", "/billing")
	r.admits(0, 1, key, "PUT", "/hooks", "X-HTTP-Method-Override", "POST")
	r.Set("plans.free.limits.tenant.rate", "2/day") // reaches the counter, though the default class is exempt
	r.Time.Advance(2 * time.Hour)
	r.admits(1, 3, key, "GET", "/items")

	if err := r.Tenants.Suspend(t.Context(), nodetest.Actor(), "acme", ""); err != nil {
		t.Fatal(err)
	}
	r.admits(1, 1, key, "GET", "/billing")
	r.refused(r.Call(key, "GET", "/other"), 403, "tenant_suspended")
	r.refused(r.Call(key, "DELETE", "/billing", "X-HTTP-Method-Override", "GET"), 403, "tenant_suspended")
}

func TestUnverifiedCallersPassUnderTheAddressLimit(t *testing.T) {
	r := open(t, "limits: {ip: {rate: 3/h}}", "identity: {unverified: pass}\n"+oneClass("limits: {tenant: {rate: 5/h}}"))
	r.has(r.seen(r.Request("the-apis-own", "GET", "/items", "Falaj-Tenant", "acme")), "Falaj-Tenant", "", "Authorization", "Bearer the-apis-own")
	r.admits(2, 9, "", "GET", "/items")
	r.admits(5, 9, r.AddTenant("acme", ""), "GET", "/items")
	r.refused(r.from("203.0.113.5:1", "", "GET", "/.falaj/limits"), 401, "unauthenticated")
}

func TestTestKeysSpendNoProductionAllowance(t *testing.T) {
	r := open(t, "limits: {deployment: {rate: 40/h}}", `
plans: {free: {limits: {tenant: {rate: 40/h}}}}
classes:
  reads: {routes: [{match: GET /items, weight: 20}], limits: {tenant: {rate: 40/h}, deployment: {concurrency: 1}}}
`)
	live := r.AddTenant("acme", "free")
	var keys [2]string
	for i := range keys {
		var err error
		if _, keys[i], err = r.Tenants.IssueKey(t.Context(), nodetest.Actor(), "acme", tenant.KeySpec{Test: true}); err != nil {
			t.Fatal(err)
		}
	}
	r.has(r.seen(r.Request(keys[0], "GET", "/items")), "Falaj-Test", "true", "Falaj-Tenant", "acme")
	release := r.hold(keys[0], "GET", "/items")
	r.refused(r.Call(keys[0], "GET", "/items"), 503, "capacity_exhausted")
	release()
	r.admits(8, 12, keys[1], "GET", "/other")
	for _, language := range []string{"en", "ar"} {
		answer := r.Call(keys[0], "GET", "/items", "Accept-Language", language)
		r.refused(answer, 429, "rate_limited")
		r.has(answer, "Retry-After", "6", "RateLimit-Policy", `"test.tenant";q=10;w=60`)
	}
	r.has(r.seen(r.Request(live, "GET", "/items", "Falaj-Test", "true")), "Falaj-Test", "", "Falaj-Tenant-Kind", "")
	r.admits(1, 2, live, "GET", "/items")
}

func TestRequestsWithoutAFieldDoNotUseUpThoseWithIt(t *testing.T) {
	r := open(t, "", "classes: {default: {public: true, limits: {field: {from: body.phone, rate: 1/h}}}}")
	for _, step := range []struct {
		body string
		want int
	}{{`{}`, 200}, {`{"other": 1}`, 429}, {`{"phone": "+966500000001"}`, 200}, {`{"phone": "+966500000001"}`, 429}} {
		if got := r.Send(httptest.NewRequest("POST", "/otp", strings.NewReader(step.body))).Code; got != step.want {
			t.Errorf("%s gave %d, want %d", step.body, got, step.want)
		}
	}
}

func (r rig) testKey(id string) string {
	_, key, err := r.Tenants.IssueKey(r.t.Context(), nodetest.Actor(), id, tenant.KeySpec{Test: true})
	if err != nil {
		r.t.Fatal(err)
	}
	return key
}

func (r rig) post(key, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest("POST", path, strings.NewReader(body))
	request.Header = r.Request(key, "POST", path, "Content-Type", "application/json").Header
	return r.Send(request)
}

func TestThreeCodesInTenMinutesAreThree(t *testing.T) {
	r := open(t, "", "classes: {default: {public: true, limits: {field: {from: body.phone, rate: 3/10min}}}}")
	r.AddTenant("acme", "")
	for _, key := range []string{r.testKey("acme"), ""} { // A test key's are its own.
		for range 3 {
			if got := r.post(key, "/otp", `{"phone": "+966561234567"}`).Code; got != 200 {
				t.Fatalf("got %d", got)
			}
		}
	}
	r.Time.Advance(9 * time.Minute)
	for _, phone := range []string{"+966561234567", "a@ +966561234567", "+966561234567;isub=1111111111111", "+966561234567 ext 1111111111112"} {
		r.has(r.post("", "/otp", `{"phone": "`+phone+`"}`), "Retry-After", "60")
	}
	if p := r.refused(r.post("", "/otp", `{"phone": `), 400, "bad_request"); !strings.Contains(p.Detail, "well-formed JSON") {
		t.Errorf("told %q", p.Detail)
	}
}

func TestObservedWeighingSpendsNoEnforcedLimit(t *testing.T) {
	r := open(t, "", `
plans: {free: {limits: {tenant: {rate: 100/h}}}}
classes: {default: {mode: observe, bounds: {records: {max: 50}}, weigh: {by: records}}}`)
	r.has(r.post(r.AddTenant("acme", "free"), "/batch", "[1, 2, 3, 4]"), "X-RateLimit-Remaining", "99")
}

func TestWhatHappensDuringAnUploadCounts(t *testing.T) {
	r := open(t, "", "classes: {default: {bounds: {records: {max: 5}}}}")
	upload := func(key string, meanwhile func() error) *httptest.ResponseRecorder {
		request := r.Request(key, "POST", "/batch")
		request.ContentLength, request.Body = -1, io.NopCloser(readFunc(sync.OnceFunc(func() {
			if err := meanwhile(); err != nil {
				t.Error(err)
			}
		})))
		return r.Send(request)
	}
	ctx, key := t.Context(), r.AddTenant("acme", "")
	id, _ := r.Tenants.KeyIDOf(ctx, key)
	r.refused(upload(key, func() error { return r.Tenants.RevokeKey(ctx, nodetest.Actor(), "acme", id) }), 401, "unauthenticated")
	r.refused(upload(r.AddKey("acme", ""), func() error { return r.Tenants.Suspend(ctx, nodetest.Actor(), "acme", "") }), 403, "tenant_suspended")
}

func TestDurationEndsAnUploadAndALateAnswer(t *testing.T) {
	entered, finish := make(chan struct{}), make(chan struct{})
	r, front := proxied(t, "bounds: {duration: 10m}", func(_ http.ResponseWriter, r *http.Request) {
		entered <- struct{}{}
		if _, _ = io.ReadAll(r.Body); r.Method == "GET" {
			<-finish
		}
	})
	upload, more := io.Pipe()
	defer more.Close()
	go func() { _, _ = io.WriteString(more, "a beginning") }()
	for method, body := range map[string]io.Reader{"PUT": upload, "GET": nil} {
		status := make(chan int, 1)
		go func() {
			defer close(status)
			request, _ := http.NewRequest(method, front, body)
			if response, err := http.DefaultClient.Do(request); err == nil && response.Body.Close() == nil {
				status <- response.StatusCode
			}
		}()
		<-entered
		if r.Time.Advance(10 * time.Minute); method == "GET" {
			close(finish)
		}
		if got := <-status; got != 504 {
			t.Errorf("a %s got %d", method, got)
		}
	}
}

// proxied serves the gateway, with the real forwarder, in front of a handler.
func proxied(t *testing.T, settings string, api http.HandlerFunc) (r rig, front string) {
	upstream := httptest.NewServer(api)
	r = open(t, "", "classes: {default: {public: true, "+settings+"}}")
	r.Set("deployment.upstream", upstream.URL)
	forwarder := forward.New(forward.Options{})
	server := httptest.NewServer(r.Gateway.Wrap(forwarder))
	t.Cleanup(func() {
		forwarder.Close()
		server.Close()
		upstream.Close()
	})
	return r, server.URL
}

func TestAnswersAreHeldToTheirSize(t *testing.T) {
	api := func(w http.ResponseWriter, r *http.Request) {
		var size int
		_, _ = fmt.Sscan(r.FormValue("size"), &size)
		if w.Header().Set("X-Private", "yes"); r.URL.Path == "/declared" {
			w.Header().Set("Content-Length", fmt.Sprint(size))
		}
		_, _ = io.WriteString(w, strings.Repeat("x", size))
	}
	r, front := proxied(t, "bounds: {response: 64KiB}", api)
	read := func(path string) (status int, header http.Header, body []byte, err error) {
		response, err := http.Get(front + path)
		if err != nil {
			return 0, nil, nil, err
		}
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
		return response.StatusCode, response.Header, body, err
	}
	for _, path := range []string{"/declared?size=65536", "/streamed?size=65536"} {
		if status, _, body, err := read(path); status != 200 || len(body) != 65536 || err != nil {
			t.Errorf("%s: %d, %d bytes, %v", path, status, len(body), err)
		}
	}
	status, header, body, err := read("/declared?size=65537")
	if r.has(headers(header), "Falaj-Reason", "response_too_large", "X-Private", ""); status != 502 || !strings.HasSuffix(string(body), "}\n") || err != nil {
		t.Errorf("a declared length over the bound gave %d %s, %v", status, body, err)
	}
	if _, _, body, err := read("/streamed?size=900000"); err == nil || len(body) > 65536 {
		t.Errorf("a stream over the bound gave %d bytes, %v", len(body), err)
	}
	if got := r.metric("falaj_requests_failed_total", "default", "response_too_large"); got != 2 {
		t.Errorf("%v were counted", got)
	}

	r.Set("classes.default.mode", "observe")
	if _, _, body, err := read("/declared?size=65537"); len(body) != 65537 || err != nil {
		t.Errorf("an observed bound left %d bytes, %v", len(body), err)
	}
}

func TestExchangesAreHeldToTheirDuration(t *testing.T) {
	r, front := proxied(t, "bounds: {duration: 10m}", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/socket" {
			if socket, err := websocket.Accept(w, r, nil); err == nil {
				<-socket.CloseRead(t.Context()).Done()
			}
			return
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	stream, err := http.Get(front + "/events")
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	socket, _, err := websocket.Dial(t.Context(), front+"/socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Time.Advance(10 * time.Minute)
	_, streamErr := io.ReadAll(stream.Body)
	if _, _, socketErr := socket.Read(t.Context()); !errors.Is(streamErr, io.ErrUnexpectedEOF) || socketErr == nil {
		t.Errorf("the stream ended with %v, and the socket with %v", streamErr, socketErr)
	}
	eventually(t, "both are recorded", func() bool {
		return len(r.recorded()) > 0 && r.metric("falaj_requests_failed_total", "default", "upstream_timeout") == 2
	})
}
