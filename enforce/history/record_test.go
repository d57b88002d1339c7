package history_test

import (
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func TestEpisodeIsListedAtOnceAndKeptWhole(t *testing.T) {
	r := newRig(t, history.Options{})
	d := with(refused("شركة", "k1"), func(d *enforce.Decision) {
		d.User, d.Fallback, d.Address = "u1", true, netip.MustParseAddr("::ffff:192.0.2.1")
	})
	recorded := d.Checks[0]
	r.at(5*time.Minute + 1500*time.Millisecond)
	r.record(3, d)
	d.Checks[0].Remaining, d.Key = 9, "k2" // The gateway reuses its decisions.
	r.at(6 * time.Minute)
	r.record(1, d)

	got := r.list(history.Filter{})
	same(t, "episodes", len(got), 1)
	want := history.Episode{
		ID: got[0].ID,
		Cause: history.Cause{
			Kind: history.Refused, Code: enforce.RateLimited, Tenant: "شركة", Class: "reads",
			Scope: policyrecord.ScopeTenant, Limit: "reads", Version: 12, Fallback: true,
		},
		Route: "GET /items/{id}", Count: 4, PerMinute: [60]uint32{5: 3, 6: 1},
		First: origin.Add(5*time.Minute + 1500*time.Millisecond), Last: origin.Add(6 * time.Minute),
		Keys:      history.Top{Tallies: []history.Tally{{Name: "k1", Count: 3, Minutes: 1 << 5}, {Name: "k2", Count: 1, Minutes: 1 << 6}}},
		Users:     history.Top{Tallies: []history.Tally{{Name: "u1", Count: 4, Minutes: 3 << 5}}},
		Addresses: history.Top{Tallies: []history.Tally{{Name: "192.0.2.1", Count: 4, Minutes: 3 << 5}}},
		Checks:    []enforce.Check{recorded}, Wait: 100 * time.Millisecond,
	}
	same(t, "in memory", *got[0].Episode, want)
	r.restart()
	same(t, "stored", *r.list(history.Filter{})[0].Episode, want)
	same(t, "timeline", r.eventKinds(), []history.EventKind{history.Started, history.Stopped, history.Started})
}

func TestWhatStartsANewEpisode(t *testing.T) {
	overridden := *readsLimit
	overridden.Burst++
	rebuilt := *readsLimit
	for _, c := range []struct {
		name     string
		at       time.Duration
		change   func(*enforce.Decision)
		episodes int
	}{
		{"two quiet minutes", 2 * time.Minute, func(*enforce.Decision) {}, 1},
		{"a longer silence", 2*time.Minute + time.Second, func(*enforce.Decision) {}, 2},
		{"the hour before", -time.Second, func(*enforce.Decision) {}, 2},
		{"another key", 0, func(d *enforce.Decision) { d.Key = "other" }, 1},
		{"the same limit built again", 0, func(d *enforce.Decision) { d.Cause.Limit = &rebuilt }, 1},
		{"an override", 0, func(d *enforce.Decision) { d.Cause.Limit = &overridden }, 2},
		{"a version", 0, func(d *enforce.Decision) { d.Version++ }, 2},
		{"a route", 0, func(d *enforce.Decision) { d.Route = "GET /items" }, 2},
		{"a code", 0, func(d *enforce.Decision) { d.Reason = enforce.ConcurrencyLimited }, 2},
		{"a fallback", 0, func(d *enforce.Decision) { d.Fallback = true }, 2},
		{"observe mode", 0, observe, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, history.Options{})
			r.Record(origin, refused("acme", "k"))
			r.Record(origin.Add(c.at), with(refused("acme", "k"), c.change))
			same(t, "episodes", len(r.list(history.Filter{Range: span(-time.Hour, time.Hour)})), c.episodes)
		})
	}
}

func TestParallelCountsAreExactWhileFlushingAndReading(t *testing.T) {
	const writers, each = 8, 3000
	r := newRig(t, history.Options{})
	var recording, meddling sync.WaitGroup
	ids := make([][]string, writers)
	for w := range writers {
		recording.Go(func() {
			for i := range each {
				tenant := fmt.Sprint("t", i%40)
				ids[w] = append(ids[w], r.record(1, refused(tenant, "k")), r.record(1, admitted(tenant, "k", 1)))
			}
		})
	}
	done := make(chan struct{})
	meddle := func(step func()) {
		meddling.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					step()
				}
			}
		})
	}
	meddle(func() { check(r.Flush(r.ctx)) })
	var seen int64
	meddle(func() {
		now := must(r.Totals(r.ctx, history.Selection{})).Refused
		if now < seen || now > writers*each {
			t.Errorf("a reader saw %d refusals after %d", now, seen)
		}
		seen = now
	})
	recording.Wait()
	close(done)
	meddling.Wait()

	r.restart()
	same(t, "totals", must(r.Totals(r.ctx, history.Selection{})).Traffic,
		history.Traffic{Admitted: writers * each, Refused: writers * each, Units: writers * each})
	same(t, "in episodes", matched(r.list(history.Filter{})), writers*each)
	distinct := map[string]bool{}
	for _, list := range ids {
		for _, id := range list {
			distinct[id] = true
		}
	}
	same(t, "distinct ids", len(distinct), 2*writers*each)
}

func TestOnlyTheIDIsAllocated(t *testing.T) {
	r := newRig(t, history.Options{})
	for _, d := range []*enforce.Decision{admitted("acme", "k", 3), refused("acme", "k")} {
		same(t, "allocations", testing.AllocsPerRun(200, func() {
			allocated = r.Record(origin, d)
			r.Unrouted("GET", "/v1/items/42")
		}), 1)
	}
}

var allocated string

func TestNearest(t *testing.T) {
	r := newRig(t, history.Options{})
	r.record(1, admitted("long-ago", "k", 0))
	r.at(6 * time.Minute)
	r.record(1, admitted("roomy", "k", 26))
	r.record(1, admitted("half", "k", 25))
	r.record(1, admitted("close", "k", 5))
	r.record(1, admitted("close", "k", 40))
	r.record(1, with(admitted("close", "k", 10), func(d *enforce.Decision) { d.Class = "other" }))
	r.record(1, refused("", ""))
	var got []string
	for _, n := range must(r.Nearest(r.ctx, 10)) {
		got = append(got, fmt.Sprintf("%s %s %.2f", n.Tenant, n.Class, n.Used()))
	}
	same(t, "nearest", got, []string{"close reads 0.90", "half reads 0.50"})
	same(t, "limited", len(must(r.Nearest(r.ctx, 1))), 1)
}

func TestUnroutedPathsAreGeneralised(t *testing.T) {
	for path, want := range map[string]string{
		"":                                     "/",
		"//v1//items/42/?token=secret":         "/v1/items/{id}",
		"/v2beta1/oauth2/getUser/line-items":   "/v2beta1/oauth2/getUser/line-items",
		"/.well-known/jwks.json":               "/.well-known/jwks.json",
		"/طلبات/٤٢":                            "/طلبات/{id}",
		"/o/550e8400-e29b-41d4-a716-4466554":   "/o/{id}",
		"/c/cus_NffrFeUfNV/u42/7/v":            "/c/{id}/{id}/{id}/v",
		"/users/a@example.com/+966500000000":   "/users/{id}/{id}",
		"/reset/kqzjxwvbnmplrtsdfghy/deadbeef": "/reset/{id}/{id}",
		"/x/\xff/<b>/{a}/%2e/..":               "/x/{id}/{id}/{id}/{id}/{id}",
		strings.Repeat("/a", 5000):             strings.Repeat("/a", 8) + "/{rest...}",
	} {
		r := newRig(t, history.Options{})
		r.Unrouted("GET", path)
		same(t, path, must(r.UnroutedPaths(r.ctx)), []history.UnroutedPath{{Method: "GET", Path: want, Count: 1}})
	}
}

func TestUnroutedKeepsTheBusyPathThroughAScan(t *testing.T) {
	r := newRig(t, history.Options{})
	for i := range 26 * 26 * 26 {
		r.Unrouted("SECRET", fmt.Sprintf("/x%c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676))
		if i%20 == 0 {
			r.Unrouted("POST", fmt.Sprint("/orders/", i))
		}
	}
	r.restart()
	paths := must(r.UnroutedPaths(r.ctx))
	same(t, "kept", len(paths), 512)
	same(t, "busiest", paths[0], history.UnroutedPath{Method: "POST", Path: "/orders/{id}", Count: 879})
	same(t, "an undefined method", paths[1].Method, "")
}

func TestRouteTrafficCoversTheLastDay(t *testing.T) {
	r := newRig(t, history.Options{})
	key := history.RouteKey{Class: "reads", Route: "GET /a"}
	call := func(at time.Duration, reason enforce.Reason, took time.Duration) {
		r.Routed(origin.Add(at), &enforce.Decision{Class: key.Class, Route: key.Route, Reason: reason}, took)
	}
	want := func(at time.Duration, admitted, refused int64, since time.Duration) {
		t.Helper()
		r.at(at)
		served := must(r.RouteTraffic(r.ctx))
		same(t, at.String(), []any{served.Routes[key].Admitted, served.Routes[key].Refused, served.Since}, []any{admitted, refused, origin.Add(since)})
	}
	call(0, enforce.Admitted, 0)
	call(0, enforce.RateLimited, 0)
	r.restart()
	call(time.Hour, enforce.UpstreamTimeout, time.Minute)
	want(23*time.Hour, 2, 1, 0)
	want(24*time.Hour, 1, 0, time.Hour)
	call(24*time.Hour, enforce.RateLimited, 0)
	call(0, enforce.Admitted, time.Second) // A request that lasted a day does not undo the new hour.
	want(24*time.Hour, 1, 1, time.Hour)
	same(t, "the deployment's totals", must(r.Totals(r.ctx, history.Selection{})).Traffic, history.Traffic{})
}

func TestLatencyIsWithinAnEighth(t *testing.T) {
	r := newRig(t, history.Options{})
	for took := time.Millisecond; took < 2*time.Minute; took += took / 7 {
		for i := range 100 {
			r.Routed(origin, &enforce.Decision{Route: took.String()}, []time.Duration{0, took, time.Hour}[min(i/50, 1)+i/95])
		}
		traffic := must(r.RouteTraffic(r.ctx)).Routes[history.RouteKey{Route: took.String()}]
		if p50, p95 := traffic.Latency(50), traffic.Latency(95); p50 > time.Millisecond/4 || (p95-took).Abs() > took/8 {
			t.Errorf("%v: got %v and %v", took, p50, p95)
		}
	}
}
