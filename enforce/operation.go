package enforce

import "github.com/falaj-gateway/falaj/policyrecord"

// Operations returns the request's class that keeps operations, and what inspection found for it;
// nil if it is in none. Of several, it is the paid one with the highest estimate.
func (t *Ticket) Operations() (*policyrecord.Class, Finding) {
	if t.operations == nil {
		return nil, Finding{}
	}
	return t.operations, t.found
}

// judgeOperations refuses a request that its class could not make an operation of, and leaves that
// class in the ticket.
func judgeOperations(request *Request, matches []Match, ticket *Ticket, d *Decision) {
	for _, match := range matches {
		class := match.class.Class
		if !class.KeepsOperations() {
			continue
		}
		finding, reason := request.finding(class.Name), Admitted
		switch {
		case class.Spend != nil && request.Caller.Test:
			reason = TestKeyRefused
		case finding.Unpriced:
			reason = ModelNotPriced
		case class.Idempotency != policyrecord.IdempotencyRequired || request.Keyed:
		case class.Mode == policyrecord.Observe:
			d.Observed = IdempotencyKeyRequired
		default:
			reason = IdempotencyKeyRequired
		}
		if reason != Admitted {
			d.Reason = reason
			d.attribute(match)
			return
		}
		if chosen := ticket.operations; chosen == nil || class.Spend != nil && (chosen.Spend == nil || finding.Estimate > ticket.found.Estimate) {
			ticket.operations, ticket.found = class, finding
		}
	}
}
