package probe

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// The objective is long, so that a busy machine cannot miss it.
const policyFile = `
deployment: {upstream: "UPSTREAM/base"}
classes:
  reads:
    routes: [{match: "/{version}/{rest...}", weight: 2}]
    objective: {p95: 1m}
  search: {routes: [GET /v1/search]}
  sms:
    routes: ["POST /v1/sms", {match: GET /v1/hosted, host: "*.example.com"}, {match: GET /v1/clicked, credential: cookie}]
    spend: {reserve: 0.25}
`

// staged gives options for a staging server, and counts what reaches it and the live upstream.
func staged(t *testing.T, handle http.HandlerFunc) (o Options, live string, staging, upstream *atomic.Int64) {
	staging, upstream = new(atomic.Int64), new(atomic.Int64)
	serve := func(count *atomic.Int64) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			count.Add(1)
			w.Header().Set("Location", live)
			handle(w, r)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	live = serve(upstream)
	file, problems := policyrecord.Parse("policy.yaml", []byte(strings.Replace(policyFile, "UPSTREAM", live, 1)))
	if problems != nil {
		t.Fatal(problems)
	}
	return Options{Policies: []*policyrecord.Policy{file.Policy}, Class: "reads", URL: serve(staging) + "/v1/items", PerSecond: 1, Steps: 1, Step: time.Second}, live, staging, upstream
}

func TestWhatMustNotBeProbedGetsNoRequest(t *testing.T) {
	sound, live, staging, upstream := staged(t, func(http.ResponseWriter, *http.Request) {})
	at := func(method, path string) func(*Options) {
		return func(o *Options) { o.Method, o.URL = method, strings.TrimSuffix(o.URL, "/v1/items")+path }
	}
	for _, c := range []struct {
		want   string
		adjust func(*Options)
	}{
		{"is a paid class", func(o *Options) { o.Class = "sms" }},
		{"paid class sms", at("post", "/v1/sms")},
		{"paid class sms", at("POST", "/v1//%73ms/")},
		{"paid class sms", at("POST", "/staging/api/v1/sms")},
		{"paid class sms", at("GET", "/v1/sms?_method=POST")},
		{"paid class sms", at("GET", "/v1/hosted")},
		{"paid class sms", at("GET", "/v1/clicked")},
		{"paid class sms", func(o *Options) {
			at("PUT", "/v1/sms")(o)
			o.Header = http.Header{"x-http-method-override": {"POST"}}
		}},
		{"own upstream", func(o *Options) { o.URL = live + "/v1/items" }},
		{"own upstream", func(o *Options) { o.URL = strings.Replace(live, "127.0.0.1", "LocalHost", 1) + "/v1/items" }},
		{"own upstream", func(o *Options) { o.Header = http.Header{"Host": {strings.TrimPrefix(live, "http://")}} }},
		{"not a route of search", func(o *Options) { o.Class = "search" }},
		{"has no class", func(o *Options) { o.Class = "gone" }},
		{"needs an objective", func(o *Options) { o.Class = "search"; at("GET", "/base/v1/search")(o) }},
		{"looser than", func(o *Options) { o.P95 = 2 * time.Minute }},
		{"not a URL", func(o *Options) { o.URL = "/v1/items" }},
		{"user or password", func(o *Options) { o.URL = strings.Replace(o.URL, "//", "//a:b@", 1) }},
		{"--header", func(o *Options) { o.Header = http.Header{"A b": {"c"}} }},
		{"--rate", func(o *Options) { o.PerSecond = capacity.MaxPerSecond + 1 }},
		{"--steps", func(o *Options) { o.Steps = 0 }},
		{"--step ", func(o *Options) { o.Step = time.Hour }},
		{"needs the policy", func(o *Options) { o.Policies = nil }},
	} {
		options := sound
		c.adjust(&options)
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", options.Method, options.URL, err, c.want)
		}
	}
	if staging.Load()+upstream.Load() != 0 {
		t.Errorf("%d requests reached staging, and %d the upstream", staging.Load(), upstream.Load())
	}
}

func TestOnlyAWhole2xxIsServed(t *testing.T) {
	for want, handle := range map[string]http.HandlerFunc{
		"status 307":     func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(307) },
		"status 404":     http.NotFound,
		"status 429":     func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(429) },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") },
	} {
		options, _, staging, upstream := staged(t, handle)
		options.PerSecond, options.Steps, options.Step = 200, 2, 6*time.Second
		result, err := Run(t.Context(), options)
		if err != nil || len(result.Steps) != 1 || result.Supports().Rate != nil || result.Causes[want] != staging.Load() || staging.Load() >= 600 || upstream.Load() != 0 {
			t.Errorf("%s: got %+v, %v, after %d requests and %d to the upstream", want, result, err, staging.Load(), upstream.Load())
		}
	}
}

func TestRequestsDoNotWaitForAnswers(t *testing.T) {
	t.Parallel()
	var arrived atomic.Int64
	both := make(chan struct{})
	options, live, _, upstream := staged(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != "{}" || r.Header.Get("X-Api-Key") != "k" {
			w.WriteHeader(http.StatusBadRequest)
		}
		if arrived.Add(1) == 2 {
			close(both)
		}
		<-both
	})
	options.URL, options.Live, options.Step = live+"/v1/items?key=secret", true, 2*time.Second
	options.Method, options.Body, options.Header = "PUT", []byte("{}"), http.Header{"X-Api-Key": {"k"}}
	result, err := Run(t.Context(), options)
	if err != nil || !result.Steps[0].Held || upstream.Load() != 2 || result.Weight != 2 || result.Target != "PUT "+live+"/v1/items" {
		t.Errorf("got %+v, %v, after %d requests", result, err, upstream.Load())
	}
}

func TestAnInterruptedProbeShowsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options, _, _, _ := staged(t, func(http.ResponseWriter, *http.Request) { cancel() })
	options.Step = time.Minute
	if result, err := Run(ctx, options); err == nil || result.Steps != nil {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAStepClaimsOnlyWhatWasServed(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		sent          int
		leave, answer time.Duration // between requests
		slow, failed  int
		want          string
	}{
		"on schedule":       {1000, 10 * ms, 10 * ms, 0, 0, "true false 100/s"},
		"a twentieth slow":  {1000, 10 * ms, 10 * ms, 50, 0, "true false 100/s"},
		"more slow":         {1000, 10 * ms, 10 * ms, 41, 10, "false false <nil>"},
		"a hundredth fails": {1000, 10 * ms, 10 * ms, 0, 10, "true false 99/s"},
		"more fail":         {1000, 10 * ms, 10 * ms, 0, 11, "false false <nil>"},
		"sent late":         {1000, 12 * ms, 12 * ms, 0, 0, "true false 83/s"},
		"not all sent":      {600, 20 * ms, 20 * ms, 0, 0, "false true <nil>"},
		"a growing queue":   {1000, 10 * ms, 10500 * time.Microsecond, 0, 0, "true false 95/s"},
	} {
		tally := newTally(100, 10*time.Second, time.Second)
		for i := range c.sent {
			answered, cause := time.Duration(i)*c.answer+40*ms, ""
			if i >= c.sent-c.slow {
				answered += 2 * time.Second
			} else if i < c.failed {
				cause = "status 500"
			}
			tally.sendingTook = time.Duration(i) * c.leave
			tally.add(tally.sendingTook, answered, cause)
		}
		step := tally.judge()
		supports := capacity.Probe{Weight: 1, Steps: []evidence.Step{step}}.Supports()
		if got := fmt.Sprint(step.Held, step.Lagged, supports.Rate); got != c.want {
			t.Errorf("%s: got %s from %+v, want %s", name, got, step, c.want)
		}
	}
}
