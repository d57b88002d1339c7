package gateway

import (
	"context"
	"net/http"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

// unpaidDeadline is Spend.Deadline for an operation that is kept only for its idempotency.
const unpaidDeadline = 10 * time.Minute

const testPrefix = "test~"

// readKey notes the request's Idempotency-Key, for the classes that make something of one.
func (x *exchange) readKey(classes []*policyrecord.Class) {
	key, wellFormed := inspect.IdempotencyKey(x.request.Header)
	for i, class := range classes {
		switch {
		case !class.KeepsOperations():
		case !wellFormed:
			x.asked.Findings[i].Unreadable, x.badKey = true, true
		case class.Mode == policyrecord.Enforce:
			x.key = operationID(&x.asked.Caller, key)
			fallthrough
		default:
			x.asked.Keyed = key != ""
		}
	}
}

// operationID keeps a test key from using up, or reading, an id of its tenant's real traffic.
func operationID(caller *tenant.Caller, key string) string {
	if caller.Test && key != "" {
		return testPrefix + key
	}
	return key
}

// isRetry says whether the ledger knows the request's key, so that nothing will be billed for it.
func (x *exchange) isRetry() bool {
	known, err := x.gateway.ledger.Operation(x.request.Context(), x.decision.Tenant, x.key)
	return err == nil && known.Cause != ledger.Unsent
}

// reserve has the ledger grant an admitted request, if its class keeps operations. It returns nil
// if the request needs no grant or, with the decision changed, if it was refused one.
func (x *exchange) reserve() *operation {
	class, finding := x.ticket.Operations()
	if class == nil || class.Spend == nil && x.key == "" {
		return nil
	}
	o := &operation{exchange: x, spend: class.Spend, finding: finding}
	request := x.ledgerRequest(class, o)
	// A caller who leaves now must not pass for a store that is down.
	reservation, err := x.gateway.ledger.Reserve(context.WithoutCancel(x.request.Context()), x.arrived, &request)
	o.reservation = reservation
	switch now := x.gateway.clock.Now(); {
	case err != nil:
		x.ticket.RefuseForLedger(now, x.asked.Version, &x.decision)
	case reservation.Verdict == ledger.Granted && x.asked.Unbilled:
		// It was let past its quota as a retry, but the first attempt has just been released.
		x.gateway.ledger.Conclude(now, &o.reservation, ledger.Outcome{State: ledger.Released, Cause: ledger.Unsent})
		x.ticket.Refuse(now, &x.decision, enforce.OperationInProgress)
	case reservation.Verdict == ledger.Replay && !x.makeRoom(len(reservation.Answer.Body)):
		x.ticket.Refuse(now, &x.decision, enforce.CapacityExhausted)
	case reservation.Verdict == ledger.Granted, reservation.Verdict == ledger.Replay:
		return o
	default:
		o.refuse(now, &request)
	}
	return nil
}

func (x *exchange) ledgerRequest(class *policyrecord.Class, o *operation) ledger.Request {
	policy, caller := x.asked.Version.Policy, &x.asked.Caller
	request := ledger.Request{
		User: caller.User, Key: x.key, Fingerprint: o.finding.Fingerprint,
		Class: class.Name, Model: o.finding.Model, PolicyVersion: x.decision.Version,
		Paid: class.Spend != nil, Estimate: o.finding.Estimate, Billing: x.ticket.Billing,
		Deadline: x.arrived.Add(x.ticket.Timeout + o.deadline()),
	}
	if x.key != "" {
		request.Holder = x.holder()
	}
	if x.asked.Work != nil { // No upstream is waited for.
		request.Deadline = x.arrived.Add(o.deadline())
	}
	if of := caller.Tenant; of != nil {
		request.Tenant, request.BillingDay, request.Plan = of.ID, of.BillingDay, of.Plan
		if plan := policy.Plans[of.Plan]; plan != nil && request.Paid {
			request.TenantBudget = plan.Budget
		}
	}
	if request.Paid {
		request.ClassBudget, request.DeploymentBudget = class.Spend.Budget, policy.Deployment.Budget
	}
	return request
}

// refuse turns the ledger's verdict into the decision.
func (o *operation) refuse(now time.Time, request *ledger.Request) {
	d, over := &o.decision, enforce.Overdraft{Estimate: request.Estimate, Standing: o.reservation.Over}
	d.Class = request.Class
	switch o.reservation.Verdict {
	case ledger.OverTenantBudget:
		over.Level = policyrecord.LevelPlan
	case ledger.OverClassBudget:
		over.Level = policyrecord.LevelClass
	case ledger.OverDeploymentBudget:
		over.Level = policyrecord.LevelDeployment
	case ledger.KeyReused:
		o.ticket.Refuse(now, d, enforce.IdempotencyKeyReused)
	case ledger.StillRunning:
		o.ticket.Refuse(now, d, enforce.OperationInProgress)
	case ledger.StillUncertain:
		o.ticket.Refuse(now, d, enforce.OperationUncertain)
	default:
		o.ticket.Refuse(now, d, enforce.OperationCompleted)
	}
	if over.Level != "" {
		o.ticket.RefuseOverdraft(now, o.asked.Version, d, over)
		if o.asked.Work == nil {
			o.tellRemaining(o.Header(), o.reservation.Standing)
		}
	}
}

// replay gives a retry the answer that the first attempt got. It spends rate, but is not billed.
func (o *operation) replay() {
	o.ticket.ReturnQuota(o.arrived)
	answer, header := o.reservation.Answer, o.Header()
	for name, values := range answer.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	o.set(header, replayedHeader, "true")
	o.set(header, operationHeader, o.publicID())
	if o.reservation.Pending {
		o.tellPending(header, "")
	} else {
		o.tellCost(header, "", o.reservation.Cost)
	}
	o.tellRemaining(header, o.reservation.Standing)
	_ = o.writeHeld(answer.Status, answer.Body) // A caller who has left can ask again.
}
