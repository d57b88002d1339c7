// Package nodetest opens a real node for a test: real files, a fake clock, and no ports.
package nodetest

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Policy suits a test that needs no policy of its own.
const Policy = `
deployment: {name: sa-riyadh, timezone: Asia/Riyadh, approval: none, upstream: "http://127.0.0.1:9000"}
plans:
  free: {limits: {tenant: {rate: 1000/h}}}
  pro: {limits: {tenant: {rate: 10000/h}}}
classes:
  reads:
    routes: ["GET /v1/items/{id}", {match: GET /v1/items, weight: 2}]
    limits: {tenant: {rate: 5/min}}
    plans: {pro: {tenant: {rate: 600/min, burst: 50}}}
  reports:
    routes: [POST /v1/reports]
    limits: {tenant: {rate: 10/min, algorithm: sliding_window, concurrency: 2}}
    outage: {action: reject}
`

// Rig is a node, and the means to play its surroundings.
type Rig struct {
	*node.Node
	// Time starts on 2 January 2027, at 14:05 in Riyadh.
	Time *clockwork.FakeClock
	// DiskFails makes the counter store and the ledger fail while it is set, in files or on servers.
	DiskFails atomic.Bool
	// Upstream answers the requests that Send gets through. It starts as an empty 200.
	Upstream http.HandlerFunc

	t       testing.TB
	options node.Options
}

// Actor makes the rig's own changes.
func Actor() records.Actor { return records.Actor{Kind: records.ActorCLI, Name: "test"} }

// Open starts a node on a policy file, and closes it when the test ends. Each adjust may change
// the options first. A policy that states no approval gets none, so that Set can raise its limits.
func Open(t testing.TB, policy string, adjust ...func(*node.Options)) *Rig {
	t.Helper()
	file, problems := policyrecord.Parse("policy.yaml", []byte(policy))
	r := &Rig{t: t, Time: clockwork.NewFakeClockAt(time.Date(2027, 1, 2, 11, 5, 0, 0, time.UTC))}
	r.must(problems.Err())
	if _, stated := file.Settings[policyrecord.ApprovalPath]; !stated {
		file.Settings[policyrecord.ApprovalPath] = policyrecord.Value{Text: string(policyrecord.NoApproval)}
	}
	r.Upstream = func(http.ResponseWriter, *http.Request) {}
	r.options = node.Options{
		Data: t.TempDir(), Clock: r.Time, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Policy:       node.Source{File: file, Name: "policy.yaml"},
		StoreTimeout: time.Minute, // A busy machine must not pass for an outage.
		StoreFault: func() error {
			if r.DiskFails.Load() {
				return errors.New("no space left on device")
			}
			return nil
		},
	}
	for _, change := range adjust {
		change(&r.options)
	}
	r.options = OnChosenStores(t, r.options)
	r.open()
	t.Cleanup(func() {
		r.DiskFails.Store(false)
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func (r *Rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *Rig) open() {
	r.t.Helper()
	opened, err := node.Open(r.t.Context(), r.options)
	r.must(err)
	r.Node = opened
}

// Restart stops the node cleanly and starts it on the same folder.
func (r *Rig) Restart() {
	r.t.Helper()
	r.must(r.Close())
	r.open()
}

// AddTenant creates a tenant on a plan, which may be empty, and returns a key of its own.
func (r *Rig) AddTenant(id, plan string) (key string) {
	r.t.Helper()
	_, err := r.Tenants.Create(r.t.Context(), Actor(), tenant.Profile{ID: id, Plan: plan})
	r.must(err)
	return r.AddKey(id, "")
}

// AddKey issues another key, which counts as user unless that is empty.
func (r *Rig) AddKey(id, user string) (key string) {
	r.t.Helper()
	_, key, err := r.Tenants.IssueKey(r.t.Context(), Actor(), id, tenant.KeySpec{Name: "backend", User: user})
	r.must(err)
	return key
}

// Set publishes settings, given as paths and values in turn.
func (r *Rig) Set(pathsAndValues ...string) {
	r.t.Helper()
	live := r.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
	for i := 0; i < len(pathsAndValues); i += 2 {
		r.must(edit.Settings.Set(pathsAndValues[i], pathsAndValues[i+1]).Err())
	}
	_, err := r.Publisher.Publish(r.t.Context(), Actor(), edit)
	r.must(err)
}

// Request builds a request with a key, unless that is empty, and headers as names and values in turn.
func (r *Rig) Request(key, method, target string, headers ...string) *http.Request {
	request := httptest.NewRequestWithContext(r.t.Context(), method, target, nil)
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	return request
}

// Send puts a request through the gateway to Upstream.
func (r *Rig) Send(request *http.Request) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	r.Gateway.Wrap(r.Upstream).ServeHTTP(answer, request)
	return answer
}

// Call is Send of a Request.
func (r *Rig) Call(key, method, target string, headers ...string) *httptest.ResponseRecorder {
	return r.Send(r.Request(key, method, target, headers...))
}
