package gateway

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/crowd"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// exchange is one request on its way through, and the ResponseWriter that the next handler gets.
// It is allocated for each request, so it has only what may be used after the request has ended.
type exchange struct {
	http.ResponseWriter
	*scratch
	gateway *Gateway
	request *http.Request
	// service is nil unless the next handler is that of a service which embeds the gateway.
	service *embedded
	// timed is nil unless the request's class bounds its duration or, in a service, its wait.
	timed *timing
	// bodyEnded is set once the caller's body has been read to its end.
	bodyEnded atomic.Bool
	// values backs the header values that we set, which would otherwise be an allocation each.
	valuesUsed int32
	values     [13]string
}

// passage is how far a request has come. It starts from zero for each.
type passage struct {
	origin  identity.Origin
	arrived time.Time
	id      string
	// series is nil unless the request was admitted.
	series *classSeries
	// handedOn is zero unless the request went to an upstream whose health is watched.
	handedOn time.Time
	// key is the id of the operation that the caller names, if its class makes something of one.
	// badKey is set if it could not be read.
	key    string
	badKey bool
	// status is that of the next handler's answer, and unsent is set if it sent nothing on.
	status int
	unsent bool
	// answered is set once the final status has been chosen.
	answered bool
	// headOnly is set for a request that a proxy asks about, and cut once a write has been turned away.
	headOnly, cut bool
	// outer is what a service's own middleware had put in the answer's header, if that may matter.
	outer http.Header
	// sentBytes is the length of the answer's body so far, and replaced is set if a refusal took
	// the answer's place.
	sentBytes int64
	replaced  bool
	// mayBeCharged is set for an operation that was handed on, unless it has been released.
	mayBeCharged bool
	// roomBytes is what its answer has taken of the gateway's room for answers.
	roomBytes int64
	place     crowd.Place
	// releaseBody frees the body that inspection holds, if any.
	releaseBody func()
}

var _ forward.Exchange = (*exchange)(nil)

// room returns a slice for header values.
func (x *exchange) room(count int32) []string {
	from, to := x.valuesUsed, x.valuesUsed+count
	if int(to) > len(x.values) {
		return make([]string, count)
	}
	x.valuesUsed = to
	return x.values[from:to:to]
}

// set is http.Header.Set for a name already in canonical form.
func (x *exchange) set(header http.Header, name, value string) {
	values := x.room(1)
	values[0], header[name] = value, values
}

func first(header http.Header, name string) string {
	if values := header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func (x *exchange) finish() {
	x.ticket.Finish()
	x.place.Leave()
	x.freeRoom()
	if x.releaseBody != nil {
		x.releaseBody()
	}
	if !x.answered { // The handler panicked.
		x.report(pressure.Failed)
		x.timeAnswer()
	}
	x.proof, x.passage = identity.Proof{}, passage{}
	x.gateway.scratch.Put(x.scratch)
	x.scratch = nil
}

// pass hands on a request that is no operation, and counts it if its class bills it.
func (x *exchange) pass(next http.Handler) {
	defer func() {
		if x.ticket.Billing == policyrecord.BillNone {
			return
		}
		if !x.unsent && x.ticket.Billing.Counts(x.status, x.decision.Reason == enforce.Admitted) {
			x.gateway.usage.Count(x.arrived, x.asked.Caller.Tenant, x.ticket.BilledClass)
		} else {
			x.ticket.ReturnQuota(x.gateway.clock.Now())
		}
	}()
	if x.handOn(next); !x.answered { // net/http will send a 200 for a handler that wrote nothing.
		x.answer(http.StatusOK)
	}
}

// answer adds our headers to the final answer of the next handler, and records what it was.
func (x *exchange) answer(status int) {
	x.answered, x.status = true, status
	x.endWait()
	x.report(pressure.ResultOf(status))
	header := x.Header()
	delete(header, reasonHeader) // It marks our refusals alone.
	x.set(header, requestIDHeader, x.id)
	if status == http.StatusTooManyRequests {
		x.endedIn(enforce.UpstreamLimited)
	}
	// The upstream's own 429 keeps its own numbers, which are the ones that explain it.
	if status != http.StatusTooManyRequests || !hasRateHeaders(header) {
		x.setRateHeaders(header)
	}
	exposeToScripts(header)
	if header["Set-Cookie"] != nil {
		x.gateway.verifier.Follow(x.gateway.clock.Now(), &x.proof, header)
	}
	x.timeAnswer()
}

// timeAnswer records how long an admitted request took to be answered, well or badly.
func (x *exchange) timeAnswer() {
	took := max(1, x.gateway.clock.Since(x.arrived)-x.decision.Delay)
	if x.series != nil {
		x.series.seconds.Observe(took.Seconds())
	}
	x.gateway.history.Routed(x.arrived, &x.decision, took)
}

// endedIn records that an admitted request did not get its answer after all.
func (x *exchange) endedIn(reason enforce.Reason) {
	d := &x.decision
	d.Reason, d.Cause, d.Wait, d.ResetsAt = reason, nil, 0, time.Time{}
	x.gateway.history.RecordLate(x.arrived, d)
	x.gateway.metrics.failed(d)
}

func (x *exchange) WriteHeader(status int) {
	if !x.answered && status >= http.StatusOK {
		x.replaceIfOver(status)
	}
	if !x.answered && (status >= http.StatusOK || status == http.StatusSwitchingProtocols) {
		x.answer(status)
	}
	if !x.replaced {
		x.ResponseWriter.WriteHeader(status)
	}
}

// answerUnstated is for an answer that begins with no call of WriteHeader.
func (x *exchange) answerUnstated() {
	if !x.answered {
		x.replaceIfOver(http.StatusOK)
	}
	if !x.answered {
		x.answer(http.StatusOK)
	}
}

func (x *exchange) Write(data []byte) (int, error) {
	x.answerUnstated()
	if err := x.checkWrite(len(data)); err != nil {
		return 0, err
	}
	return x.ResponseWriter.Write(data)
}

// FlushError is what http.ResponseController calls to flush.
func (x *exchange) FlushError() error {
	x.answerUnstated()
	return http.NewResponseController(x.ResponseWriter).Flush()
}

// Flush and Hijack serve handlers that look for http.Flusher and http.Hijacker.
func (x *exchange) Flush() { _ = x.FlushError() }

func (x *exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	if !x.answered {
		x.answer(http.StatusSwitchingProtocols)
	}
	connection, buffered, err := http.NewResponseController(x.ResponseWriter).Hijack()
	if err == nil && x.timed != nil {
		context.AfterFunc(x.timed.ctx, func() {
			if x.outOfTime() {
				_ = connection.Close()
			}
		})
	}
	return connection, buffered, err
}

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }
func (x *exchange) Timeout() time.Duration      { return x.ticket.Timeout }
func (x *exchange) Once() bool                  { return false }

// Fail answers for an upstream that did not.
func (x *exchange) Fail(failure *forward.Failure) {
	x.unsent = !failure.Sent
	x.reportFailure(failure)
	switch kind := failure.Kind; {
	case x.outOfTime():
		x.endedIn(enforce.UpstreamTimeout)
	case kind == forward.Unreachable, kind == forward.Broken:
		x.logFailure(failure, "the upstream gave no answer; check that it is running, and that the policy has its address")
		x.endedIn(enforce.UpstreamFailed)
	case kind == forward.TimedOut:
		x.logFailure(failure, "the upstream did not answer in time; find what slows it, or raise the class's bounds.timeout")
		x.endedIn(enforce.UpstreamTimeout)
	default:
		if !failure.Sent { // Once the upstream has seen a byte, it may have done the work.
			x.ticket.Cancel(x.gateway.clock.Now())
			x.decision.Checks = nil
		}
		x.endedIn(enforce.BadRequest)
	}
	x.timeAnswer()
	x.refuse()
}

const failureLogSeconds = 10

func (x *exchange) logFailure(failure *forward.Failure, message string) {
	g, now := x.gateway, x.arrived.Unix()
	if g.draining.Load() && x.request.Context().Err() != nil { // We cut it ourselves.
		return
	}
	if until := g.quietUntil.Load(); now >= until && g.quietUntil.CompareAndSwap(until, now+failureLogSeconds) {
		g.log.Error(message, "upstream", x.Upstream().String(), "class", x.decision.Class, "cause", failure.Err, "request_id", x.id)
	}
}
