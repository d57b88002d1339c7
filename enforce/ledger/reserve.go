package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// claim is what a granted reservation needs to be concluded.
type claim struct {
	number        uint64
	token         [8]byte
	tenant, class string
	billingDay    uint8
}

// attempt is one call of Reserve.
type attempt struct {
	job
	// fresh is the operation to store, with no number or state yet.
	fresh entry
	name  name
	// allowances are in the order of accountKeys.
	allowances [3]allowance
	result     Reservation
	paused     bool
	// decided is set by whichever comes first: the commit's end, or the caller's giving up.
	decided atomic.Bool
}

// Reserve holds the request's estimate and its key, durably, or says why not. It returns
// ErrUnavailable if that is not confirmed within the Timeout or before ctx ends, and at once while
// the store is known to be down. A hold that is committed all the same is released as Unsent.
// While Paused, it returns the same for a request that it would have to grant.
func (l *Ledger) Reserve(ctx context.Context, now time.Time, request *Request) (Reservation, error) {
	if _, down := l.Outage(); down {
		return Reservation{}, ErrUnavailable
	}
	a, ended := l.newAttempt(now, request), make(chan error, 1)
	a.done = func(err error) {
		heard := a.decided.CompareAndSwap(false, true)
		if a.result.Verdict == Granted && (err == nil && !heard || errors.Is(err, records.ErrOutcomeUnknown)) {
			l.write(&conclusion{claim: a.result.claim, Outcome: Outcome{State: Released, Cause: Unsent}, now: now}, nil)
		}
		ended <- err
	}
	if l.submit(&a.job) != nil {
		return Reservation{}, ErrUnavailable
	}
	timeout := time.NewTimer(l.options.Timeout)
	defer timeout.Stop()
	select {
	case err := <-ended:
		return a.outcome(err)
	case <-ctx.Done():
	case <-timeout.C:
	}
	if !a.decided.CompareAndSwap(false, true) {
		return a.outcome(<-ended)
	}
	if ctx.Err() == nil {
		l.markDown(errTimeout)
	}
	return Reservation{}, ErrUnavailable
}

func (a *attempt) outcome(err error) (Reservation, error) {
	if err != nil || a.result.Verdict == 0 {
		return Reservation{}, ErrUnavailable
	}
	return a.result, nil
}

func (l *Ledger) newAttempt(now time.Time, r *Request) *attempt {
	deployment := l.options.Deployment()
	a := &attempt{fresh: entry{
		Operation: Operation{
			Tenant: r.Tenant, ID: r.Key, User: r.User, Holder: r.Holder, Class: r.Class, Model: clipped(r.Model), Plan: r.Plan, BillingDay: r.BillingDay,
			Paid: r.Paid, Billing: r.Billing, ReservedAt: now, PolicyVersion: r.PolicyVersion,
		},
		fingerprint: r.Fingerprint, keyed: r.Key != "", run: l.options.Run, deadline: r.Deadline,
	}}
	a.paused = l.options.Paused != nil && l.options.Paused()
	_, _ = rand.Read(a.fresh.token[:]) // It never fails.
	a.allowances[0] = allowanceAt(now, deployment, r.BillingDay, r.TenantBudget)
	if r.Paid {
		a.fresh.Estimate, a.fresh.Currency = bounded(r.Estimate), deployment.Currency
		_, dayEnd := limit.Day(now, deployment.Zone)
		a.fresh.dayEnd = dayEnd.Unix()
		for i, budget := range [...]*policyrecord.Budget{r.ClassBudget, r.DeploymentBudget} {
			if budget != nil {
				a.allowances[i+1] = allowanceAt(now, deployment, 0, budget)
			}
		}
	}
	accounts := accountKeys(r.Tenant, r.Class)
	a.keys, a.apply = append(append(make([]string, 0, 5), headKey), accounts[:]...), a.decide
	if a.fresh.keyed {
		a.name = nameOf(r.Tenant, r.Key)
		a.keys, a.about = append(a.keys, a.name.indexKey), &a.name
	}
	return a
}

func bounded(amount policyrecord.Money) policyrecord.Money {
	return min(max(amount, 0), policyrecord.MaxMoney)
}

// maxLabelBytes bounds a model's name and a provider's reference, which come from outside.
const maxLabelBytes = 256

func clipped(label string) string {
	return strings.ToValidUTF8(label[:min(len(label), maxLabelBytes)], "")
}

func (a *attempt) decide(d *draft) error {
	e := a.fresh
	if a.result = (Reservation{ID: e.ID}); a.decided.Load() {
		return nil
	}
	own, err := d.account(tenantPrefix + e.Tenant)
	if err != nil {
		return err
	}
	defer func() { a.result.Standing = own.standing(a.allowances[0]) }()
	var earlier *entry
	if e.keyed {
		if earlier, err = d.find(a.name); err != nil {
			return err
		}
	}
	if earlier != nil && (!earlier.unsent() || !earlier.keyed) {
		return a.repeat(d, earlier)
	}
	if a.paused {
		return nil
	}
	if a.result.Verdict, err = a.weigh(d); err != nil || a.result.Verdict != Granted {
		return err
	}
	if earlier != nil {
		e.Counted = earlier.Counted
		if err := d.remove(earlier); err != nil {
			return err
		}
	}
	own.enterMonth(a.allowances[0])
	d.head.operations++
	if e.number = d.head.operations; !e.keyed {
		e.ID = d.makeID(&e)
	}
	if err := d.alter(&e, e.ReservedAt, func() { e.State = Reserved }); err != nil {
		return err
	}
	a.result.ID, a.result.claim = e.ID, claim{e.number, e.token, e.Tenant, e.Class, e.BillingDay}
	return d.index(own, &e, a.name.digest)
}

// weigh names the first budget that the estimate does not fit.
func (a *attempt) weigh(d *draft) (Verdict, error) {
	if !a.fresh.Paid {
		return Granted, nil
	}
	for i, key := range accountKeys(a.fresh.Tenant, a.fresh.Class) {
		of, err := d.account(key)
		if err != nil {
			return 0, err
		}
		if !of.affords(a.allowances[i], a.fresh.Estimate) {
			a.result.Over = of.standing(a.allowances[i])
			return [...]Verdict{OverTenantBudget, OverClassBudget, OverDeploymentBudget}[i], nil
		}
	}
	return Granted, nil
}

// repeat answers a request whose key an earlier operation has.
func (a *attempt) repeat(d *draft, earlier *entry) error {
	switch result := &a.result; {
	case !earlier.keyed || earlier.fingerprint != a.fresh.fingerprint || earlier.Class != a.fresh.Class:
		result.Verdict = KeyReused
	case earlier.User == a.fresh.User && earlier.Holder == a.fresh.Holder && earlier.replays(&d.head, a.fresh.ReservedAt):
		result.Verdict, result.Cost, result.Pending = Replay, earlier.Cost, earlier.Open()
		key := answerKey(earlier.answer)
		value, err := d.Get(key)
		if err == nil {
			result.Answer, err = decodeAnswer(key, value)
		}
		return err
	case earlier.State == Reserved:
		result.Verdict = StillRunning
	case earlier.State == Uncertain:
		result.Verdict = StillUncertain
	default:
		result.Verdict = Completed
	}
	return nil
}
