package ledger_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func within(estimate money, of *policyrecord.Budget) *ledger.Request {
	request := sms("", estimate)
	request.TenantBudget = of
	return request
}

func TestBudgetsAreAllOrNothing(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		ask := func(tenant, class string, estimate money, want ledger.Verdict) {
			t.Helper()
			request := within(estimate, budget(10, policyrecord.Monthly))
			request.Tenant, request.Class = tenant, class
			request.ClassBudget, request.DeploymentBudget = budget(15, policyrecord.Daily), budget(20, policyrecord.Monthly)
			r.reserve(request, want)
		}
		ask("acme", "sms", 11, ledger.OverTenantBudget)
		ask("acme", "sms", 10, ledger.Granted)
		ask("beta", "sms", 6, ledger.OverClassBudget)
		ask("beta", "sms", 5, ledger.Granted)
		ask("gamma", "chat", 6, ledger.OverDeploymentBudget)
		ask("gamma", "chat", 5, ledger.Granted)
		equal(t, "the class's hold", must(r.ClassStanding(t.Context(), start, "sms", nil)).Held, 15)
		equal(t, "the deployment's hold", must(r.DeploymentStanding(t.Context(), start, nil)).Held, 20)

		free := within(5, budget(0, policyrecord.Daily))
		free.Tenant, free.Estimate = "delta", 0
		r.reserve(free, ledger.OverTenantBudget)
		free.Paid = false
		r.reserve(free, ledger.Granted)
	})
}

func TestParallelRequestsThroughTwoProcessesFillABudgetExactly(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		second := r.open(nil)
		var granted atomic.Int64
		var callers sync.WaitGroup
		for i := range 200 {
			callers.Go(func() {
				through := []*process{r.process, second}[i%2]
				if must(through.Reserve(t.Context(), start, within(25, budget(1000, policyrecord.Daily)))).Verdict == ledger.Granted {
					granted.Add(1)
				}
			})
		}
		callers.Wait()
		equal(t, "the number granted", granted.Load(), 40)
		check(t, second.stop())
	})
}

func TestAnOverrunIsChargedInFull(t *testing.T) {
	r, ten := newRig(t, onBolt), budget(10, policyrecord.Daily)
	standing := r.perform(within(4, ten), settled(3))
	equal(t, "the standing", standing, ledger.Standing{Budget: ten, Spent: 3, ResetsAt: start.Add(12 * time.Hour)})
	reservation := r.reserve(within(7, ten), ledger.Granted)
	equal(t, "what remains", reservation.Standing.Remaining(), 0)
	equal(t, "what is spent", r.Conclude(start, reservation, settled(30)).Spent, 33)
	equal(t, "the flag", r.expect(reservation.ID, ledger.Settled, ledger.CostInHeader, 30).Overrun, true)
	r.reserve(within(0, ten), ledger.OverTenantBudget)
}

func TestChangingTheTermsMintsNothing(t *testing.T) {
	r := newRig(t, onBolt)
	daily, monthly := budget(10, policyrecord.Daily), budget(10, policyrecord.Monthly)
	r.perform(sms("", 10), settled(10))
	r.reserve(within(1, daily), ledger.OverTenantBudget)
	r.reserve(within(1, monthly), ledger.OverTenantBudget)
	moved := within(1, monthly)
	moved.BillingDay = 10
	r.reserve(moved, ledger.OverTenantBudget)

	r.clock.Advance(10 * time.Hour)
	r.setZone(time.FixedZone("", 3*60*60)) // There, it is tomorrow.
	r.reserve(within(1, daily), ledger.OverTenantBudget)
	r.setZone(time.UTC)

	r.clock.Advance(2 * time.Hour)
	r.reserve(within(1, monthly), ledger.OverTenantBudget)
	r.perform(within(10, daily), settled(10))
	for _, back := range []time.Duration{time.Second, 3 * day, 400 * day} {
		stale := must(r.Reserve(t.Context(), r.clock.Now().Add(-back), within(1, daily)))
		equal(t, fmt.Sprint("the verdict with the clock back by ", back), stale.Verdict, ledger.OverTenantBudget)
	}
}

func TestABillingDayThatHasJustPassedFreesNothing(t *testing.T) {
	r, moved := newRig(t, onBolt), within(1, budget(10, policyrecord.Monthly))
	r.perform(sms("", 10), settled(10))
	r.skip(2 * day)
	moved.BillingDay = uint8(r.clock.Now().Day())
	r.reserve(moved, ledger.OverTenantBudget)
	r.skip(31 * day)
	r.reserve(moved, ledger.Granted)
}

func TestAnOperationIsChargedToThePeriodOfItsReservation(t *testing.T) {
	r, monthly := newRig(t, onBolt), budget(10, policyrecord.Monthly)
	r.perform(sms("old", 10), timedOut)
	for range 80 { // More days than an account tells apart.
		r.skip(day)
		r.perform(sms("", 0), settled(0))
	}
	r.perform(within(4, monthly), settled(4))
	must(r.Settle(t.Context(), admin, "acme", "old", 9, ledger.Resolution{}))
	r.expectStanding(0, 4)
	equal(t, "the first month's usage", r.invoiced()["acme"], total{1 + 21, 9})
}

func TestHugeSumsSaturateAndComeBack(t *testing.T) {
	r := newRig(t, onBolt)
	var held []*ledger.Reservation
	for range 20 {
		held = append(held, r.reserve(sms("", policyrecord.MaxMoney), ledger.Granted))
	}
	most := budget(policyrecord.MaxMoney, policyrecord.Daily)
	equal(t, "what remains", r.reserve(within(1, most), ledger.OverTenantBudget).Standing.Remaining(), 0)
	for _, reservation := range held[1:] {
		r.Conclude(start, reservation, unsent)
	}
	r.expectStanding(policyrecord.MaxMoney, 0)
}

func TestABudgetCountsOnlyItsOwnCurrency(t *testing.T) {
	r, ten := newRig(t, onBolt), budget(10, policyrecord.Monthly)
	countIn := func(currency string) {
		r.policy.Store(&policyrecord.Policy{Deployment: policyrecord.Deployment{Zone: time.UTC, Currency: currency}})
	}
	r.perform(sms("settled", 6), settled(6))
	r.perform(sms("open", 3), timedOut)

	countIn("KWD")
	r.expectStanding(0, 0)
	r.perform(within(10, ten), settled(8))
	must(r.Settle(t.Context(), admin, "acme", "open", 4, noNote))
	r.restart(nil)
	r.expectStanding(0, 8)

	countIn("SAR")
	r.expectStanding(0, 10)
	r.reserve(within(1, ten), ledger.OverTenantBudget)

	countIn("")
	r.reserve(within(1, ten), ledger.OverTenantBudget)
	r.perform(sms("unnamed", 10), settled(10))
	countIn("AED")
	r.reserve(within(1, ten), ledger.OverTenantBudget)
}

func TestAKeyIsNotReplayedIntoAnotherClass(t *testing.T) {
	r, elsewhere := newRig(t, onBolt), sms("id", 1)
	r.perform(sms("id", 1), settled(1))
	elsewhere.Class = "another-host"
	r.reserve(elsewhere, ledger.KeyReused)
}
