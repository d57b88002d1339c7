package gateway_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func TestAllOfATenantsKeysShareItsAllowance(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 5/h}}"))
	r.admits(3, 3, r.AddTenant("acme", ""), "GET", "/items")
	r.admits(2, 4, "", "GET", "/items", "X-API-Key", r.AddKey("acme", ""), "Accept-Language", "ar")
	r.admits(0, 1, r.AddKey("acme", ""), "GET", "/items")
	r.admits(5, 6, r.AddTenant("other", ""), "GET", "/items")
}

func TestParallelRequestsAreAdmittedExactly(t *testing.T) {
	for _, algorithm := range []string{"token_bucket", "fixed_window", "sliding_window"} {
		r := open(t, "", oneClass("limits: {tenant: {rate: 40/h, algorithm: "+algorithm+"}}"))
		keys := []string{r.AddTenant("acme", ""), r.AddKey("acme", "")}
		var reached atomic.Int64
		r.Upstream = func(http.ResponseWriter, *http.Request) { reached.Add(1) }
		var callers sync.WaitGroup
		for i := range 200 {
			callers.Go(func() { r.Call(keys[i%2], "GET", "/items") })
		}
		if callers.Wait(); reached.Load() != 40 {
			t.Errorf("%s admitted %d of 200 against a limit of 40", algorithm, reached.Load())
		}
	}
}

func TestRetryAfterIsTheShortestWaitThatAdmits(t *testing.T) {
	for name, limits := range map[string]string{
		"token bucket":   "tenant: {rate: 7/min, burst: 3}",
		"fixed window":   "tenant: {rate: 7/10min, algorithm: fixed_window}",
		"sliding window": "tenant: {rate: 7/min, algorithm: sliding_window}",
		"leaky bucket":   "tenant: {rate: 7/min, algorithm: leaky_bucket, max_wait: 1ms}",
		"the longest":    "tenant: {rate: 4/min}, key: {rate: 4/h}, deployment: {rate: 4/day}",
		"our capacity":   "deployment: {rate: 4/min}",
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, "", "classes:\n  reads: {routes: [{match: GET /items, weight: 2}], limits: {"+limits+"}}")
			key := r.AddTenant("acme", "")
			for range 4 {
				answer := r.Call(key, "GET", "/items")
				for ; answer.Code == http.StatusOK; answer = r.Call(key, "GET", "/items") {
					r.Time.Advance(370 * time.Millisecond)
				}
				wait, err := time.ParseDuration(answer.Header().Get("Retry-After") + "s")
				if err != nil {
					t.Fatal(err)
				}
				r.Time.Advance(wait - time.Second)
				r.admits(0, 1, key, "GET", "/items")
				r.Time.Advance(time.Second)
				r.admits(1, 1, key, "GET", "/items")
			}
		})
	}
}

func TestEachScopeMetersWhomItSays(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 9/h}, user: {rate: 3/h}, key: {rate: 2/h}}"))
	service, first, second := r.AddTenant("acme", ""), r.AddKey("acme", "u1"), r.AddKey("acme", "u1")
	r.admits(2, 5, first, "GET", "/items")
	if p := r.refused(r.Call(first, "GET", "/items"), 429, "rate_limited"); p.Scope != "key" {
		t.Errorf("scope %s", p.Scope)
	}
	r.admits(1, 5, second, "GET", "/items")
	if p := r.refused(r.Call(second, "GET", "/items"), 429, "rate_limited"); p.Scope != "user" {
		t.Errorf("scope %s", p.Scope)
	}
	r.has(r.Call(service, "GET", "/items"), "RateLimit", `"reads";r=5;t=400, "reads.key";r=1;t=1800`)
	r.AddTenant("other", "")
	r.admits(2, 2, r.AddKey("other", "u1"), "GET", "/items")
}

func TestPlanLimitSpansClassesAndFollowsThePlan(t *testing.T) {
	r := open(t, "", `
plans: {free: {limits: {tenant: {rate: 5/h}}}, pro: {limits: {tenant: {rate: 8/h}}}}
classes:
  reads: {routes: [{match: GET /items, weight: 2}]}
`)
	key := r.AddTenant("acme", "free")
	r.admits(2, 3, key, "GET", "/items")
	r.admits(1, 3, key, "POST", "/anything")
	if _, _, err := r.Tenants.Put(t.Context(), nodetest.Actor(), tenant.Profile{ID: "acme", Plan: "pro"}); err != nil {
		t.Fatal(err)
	}
	r.admits(3, 9, key, "POST", "/anything")
}

func TestPlanRenamedWithItsTenantsNeverLapses(t *testing.T) {
	policy := func(plan string) string {
		return "plans: {" + plan + ": {limits: {tenant: {rate: 1/day}}}}\ntenants: {acme: {plan: " + plan + "}}"
	}
	r := open(t, "", policy("old"))
	key := r.AddKey("acme", "")
	r.admits(1, 2, key, "GET", "/")
	r.Publisher.OnChange(func(*publish.Live) { r.admits(0, 1, key, "GET", "/") }) // before the tenant has moved
	file, _ := policyrecord.Parse("policy.yaml", []byte("deployment: {upstream: 'http://127.0.0.1:9'}\n"+policy("new")))
	if err := r.Apply(t.Context(), node.Source{File: file, Name: "policy.yaml"}); err != nil {
		t.Fatal(err)
	}
	r.admits(0, 1, key, "GET", "/")
}

func TestRefusedFloodTakesNothingFromTheSharedLimit(t *testing.T) {
	r := open(t, "limits: {deployment: {rate: 10/h}}", oneClass("limits: {tenant: {rate: 6/h}}"))
	loud, quiet := r.AddTenant("loud", ""), r.AddTenant("quiet", "")
	r.admits(6, 100, loud, "GET", "/items")
	r.admits(4, 50, quiet, "GET", "/items")
	answer := r.Call(quiet, "GET", "/items")
	if p := r.refused(answer, 503, "capacity_exhausted"); p.Scope != "deployment" || p.Limit != nil {
		t.Errorf("%+v", p)
	}
	r.has(answer, "Retry-After", "360", "X-RateLimit-Remaining", "2")
	r.refused(r.Call(loud, "GET", "/items"), 429, "rate_limited")
}

func TestChangingALimitKeepsWhatWasUsed(t *testing.T) {
	const rate = "classes.reads.limits.tenant.rate"
	r := open(t, "", oneClass("limits: {tenant: {rate: 5/min}}"))
	key := r.AddTenant("acme", "")
	r.admits(5, 6, key, "GET", "/items")
	r.Set(rate, "8/min")
	r.admits(3, 6, key, "GET", "/items")
	r.Set(rate, "1/min")
	r.Set("classes.reads.limits.tenant.algorithm", "sliding_window", rate, "8/min")
	r.admits(0, 1, key, "GET", "/items")
	r.Set(rate, "8/day")
	r.Time.Advance(time.Hour)
	r.Restart()
	if p := r.refused(r.Call(key, "GET", "/items"), 429, "rate_limited"); p.PolicyVersion != 5 {
		t.Errorf("decided by version %d", p.PolicyVersion)
	}
}

func TestOverrideAppliesUntilItExpires(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 2/day}}"))
	key := r.AddTenant("acme", "")
	err := r.Tenants.SetOverride(t.Context(), nodetest.Actor(), "acme", tenant.Override{
		Class: "reads", Reason: "An import.", Expires: r.Time.Now().Add(time.Minute),
		Limits: policyrecord.Limits{"tenant": {Rate: &policyrecord.Rate{Units: 6, Period: 24 * time.Hour}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	r.admits(4, 4, key, "GET", "/items")
	r.admits(2, 4, r.AddTenant("other", ""), "GET", "/items")
	r.Time.Advance(time.Minute)
	r.admits(0, 1, key, "GET", "/items")
}

func TestClockSteppingBackRefillsNothing(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 2/min, algorithm: fixed_window}}"))
	key := r.AddTenant("acme", "")
	r.admits(2, 3, key, "GET", "/items")
	r.Time.Advance(-time.Hour)
	r.Restart()
	r.has(r.Call(key, "GET", "/items"), "Retry-After", "3660")
	r.Time.Advance(time.Hour)
	r.admits(0, 1, key, "GET", "/items")
}

func TestZeroRefusesWithNoWait(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 0/min}}")+"  default: {limits: {tenant: {concurrency: 0}}}")
	key := r.AddTenant("acme", "")
	if p := r.refused(r.Call(key, "GET", "/items"), 429, "rate_limited"); p.RetryAfter != nil {
		t.Errorf("told to wait %d s for nothing", *p.RetryAfter)
	}
	r.refused(r.Call(key, "GET", "/other"), 429, "concurrency_limited")
}

func TestSlotsComeBackHoweverARequestEnds(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 100/h, concurrency: 2}, deployment: {concurrency: 3}}"))
	key, other := r.AddTenant("acme", ""), r.AddTenant("other", "")
	first, second := r.hold(key, "GET", "/items"), r.hold(key, "GET", "/items")
	answer := r.Call(key, "GET", "/items")
	r.refused(answer, 429, "concurrency_limited")
	r.has(answer, "Retry-After", "", "RateLimit", `"reads";r=98;t=36, "reads.slots";r=0`,
		"RateLimit-Policy", `"reads";q=100;w=3600, "reads.slots";q=2;qu="concurrent-requests"`)
	third := r.hold(other, "GET", "/items")
	if p := r.refused(r.Call(other, "GET", "/items"), 503, "capacity_exhausted"); p.RetryAfter != nil {
		t.Error("a wait was published for a slot")
	}
	first()
	second()
	third()
	r.Upstream = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for range 5 {
		func() {
			defer func() {
				if recover() == nil {
					t.Error("a request did not reach the upstream")
				}
			}()
			r.Call(key, "GET", "/items")
		}()
	}
}

func TestLeakyBucketDelaysToAnEvenPace(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 60/min, algorithm: leaky_bucket, max_wait: 2s, concurrency: 5}}"))
	key, start := r.AddTenant("acme", ""), r.Time.Now()
	reached := make(chan time.Duration, 3)
	r.Upstream = func(http.ResponseWriter, *http.Request) { reached <- r.Time.Since(start) }
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() { r.Call(key, "GET", "/items") })
	}
	eventually(t, "one is done and two wait", func() bool {
		return len(reached) == 1 && r.standing("acme").Remaining == 0 && r.standing("acme").Busy == 2
	})
	r.refused(r.Call(key, "GET", "/items"), 429, "rate_limited")
	for turn := range 3 {
		if got := <-reached; got != time.Duration(turn)*time.Second {
			t.Errorf("request %d reached the upstream after %v", turn, got)
		}
		r.Time.Advance(time.Second)
	}
	callers.Wait()

	r.admits(1, 1, key, "GET", "/items")
	gone, leave := context.WithCancel(t.Context())
	leave()
	if r.Send(r.Request(key, "GET", "/items").WithContext(gone)); len(reached) != 1 || r.standing("acme").Busy != 0 {
		t.Error("a caller who left while waiting reached the upstream, or kept a slot")
	}
}

func (r rig) standing(id string) enforce.Check {
	checks, err := r.Gate.Standing(r.t.Context(), r.Time.Now(), "reads", &enforce.Request{Caller: tenant.Caller{Tenant: r.Tenants.Tenant(id)}})
	if err != nil {
		r.t.Fatal(err)
	}
	return checks[0]
}

func TestQueuedRequestsHoldNoSharedSlot(t *testing.T) {
	r := open(t, "limits: {deployment: {concurrency: 1}}", oneClass("limits: {tenant: {rate: 60/min, algorithm: leaky_bucket, max_wait: 2s}}"))
	key, other := r.AddTenant("acme", ""), r.AddTenant("other", "")
	r.admits(1, 1, key, "GET", "/items")
	answers := make(chan *httptest.ResponseRecorder)
	for _, left := range []int64{1, 0} {
		go func() { answers <- r.Call(key, "GET", "/items") }()
		eventually(t, "a request is queued with no slot", func() bool {
			return r.standing("acme").Remaining == left && r.Call(other, "GET", "/other").Code == 200
		})
	}
	release := r.hold(other, "GET", "/other")
	r.Time.Advance(time.Second)
	if p := r.refused(<-answers, 503, "capacity_exhausted"); p.Scope != "deployment" {
		t.Errorf("scope %q", p.Scope)
	}
	release()
	r.Time.Advance(time.Second)
	if last := <-answers; last.Code != 200 {
		t.Errorf("the last in the queue got %d", last.Code)
	}
	r.hold(other, "GET", "/other")()
}

// readFunc is a body that runs when the gateway first reads it.
type readFunc func()

func (f readFunc) Read([]byte) (int, error) { f(); return 0, io.EOF }

func TestRequestBegunBeforeAChangeIsDecidedAfterIt(t *testing.T) {
	r := open(t, "", "classes:\n  reads: {routes: [POST /x], limits: {tenant: {rate: 100/s}}}\n  other: {routes: [PUT /x]}")
	key := r.AddTenant("acme", "")
	slow := r.Request(key, "POST", "/x", "Content-Type", "application/json")
	slow.ContentLength, slow.Body = -1, io.NopCloser(readFunc(sync.OnceFunc(func() {
		r.Set("classes.reads.limits.tenant.rate", "5/day")
		r.admits(5, 6, key, "POST", "/x")
	})))
	r.refused(r.Send(slow), 429, "rate_limited")
}

func TestChangeThatOvertakesADecisionStillCounts(t *testing.T) {
	var r rig
	var overtake atomic.Bool
	r = rig{t: t, Rig: nodetest.Open(t, "deployment: {upstream: 'http://127.0.0.1:9'}\n"+oneClass("limits: {tenant: {rate: 5/s}}"), func(o *node.Options) {
		o.StoreFault = func() error {
			if !overtake.Swap(false) {
				return nil
			}
			// The failure makes the gate take again, under the rule that it started with.
			r.Set("classes.reads.limits.tenant.rate", "5/day")
			return errors.New("input/output error")
		}
	})}
	key := r.AddTenant("acme", "")
	r.Restart()
	eventually(t, "the start's own commit is done", func() bool { return r.Gate.ResetAllowance(t.Context(), r.Time.Now(), r.Tenants.Tenant("acme")) == nil })
	overtake.Store(true)
	r.admits(1, 1, key, "GET", "/items")
	left := r.standing("acme").Remaining
	if r.Time.Advance(time.Second); left > 4 || r.standing("acme").Remaining != left {
		t.Errorf("%d were left, and a second later %d: the counter refills at the old rate", left, r.standing("acme").Remaining)
	}
}

func TestObservedClassRefusesNothingOfItsOwn(t *testing.T) {
	r := open(t, "", "plans: {free: {limits: {tenant: {rate: 5/h}}}}\n"+oneClass("mode: observe, limits: {tenant: {rate: 2/h}}"))
	key := r.AddTenant("acme", "free")
	r.admits(10, 10, key, "GET", "/items")
	r.has(r.Call(key, "GET", "/items"), "RateLimit-Policy", `"plan.tenant";q=5;w=3600`)
	if got := r.metric("falaj_requests_observed_total", "reads", "rate_limited"); got != 9 {
		t.Errorf("%v would-be refusals", got)
	}
	r.refused(r.Call("", "GET", "/items"), 401, "unauthenticated")
	r.admits(3, 5, key, "GET", "/other") // Only the two within the observed limit spent from the plan.
	r.refused(r.Call(key, "GET", "/items"), 429, "rate_limited")
}

func TestObservedDeploymentLetsUnknownCallersThrough(t *testing.T) {
	r := open(t, "mode: observe, limits: {deployment: {rate: 1/h}}", "")
	r.has(r.seen(r.Request("made-up", "GET", "/a", "Falaj-Tenant", "acme")), "Falaj-Tenant", "", "Authorization", "Bearer made-up")
	r.admits(3, 3, "", "GET", "/a/../b")

	r.Set("classes.reads.routes", "GET /items", "classes.reads.mode", "enforce", "classes.reads.limits.tenant.rate", "3/h")
	r.refused(r.Call("", "GET", "/items"), 401, "unauthenticated")
	r.refused(r.Call("", "GET", "/a/../items"), 400, "bad_request")
	r.admits(3, 9, r.AddTenant("acme", ""), "GET", "/items")
}

func TestTrialCountsWhatADraftWouldChange(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 5/h}}")+"  default: {limits: {tenant: {rate: 1/h}}}")
	key, live := r.AddTenant("acme", ""), r.Publisher.Live()
	settings := live.Settings.Clone()
	settings["classes.reads.limits.tenant.rate"] = policyrecord.Value{Text: "2/h"}
	settings["classes.reads.limits.tenant.concurrency"] = policyrecord.Value{Text: "1"}
	settings["classes.default.limits.tenant.rate"] = policyrecord.Value{Text: "3/h"}
	draft, err := r.Publisher.SaveDraft(t.Context(), nodetest.Actor(), publish.Draft{Base: live.Number, Settings: settings})
	if err == nil {
		err = r.Publisher.StartTrial(t.Context(), nodetest.Actor(), draft.ID)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.Restart()
	r.admits(5, 7, key, "GET", "/items")
	r.admits(1, 4, key, "GET", "/other")
	if got := fmt.Sprint(r.Gate.Trial().Report()); got != "11 {3 2} [{acme reads {3 0}} {acme default {0 2}}]" {
		t.Errorf("the report is %s", got)
	}
	if err := r.Publisher.DiscardDraft(t.Context(), nodetest.Actor(), draft.ID); err != nil || r.Gate.Trial() != nil {
		t.Errorf("the trial outlived its draft: %v", err)
	}
}

func TestResetGivesTheAllowanceBack(t *testing.T) {
	r := open(t, "", oneClass("limits: {tenant: {rate: 2/day}}"))
	key := r.AddTenant("acme", "")
	r.admits(2, 3, key, "GET", "/items")
	if err := r.ResetAllowance(t.Context(), nodetest.Actor(), "acme", "Their import ran twice."); err != nil {
		t.Fatal(err)
	}
	r.Restart()
	r.admits(2, 3, key, "GET", "/items")
}

func TestAdmissionAllocatesNothing(t *testing.T) {
	nodetest.KeepToFiles(t) // A call to Redis does allocate, once for a whole batch.
	r := open(t, "limits: {deployment: {rate: 1000000/s, concurrency: 9}}", oneClass("limits: {tenant: {rate: 1000000/s}, key: {rate: 1000000/s}}"))
	keys, ctx, now := []string{r.AddTenant("acme", "")}, t.Context(), r.Time.Now()
	request := enforce.Request{Target: enforce.Target{Methods: []string{"GET"}, Path: "/items"}}
	var ticket enforce.Ticket
	allocations := testing.AllocsPerRun(5000, func() {
		request.Caller, _ = r.Gate.Identify(now, keys, "")
		if d := r.Gate.Admit(ctx, now, &request, &ticket); d.Reason != enforce.Admitted || len(d.Checks) != 3 {
			t.Fatalf("%+v", d)
		}
		ticket.Finish()
	})
	if allocations != 0 {
		t.Errorf("%v allocations a decision", allocations)
	}
}
