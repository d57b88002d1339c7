package gateway

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const operationsPath = OwnPrefix + "operations/"

// operationNotFound answers a question, so it is no rejection, and history does not have it.
const operationNotFound enforce.Reason = "operation_not_found"

// callersOperation is the answer to GET /.falaj/operations/{id}.
type callersOperation struct {
	ID    string       `json:"id"`
	Class string       `json:"class"`
	State ledger.State `json:"state"`
	// Pending marks a reserved operation that the upstream has accepted, and will finish later.
	Pending bool `json:"pending"`
	// Protected is what protects says.
	Protected bool `json:"protected"`
	// MayResend is set if it was never sent, and AnswerKept if a retry would get its answer.
	MayResend  bool      `json:"may_resend"`
	AnswerKept bool      `json:"answer_kept"`
	Status     int       `json:"status,omitempty"`
	Reserved   string    `json:"reserved,omitempty"`
	Cost       string    `json:"cost,omitempty"`
	Currency   string    `json:"currency,omitempty"`
	ReservedAt time.Time `json:"reserved_at"`
	EndedAt    time.Time `json:"ended_at,omitzero"`
}

func (x *exchange) tellOperation() {
	id, caller, policy := strings.TrimPrefix(x.request.URL.Path, operationsPath), &x.asked.Caller, x.asked.Version.Policy
	found, err := x.gateway.ledger.Operation(x.request.Context(), caller.Tenant.ID, operationID(caller, id))
	switch {
	case errors.Is(err, records.ErrNotFound):
		x.decision.Reason = operationNotFound
		x.refuse()
		return
	case err != nil:
		x.ledgerUnavailable()
		return
	}
	answer := callersOperation{
		ID: id, Class: found.Class, State: found.State, Pending: found.Cause == ledger.Pending, Protected: x.protects(),
		MayResend: found.Cause == ledger.Unsent, AnswerKept: found.AnswerKept && found.User == caller.User && found.Holder == x.holder(),
		Status: found.Status, ReservedAt: found.ReservedAt.UTC(), EndedAt: found.EndedAt.UTC(),
	}
	if class := policy.Classes[found.Class]; found.Paid && class != nil && class.Spend != nil && class.Spend.Disclose {
		decimals := policy.Deployment.Decimals()
		if answer.Reserved, answer.Currency = found.Estimate.Text(decimals), found.Currency; !found.Open() {
			answer.Cost = found.Cost.Text(decimals)
		}
	}
	x.tell(answer)
}

// protects says whether an Idempotency-Key keeps the request that the query describes from running
// twice. Where none does, an id that is not found may have run all the same.
func (x *exchange) protects() bool {
	query, target := x.request.URL.Query(), x.asked.Target
	target.Methods, target.Path = []string{query.Get("method")}, query.Get("path")
	if target.Methods[0] == "" || !strings.HasPrefix(target.Path, "/") {
		return false
	}
	matches, err := x.asked.Version.Classify(target, x.matches[:0])
	return err == nil && slices.ContainsFunc(matches, func(match enforce.Match) bool {
		return match.Class().KeepsOperations() && match.Class().Mode == policyrecord.Enforce
	})
}
