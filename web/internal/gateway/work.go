package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/lease"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Work is what an application asks to do for a tenant, outside any request that the gateway sees.
type Work struct {
	Tenant *tenant.Tenant
	enforce.Work
	// User, if set, meets the limits by user.
	User string
	// Worker and Term are those of the lease, if there is to be one.
	Worker string
	Term   time.Duration
	// Operation is the id to reserve it under. Amount is nil to reserve what the class says, and
	// Records zero if they are the Units.
	Operation string
	Amount    *policyrecord.Money
	Records   int64
	Language  locales.Language
}

// Admission is the answer to Work.
type Admission struct {
	// Reason is enforce.Admitted for "go".
	Reason        enforce.Reason
	Title, Detail string
	RequestID     string
	Version       uint64
	// Wait is that of a refusal, and Pause how long after a "go" as much again would fit.
	Wait, Pause time.Duration
	ResetsAt    time.Time
	// Lease is nil unless the work holds slots.
	Lease *lease.Lease
	// Reserved is set if there is an operation, which holds Estimate and becomes uncertain after Deadline.
	Reserved bool
	Estimate policyrecord.Money
	Deadline time.Time
}

// Admit decides work as it would a request, queue and leaky bucket included. An error says what is
// wrong with the work as it was asked for, or that ctx has ended.
func (g *Gateway) Admit(ctx context.Context, work *Work) (Admission, error) {
	// The scratch is not pooled, since a lease keeps its ticket.
	x := &exchange{gateway: g, request: new(http.Request).WithContext(ctx)}
	x.scratch = &scratch{passage: passage{arrived: g.clock.Now(), key: work.Operation}}
	if err := x.describeWork(work); err != nil {
		return Admission{}, err
	}
	x.decide()
	x.awaitSlot()
	if !x.keepPace() {
		x.ticket.ReturnQuota(g.clock.Now())
		x.ticket.Finish()
		return Admission{}, ctx.Err()
	}
	var granted *operation
	var answer Admission
	if x.decision.Reason == enforce.Admitted {
		granted = x.reserve()
	}
	if x.decision.Reason == enforce.Admitted {
		answer.Lease = x.lease(work)
	}
	x.record()
	d := &x.decision
	answer.Reason, answer.RequestID, answer.Version = d.Reason, x.id, d.Version
	if granted != nil {
		granted.handOver(&answer)
	} else if d.Reason == enforce.Admitted && x.ticket.Billing != policyrecord.BillNone {
		g.usage.Count(x.arrived, x.asked.Caller.Tenant, x.ticket.BilledClass)
	}
	if d.Reason != enforce.Admitted {
		words := g.wording.of(work.Language, d, "")
		answer.Title, answer.Detail, answer.Wait, answer.ResetsAt = words.title, words.detail, d.Wait, d.ResetsAt
		return answer, nil
	}
	if answer.Pause = d.Pause(); answer.Lease == nil {
		x.ticket.Finish()
	}
	return answer, nil
}

// WorkerOf is the caller that a worker counts as.
func WorkerOf(of *tenant.Tenant, user string) tenant.Caller {
	caller := tenant.Caller{Tenant: of, User: user}
	if user != "" {
		caller.UserHash = tenant.Hash(user)
	}
	return caller
}

// describeWork does for work what reading and inspection do for a request.
func (x *exchange) describeWork(work *Work) error {
	live := x.gateway.gate.Live()
	class, args := live.Policy.Classes[work.Class], records.Args{"Class": work.Class}
	switch {
	case class == nil:
		return records.Invalid("work_class_unknown", args)
	case class.Field != nil:
		return records.Invalid("work_class_by_field", args)
	case work.Operation == "" && (class.Spend != nil || class.Idempotency == policyrecord.IdempotencyRequired):
		return records.Invalid("work_needs_operation", args)
	case work.Operation != "" && !class.KeepsOperations():
		return records.Invalid("work_keeps_no_operations", args)
	case work.Operation != "" && !ledger.ValidKey(work.Operation):
		return records.Invalid("work_bad_operation", records.Args{"Most": ledger.MaxKeyBytes})
	}
	for _, met := range live.Limits(class.Name, work.Tenant, x.arrived) {
		// A limit of zero is a refusal, and no fault in the asking.
		applies := met.Scope != policyrecord.ScopeKey && (met.Scope != policyrecord.ScopeUser || work.User != "")
		if applies && met.HasRate && !met.Observed && 0 < met.Burst && met.Burst < work.Units {
			return records.Invalid("work_too_large", records.Args{"Units": work.Units, "Limit": met.Name, "Most": met.Burst})
		}
	}
	estimate, err := work.estimate(class)
	digest := sha256.Sum256(fmt.Appendf(nil, "work %q %d %d %d", work.Class, work.Units, work.Records, estimate))
	x.findings[0] = enforce.Finding{Class: class.Name, Estimate: estimate, Fingerprint: [16]byte(digest[:])}
	x.asked = enforce.Request{
		Version: live, Work: &work.Work, Caller: WorkerOf(work.Tenant, work.User), Keyed: x.key != "", Findings: x.findings[:1],
	}
	return err
}

func (w *Work) estimate(class *policyrecord.Class) (policyrecord.Money, error) {
	spend, count, args := class.Spend, cmp.Or(w.Records, w.Units), records.Args{"Class": class.Name}
	switch bound := class.Bounds.Records; {
	case bound != nil && class.Mode == policyrecord.Enforce && count > bound.Max:
		args["Most"] = bound.Max
		return 0, records.Invalid("work_too_many_records", args)
	case spend == nil && w.Amount != nil:
		return 0, records.Invalid("work_not_paid", args)
	case spend == nil:
		return 0, nil
	case w.Amount != nil:
		return *w.Amount, nil
	case spend.Models != nil:
		return 0, records.Invalid("work_needs_amount", args)
	case !spend.PerRecord:
		return spend.Reserve, nil
	case policyrecord.Money(count) > policyrecord.MaxMoney/spend.Reserve:
		return policyrecord.MaxMoney, nil
	}
	return spend.Reserve * policyrecord.Money(count), nil
}

// lease keeps the work's slots, if its class limits concurrency. If it cannot, the work is refused.
func (x *exchange) lease(work *Work) *lease.Lease {
	g, d := x.gateway, &x.decision
	if !slices.ContainsFunc(d.Checks, func(check enforce.Check) bool { return check.Limit.HasConcurrency && check.Limit.Class != "" }) {
		return nil
	}
	granted, err := g.leases.Grant(x.request.Context(), lease.Lease{
		Tenant: d.Tenant, User: d.User, Class: d.Class, Worker: work.Worker, Units: work.Units, Term: work.Term,
	}, x.ticket.Finish)
	switch {
	case err == nil:
		return &granted
	case errors.Is(err, lease.ErrFull):
		x.ticket.Refuse(g.clock.Now(), d, enforce.CapacityExhausted)
	default:
		x.ticket.Refuse(g.clock.Now(), d, enforce.AdmissionUnavailable)
	}
	return nil
}

// handOver leaves a reservation for the application to end, or releases it if the work was refused after all.
func (o *operation) handOver(answer *Admission) {
	outcome := ledger.Outcome{State: ledger.Released, Cause: ledger.Unsent}
	if o.decision.Reason == enforce.Admitted {
		outcome = ledger.Outcome{State: ledger.Reserved, Cause: ledger.WithWorker, Counts: o.ticket.Billing.Counts(http.StatusAccepted, false)}
		answer.Reserved, answer.Estimate, answer.Deadline = true, o.finding.Estimate, o.arrived.Add(o.deadline())
	}
	outcome.RequestID = o.id
	o.gateway.ledger.Conclude(o.gateway.clock.Now(), &o.reservation, outcome)
	o.gateway.metrics.concluded(o.decision.Class, &outcome, o.finding.Estimate)
}
