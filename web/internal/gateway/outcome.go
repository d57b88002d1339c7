package gateway

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/cost"
	"github.com/falaj-gateway/falaj/web/internal/forward"
)

// pending is the Falaj-Cost of work that finishes later.
const pending = "pending"

var errAnswerBroke = errors.New("the answer broke off")

// take removes a header and returns its value. Values that disagree come back joined, and so
// read as no amount.
func take(header http.Header, name string) string {
	values := header[name]
	delete(header, name)
	return strings.TrimSpace(strings.Join(slices.Compact(values), ","))
}

// outcome says what became of the operation, now that its handler has ended.
func (o *operation) outcome(whole bool) (outcome ledger.Outcome) {
	header := o.Header()
	trailer := func(name string) string { return cmp.Or(take(header, http.TrailerPrefix+name), take(header, name)) }
	stated, source := o.stated, ledger.CostInHeader
	if late := trailer(costHeader); late != "" && (stated == "" || strings.EqualFold(stated, pending)) {
		stated, source = late, ledger.CostInTrailer
	}
	stated = cmp.Or(o.reportedCost(), stated)
	var read cost.Result
	if o.reader != nil {
		read = o.reader.Result(whole)
	}

	switch {
	case o.upstreamStatus != 0:
		outcome = o.judge(stated, source, read, whole)
	case o.failure != nil && !o.failure.Sent:
		outcome = ledger.Outcome{State: ledger.Released, Cause: ledger.Unsent}
	case o.failure != nil && o.failure.Kind == forward.TimedOut:
		outcome = ledger.Outcome{State: ledger.Uncertain, Cause: ledger.TimedOut}
	default:
		outcome = ledger.Outcome{State: ledger.Uncertain, Cause: ledger.ConnectionBroken}
	}
	outcome.Status, outcome.RequestID = o.upstreamStatus, o.id
	outcome.Reference = cmp.Or(o.reference, trailer(referenceHeader), read.Reference)
	outcome.Counts = outcome.Cause != ledger.Unsent && o.ticket.Billing.Counts(o.upstreamStatus, outcome.State == ledger.Settled)
	if whole && o.failure == nil && o.stores() && !o.tooLong && outcome.State != ledger.Uncertain {
		outcome.Answer = &o.kept
	}
	return outcome
}

// judge decides on an answer that has begun. Money is let go only on the upstream's own word.
func (o *operation) judge(stated string, source ledger.Cause, read cost.Result, whole bool) ledger.Outcome {
	settled := func(cause ledger.Cause, amount policyrecord.Money) ledger.Outcome {
		return ledger.Outcome{State: ledger.Settled, Cause: cause, Cost: amount}
	}
	uncertain := func(cause ledger.Cause) ledger.Outcome { return ledger.Outcome{State: ledger.Uncertain, Cause: cause} }
	switch status := o.upstreamStatus; {
	case o.spend == nil: // With no money at stake, any answer is the outcome.
		return settled(ledger.CostAsReserved, 0)
	case strings.EqualFold(stated, pending):
		return ledger.Outcome{State: ledger.Reserved, Cause: ledger.Pending}
	case stated != "":
		if amount, err := policyrecord.ParseMoney(stated); err == nil {
			return settled(source, amount)
		}
		return uncertain(ledger.UnreadableCost)
	case read.Found && read.FromUsage:
		return settled(ledger.CostFromUsage, read.Cost)
	case read.Found:
		return settled(ledger.CostInBody, read.Cost)
	case o.spend.Releases(status):
		return ledger.Outcome{State: ledger.Released, Cause: ledger.ReleasedByStatus}
	case status >= http.StatusMultipleChoices:
		return uncertain(ledger.AmbiguousStatus)
	case read.Missing:
		return uncertain(ledger.NoUsage)
	case !whole:
		return uncertain(ledger.ConnectionBroken)
	case read.Unreadable:
		return uncertain(ledger.UnreadableCost)
	}
	return settled(ledger.CostAsReserved, o.finding.Estimate)
}

// describe adds what every answer to an operation carries.
func (o *operation) describe(header http.Header, standing ledger.Standing, uncertain bool) {
	delete(header, replayedHeader)
	o.set(header, operationHeader, o.publicID())
	o.tellRemaining(header, standing)
	if uncertain { // The SDKs of model providers would send it again, as a new operation.
		o.set(header, shouldRetryHeader, "false")
	}
}

// publicID is the id as the caller knows it.
func (o *operation) publicID() string {
	if o.asked.Caller.Test {
		return strings.TrimPrefix(o.reservation.ID, testPrefix)
	}
	return o.reservation.ID
}

func (o *operation) discloses() bool { return o.spend != nil && o.spend.Disclose }

// tellCost writes a header or, with http.TrailerPrefix as the part, a trailer.
func (o *operation) tellCost(header http.Header, part string, amount policyrecord.Money) {
	if o.discloses() {
		o.set(header, part+costHeader, amount.Text(o.asked.Version.Policy.Deployment.Decimals()))
	}
}

func (o *operation) tellPending(header http.Header, part string) {
	if o.discloses() {
		o.set(header, part+costHeader, pending)
	}
}

func (o *operation) tellRemaining(header http.Header, standing ledger.Standing) {
	if delete(header, budgetHeader); o.spend != nil && !o.asked.Version.HidesCosts && standing.Budget != nil {
		o.set(header, budgetHeader, standing.Remaining().Text(o.asked.Version.Policy.Deployment.Decimals()))
	}
}
