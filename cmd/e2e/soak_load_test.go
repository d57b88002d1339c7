//go:build linux && trial

package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// soakService is the API behind the gateway, with its own books of what it has charged.
type soakService struct {
	t       *testing.T
	mu      sync.Mutex
	charged map[string]bool
}

func (s *soakService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	if r.URL.Path == "/sms" && !r.URL.Query().Has("decline") {
		s.charge(r.Header.Get("Idempotency-Key"))
	}
	switch query := r.URL.Query(); {
	case query.Has("decline"):
		w.WriteHeader(http.StatusBadRequest)
	case query.Has("break"):
		panic(http.ErrAbortHandler)
	case query.Has("slow"):
		time.Sleep(30 * time.Millisecond)
	case r.URL.Path == "/reports/stream":
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case r.URL.Path == "/hang":
		<-r.Context().Done()
	}
	_, _ = io.WriteString(w, "ok")
}

func (s *soakService) charge(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.charged[id] {
		s.t.Errorf("%s was sent twice", id)
	}
	s.charged[id] = true
}

func (s *soakService) didCharge(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.charged[id]
}

func (s *soakService) charges() policyrecord.Money {
	s.mu.Lock()
	defer s.mu.Unlock()
	return policyrecord.Money(len(s.charged))
}

// soakCall is one kind of request. A caller with patience hangs up when that has run out.
type soakCall struct {
	method, target, body string
	patience             time.Duration
	// strange makes up a key, and again repeats the caller's last operation.
	strange, again bool
}

// soakCalls ends a request in every way: answered, refused at each step, timed out, broken and abandoned.
var soakCalls = slices.Concat(slices.Repeat([]soakCall{{method: "GET", target: "/items/7"}}, 20), []soakCall{
	{method: "GET", target: "/items/7", strange: true},
	{method: "GET", target: "/.falaj/limits"},
	{method: "POST", target: "/reports/new?slow", body: "{}"},
	{method: "POST", target: "/reports/new?slow", body: "{}", patience: 5 * time.Millisecond},
	{method: "POST", target: "/reports/new?break"},
	{method: "GET", target: "/reports/stream", patience: 40 * time.Millisecond},
	{method: "GET", target: "/hang"},
	{method: "POST", target: "/imports", body: `{"items": [1]}` + strings.Repeat(" ", 300<<10)},
	{method: "POST", target: "/imports", body: `{"items": [1, 2, 3, 4, 5, 6]}`},
	{method: "POST", target: "/sms"},
	{method: "POST", target: "/sms", again: true},
	{method: "POST", target: "/sms?decline"},
	{method: "POST", target: "/sms?slow", patience: 10 * time.Millisecond},
})

// soakLoad is three callers for each tenant, of which one speaks HTTP/2.
type soakLoad struct {
	t        *testing.T
	mu       sync.Mutex
	outcomes map[string]int
}

func newSoakLoad(t *testing.T) *soakLoad { return &soakLoad{t: t, outcomes: map[string]int{}} }

func (l *soakLoad) start(gateway string) (stop func()) {
	var callers sync.WaitGroup
	running, end := context.WithCancel(l.t.Context())
	for caller := range 3 * soakTenants {
		callers.Go(func() {
			transport := &http.Transport{Protocols: new(http.Protocols)}
			defer transport.CloseIdleConnections()
			transport.Protocols.SetHTTP1(caller >= soakTenants)
			transport.Protocols.SetUnencryptedHTTP2(caller < soakTenants)
			id := rand.Text()
			for turn := 0; running.Err() == nil; turn++ {
				call := soakCalls[turn%len(soakCalls)]
				if turn%(8*len(soakCalls)) == 0 { // Rarely, since each must be reconciled.
					call = soakCall{method: "POST", target: "/sms?break"}
				}
				if !call.again {
					id = rand.Text()
				}
				l.count(call.send(transport, gateway, keyOf(caller%soakTenants), id))
				time.Sleep(40 * time.Millisecond)
			}
		})
	}
	return func() { end(); callers.Wait() }
}

func (c soakCall) send(transport http.RoundTripper, gateway, key, id string) (outcome string) {
	if c.patience == 0 {
		c.patience = time.Minute
	}
	if c.strange {
		key = id
	}
	ctx, hangUp := context.WithTimeout(context.Background(), c.patience)
	defer hangUp()
	request := must(http.NewRequestWithContext(ctx, c.method, gateway+c.target, strings.NewReader(c.body)))
	request.Header = http.Header{"X-Api-Key": {key}, "Idempotency-Key": {id}}
	got, err := transport.RoundTrip(request)
	if err != nil {
		return "no answer"
	}
	defer got.Body.Close()
	_, _ = io.Copy(io.Discard, got.Body)
	return strings.TrimSpace(fmt.Sprint(got.StatusCode, " ", got.Header.Get("Falaj-Reason")))
}

func (l *soakLoad) count(outcome string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcomes[outcome]++
}

// report fails if the load missed an ending that it is meant to reach.
func (l *soakLoad) report() {
	for _, outcome := range slices.Sorted(maps.Keys(l.outcomes)) {
		l.t.Logf("%7d %s", l.outcomes[outcome], outcome)
	}
	for _, outcome := range []string{
		"200", "400", "401 unauthenticated", "422 bounds_exceeded", "429 rate_limited", "429 concurrency_limited",
		"502 upstream_failed", "503 admission_unavailable", "504 upstream_timeout", "no answer",
	} {
		if l.outcomes[outcome] == 0 {
			l.t.Errorf("no request ended in %s", outcome)
		}
	}
}
