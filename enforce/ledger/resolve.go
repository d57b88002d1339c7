package ledger

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Resolution says why an operation is settled, released or corrected.
type Resolution struct {
	// Cause is ByHand, which is also what empty means, ByStatusURL or ByStatement.
	Cause Cause
	Note  string
	// Replacing, if set, makes a correction a conflict unless the cost is still that one.
	Replacing *policyrecord.Money
	// ReservedAt, if set, leaves an operation unfound unless it was reserved then: an id can be used again.
	ReservedAt time.Time
	// UnlessReserved makes it a conflict if the operation is still Reserved.
	UnlessReserved bool
}

// The audit log's actions.
const (
	actionSettled   = "operation_settled"
	actionReleased  = "operation_released"
	actionCorrected = "operation_corrected"
	actionDisputed  = "operation_disputed"
)

// Settle ends an open operation at that cost. Repeating it returns what was recorded; any other
// end of the operation is a conflict. It is audited, unless an API token ends reserved work.
func (l *Ledger) Settle(ctx context.Context, actor records.Actor, tenant, id string, amount policyrecord.Money, why Resolution) (Operation, error) {
	return l.resolve(ctx, &ruling{name: nameOf(tenant, id), action: actionSettled, state: Settled, amount: amount, actor: actor, Resolution: why})
}

// Release is Settle for work that did not happen. Its id cannot be used again.
func (l *Ledger) Release(ctx context.Context, actor records.Actor, tenant, id string, why Resolution) (Operation, error) {
	return l.resolve(ctx, &ruling{name: nameOf(tenant, id), action: actionReleased, state: Released, actor: actor, Resolution: why})
}

// Correct changes the cost of an operation that has ended, and books the difference today against
// the period of its reservation. A released operation that is given a cost becomes Settled. It is
// audited, and changes nothing if the cost is already that.
func (l *Ledger) Correct(ctx context.Context, actor records.Actor, tenant, id string, amount policyrecord.Money, why Resolution) (Operation, error) {
	return l.resolve(ctx, &ruling{name: nameOf(tenant, id), action: actionCorrected, state: Settled, amount: amount, actor: actor, Resolution: why})
}

// ruling is one call of Settle, Release or Correct.
type ruling struct {
	Resolution
	name   name
	action string
	state  State
	amount policyrecord.Money
	actor  records.Actor
	now    time.Time
}

// ruled is what came of a ruling.
type ruled struct {
	operation Operation
	refusal   error
	released  *Operation
	audited   bool
}

func (l *Ledger) resolve(ctx context.Context, r *ruling) (Operation, error) {
	if err := r.clean(); err != nil {
		return Operation{}, err
	}
	r.now = l.options.Clock.Now()
	var result ruled
	announced := make(chan struct{})
	err := l.do(ctx, &job{
		keys: r.name.keys(), about: &r.name,
		apply: func(d *draft) (err error) {
			result, err = d.rule(r)
			return err
		},
		done: func(err error) {
			if err == nil {
				l.announce(result.released, func() { close(announced) })
			}
		},
	})
	if err != nil {
		return Operation{}, fmt.Errorf("change an operation: %w", err)
	}
	select {
	case <-announced:
	case <-ctx.Done():
	}
	if result.audited {
		l.warn(ctx, "deliver the ledger's audit entries", l.deliverAudit(ctx))
	}
	return result.operation, result.refusal
}

func (r *ruling) clean() (err error) {
	if r.amount != bounded(r.amount) {
		return records.Invalid("operation_amount", records.Args{"Max": policyrecord.MaxMoney.String()})
	}
	if r.Cause = cmp.Or(r.Cause, ByHand); r.Cause != ByHand && r.Cause != ByStatusURL && r.Cause != ByStatement {
		return fmt.Errorf("an operation cannot be resolved with the cause %q", r.Cause)
	}
	r.Note, err = tenant.CleanReason(r.Note)
	return err
}

func (d *draft) rule(r *ruling) (result ruled, err error) {
	e, err := d.find(r.name)
	if err != nil {
		return result, err
	}
	if result.refusal = r.refusal(e); result.refusal != nil {
		return result, nil
	}
	before := e.Operation
	switch {
	case e.Open():
		routine := e.State == Reserved && r.Cause == ByHand && r.actor.Kind == records.ActorToken
		result.audited = !routine
		err = d.alter(e, r.now, func() {
			e.State, e.Cause, e.Cost, e.By, e.Note, e.EndedAt = r.state, r.Cause, r.amount, r.actor, r.Note, r.now
			if routine {
				e.Cause = ByApplication
			}
			e.Counted = e.Counted || e.State == Settled && e.Billing != policyrecord.BillNone
			result.released = e.release(&d.head, r.now)
		})
	case e.Cost != r.amount:
		result.audited = true
		err = d.alter(e, r.now, func() {
			if e.State == Released {
				e.State, e.Cause = Settled, r.Cause
			}
			e.Cost, e.Corrected, e.By, e.Note = r.amount, true, r.actor, r.Note
			e.Disputed, e.AnswerCost = false, 0
		})
	}
	if err == nil && result.audited {
		err = d.audit(r, before)
	}
	result.operation = e.view(&d.head, r.now)
	return result, err
}

// refusal is nil if the ruling may be applied to the operation, or only repeats what it records.
func (r *ruling) refusal(e *entry) error {
	args := records.Args{"Operation": r.name.id}
	switch {
	case e == nil, !r.ReservedAt.IsZero() && !r.ReservedAt.Equal(e.ReservedAt):
		return notFound(r.name)
	case r.UnlessReserved && e.State == Reserved:
		return records.Conflict("operation_open", args)
	case !e.Paid && r.amount != 0:
		return records.Invalid("operation_unpaid", args)
	case r.action == actionCorrected && e.Open():
		return records.Conflict("operation_open", args)
	case r.action == actionCorrected && (r.Replacing == nil || e.Cost == *r.Replacing || e.Cost == r.amount):
		return nil
	case e.Open() || e.State == r.state && e.Cost == r.amount:
		return nil
	case e.State == Released:
		return records.Conflict("operation_released", args)
	}
	args["Cost"] = e.Cost.String()
	return records.Conflict("operation_settled", args)
}

func notFound(n name) error {
	return records.NotFound("operation_not_found", records.Args{"Operation": n.id, "Days": int(OperationLife / (24 * time.Hour))})
}
