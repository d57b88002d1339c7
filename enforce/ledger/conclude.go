package ledger

import (
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// conclusion is an outcome on its way to the store. Writing it twice changes nothing.
type conclusion struct {
	claim
	Outcome
	now time.Time
	// answer is the Outcome's, encoded.
	answer    []byte
	allowance allowance
	faults    int
}

// Conclude records what became of a Granted reservation, and returns the tenant's standing after
// it. If that is not committed within the Timeout, it returns the standing at the reservation, and
// the ledger goes on trying. It keeps no reference to the outcome's Answer.
//
// An operation that was settled or released meanwhile stays so, and is Disputed if its answer
// says otherwise. One that was only presumed
// crashed takes this outcome.
func (l *Ledger) Conclude(now time.Time, reservation *Reservation, outcome Outcome) Standing {
	if reservation.Verdict != Granted {
		return reservation.Standing
	}
	c := &conclusion{claim: reservation.claim, Outcome: outcome, now: now}
	c.allowance = allowanceAt(now, l.options.Deployment(), c.billingDay, reservation.Standing.Budget)
	if c.tenant != "" {
		c.answer = encodeAnswer(now, outcome.Answer)
	}
	c.Answer, c.Reference = nil, clipped(c.Reference)
	if _, down := l.Outage(); down {
		l.owe(c, ErrUnavailable)
		return reservation.Standing
	}
	written := make(chan *Standing, 1)
	l.write(c, written)
	timeout := time.NewTimer(l.options.Timeout)
	defer timeout.Stop()
	select {
	case standing := <-written:
		if standing != nil {
			return *standing
		}
	case <-timeout.C:
		l.markDown(errTimeout)
	}
	return reservation.Standing
}

// write submits the conclusion without waiting. written, unless nil, is sent the tenant's standing,
// or nil if the conclusion has to be tried again.
func (l *Ledger) write(c *conclusion, written chan<- *Standing) {
	var standing Standing
	var released *Operation
	accounts := accountKeys(c.tenant, c.class)
	j := &job{keys: append([]string{headKey, entryKey(c.number), blockKey(c.number / blockRows)}, accounts[:]...)}
	j.apply = func(d *draft) error {
		own, err := d.account(accounts[0])
		if err != nil {
			return err
		}
		released, err = d.conclude(c)
		standing = own.standing(c.allowance)
		return err
	}
	tell := func(standing *Standing) {
		if written != nil {
			written <- standing
		}
	}
	j.done = func(err error) {
		if err != nil {
			l.owe(c, err)
			tell(nil)
			return
		}
		l.announce(released, func() { tell(&standing) })
	}
	if err := l.submit(j); err != nil {
		j.done(err)
	}
}

// announce calls OnReleased, if there is an operation to tell of, and after it then. It does not
// keep the group waiting.
func (l *Ledger) announce(released *Operation, then func()) {
	if released == nil || l.options.OnReleased == nil {
		then()
		return
	}
	go func() {
		l.options.OnReleased(*released)
		then()
	}()
}

// conclude returns the operation if OnReleased is due for it.
func (d *draft) conclude(c *conclusion) (released *Operation, err error) {
	e, err := d.entry(c.number)
	if err != nil || e == nil || e.token != c.token || e.concluded {
		return nil, err
	}
	if e.keyed && c.Cause != Unsent {
		if e.answer, err = d.keepAnswer(c.answer); err != nil {
			return nil, err
		}
	}
	final := c.State == Settled || c.State == Released
	err = d.alter(e, c.now, func() {
		if e.concluded, e.run = true, ""; c.Cause != WithWorker {
			e.deadline = time.Time{}
		}
		e.Status, e.RequestID, e.Reference = c.Status, c.RequestID, c.Reference
		if e.answer != 0 {
			e.answeredAt = c.now
		}
		e.Counted = e.Counted || c.Counts && e.Billing != policyrecord.BillNone
		// Of an outcome that it saw to be final, the gateway draws the consequences itself.
		e.returned = e.returned || final
		switch {
		case !e.Open():
			released = e.release(&d.head, c.now)
			if e.Disputed = c.disputes(e); e.Disputed {
				e.AnswerCost = c.charge()
			}
		case final || c.State == Reserved && (c.Cause == Pending || c.Cause == WithWorker):
			e.State, e.Cause = c.State, c.Cause
			if e.State == Settled && e.Paid {
				e.Cost = bounded(c.Cost)
			}
		default:
			e.State, e.Cause = Uncertain, c.Cause
		}
	})
	if err == nil && e.Disputed {
		err = d.auditDispute(e, c.now)
	}
	return released, err
}

// charge is what a final outcome would have the operation cost.
func (c *conclusion) charge() policyrecord.Money {
	if c.State != Settled {
		return 0
	}
	return bounded(c.Cost)
}

// disputes says whether the outcome contradicts a ruling that came first. A success that stated no
// cost contradicts only a release.
func (c *conclusion) disputes(e *entry) bool {
	stated := c.State == Released || c.State == Settled && (c.Cause != CostAsReserved || e.State == Released)
	return e.Paid && stated && c.charge() != e.Cost
}

// release returns the operation, which has ended, if OnReleased is due for it, and notes that.
func (e *entry) release(h *head, now time.Time) *Operation {
	if e.Counted || e.returned || !e.concluded && !e.abandoned {
		return nil
	}
	e.returned = true
	operation := e.view(h, now)
	return &operation
}
