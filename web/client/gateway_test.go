package client_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/web/client"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// gateway is a real node on a synctest bubble's clock, a few milliseconds away.
type gateway struct {
	*nodetest.Rig
	key      string
	refusals atomic.Int64
}

func onGateway(t *testing.T, classes string, test func(*testing.T, *gateway)) {
	synctest.Test(t, func(t *testing.T) {
		policy := "deployment: {upstream: \"http://127.0.0.1:9000\"}\nclasses:\n" + classes
		g := &gateway{Rig: nodetest.Open(t, policy, func(o *node.Options) { o.Clock = clockwork.NewRealClock() })}
		g.key = g.AddTenant("acme", "")
		test(t, g)
	})
}

func (g *gateway) RoundTrip(r *http.Request) (*http.Response, error) {
	arrived := httptest.NewRequest(r.Method, r.URL.RequestURI(), r.Body)
	for name, values := range r.Header {
		arrived.Header[http.CanonicalHeaderKey(name)] = values
	}
	time.Sleep(2 * time.Millisecond)
	answer := g.Send(arrived)
	if time.Sleep(2 * time.Millisecond); answer.Code == http.StatusTooManyRequests {
		g.refusals.Add(1)
	}
	return answer.Result(), nil
}

func call(ctx context.Context, through http.RoundTripper, key, method, path string) error {
	request, _ := http.NewRequestWithContext(ctx, method, "http://127.0.0.1"+path, nil)
	request.Header.Set("X-API-Key", key)
	response, err := through.RoundTrip(request)
	if err != nil {
		return err
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return nil
}

func ended(err error) string {
	if failure, is := errors.AsType[*client.Error](err); is {
		return strings.TrimSpace(fmt.Sprint(failure.Outcome, " ", failure.Code))
	}
	return fmt.Sprint(err)
}

func TestBursts(t *testing.T) {
	for _, b := range client.ReadTable(t).Bursts {
		limit := fmt.Sprintf("rate: %d/%ds, burst: %d", b.Limit.Rate, b.Limit.Seconds, b.Limit.Burst)
		if b.Limit.Window {
			limit = fmt.Sprintf("rate: %d/%ds, algorithm: fixed_window", b.Limit.Rate, b.Limit.Seconds)
		}
		if b.Limit.Slots > 0 {
			limit += fmt.Sprint(", concurrency: ", b.Limit.Slots)
		}
		t.Run(b.Name, func(t *testing.T) { runBurst(t, b, limit) })
	}
}

func TestBurstsAgainstOtherAlgorithms(t *testing.T) {
	for limit, b := range map[string]client.Burst{
		"rate: 50/s, algorithm: sliding_window":    {Calls: 500, Refusals: 5, Within: 12_000},
		"rate: 50/s, algorithm: leaky_bucket":      {Calls: 500, Refusals: 5, Within: 11_000},
		"rate: 100/10s, algorithm: sliding_window": {Calls: 300, Refusals: 5, Within: 23_000},
	} {
		t.Run(limit, func(t *testing.T) { runBurst(t, b, limit) })
	}
}

func runBurst(t *testing.T, b client.Burst, limit string) {
	class := fmt.Sprintf(`  reads: {routes: [{match: "/items/{id}", weight: %d}], limits: {tenant: {%s}}}`, cmp.Or(b.Weight, 1), limit)
	onGateway(t, class, func(t *testing.T, g *gateway) {
		g.Upstream = func(http.ResponseWriter, *http.Request) { time.Sleep(time.Duration(b.Latency) * time.Millisecond) }
		transports := []*client.Transport{{Base: g}, {Base: g}}[:cmp.Or(b.Clients, 1)]
		began := time.Now()
		var calls sync.WaitGroup
		for i := range b.Calls {
			id := fmt.Sprint(i)
			if b.Names {
				id = strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, id)
			}
			calls.Go(func() {
				if err := call(t.Context(), transports[i%len(transports)], g.key, "GET", "/items/"+id); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		took := time.Since(began)
		if t.Logf("%d refusals in %s", g.refusals.Load(), took); g.refusals.Load() > int64(b.Refusals) || took.Milliseconds() > int64(b.Within) {
			t.Errorf("want at most %d refusals in %d ms", b.Refusals, b.Within)
		}
	})
}

const slowAndFast = `
  slow: {routes: [/v1/reports], limits: {tenant: {rate: 1/min}}}
  fast: {routes: [/v1/items], limits: {tenant: {rate: 50/s}}}`

func TestAQueueHoldsUpOnlyItsOwn(t *testing.T) {
	onGateway(t, slowAndFast, func(t *testing.T, g *gateway) {
		transport, other := &client.Transport{Base: g, MaxQueue: 1, Deadline: 10 * time.Minute}, g.AddTenant("other", "")
		expect := func(ctx context.Context, key, path, want string, within time.Duration) {
			began := time.Now()
			if got := ended(call(ctx, transport, key, "POST", path)); got != want || time.Since(began) > within {
				t.Errorf("%s ended as %q after %s, want %q within %s", path, got, time.Since(began), want, within)
			}
		}
		const trip = 4 * time.Millisecond
		expect(t.Context(), g.key, "/v1/reports", "<nil>", trip)
		waiting, cancel := context.WithCancel(t.Context())
		go expect(waiting, g.key, "/v1/reports", "failed", time.Second)
		synctest.Wait()
		expect(t.Context(), g.key, "/v1/items", "<nil>", trip)
		expect(t.Context(), other, "/v1/reports", "<nil>", trip)
		expect(t.Context(), g.key, "/v1/reports", "failed queue_full", 0)
		cancel()
		synctest.Wait()

		hurried, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		expect(hurried, g.key, "/v1/reports", "failed rate_limited", 0)
		g.Set("classes.slow.limits.tenant.rate", "100/min")
		time.Sleep(10 * time.Second)
		expect(hurried, g.key, "/v1/reports", "<nil>", trip)
		if g.refusals.Load() != 0 {
			t.Errorf("%d calls were refused", g.refusals.Load())
		}
	})
}

func TestALostWriteRunsOnce(t *testing.T) {
	onGateway(t, `
  paid: {routes: [/paid], spend: {reserve: 0.25}}
  keyed: {routes: [POST /keyed], idempotency: optional}
  observed: {routes: [/observed], idempotency: optional, mode: observe}`, func(t *testing.T, g *gateway) {
		for _, c := range []struct {
			method, path string
			arrives      bool
			want         string
			runs         int
		}{
			{"POST", "/paid", true, "<nil>", 1},
			{"POST", "/paid", false, "<nil>", 1},
			{"GET", "/paid", true, "<nil>", 1},
			{"POST", "/keyed", true, "<nil>", 1},
			{"POST", "/keyed", false, "<nil>", 1},
			{"PUT", "/keyed", true, "unknown", 1},
			{"POST", "/observed", true, "unknown", 1},
			{"POST", "/plain", true, "unknown", 1},
			{"POST", "/plain", false, "unknown", 0},
		} {
			runs, lose := 0, false
			g.Upstream = func(w http.ResponseWriter, _ *http.Request) { runs++ }
			transport := &client.Transport{Base: client.Trip(func(r *http.Request) (*http.Response, error) {
				if !lose {
					return g.RoundTrip(r)
				}
				if lose = false; c.arrives {
					_, _ = g.RoundTrip(r)
				}
				return nil, io.ErrUnexpectedEOF
			})}
			if err := call(t.Context(), transport, g.key, c.method, c.path); err != nil {
				t.Fatal(err)
			}
			runs, lose = 0, true
			if got := ended(call(t.Context(), transport, g.key, c.method, c.path)); got != c.want || runs != c.runs {
				t.Errorf("%+v ended as %q after %d runs", c, got, runs)
			}
		}
	})
}
