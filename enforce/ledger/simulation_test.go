package ledger_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const tenantBudget, classBudget, deploymentBudget = 90, 170, 250

// world is the upstream's and the provider's view, which owes nothing to the ledger.
type world struct {
	*rig
	mu sync.Mutex
	// charged is the true cost of each dispatched operation, by tenant and id.
	charged map[[2]string]money
	// sure is the least that each account must have held and spent today.
	sure map[string]money
	seen map[string]int
}

func (w *world) note(event string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen[event]++
}

// count moves what the request's accounts surely have, and fails if that passes a budget.
func (w *world) count(request *ledger.Request, amount money) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for account, most := range map[string]money{request.Tenant: tenantBudget, request.Class: classBudget, "all": deploymentBudget} {
		if w.sure[account] += amount; w.sure[account] > most {
			w.t.Errorf("%s was granted %d, over its budget of %d", account, w.sure[account], most)
		}
	}
}

func (w *world) dispatch(tenant, id string, cost money) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, again := w.charged[[2]string{tenant, id}]; again {
		w.t.Errorf("%s of %s was dispatched twice", id, tenant)
	}
	w.charged[[2]string{tenant, id}] = cost
}

// shaky is a process whose store goes wrong at random, and which may die at a commit.
type shaky struct {
	*process
	dead atomic.Bool
}

func (w *world) shake(p *process, random *rand.Rand, mayDie bool) *shaky {
	s := &shaky{process: p}
	p.disk.always(func(commit, rollBack func() error) error {
		if s.dead.Load() {
			return errDisk
		}
		switch n := random.IntN(100); {
		case n < 3 && mayDie:
			w.note("crash before a commit")
			s.dead.Store(true)
			return loseCommit(commit, rollBack)
		case n < 6 && mayDie:
			w.note("crash after a commit")
			s.dead.Store(true)
			return loseConfirmation(commit, rollBack)
		case n >= 80:
			return []fault{failBefore, loseCommit, loseConfirmation, rerun, rerun}[n%5](commit, rollBack)
		}
		return commit()
	})
	return s
}

// call is one request. Its key is among few, so that others retry it at the same time.
func (w *world) call(s *shaky, random *rand.Rand, round int) {
	request := within(money(1+random.IntN(9)), budget(tenantBudget, policyrecord.Daily))
	request.ClassBudget, request.DeploymentBudget = budget(classBudget, policyrecord.Daily), budget(deploymentBudget, policyrecord.Daily)
	request.Tenant, request.Class = fmt.Sprint("t", random.IntN(2+round%3)), fmt.Sprint("c", random.IntN(1+round%2))
	if random.IntN(5) > 0 {
		request.Key = fmt.Sprint(round*20 + random.IntN(30))
	}
	patience := []time.Duration{time.Minute, time.Duration(random.IntN(2000)) * time.Microsecond}[random.IntN(8)/7]
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	reservation, err := s.Reserve(ctx, w.clock.Now(), request)
	w.note(fmt.Sprint("verdict ", reservation.Verdict))
	if err != nil {
		for _, down := s.Outage(); down && !s.dead.Load(); _, down = s.Outage() {
			time.Sleep(time.Millisecond)
		}
		return
	}
	if reservation.Verdict == ledger.Replay && string(reservation.Answer.Body) != request.Tenant+request.Key {
		w.t.Errorf("%s of %s was given the answer %q", request.Key, request.Tenant, reservation.Answer.Body)
	}
	if reservation.Verdict != ledger.Granted {
		return
	}
	w.count(request, request.Estimate)
	cost := request.Estimate + money(random.IntN(3)-1)
	outcome := []ledger.Outcome{settled(cost), settled(cost), settled(cost), timedOut, pending, declined, unsent}[random.IntN(7)]
	outcome.Answer = answer(request.Tenant + request.Key)
	if outcome.State == ledger.Released {
		cost = 0
	}
	if outcome.Cause != ledger.Unsent {
		w.dispatch(request.Tenant, reservation.ID, cost)
	}
	w.count(request, min(cost-request.Estimate, 0))
	if outcome.Cause == ledger.Pending && random.IntN(2) == 0 {
		_, _ = s.Settle(w.t.Context(), worker, request.Tenant, reservation.ID, cost, noNote) // reconcile makes up for a failure.
	}
	s.Conclude(w.clock.Now(), &reservation, outcome)
}

// reconcile ends every open operation as the provider's records say, over a store that still fails.
func (w *world) reconcile(random *rand.Rand) (resolved int) {
	w.shake(w.process, random, false)
	defer w.recover()
	for _, o := range w.all(ledger.Filter{}) {
		if !o.Open() {
			continue
		}
		resolved++
		eventually(w.t, o.ID+" is resolved", func() bool {
			var err error
			if cost, sent := w.charged[[2]string{o.Tenant, o.ID}]; sent {
				_, err = w.Settle(w.t.Context(), admin, o.Tenant, o.ID, cost, noNote)
			} else {
				_, err = w.Release(w.t.Context(), admin, o.Tenant, o.ID, noNote)
			}
			return err == nil
		})
	}
	return resolved
}

// round is a day's traffic through two processes, after which both are replaced.
func (w *world) round(seed uint64, round int) {
	source := func(n int) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(round*100+n))) }
	second := w.open(func(o *ledger.Options) { o.Alive = func(string) bool { return true } })
	processes := []*shaky{w.shake(w.process, source(0), round%3 == 1), w.shake(second, source(1), true)}
	var callers sync.WaitGroup
	for i := range 16 {
		callers.Go(func() {
			for random, n := source(2+i), 0; n < 14; n++ {
				s := processes[random.IntN(2)]
				if s.dead.Load() {
					s = processes[0]
				}
				w.call(s, random, round)
			}
		})
	}
	callers.Go(func() { second.Upkeep(w.t.Context()) })
	callers.Wait()
	second.crash()
	w.restart(nil)
	check(w.t, w.Check(w.t.Context()))
	clear(w.sure)
	w.clock.Advance(day)
}

func (w *world) compare() {
	want, unmatched := map[string]total{}, maps.Clone(w.charged)
	for _, o := range w.all(ledger.Filter{}) {
		equal(w.t, "the cost of "+o.ID, o.Cost, w.charged[[2]string{o.Tenant, o.ID}])
		delete(unmatched, [2]string{o.Tenant, o.ID})
		sum := want[o.Tenant]
		if sum.spent += o.Cost; o.State == ledger.Settled {
			sum.units++
		}
		want[o.Tenant] = sum
	}
	equal(w.t, "the dispatched operations that the ledger lacks", len(unmatched), 0)
	invoiced := w.invoiced()
	for tenant, sum := range want {
		equal(w.t, "the usage of "+tenant, invoiced[tenant], sum)
		standing := must(w.Standing(w.t.Context(), w.clock.Now(), tenant, 0, nil))
		equal(w.t, "the standing of "+tenant, [2]money{standing.Held, standing.Spent}, [2]money{0, sum.spent})
	}
}

// The seed fixes the requests and the faults. How they interleave is left to the scheduler.
func TestSimulation(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onEach(t, func(t *testing.T, r *rig) {
				w := &world{rig: r, charged: map[[2]string]money{}, sure: map[string]money{}, seen: map[string]int{}}
				wanted := []string{"crash before a commit", "crash after a commit"}
				for _, verdict := range []ledger.Verdict{0, ledger.Granted, ledger.Replay, ledger.OverTenantBudget, ledger.StillUncertain} {
					wanted = append(wanted, fmt.Sprint("verdict ", verdict))
				}
				rounds := 0
				for _, event := range wanted {
					for ; rounds < 6 || w.seen[event] == 0; rounds++ {
						if rounds == 20 {
							t.Fatalf("there was no %s: %v", event, w.seen)
						}
						w.round(seed, rounds)
					}
				}
				resolved := w.reconcile(rand.New(rand.NewPCG(seed, 1<<20)))
				w.compare()
				w.Upkeep(t.Context())
				equal(t, "the audit entries", len(w.auditLog()), resolved)
				t.Logf("%d dispatched and %d reconciled in %d rounds: %v", len(w.charged), resolved, rounds, w.seen)
			})
		})
	}
}
