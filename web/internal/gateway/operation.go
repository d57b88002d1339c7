package gateway

import (
	"bufio"
	"cmp"
	"context"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/cost"
	"github.com/falaj-gateway/falaj/web/internal/forward"
)

// operation is an exchange that the ledger has granted, and the ResponseWriter that its handler
// gets. To the handler, the caller never leaves. An answer that is not a stream is held until its
// outcome is stored, so that it can carry its cost and a retry finds it.
type operation struct {
	*exchange
	// spend is nil for an operation that is kept only for its idempotency.
	spend       *policyrecord.Spend
	finding     enforce.Finding
	reservation ledger.Reservation

	// upstreamStatus is zero until the answer begins, and stated is its Falaj-Cost header.
	upstreamStatus    int
	stated, reference string
	reader            *cost.Reader
	// kept is the answer so far, while it is held or may be stored.
	kept ledger.Answer
	// tooLong is set once the body has outgrown what is kept, or the room for it.
	tooLong bool
	holding bool
	// streams is set if a flush must reach the caller.
	streams bool
	// undelivered is set once the caller can be sent no more.
	undelivered bool
	failure     *forward.Failure
	// abandon starts the time for which the answer is read with nobody waiting for it.
	abandon func()
}

var _ forward.Exchange = (*operation)(nil)

func (o *operation) deadline() time.Duration {
	if o.spend == nil {
		return unpaidDeadline
	}
	return o.spend.Deadline
}

// dispatch hands the request on, and concludes the operation however that ends.
func (o *operation) dispatch(next http.Handler) {
	o.set(o.request.Header, operationHeader, o.reservation.ID)
	if o.service == nil && (o.key != "" || o.spend.ReadsAnswers()) { // A retry may accept other encodings.
		o.set(o.request.Header, "Accept-Encoding", "identity")
	}
	o.mayBeCharged = true
	o.keepOuter()
	defer o.outliveCaller()()
	o.handOn(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		whole := false
		defer func() {
			// A handler aborts when the answer breaks. If none of it has gone out, the caller is told why.
			if !whole && o.holding {
				if cause := recover(); cause != http.ErrAbortHandler { //nolint:errorlint // It is a panic's value.
					defer panic(cause)
				}
				o.failure = &forward.Failure{Kind: forward.Broken, Sent: true, Err: errAnswerBroke}
			}
			o.end(whole)
		}()
		next.ServeHTTP(o, r)
		whole = true
	}))
	if o.undelivered && !o.replaced {
		panic(http.ErrAbortHandler) // A part of an answer must not pass for the whole.
	}
}

// outliveCaller gives the request a context that ends a deadline after the caller's does.
func (o *operation) outliveCaller() (stop func()) {
	callers := o.request.Context()
	ctx, cancel := context.WithCancel(context.WithoutCancel(callers))
	o.request = o.request.WithContext(ctx)
	clock, deadline := o.gateway.clock, o.deadline()
	o.abandon = sync.OnceFunc(func() {
		timer := clock.AfterFunc(deadline, cancel)
		context.AfterFunc(ctx, func() { timer.Stop() })
	})
	unwatch := context.AfterFunc(callers, o.abandon)
	return func() {
		unwatch()
		cancel()
	}
}

// end stores the outcome, and then gives the caller what it has not had yet.
func (o *operation) end(whole bool) {
	if whole && o.failure == nil && o.upstreamStatus == 0 {
		o.WriteHeader(http.StatusOK)
	}
	outcome := o.outcome(whole)
	now := o.gateway.clock.Now()
	standing := o.gateway.ledger.Conclude(now, &o.reservation, outcome)
	o.gateway.metrics.concluded(o.decision.Class, &outcome, o.finding.Estimate)
	if !outcome.Counts && outcome.State != ledger.Uncertain && outcome.State != ledger.Reserved {
		o.ticket.ReturnQuota(now)
	}

	o.mayBeCharged = outcome.State != ledger.Released
	header, part := o.Header(), http.TrailerPrefix
	if o.failure != nil && !o.answered {
		o.resetHeader()
	}
	if !o.answered {
		part = ""
		o.describe(header, standing, outcome.State == ledger.Uncertain)
	}
	switch outcome.State {
	case ledger.Settled, ledger.Released:
		o.tellCost(header, part, outcome.Cost)
	case ledger.Reserved:
		o.tellPending(header, part)
	}
	switch {
	case o.failure != nil:
		o.exchange.Fail(o.failure)
	case o.holding:
		o.undelivered = o.writeHeld(o.upstreamStatus, o.kept.Body) != nil
	}
}

// Once implements forward.Exchange.
func (o *operation) Once() bool { return true }

// Fail implements forward.Exchange. The caller hears of it once it is stored.
func (o *operation) Fail(failure *forward.Failure) {
	o.failure = failure
	o.reportFailure(failure)
}

func (o *operation) WriteHeader(status int) {
	switch {
	case o.upstreamStatus != 0:
		return
	case status < http.StatusOK && status != http.StatusSwitchingProtocols:
		o.exchange.WriteHeader(status)
		return
	}
	header := o.Header()
	o.upstreamStatus, o.holding = status, true
	o.endWait()
	o.report(pressure.ResultOf(status))
	o.stated, o.reference = cmp.Or(o.reportedCost(), take(header, costHeader)), take(header, referenceHeader)
	if o.spend != nil && o.stated == "" {
		o.reader = cost.NewReader(o.spend, o.finding.Model, o.finding.AsksUsage, o.handlersHeader())
	}
	if o.stores() {
		o.kept.Status, o.kept.Header = status, storedHeaders(o.handlersHeader())
	}
	length, err := strconv.ParseInt(first(header, "Content-Length"), 10, 64)
	o.streams = cost.Streams(header) || err != nil && o.reader == nil
	if length > ledger.MaxAnswerBytes || status == http.StatusSwitchingProtocols {
		o.tooLong = true
		o.stopHolding()
	}
}

// stores says whether anyone could be given the answer again.
func (o *operation) stores() bool { return o.key != "" && o.decision.Tenant != "" }

// storedHeaders leaves out what belongs to one delivery, and cookies, which are credentials.
func storedHeaders(header http.Header) http.Header {
	stored := header.Clone()
	for _, name := range [...]string{"Date", "Trailer", "Set-Cookie"} {
		delete(stored, name)
	}
	return stored
}

func (o *operation) Write(data []byte) (int, error) {
	o.WriteHeader(http.StatusOK)
	if o.reader != nil {
		o.reader.Write(data)
	}
	switch length := len(o.kept.Body) + len(data); {
	case o.tooLong || !o.holding && !o.stores():
	case length > ledger.MaxAnswerBytes || !o.makeRoom(length):
		o.stopHolding()
		o.tooLong, o.kept.Body = true, nil
		o.freeRoom()
	default:
		o.kept.Body = append(o.kept.Body, data...)
	}
	if !o.holding {
		o.deliver(data)
	}
	return len(data), nil
}

// FlushError is what http.ResponseController calls to flush.
func (o *operation) FlushError() error {
	if o.WriteHeader(http.StatusOK); o.streams {
		o.stopHolding()
	}
	if !o.holding && !o.undelivered {
		o.noteDelivery(o.exchange.FlushError())
	}
	return nil
}

// Flush and Hijack serve handlers that look for http.Flusher and http.Hijacker.
func (o *operation) Flush() { _ = o.FlushError() }

func (o *operation) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	if o.holding {
		return nil, nil, http.ErrNotSupported
	}
	if o.upstreamStatus == 0 {
		o.upstreamStatus, o.tooLong = http.StatusSwitchingProtocols, true
	}
	return o.exchange.Hijack()
}

// stopHolding lets an answer begin before its outcome is known.
func (o *operation) stopHolding() {
	if !o.holding {
		return
	}
	header := o.Header()
	// The headers can say only what would hold if the answer ended well, with no later word on its cost.
	likely := o.judge(o.stated, ledger.CostInHeader, cost.Result{}, true)
	o.describe(header, o.reservation.Standing, likely.State == ledger.Uncertain)
	switch {
	case likely.State == ledger.Reserved:
		o.tellPending(header, "")
	case likely.State == ledger.Settled && (o.stated != "" || o.reader == nil && header["Trailer"] == nil):
		o.tellCost(header, "", likely.Cost)
	}
	o.holding = false
	o.exchange.WriteHeader(o.upstreamStatus)
	delete(header, costHeader) // It is ours, and must not pass for the upstream's trailer.
	o.deliver(o.kept.Body)
}

func (o *operation) deliver(data []byte) {
	if len(data) > 0 && !o.undelivered {
		_, err := o.exchange.Write(data)
		o.noteDelivery(err)
	}
}

func (o *operation) noteDelivery(err error) {
	if err != nil {
		o.undelivered = true
		o.abandon()
	}
}
