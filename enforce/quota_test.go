package enforce_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

const quotaPolicy = `
deployment: {upstream: "http://127.0.0.1:9000", timezone: America/New_York, currency: USD, mode: enforce}
plans:
  free: {quota: 5/month}
  open: {}
classes:
  reads: {routes: [{match: GET /items, weight: 3}], billing: completed}
  limited: {routes: [GET /limited], limits: {tenant: {rate: 2/h}}, billing: attempted}
  watched: {routes: [GET /watched], mode: observe, limits: {tenant: {rate: 1/h}}, idempotency: required}
  health: {routes: [GET /health], billing: none}
  hooks: {routes: [GET /hooks], exempt: [plan]}
  sms: {routes: [POST /items], spend: {reserve: 0.25, unit: message, idempotency: required}}
  calls: {routes: [PUT /items], spend: {reserve: 0.25, unit: call}, billing: accepted}
`

// rig is a gate on real files, with one tenant, acme.
type rig struct {
	*enforce.Gate
	t       *testing.T
	clock   *clockwork.FakeClock
	policy  atomic.Pointer[policyrecord.Policy]
	tenants *tenant.Directory
	books   *usage.Books
	// countersDown fails the counters' commits, and booksDown the gate's reads of the books.
	countersDown, booksDown atomic.Bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parse reads quotaPolicy, with each odd text replaced by the one after it.
func parse(replacements ...string) *policyrecord.Policy {
	file, problems := policyrecord.Parse("policy.yaml", []byte(strings.NewReplacer(replacements...).Replace(quotaPolicy)))
	return must(file, problems.Err()).Policy
}

var errDown = errors.New("the store is down")

// timeline runs a test in a bubble, where no wait for a disk can time out.
func timeline(t *testing.T, test func(r *rig), replacements ...string) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, clock: clockwork.NewFakeClockAt(time.Date(2027, 3, 4, 17, 0, 0, 0, time.UTC))}
		r.policy.Store(parse(replacements...))
		folder, log := t.TempDir(), slog.New(slog.DiscardHandler)
		store := must(bolt.OpenRecords(filepath.Join(folder, "records.db")))
		store.SkipSync(true)
		counters := must(bolt.OpenCounters(filepath.Join(folder, "counters.db"), bolt.CounterOptions{Clock: r.clock, Log: log, Fault: func() error {
			if r.countersDown.Load() {
				return errDown
			}
			return nil
		}}))
		counters.SkipSync(true)
		r.tenants = must(tenant.Open(t.Context(), records.NewFeed(store), r.clock, func(records.Reader) (*policyrecord.Policy, error) {
			return r.policy.Load(), nil
		}))
		r.books = must(usage.Open(t.Context(), usage.Options{Store: store, Clock: r.clock, Log: log, Policy: r.policy.Load}))
		r.Gate = enforce.NewGate(counters, r.tenants, r.clock, must(enforce.Prepare(1, r.policy.Load())))
		r.FollowBooks(t.Context(), r, log)
		defer func() {
			r.countersDown.Store(false)
			r.Close()
			r.tenants.Close()
			if err := errors.Join(r.books.Close(t.Context()), counters.Close(), store.Close()); err != nil {
				t.Error(err)
			}
		}()
		r.patch(tenant.Patch{Plan: new("free")})
		test(r)
	})
}

func (r *rig) Follow(now time.Time, tenants []*tenant.Tenant) { r.books.Follow(now, tenants) }

func (r *rig) Crowded() bool { return r.books.Crowded() }

func (r *rig) Standings(ctx context.Context, now time.Time, tenants []*tenant.Tenant) ([]usage.Standing, error) {
	if r.booksDown.Load() {
		return nil, errDown
	}
	return r.books.Standings(ctx, now, tenants)
}

func (r *rig) patch(patch tenant.Patch) {
	r.t.Helper()
	if _, _, err := r.tenants.Patch(r.t.Context(), records.Actor{Kind: records.ActorUser, Name: "admin"}, "acme", patch); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) publish(replacements ...string) {
	r.policy.Store(parse(replacements...))
	r.Enforce(must(enforce.Prepare(r.Live().Number+1, r.policy.Load())))
}

func (r *rig) advanceTo(moment time.Time) {
	r.clock.Advance(r.clock.Until(moment))
	synctest.Wait()
}

func (r *rig) midnight(month time.Month, day int) time.Time {
	return time.Date(2027, month, day, 0, 0, 0, 0, r.policy.Load().Deployment.Zone)
}

// request takes a path, after the methods that it may mean if those are not just GET.
func (r *rig) request(target string) *enforce.Request {
	words := strings.Fields(target)
	if len(words) == 1 {
		words = []string{"GET", target}
	}
	last := len(words) - 1
	return &enforce.Request{Target: enforce.Target{Methods: words[:last], Path: words[last]}, Caller: tenant.Caller{Tenant: r.tenants.Tenant("acme")}}
}

func (r *rig) admit(request *enforce.Request) (*enforce.Ticket, enforce.Decision) {
	ticket := new(enforce.Ticket)
	return ticket, r.Admit(r.t.Context(), r.clock.Now(), request, ticket)
}

// call sends requests, books those that are admitted, and returns the last decision.
func (r *rig) call(target string, times, wantAdmitted int) (last enforce.Decision) {
	r.t.Helper()
	admitted := 0
	for range times {
		request := r.request(target)
		ticket, d := r.admit(request)
		if last = d; d.Reason == enforce.Admitted {
			if admitted++; ticket.Billing != policyrecord.BillNone {
				r.books.Count(r.clock.Now(), request.Caller.Tenant, ticket.BilledClass)
			}
		}
		ticket.Finish()
	}
	if admitted != wantAdmitted {
		r.t.Fatalf("%d of %d requests for %s were admitted, want %d; the last: %+v", admitted, times, target, wantAdmitted, last)
	}
	return last
}

func TestQuotaLastsUntilThePeriodEnds(t *testing.T) {
	timeline(t, func(r *rig) {
		r.patch(tenant.Patch{BillingDay: new(31)})
		for _, end := range []time.Time{r.midnight(3, 31), r.midnight(4, 30), r.midnight(5, 31)} {
			r.call("/limited", 3, 2)
			r.call("/items", 4, 3)
			d := r.call("/limited", 1, 0)
			if d.Reason != enforce.QuotaExhausted || d.Cause.Limit.Name != "plan.quota" || !d.ResetsAt.Equal(end) || d.Wait != r.clock.Until(end) {
				t.Errorf("refused with %+v, want until %v", d, end)
			}
			if err := r.ResetAllowance(t.Context(), r.clock.Now(), r.tenants.Tenant("acme")); err != nil {
				t.Error(err)
			}
			r.advanceTo(end.Add(-time.Microsecond))
			r.call("/items", 1, 0)
			r.advanceTo(end)
		}
	})
}

func TestParallelRequestsNeverOvershootAQuota(t *testing.T) {
	timeline(t, func(r *rig) {
		var kept atomic.Int64
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() {
				for i := range 150 {
					ticket, d := r.admit(r.request("/items"))
					if i%3 == 0 {
						ticket.ReturnQuota(r.clock.Now())
					} else if d.Reason == enforce.Admitted {
						kept.Add(1)
					}
					ticket.Finish()
				}
			})
		}
		callers.Wait()
		if kept.Load() > 500 {
			t.Fatalf("%d units were kept", kept.Load())
		}
		r.call("/items", 20, 500-int(kept.Load()))
	}, "5/month", "500/month")
}

func TestTakingAQuotaAllocatesNothing(t *testing.T) {
	timeline(t, func(r *rig) {
		request, ticket := r.request("/items"), new(enforce.Ticket)
		allocations := testing.AllocsPerRun(200, func() {
			if r.Admit(t.Context(), r.clock.Now(), request, ticket); !ticket.HoldsQuota() {
				t.Fatal("no unit was taken")
			}
			ticket.Finish()
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	}, "5/month", "500/month")
}

func TestWhatIsAUnitOfAQuota(t *testing.T) {
	timeline(t, func(r *rig) {
		for name, c := range map[string]struct {
			target  string
			change  func(*enforce.Request)
			billing policyrecord.Billing
			refused bool
		}{
			"a billed class":    {"/items", nil, policyrecord.BillCompleted, true},
			"an observed class": {"/watched", nil, policyrecord.BillCompleted, true},
			"several classes":   {"GET PUT /items", nil, policyrecord.BillAccepted, true},
			"a free class":      {"/health", nil, policyrecord.BillNone, false},
			"an exempt class":   {"/hooks", nil, policyrecord.BillCompleted, false},
			"a test key":        {"/items", func(q *enforce.Request) { q.Caller.Test = true }, policyrecord.BillNone, false},
			"a preflight":       {"/items", func(q *enforce.Request) { q.Preflight = true }, policyrecord.BillNone, false},
			"a replay":          {"/items", func(q *enforce.Request) { q.Unbilled = true }, policyrecord.BillNone, false},
			"a possible replay": {"POST /items", func(q *enforce.Request) { q.Foresee, q.Keyed = true, true }, policyrecord.BillCompleted, false},
			"a foreseen one":    {"/items", func(q *enforce.Request) { q.Foresee = true }, policyrecord.BillCompleted, true},
			"a service": {"/items", func(q *enforce.Request) {
				q.Caller.Tenant = &tenant.Tenant{ID: "jobs", Hash: 9, Plan: "free", Service: true}
			}, policyrecord.BillNone, false},
		} {
			request := r.request(c.target)
			if c.change != nil {
				c.change(request)
			}
			ticket, d := r.admit(request)
			if ticket.Billing != c.billing || (d.Reason != enforce.Admitted) != c.refused || c.refused && (d.Reason != enforce.QuotaExhausted || d.ResetsAt.IsZero()) {
				t.Errorf("%s is billed as %s, with %+v", name, ticket.Billing, d)
			}
			ticket.Finish()
		}
	}, "5/month", "0/month")
}

func TestObservingLetsNoUnitEscape(t *testing.T) {
	timeline(t, func(r *rig) {
		r.call("/watched", 6, 5)
		r.publish("mode: enforce}", "mode: observe}", "spend: {reserve: 0.25, unit: message, idempotency: required}", "billing: none",
			"spend: {reserve: 0.25, unit: call}, ", "")
		if d := r.call("/items", 2, 2); d.Observed != enforce.QuotaExhausted {
			t.Errorf("observed %q", d.Observed)
		}
		r.booksDown.Store(true)
		r.publish("5/month", "9/month")
		r.call("/items", 3, 2)
	})
}

func TestAReturnedUnitComesBackOnce(t *testing.T) {
	timeline(t, func(r *rig) {
		r.call("/items", 4, 4)
		ticket, _ := r.admit(r.request("/limited"))
		held := ticket.HoldsQuota()
		ticket.ReturnQuota(r.clock.Now())
		ticket.ReturnQuota(r.clock.Now())
		if !held || ticket.HoldsQuota() {
			t.Errorf("the ticket held a unit: %t, and still does: %t", held, ticket.HoldsQuota())
		}
		ticket.Finish()
		ticket, _ = r.admit(r.request("/items"))
		ticket.ReturnQuota(r.clock.Now())
		ticket.Cancel(r.clock.Now())
		ticket, _ = r.admit(r.request("/items"))
		ticket.Cancel(r.clock.Now())
		r.call("/items", 2, 1)

		acme, takenAt := r.tenants.Tenant("acme"), r.clock.Now()
		r.ReturnQuota(r.clock.Now(), acme, takenAt)
		r.ReturnQuota(r.clock.Now(), acme, takenAt)
		r.call("/limited", 2, 1) // The rate was not returned with the first unit.
		r.advanceTo(r.midnight(4, 1))
		r.call("/items", 5, 5)
		r.ReturnQuota(r.clock.Now(), acme, takenAt)
		r.call("/items", 1, 0)
	})
}

func TestAChangeKeepsWhatAQuotaHasUsed(t *testing.T) {
	timeline(t, func(r *rig) {
		r.booksDown.Store(true) // The counter alone must do.
		r.call("/items", 5, 5)
		r.publish("5/month", "2/month")
		r.publish("5/month", "7/month", "open: {}", "open: {quota: 8/month}")
		r.call("/items", 3, 2)
		r.patch(tenant.Patch{Plan: new("open")})
		r.call("/items", 2, 1)
		r.patch(tenant.Patch{BillingDay: new(2)})
		r.advanceTo(r.midnight(4, 1))
		r.call("/items", 1, 0)
		r.booksDown.Store(false)
		r.advanceTo(r.midnight(4, 2))
		r.call("/items", 9, 8)
	})
}

func TestANewQuotaCountsWhatTheBooksHave(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          int
	}{
		"added":            {"", "quota: 9/month", 2},
		"soft turned hard": {"quota: 2/month, quota_mode: soft", "quota: 9/month", 2},
		"day turned month": {"quota: 4/day", "quota: 9/month", 2},
		"month turned day": {"quota: 9/month", "quota: 4/day", 1},
	} {
		t.Run(name, func(t *testing.T) {
			timeline(t, func(r *rig) {
				r.call("/items", 4, 4)
				r.advanceTo(r.midnight(3, 15))
				r.call("/items", 3, 3)
				r.call("/hooks", 3, 3)
				r.publish("quota: 5/month", c.after)
				r.call("/items", 9, c.want)
			}, "quota: 5/month", c.before)
		})
	}
}

func TestAMoveToAQuotaCatchesUpAfterAnOutage(t *testing.T) {
	timeline(t, func(r *rig) {
		r.patch(tenant.Patch{Plan: new("open")})
		r.call("/items", 3, 3)
		r.booksDown.Store(true)
		r.patch(tenant.Patch{Plan: new("free"), Force: true})
		for range 5 {
			r.advanceTo(r.clock.Now().Add(5 * time.Second))
		}
		r.booksDown.Store(false)
		r.advanceTo(r.clock.Now().Add(5 * time.Second))
		r.books.Count(r.clock.Now(), r.tenants.Tenant("acme"), "reads") // It was running at the move.
		r.advanceTo(r.clock.Now().Add(5 * time.Second))
		r.call("/items", 3, 1)
	})
}

func TestAQuotaHoldsInAFallback(t *testing.T) {
	timeline(t, func(r *rig) {
		r.call("/items", 2, 2)
		r.countersDown.Store(true)
		time.Sleep(time.Second)
		if d := r.call("/items", 5, 3); d.Reason != enforce.QuotaExhausted || !d.Fallback {
			t.Errorf("refused with %+v", d)
		}
	})
}

func TestATrialSeesADraftsQuota(t *testing.T) {
	timeline(t, func(r *rig) {
		r.call("/items", 3, 3)
		trial := must(enforce.NewTrial(1, 1, parse(), r.clock.Now()))
		r.Try(trial)
		ticket, _ := r.admit(r.request("/items"))
		ticket.ReturnQuota(r.clock.Now())
		ticket.Finish()
		r.call("/items", 6, 6)
		if _, total, _ := trial.Report(); total.NewlyRefused != 4 {
			t.Errorf("the trial found %+v, want 4 refused", total)
		}
	}, "quota: 5/month", "")
}

func TestOperationsAreJudgedBeforeAnythingIsTaken(t *testing.T) {
	timeline(t, func(r *rig) {
		for _, foresee := range []bool{true, false} {
			for want, change := range map[enforce.Reason]func(*enforce.Request){
				enforce.TestKeyRefused:         func(q *enforce.Request) { q.Caller.Test = true },
				enforce.ModelNotPriced:         func(q *enforce.Request) { q.Findings = []enforce.Finding{{Class: "sms", Unpriced: true}} },
				enforce.IdempotencyKeyRequired: func(q *enforce.Request) { q.Keyed = false },
			} {
				request := r.request("GET POST /items")
				request.Foresee, request.Keyed = foresee, true
				change(request)
				if _, d := r.admit(request); d.Reason != want || d.Class != "sms" {
					t.Errorf("decided %+v, want %s", d, want)
				}
			}
		}
		if d := r.call("/watched", 1, 1); d.Observed != enforce.IdempotencyKeyRequired {
			t.Errorf("observed %q", d.Observed)
		}
		request := r.request("GET POST PUT /items")
		request.Keyed, request.Findings = true, []enforce.Finding{{Class: "sms", Estimate: 1}, {Class: "calls", Estimate: 2}}
		ticket, _ := r.admit(request)
		if class, finding := ticket.Operations(); class == nil || class.Name != "calls" || finding.Estimate != 2 {
			t.Errorf("the operation is of %+v, with %+v", class, finding)
		}
		ticket.Finish()
		r.Admit(t.Context(), r.clock.Now(), r.request("/items"), ticket)
		if class, _ := ticket.Operations(); class != nil {
			t.Errorf("a read is an operation of %s", class.Name)
		}
		r.call("/items", 3, 2)
	})
}
