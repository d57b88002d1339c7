package identity

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/identitytest"
)

type claims = identitytest.Claims

// rig is a verifier with both sources, whose key set has been fetched.
type rig struct {
	*Verifier
	t      testing.TB
	time   *clockwork.FakeClock
	issuer *identitytest.Issuer
	api    *identitytest.Lookup
	// logged may be read while no call to a source is under way.
	logged bytes.Buffer
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, time: clockwork.NewFakeClockAt(time.Date(2027, 1, 2, 11, 5, 0, 0, time.UTC))}
	r.issuer, r.api = identitytest.NewIssuer(t, r.time), identitytest.NewLookup(t)
	r.Verifier = NewVerifier(func(string) bool { return false }, r.time, slog.New(slog.NewTextHandler(&r.logged, nil)))
	t.Cleanup(r.Close)
	r.configure(func(*policyrecord.Identity) {})
	r.api.Accept("acme-key", `{"tenant": "acme", "user": "backend", "plan": "pro", "name": "شركة أكمي"}`)
	r.api.Accept("acme-cookie", `{"tenant": "acme", "user": "analyst"}`)
	r.api.Accept("other-key", `{"tenant": "other"}`)
	r.api.Accept("other-cookie", `{"tenant": "other"}`)
	return r
}

func (r *rig) configure(change func(*policyrecord.Identity)) {
	settings := policyrecord.Identity{JWT: r.issuer.Settings(), Lookup: r.api.Settings()}
	change(&settings)
	r.Configure(settings)
	if settings.JWT != nil {
		r.until("the first fetch", func() bool { return r.Status()[0].Calls > 0 })
	}
}

// until waits for real I/O, which the fake clock does not drive.
func (r *rig) until(what string, happened func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// passFetch moves time on, far enough for one fetch of the key set, and waits for that.
func (r *rig) passFetch(d time.Duration) {
	r.t.Helper()
	before := r.Status()[0].Calls
	r.time.Advance(d)
	r.until("a fetch", func() bool { return r.Status()[0].Calls > before })
}

func bearer(token string) string         { return "Authorization: Bearer " + token }
func cookie(value string) string         { return "Cookie: " + identitytest.Cookie + "=" + value }
func sent(lines ...string) *http.Request { return request("192.0.2.1:1", lines...) }

func (r *rig) verify(call *http.Request) (Proof, Outcome) {
	return r.Verify(call.Context(), r.time.Now(), call, parseAddress(call.RemoteAddr), call.Header.Get("Falaj-Tenant"))
}

// said is the tenant of a verified request, and otherwise the outcome.
func (r *rig) said(call *http.Request) string {
	proof, outcome := r.verify(call)
	if outcome == Verified {
		return proof.Tenant
	}
	return outcome.String()
}

func (r *rig) expect(want string, lines ...string) {
	r.t.Helper()
	r.expectFrom("192.0.2.1", want, lines...)
}

func (r *rig) expectFrom(address, want string, lines ...string) {
	r.t.Helper()
	if got := r.said(request(netip.MustParseAddr(address).String(), lines...)); got != want {
		r.t.Errorf("%.120q from %s: got %s, want %s", lines, address, got, want)
	}
}

func (r *rig) expectCalls(of *identitytest.Server, want int) {
	r.t.Helper()
	if got := len(of.Calls()); got != want {
		r.t.Errorf("%s had %d calls, want %d", of.URL, got, want)
	}
}

func (r *rig) expectLookups(want int) { r.t.Helper(); r.expectCalls(&r.api.Server, want) }
func (r *rig) expectFetches(want int) { r.t.Helper(); r.expectCalls(&r.issuer.Server, want) }

// crowd starts n requests at once. The function returned waits for them, and counts what was said.
func (r *rig) crowd(n int, call func(i int) *http.Request) func() map[string]int {
	var group sync.WaitGroup
	results := make([]string, n)
	for i := range n {
		group.Go(func() { results[i] = r.said(call(i)) })
	}
	return func() map[string]int {
		group.Wait()
		counts := map[string]int{}
		for _, result := range results {
			counts[result]++
		}
		return counts
	}
}

// untilFlights waits until n lookups are in flight or queued.
func (r *rig) untilFlights(n int) {
	r.t.Helper()
	l := r.sources.Load().lookup
	r.until("the lookups", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.flights) == n
	})
}
