package enforce

import "github.com/falaj-gateway/falaj/policyrecord"

// Finding is what inspecting a request showed, under the bounds of one class.
type Finding struct {
	Class string
	// Breach has an empty Bound if none was broken.
	Breach policyrecord.Breach
	// Unreadable is set if the request cannot be read one way only, so its work cannot be counted.
	Unreadable bool
	// Crowded is set if there was no room to inspect the request, which is no fault of the caller's.
	Crowded bool
	// Work is the records or complexity that the class weighs by.
	Work int64
	// Field is the keyed hash of the normalised value that the class's field limit meters. All
	// requests without the value have the same one.
	Field uint64

	// Estimate is what to reserve for a paid request, and Model the model that it asks for, if the
	// class prices by model. Unpriced is set if the class has no price for that model.
	Estimate policyrecord.Money
	Model    string
	Unpriced bool
	// AsksUsage is set if a streamed answer to the request must report its tokens.
	AsksUsage bool
	// Fingerprint tells requests under one Idempotency-Key apart; zero for a request with no key.
	Fingerprint [16]byte
}

// finding returns what was found for a class; the zero value if it was not inspected.
func (r *Request) finding(class string) (found Finding) {
	for i := range r.Findings {
		if r.Findings[i].Class == class {
			return r.Findings[i]
		}
	}
	return found
}

// weightIn is the route's weight, times the work in the request if its class weighs by that.
func (r *Request) weightIn(match Match) int64 {
	weigh, bounds := match.class.Weigh, &match.class.Bounds
	if weigh == nil || r.Work != nil {
		return match.Weight
	}
	// Work above an observed bound weighs as the bound does, which is known to fit every burst.
	work := r.finding(match.class.Name).Work
	if weigh.By == policyrecord.BoundRecords {
		work = min(work, bounds.Records.Max)
	} else {
		work = min(work, bounds.GraphQL.Complexity)
	}
	return match.Weight * weigh.Times(work)
}

// judgeFindings refuses a request that broke an enforced bound, or could not be held to one. An
// observed breach is left in the ticket.
func judgeFindings(request *Request, matches []Match, ticket *Ticket, d *Decision) {
	for _, match := range matches {
		finding, enforced := request.finding(match.class.Name), match.class.Mode == policyrecord.Enforce
		reason, cause := BoundsExceeded, Check{Busy: finding.Breach.Seen}
		switch {
		case finding.Breach.Bound == policyrecord.BoundBody:
			reason = BodyTooLarge
		case finding.Breach.Bound != "":
		case finding.Unreadable:
			reason = BadRequest
		case finding.Crowded && enforced:
			reason = CapacityExhausted
		default:
			continue
		}
		if bound := finding.Breach.Bound; bound != "" {
			cause.Limit = request.Version.standIn(standInKey{name: match.class.Name + ".bounds." + string(bound), class: match.class, bound: bound, most: finding.Breach.Max})
		}
		if !enforced {
			d.Observed, ticket.breach = reason, cause
			continue
		}
		if d.Reason = reason; cause.Limit != nil {
			ticket.blame(cause, d)
		}
		d.attribute(match)
		return
	}
}
