package gateway_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

type rig struct {
	*nodetest.Rig
	t *testing.T
}

// open starts a node on a policy whose deployment has the given settings beside its upstream.
func open(t *testing.T, deployment, rest string) rig {
	t.Helper()
	return rig{nodetest.Open(t, `deployment: {upstream: "http://127.0.0.1:9", `+deployment+"}\n"+rest), t}
}

// oneClass is a policy with the class reads, for GET /items.
func oneClass(settings string) string {
	return "classes:\n  reads: {routes: [GET /items], " + settings + "}\n"
}

type problem struct {
	Type, Code, Title, Detail, Scope, Class string
	Status                                  int
	Limit, Remaining                        *int
	RetryAfter                              *int   `json:"retry_after"`
	PolicyVersion                           int    `json:"policy_version"`
	RequestID                               string `json:"request_id"`
}

// refused checks that an answer is a well-formed refusal with that status and code.
func (r rig) refused(answer *httptest.ResponseRecorder, status int, code string) (p problem) {
	r.t.Helper()
	if answer.Code != status || answer.Header().Get("Falaj-Reason") != code {
		r.t.Fatalf("got %d %s, want %d %s", answer.Code, answer.Header().Get("Falaj-Reason"), status, code)
	}
	if err := json.Unmarshal(answer.Body.Bytes(), &p); err != nil {
		r.t.Fatalf("%v in %s", err, answer.Body)
	}
	retryAfter := ""
	if p.RetryAfter != nil {
		retryAfter = strconv.Itoa(*p.RetryAfter)
	}
	r.has(answer, "Content-Type", "application/problem+json", "Cache-Control", "no-store",
		"Falaj-Request-Id", p.RequestID, "Retry-After", retryAfter)
	if p.Status != status || p.Code != code || p.RequestID == "" || p.Title == "" || p.Detail == "" ||
		strings.Contains(answer.Body.String(), locales.MissingMark) {
		r.t.Errorf("an incomplete problem: %s", answer.Body)
	}
	return p
}

// has checks headers, given as names and values in turn; an empty value means absent.
func (r rig) has(answer interface{ Header() http.Header }, headers ...string) {
	r.t.Helper()
	for i := 0; i < len(headers); i += 2 {
		if got := strings.Join(answer.Header().Values(headers[i]), " | "); got != headers[i+1] {
			r.t.Errorf("%s is %q, want %q", headers[i], got, headers[i+1])
		}
	}
}

// admits checks how many of some tries at a request get through.
func (r rig) admits(want, tries int, key, method, target string, headers ...string) {
	r.t.Helper()
	got := 0
	for range tries {
		if r.Call(key, method, target, headers...).Code == http.StatusOK {
			got++
		}
	}
	if got != want {
		r.t.Fatalf("%d of %d calls to %s %s were admitted, want %d", got, tries, method, target, want)
	}
}

func (r rig) from(address, key, method, target string, headers ...string) *httptest.ResponseRecorder {
	request := r.Request(key, method, target, headers...)
	request.RemoteAddr = address
	return r.Send(request)
}

type headers http.Header

func (h headers) Header() http.Header { return http.Header(h) }

// seen returns a request's headers as the upstream gets them.
func (r rig) seen(request *http.Request) (seen headers) {
	r.t.Helper()
	answer := httptest.NewRecorder()
	r.Gateway.Wrap(http.HandlerFunc(func(_ http.ResponseWriter, got *http.Request) { seen = headers(got.Header) })).ServeHTTP(answer, request)
	if seen == nil {
		r.t.Fatalf("refused: %s", answer.Body)
	}
	return seen
}

// hold starts a request that stays in the upstream until the returned function is called.
func (r rig) hold(key, method, target string) (release func()) {
	r.t.Helper()
	entered, leave, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		r.Gateway.Wrap(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			close(entered)
			<-leave
		})).ServeHTTP(httptest.NewRecorder(), r.Request(key, method, target))
	}()
	select {
	case <-entered:
	case <-done:
		r.t.Fatalf("%s %s was refused", method, target)
	}
	return func() { close(leave); <-done }
}

// eventually waits for what another goroutine does in real time.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	poll, deadline := time.NewTicker(time.Millisecond), time.After(30*time.Second)
	defer poll.Stop()
	for !done() {
		select {
		case <-poll.C:
		case <-deadline:
			t.Fatal("timed out waiting until ", what)
		}
	}
}

// metric returns the value of the series with those labels, given in the order of their names.
func (r rig) metric(name string, labels ...string) float64 {
	r.t.Helper()
	families, err := r.Metrics.Gather()
	if err != nil {
		r.t.Fatal(err)
	}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			var values []string
			for _, label := range series.GetLabel() {
				values = append(values, label.GetValue())
			}
			if family.GetName() == name && strings.Join(values, " ") == strings.Join(labels, " ") {
				return series.GetCounter().GetValue() + series.GetGauge().GetValue()
			}
		}
	}
	r.t.Fatalf("no series %s%v", name, labels)
	return 0
}
