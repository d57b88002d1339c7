package gateway_test

import (
	"testing"
	"time"
)

const outagePolicy = `
classes:
  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 20/day, concurrency: 1}}
    outage: {action: fallback, ceiling: 4/min, for: 10m}
  own: {routes: [GET /own], limits: {tenant: {rate: 6/day}}}
  reports: {routes: [POST /reports], limits: {tenant: {rate: 3/day}}, outage: {action: reject}}
  watched: {routes: [GET /watched], mode: observe, outage: {action: reject}}
`

func (r rig) mendDisk() {
	r.DiskFails.Store(false)
	eventually(r.t, "the store is back", func() bool { return r.Gate.Outage(r.Time.Now()) == nil })
}

func TestEachClassFollowsItsOutagePolicy(t *testing.T) {
	r := open(t, "", outagePolicy)
	key, other := r.AddTenant("acme", ""), r.AddTenant("other", "")
	r.admits(14, 14, key, "GET", "/items")
	r.admits(4, 4, key, "GET", "/own")
	r.DiskFails.Store(true)

	if p := r.refused(r.Call(key, "POST", "/reports"), 503, "admission_unavailable"); p.RetryAfter != nil {
		t.Error("a wait was published for an outage")
	}
	if r.metric("falaj_store_up") != 0 || r.metric("falaj_fallback_active", "reads") != 1 || r.metric("falaj_fallback_active", "reports") != 0 {
		t.Error("the metrics do not show the outage")
	}
	r.admits(2, 9, key, "GET", "/own") // from the last balance, not a fresh burst
	r.admits(600, 610, key, "GET", "/unlimited")
	r.admits(9, 9, key, "GET", "/watched")

	release := r.hold(key, "GET", "/items")
	r.refused(r.Call(key, "GET", "/items"), 429, "concurrency_limited")
	release()
	r.admits(3, 9, key, "GET", "/items")
	if p := r.refused(r.Call(key, "GET", "/items", "Accept-Language", "ar"), 503, "admission_unavailable"); p.RetryAfter != nil {
		t.Error("a wait was published for the ceiling")
	}
	r.admits(4, 9, other, "GET", "/items")
	r.Time.Advance(time.Minute)
	r.admits(2, 9, key, "GET", "/items")
	r.refused(r.Call(key, "GET", "/items"), 429, "rate_limited")

	r.Time.Advance(9 * time.Minute)
	r.refused(r.Call(other, "GET", "/items"), 503, "admission_unavailable")
	if r.metric("falaj_fallback_active", "reads") != 0 || r.metric("falaj_requests_fallback_total", "reads") != 10 {
		t.Error("the metrics do not show that the fallback has expired, after ten requests")
	}

	r.mendDisk()
	r.admits(3, 9, key, "POST", "/reports") // The refused ones spent nothing.
	r.Restart()
	r.admits(0, 1, key, "GET", "/items")
	r.admits(16, 20, other, "GET", "/items")
}

func TestPreflightsGoOnInAnOutage(t *testing.T) {
	r := open(t, "", oneClass("")+"  default: {outage: {action: reject}, limits: {tenant: {rate: 1/day}}}")
	key := r.AddTenant("acme", "")
	r.DiskFails.Store(true)
	r.refused(r.Call(key, "GET", "/other"), 503, "admission_unavailable")
	r.admits(1, 1, "", "OPTIONS", "/items", "Origin", "https://app.example.com", "Access-Control-Request-Method", "GET")
}

func TestSecondOutageGivesNoFreshCeiling(t *testing.T) {
	r := open(t, "", outagePolicy)
	key := r.AddTenant("acme", "")
	for _, want := range []int{4, 0} {
		r.DiskFails.Store(true)
		r.refused(r.Call(key, "POST", "/reports"), 503, "admission_unavailable")
		r.admits(want, 9, key, "GET", "/items")
		r.mendDisk()
	}
}
