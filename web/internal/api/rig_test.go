package api_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/serve"
)

const (
	adminToken = "an-admin-token-for-tests"
	// acmeKey is the key of the tenant in basePolicy, and acmeDigest its SHA-256.
	acmeKey    = "acme-key-0001"
	acmeDigest = "d1616373cb070ca29992c92c1fa716bcda2a13abcd3efd637e85e13243ed7434"
)

// basePolicy takes the upstream's address in place of UPSTREAM.
const basePolicy = `deployment:
  name: test
  approval: none
  upstream: UPSTREAM
plans:
  free: {}
  pro: {limits: {tenant: {rate: 1000/h}}}
classes:
  reads:
    routes: [GET /items]
    limits:
      tenant: {rate: 2/min}
    plans:
      pro: {tenant: {rate: 5/min}}
  reports:
    routes: [POST /reports]
    outage: {action: reject}
tenants:
  acme:
    name: شركة أكمي
    plan: free
    keys: [{name: backend, sha256: "` + acmeDigest + `"}]
`

// rig is a running server with basePolicy, a clock that stands still, and an upstream that says 200.
type rig struct {
	*serve.Server
	t     *testing.T
	clock *clockwork.FakeClock
	// file is the policy file that the server started with.
	file string
	// diskDown fails the counter store's writes.
	diskDown atomic.Bool
}

func newRig(t *testing.T) *rig {
	t.Helper()
	upstream := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(upstream.Close)
	r := &rig{
		t: t, clock: clockwork.NewFakeClockAt(time.Date(2027, 1, 4, 11, 5, 0, 0, time.UTC)),
		file: strings.Replace(basePolicy, "UPSTREAM", upstream.URL, 1),
	}
	file, problems := policyrecord.Parse("policy.yaml", []byte(r.file))
	if problems != nil {
		t.Fatal(problems)
	}
	var err error
	r.Server, err = serve.Start(context.Background(), serve.Options{Listen: "127.0.0.1:0", Admin: "127.0.0.1:0", Options: nodetest.OnChosenStores(t, node.Options{
		Data: t.TempDir(), Clock: r.clock, Log: slog.New(slog.DiscardHandler), AdminToken: adminToken,
		Policy: node.Source{File: file, Name: "policy.yaml"}, StoreTimeout: time.Minute,
		StoreFault: func() error {
			if r.diskDown.Load() {
				return errors.New("the disk is full")
			}
			return nil
		},
	})})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.diskDown.Store(false)
		if err := r.Stop(context.Background(), 0); err != nil {
			t.Error(err)
		}
	})
	return r
}

// reply is an answer, read whole.
type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// send makes a request such as "GET /items". Headers are names and values in turn.
func (r *rig) send(base, route, body string, headers ...string) reply {
	r.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(r.t.Context(), method, base+path, strings.NewReader(body))
	if err != nil {
		r.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	if err != nil || strings.Contains(string(read), locales.MissingMark) {
		r.t.Fatalf("%s: %v: %s", route, err, read)
	}
	return reply{r.t, response.StatusCode, response.Header, string(read)}
}

// call calls the admin API as an admin, unless headers give another Authorization.
func (r *rig) call(route, body string, headers ...string) reply {
	r.t.Helper()
	return r.send(r.ConsoleURL+"/api/v1", route, body, append([]string{"Authorization", "Bearer " + adminToken}, headers...)...)
}

// read asks the gateway for GET /items, of the class reads, with an API key.
func (r *rig) read(key string) reply {
	r.t.Helper()
	return r.send(r.Node.GatewayURL, "GET /items", "", "X-API-Key", key)
}

// want checks the status, and then paths and their values in turn, as get writes them.
func (r reply) want(status int, pairs ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d: %s", r.status, status, r.body)
	}
	for i := 0; i < len(pairs); i += 2 {
		if got := r.get(pairs[i]); got != pairs[i+1] {
			r.t.Errorf("%s is %s, want %s, in %s", pairs[i], got, pairs[i+1], r.body)
		}
	}
	return r
}

// get returns the value at a path such as "items.0.id", where "#" is a list's length: a string as
// it is, anything else as JSON, and "null" for what is absent.
func (r reply) get(path string) string {
	r.t.Helper()
	var value any
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%v: %s", err, r.body)
	}
	for name := range strings.SplitSeq(path, ".") {
		items, isList := value.([]any)
		members, _ := value.(map[string]any)
		value = members[name]
		if i, err := strconv.Atoi(name); err == nil && i < len(items) {
			value = items[i]
		} else if isList && name == "#" {
			value = len(items)
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
