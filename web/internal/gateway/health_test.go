package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/explain"
	"github.com/falaj-gateway/falaj/web/internal/forward"
)

const followsCPU = "adaptive: {step: 50%, interval: 1s, signals: {cpu: {high: 80, low: 60}}}, "

// judge gives the signal a reading, lets an interval pass, and checks the multiplier of reads.
func (r rig) judge(cpu float64, want policyrecord.Multiplier) {
	r.t.Helper()
	if err := r.Adapter.Report(r.t.Context(), r.Time.Now(), "cpu", cpu); err != nil {
		r.t.Fatal(err)
	}
	r.Time.Advance(time.Second)
	r.Adapter.Round(r.t.Context())
	if got, _ := r.Adapter.Standing(r.Time.Now(), "reads"); got.Multiplier != want {
		r.t.Fatalf("the multiplier is %v for %v, want %v", got.Multiplier, got.Reasons, want)
	}
}

func (r rig) answers(status int) {
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func TestOnlyALoweredLimitGives503(t *testing.T) {
	for _, algorithm := range []string{"token_bucket", "sliding_window", "fixed_window"} {
		t.Run(algorithm, func(t *testing.T) {
			r := open(t, "", oneClass(followsCPU+"limits: {tenant: {rate: 10/min, algorithm: "+algorithm+"}, key: {concurrency: 1}}"))
			modest, greedy := r.AddTenant("modest", ""), r.AddTenant("greedy", "")
			r.admits(10, 11, greedy, "GET", "/items")
			r.judge(95, 50)

			r.refused(r.Call(greedy, "GET", "/items"), 429, "rate_limited")
			r.admits(5, 9, modest, "GET", "/items")
			answer := r.Call(modest, "GET", "/items")
			p := r.refused(answer, 503, "capacity_exhausted")
			r.has(answer, "X-RateLimit-Limit", "10", "X-RateLimit-Remaining", "5", "RateLimit-Policy", `"reads";q=10;w=60, "reads.key.slots";q=1;qu="concurrent-requests"`)
			for range *p.RetryAfter - 1 {
				r.judge(70, 50)
			}
			r.admits(0, 1, modest, "GET", "/items")
			r.judge(70, 50)
			r.admits(1, 1, modest, "GET", "/items")

			// The explanation has the numbers of its time, from the disk.
			r.judge(10, 75)
			r.Restart()
			found, err := explain.Ask(t.Context(), r.Node, explain.ReadRequestID(r.Node, p.RequestID))
			if err != nil {
				t.Fatal(err)
			}
			english := r.Catalogue.Printer(locales.English)
			narrative := found.Narrate(english)
			text := narrative.Lead.Text(english) + narrative.Details[len(narrative.Details)-1].Text(english)
			for _, want := range []string{"our capacity", "5 a minute", "0.5 times", "cpu read 95"} {
				if !strings.Contains(text, want) {
					t.Errorf("%q is not in %s", want, text)
				}
			}
			if got := r.metric("falaj_limit_multiplier", "reads"); got != 0.75 {
				t.Errorf("after a restart the metric is %v", got)
			}
		})
	}
}

func TestRefusalsAtSeveralStepsAreOneCause(t *testing.T) {
	r := open(t, "", oneClass(strings.Replace(followsCPU, "50%", "20%", 1)+"limits: {tenant: {rate: 10/h}}"))
	key := r.AddTenant("acme", "")
	r.judge(95, 80)
	r.admits(8, 10, key, "GET", "/items")
	r.judge(95, 60)
	r.refused(r.Call(key, "GET", "/items"), 503, "capacity_exhausted")

	question, err := explain.Read(t.Context(), r.Node, "acme", "")
	if err != nil {
		t.Fatal(err)
	}
	found, err := explain.Ask(t.Context(), r.Node, question)
	if err != nil {
		t.Fatal(err)
	}
	english := r.Catalogue.Printer(locales.English)
	if text := found.Narrate(english).Details[0].Text(english); len(found.Findings) != 1 || !strings.Contains(text, "between 0.6 and 0.8 times") {
		t.Errorf("there are %d findings: %s", len(found.Findings), text)
	}
}

func TestStepsMintNoBurstAndWaitsHold(t *testing.T) {
	r := open(t, "", oneClass(followsCPU+"limits: {tenant: {rate: 4/min, burst: 100}, ip: {rate: 1000/min}}"))
	key := r.AddTenant("acme", "")
	r.judge(70, 100)
	r.admits(100, 101, key, "GET", "/items")
	r.judge(10, 125)
	r.admits(0, 1, key, "GET", "/items")
	r.judge(10, 150)
	// The bucket was last spent at 4 a minute, and refills at that until it is spent again.
	answer := r.Call(key, "GET", "/items")
	r.has(answer, "RateLimit-Policy", `"reads";q=6;w=60;falaj-burst=100, "reads.ip";q=1000;w=60`)
	for range *r.refused(answer, 429, "rate_limited").RetryAfter {
		r.judge(70, 150)
	}
	r.admits(1, 2, key, "GET", "/items")
	for range 10 {
		r.judge(70, 150)
	}
	r.admits(1, 2, key, "GET", "/items")
	r.judge(95, 100)
	r.judge(95, 50)
	r.admits(0, 1, key, "GET", "/items")
}

func TestLoweredSlotsAndHeavyRoutes(t *testing.T) {
	r := open(t, "", `classes: {reads: {routes: [GET /items, {match: GET /all, weight: 9}], `+followsCPU+"limits: {tenant: {rate: 10/min, concurrency: 2}}}}")
	key := r.AddTenant("acme", "")
	r.judge(95, 50)
	release := r.hold(key, "GET", "/all")
	r.admits(0, 1, key, "GET", "/items")
	release()
	other := r.AddTenant("other", "")
	defer r.hold(other, "GET", "/items")()
	if p := r.refused(r.Call(other, "GET", "/items"), 503, "capacity_exhausted"); p.RetryAfter != nil {
		t.Errorf("a slot has no wait, but %d was given", *p.RetryAfter)
	}
}

func TestWhatCountsAsHealth(t *testing.T) {
	fail := func(kind forward.Kind) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.(forward.Exchange).Fail(&forward.Failure{Kind: kind, Sent: true, Err: context.Canceled})
		}
	}
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	r := open(t, "", oneClass("objective: {p95: 100ms}, adaptive: {interval: 1h}, limits: {tenant: {rate: 100/s}}"))
	keys := []string{r.AddTenant("acme", ""), r.AddTenant("other", "")}
	r.Adapter.Round(t.Context())
	want := 1.0
	for _, c := range []struct {
		upstream http.HandlerFunc
		callers  int
		falls    bool
	}{
		{status(404), 2, false}, {fail(forward.BodyFailed), 2, false}, {status(500), 1, false},
		{status(500), 2, true}, {fail(forward.TimedOut), 2, true},
		{func(http.ResponseWriter, *http.Request) { r.Time.Advance(101 * time.Millisecond) }, 2, true},
	} {
		r.Upstream = c.upstream
		for i := range 40 {
			r.Call(keys[i%c.callers], "GET", "/items")
		}
		r.Time.Advance(time.Hour)
		if r.Adapter.Round(t.Context()); c.falls {
			want -= 0.1
		}
		if got := r.metric("falaj_limit_multiplier", "reads"); fmt.Sprintf("%.2f", got) != fmt.Sprintf("%.2f", want) {
			t.Fatalf("with %+v the multiplier is %v, want %v", c, got, want)
		}
	}
}

// trip makes two tenants fail until the circuit opens.
func (r rig) trip(keys ...string) {
	r.t.Helper()
	r.answers(500)
	for i := 0; r.Call(keys[i%len(keys)], "GET", "/items").Code == 500; i++ {
		if i == 50 {
			r.t.Fatal("the circuit stays closed")
		}
	}
}

func TestOneCallerNeitherOpensNorHoldsTheCircuit(t *testing.T) {
	r := open(t, "breaker: true", oneClass("public: true"))
	bad, good, third := r.AddTenant("bad", ""), r.AddTenant("good", ""), r.AddTenant("third", "")
	for _, caller := range []string{bad, ""} {
		r.answers(500)
		for range 300 {
			if got := r.Call(caller, "GET", "/items").Code; got != 500 {
				t.Fatalf("one caller's failures led to %d", got)
			}
		}
		r.answers(200)
		r.admits(25, 25, good, "GET", "/items")
		r.Time.Advance(time.Minute)
	}

	r.trip(bad, third)
	r.Time.Advance(3 * time.Second)
	if p := r.refused(r.Call(good, "GET", "/items"), 503, "upstream_unavailable"); *p.RetryAfter != 7 {
		t.Errorf("Retry-After is %d", *p.RetryAfter)
	}
	r.Set("classes.reads.owner", "platform")
	r.Time.Advance(7 * time.Second)
	if got := r.Call(bad, "GET", "/items").Code; got != 500 || r.metric("falaj_circuit_open", "http://127.0.0.1:9") != 1 {
		t.Fatalf("the first trial got %d", got)
	}
	r.answers(200)
	r.has(r.Call(good, "GET", "/items"), "Retry-After", "1")
	r.Time.Advance(time.Second)
	r.has(r.Call(bad, "GET", "/items"), "Retry-After", "9")
	r.admits(5, 5, good, "GET", "/items")
	r.admits(1, 1, bad, "GET", "/items")
}

func TestAnOpenCircuitSpendsNothingAndStillReplays(t *testing.T) {
	r := open(t, "breaker: {requests: 2}, currency: SAR", `
plans: {pro: {quota: 100/month, budget: 10/month}}
classes:
  reads: {routes: [GET /items], billing: none}
  sms: {routes: [POST /sms], spend: {reserve: 1}, limits: {tenant: {rate: 10/day}}}
  reports: {routes: [POST /reports], upstream: "http://127.0.0.1:8"}
`)
	key, other := r.AddTenant("acme", "pro"), r.AddTenant("other", "pro")
	r.admits(1, 1, key, "POST", "/sms", "Idempotency-Key", "first")
	r.trip(key, other)
	r.refused(r.Call(key, "POST", "/sms", "Idempotency-Key", "second"), 503, "upstream_unavailable")
	r.has(r.Call(key, "POST", "/sms", "Idempotency-Key", "first"), "Idempotent-Replayed", "true")
	r.answers(200)
	r.admits(1, 1, other, "POST", "/reports")
	r.refused(r.Call(key, "POST", "/sms"), 503, "upstream_unavailable")

	r.Time.Advance(10 * time.Second)
	answer := r.Call(key, "POST", "/sms", "Idempotency-Key", "second")
	r.has(answer, "Falaj-Budget-Remaining", "8.00", "X-RateLimit-Remaining", "7", "Idempotent-Replayed", "")
	if standing := answer.Header().Get("RateLimit"); !strings.Contains(standing, `"plan.quota";r=98`) {
		t.Errorf("the standing is %s", standing)
	}
}

func TestAnObservedCircuitRefusesNothing(t *testing.T) {
	r := open(t, "breaker: {requests: 2}, mode: observe", "identity: {unverified: pass}")
	r.answers(500)
	for i := range 10 {
		if got := r.from(fmt.Sprint("203.0.113.", i), "", "GET", "/items").Code; got != 500 {
			t.Fatalf("got %d", got)
		}
	}
	if r.metric("falaj_requests_observed_total", "default", "upstream_unavailable") == 0 {
		t.Error("no refusal was observed")
	}
}

func TestARequestGoesToAnUpstreamWhoseClassAdmittedIt(t *testing.T) {
	r := open(t, "", `classes: {reports: {routes: [DELETE /reports], upstream: "http://127.0.0.1:8", limits: {tenant: {rate: 2/day}}}}`)
	key := r.AddTenant("acme", "")
	var sentTo *url.URL
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) { sentTo = w.(forward.Exchange).Upstream() }
	goesTo := func(port string, answer *httptest.ResponseRecorder) {
		t.Helper()
		if answer.Code != 200 || sentTo.Port() != port {
			t.Errorf("got %d from %v, want port %s", answer.Code, sentTo, port)
		}
	}
	goesTo("9", r.Call(key, "POST", "/reports"))
	goesTo("8", r.Call(key, "DELETE", "/reports"))
	goesTo("8", r.Call(key, "POST", "/reports", "X-HTTP-Method-Override", "DELETE"))
	r.refused(r.Call(key, "POST", "/reports", "X-HTTP-Method-Override", "DELETE"), 429, "rate_limited")
	goesTo("8", r.Call("", "OPTIONS", "/reports", "Origin", "https://app.example.com", "Access-Control-Request-Method", "DELETE"))
	goesTo("9", r.Call("", "OPTIONS", "/reports", "Origin", "https://app.example.com", "Access-Control-Request-Method", "GET"))
	if told := r.Call(key, "GET", "/.falaj/limits").Body.String(); !strings.Contains(told, "reports") || strings.Contains(told, "127.0.0.1") {
		t.Errorf("a caller is told %s", told)
	}
}
