package api_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/lease"
)

const admitAcme = "POST /tenants/acme/admissions"

func newWorkRig(t *testing.T, plan, classes string) *rig {
	r := newRig(t)
	policy, _, _ := strings.Cut(r.file, "tenants:")
	r.call("PUT /policy", strings.Replace(policy, "free: {}", "free: "+plan, 1)+classes).want(200)
	return r
}

func (r reply) seconds(path string) time.Duration {
	seconds, _ := strconv.ParseFloat(r.get(path), 64)
	return time.Duration(seconds * float64(time.Second))
}

// passUntil moves the clock a step at a time, for as long as the node's own timers need.
func (r *rig) passUntil(step time.Duration, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if r.clock.Advance(step); time.Now().After(deadline) {
			r.t.Fatal("it never happened")
		}
	}
}

func TestAnImportRunsAtItsPaceAndLeavesTheInteractiveAllowanceAlone(t *testing.T) {
	r := newWorkRig(t, "{limits: {tenant: {rate: 1/h}}, quota: 1/month}", "  imports: {background: true, limits: {tenant: {rate: 100/s, burst: 50}}}\n")
	const batch = `{"class": "imports", "units": 50}`
	began := r.clock.Now()
	for i := range 10_000 / 50 {
		pause := r.call(admitAcme, batch).want(200, "go", "true").seconds("pause_seconds")
		if i == 7 { // A worker that asks too soon is told the rest.
			r.clock.Advance(200 * time.Millisecond)
			early := r.call(admitAcme, batch).want(429, "go", "false", "code", "rate_limited")
			if pause = early.seconds("wait_seconds"); pause != 300*time.Millisecond-time.Microsecond && pause != 300*time.Millisecond || early.header.Get("Retry-After") != "1" {
				t.Errorf("told to wait %v, %v", pause, early.header)
			}
			r.call("GET /requests/"+early.get("request_id"), "").want(200)
		}
		r.clock.Advance(pause)
	}
	if took := r.clock.Since(began).Round(time.Millisecond); took != 100*time.Second {
		t.Errorf("10,000 records took %v", took)
	}
	r.read(acmeKey).want(200)
	r.read(acmeKey).want(429)
	r.call("GET /rejections?class=imports", "").want(200, "items.0.count", "1")
}

func TestWorkThatIsAskedForWrongly(t *testing.T) {
	r := newWorkRig(t, "{}", `  imports: {background: true, limits: {tenant: {rate: 100/s}}, bounds: {records: {max: 80}}}
  sms: {background: true, spend: {reserve: 0.25}}
  otp: {routes: [/otp], limits: {field: {from: body.phone, rate: 3/h}}}
`)
	for body, code := range map[string]string{
		`{"class": "import"}`:                    "work_class_unknown",
		`{"class": "otp"}`:                       "work_class_by_field",
		`{"class": "imports", "units": 101}`:     "work_too_large",
		`{"class": "imports", "units": 81}`:      "work_too_many_records",
		`{"class": "imports", "amount": 1}`:      "work_not_paid",
		`{"class": "imports", "operation": "a"}`: "work_keeps_no_operations",
		`{"class": "sms"}`:                       "work_needs_operation",
		`{"class": "sms", "operation": "عملية"}`: "work_bad_operation",
	} {
		for _, language := range []string{"en", "ar"} {
			if detail := r.call(admitAcme, body, "Accept-Language", language).want(422, "code", code).get("detail"); strings.Contains(detail, code) || strings.Contains(detail, "no value") {
				t.Errorf("%s reads %q", code, detail)
			}
		}
	}
	r.call(admitAcme, `{"class": "imports", "units": 0}`).want(422)
	r.call("POST /tenants/nobody/admissions", `{"class": "imports"}`).want(404)
	r.call(admitAcme, `{"class": "imports", "units": 80}`).want(200)
}

func TestALeaseIsRenewedReleasedAndExpires(t *testing.T) {
	r := newWorkRig(t, "{}", "  exports: {routes: [/export], limits: {tenant: {concurrency: 1}}, queue: {wait: 1ms}}\n  jobs: {background: true, limits: {tenant: {concurrency: 1}}}\n")
	token := []string{"Authorization", "Bearer " + r.call("POST /tokens", `{"name": "backend", "role": "application"}`).want(201).get("secret")}
	const job = `{"class": "jobs", "worker": "nightly", "lease_seconds": 10}`
	first := "/tenants/acme/leases/" + r.call(admitAcme, job, token...).want(200).get("lease.id")
	r.call("GET /leases?class=jobs", "").want(200, "items.0.worker", "nightly")
	r.call("GET /queues", "").want(200, "items.0.class", "exports", "items.0.length", "100")
	for range 3 {
		r.clock.Advance(9 * time.Second)
		r.call("POST "+first+"/renew", "", token...).want(200)
		r.call(admitAcme, job).want(429, "code", "concurrency_limited")
	}
	r.call("DELETE "+first, "", token...).want(204)
	r.call("DELETE "+first, "", token...).want(204)
	r.call("POST "+first+"/renew", "").want(404, "code", "lease_not_found")

	second, began := "/tenants/acme/leases/"+r.call(admitAcme, job).want(200).get("lease.id"), r.clock.Now()
	r.passUntil(lease.SweepEvery, func() bool { return r.call(admitAcme, job).status == 200 })
	if held := r.clock.Since(began); held < 10*time.Second {
		t.Errorf("the slot was freed after %v", held)
	}
	r.call("POST "+second+"/renew", "").want(404)
}

func TestPaidWorkIsReservedOnceAndCountedOnce(t *testing.T) {
	r := newWorkRig(t, "{budget: 10.00/month, quota: 2/month}", "  sms: {background: true, spend: {reserve: 0.25, per: record, deadline: 1m}}\n")
	token := []string{"Authorization", "Bearer " + r.call("POST /tokens", `{"name": "backend", "role": "application"}`).want(201).get("secret")}
	ask := func(operation, rest string) reply {
		return r.call(admitAcme, `{"class": "sms", "operation": "`+operation+`", `+rest+`}`, token...)
	}
	const operations = " /tenants/acme/operations/"
	ask("one", `"records": 8`).want(200, "operation.reserved", "2.00")
	ask("one", `"records": 8`).want(409, "code", "operation_in_progress")
	ask("one", `"records": 9`).want(422, "code", "idempotency_key_reused")
	ask("two", `"amount": "8.01"`).want(429, "code", "budget_exhausted")
	r.call("POST"+operations+"one/settle", `{"amount": "1.50"}`, token...).want(200, "state", "settled")
	ask("one", `"records": 8`).want(409, "code", "operation_completed")

	ask("two", `"amount": "8.50"`).want(200)
	ask("three", `"units": 1`).want(429, "code", "quota_exhausted")
	r.call("POST"+operations+"two/release", "", token...).want(200, "state", "released")

	ask("three", `"units": 1`).want(200)
	began := r.clock.Now()
	r.passUntil(10*time.Second, func() bool { return r.call("GET"+operations+"three", "", token...).get("cause") == "unreported" })
	if waited := r.clock.Since(began); waited < 2*time.Minute {
		t.Errorf("it became uncertain after %v", waited)
	}
	ask("three", `"units": 1`).want(409, "code", "operation_uncertain")
	r.call("GET /tenants/acme/usage", "").want(200, "quota_used", "1", "spent", "1.50", "held", "0.25")
}
