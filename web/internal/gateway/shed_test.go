package gateway_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const shedClasses = `classes:
  reads: {routes: [GET /items], limits: {tenant: {rate: 100000/h}}}
  reports: {routes: [POST /reports], priority: low, limits: {deployment: {concurrency: 8}}}
`

func TestAThirdTenantHasNoRefusalBesideReportsAndAFlood(t *testing.T) {
	r := open(t, "limits: {deployment: {rate: 40/s, concurrency: 12}}", shedClasses)
	reporter, flooder, quiet := r.AddTenant("reporter", ""), r.AddTenant("flooder", ""), r.AddTenant("quiet", "")
	for range 8 {
		defer r.hold(reporter, "POST", "/reports")()
	}
	flooded, remaining := 0, ""
	for step := range 500 { // Ten seconds, with 200 reads and 50 reports a second.
		r.Time.Advance(20 * time.Millisecond)
		r.refused(r.Call(reporter, "POST", "/reports"), 503, "capacity_exhausted")
		for range 4 {
			answer := r.Call(flooder, "GET", "/items")
			if answer.Code == 200 {
				flooded, remaining = flooded+1, answer.Header().Get("X-RateLimit-Remaining")
				continue
			}
			r.refused(answer, 503, "capacity_exhausted")
			was, _ := strconv.Atoi(remaining)
			if is, _ := strconv.Atoi(answer.Header().Get("X-RateLimit-Remaining")); is < was || answer.Header().Get("Retry-After") != "1" {
				t.Fatalf("a shed request spent something, or has no wait: %v", answer.Header())
			}
		}
		if step >= 100 && step%25 == 0 {
			r.admits(1, 1, quiet, "GET", "/items")
		}
	}
	if flooded < 400 {
		t.Errorf("the flood got %d, which leaves capacity unused", flooded)
	}
}

func TestFirstBurstsAreExactAndACalmGateAllocatesNothing(t *testing.T) {
	nodetest.KeepToFiles(t) // A call to Redis does allocate.
	r := open(t, "limits: {deployment: {rate: 40/s}}", shedClasses)
	key := r.AddTenant("acme", "")
	r.admits(40, 200, key, "GET", "/items")
	r.Time.Advance(time.Second)
	for range 8 {
		defer r.hold(key, "POST", "/reports")()
	}

	r.Set("deployment.limits.deployment.rate", "1000000/s")
	request := enforce.Request{Target: enforce.Target{Methods: []string{"GET"}, Path: "/items"}, Caller: tenant.Caller{Tenant: r.Tenants.Tenant("acme")}}
	var ticket enforce.Ticket
	ctx, now := t.Context(), r.Time.Now()
	if allocations := testing.AllocsPerRun(1000, func() {
		if d := r.Gate.Admit(ctx, now, &request, &ticket); d.Reason != enforce.Admitted {
			t.Fatal(d.Reason)
		}
		ticket.Finish()
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
