package gateway

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce"
)

var errAnswerCut = errors.New("the answer broke one of its class's bounds")

// boundDuration returns the request to hand on, whose context ends when its class's time is up.
func (x *exchange) boundDuration() *http.Request {
	if x.ticket.Duration == nil {
		return x.request
	}
	ctx, cancel := context.WithCancelCause(x.request.Context())
	timer := x.gateway.clock.AfterFunc(*x.ticket.Duration, func() { cancel(errAnswerCut) })
	x.timed, x.stopTiming = ctx, func() { timer.Stop() }
	return x.request.WithContext(ctx)
}

func (x *exchange) outOfTime() bool {
	return x.timed != nil && errors.Is(context.Cause(x.timed), errAnswerCut)
}

// replaceIfTooLarge answers 502 in place of an answer whose stated length is over its bound.
func (x *exchange) replaceIfTooLarge(status int) {
	most := x.ticket.ResponseBytes
	if most == nil || x.request.Method == http.MethodHead || status == http.StatusNotModified {
		return
	}
	if length, err := strconv.ParseInt(first(x.Header(), "Content-Length"), 10, 64); err == nil && length > *most {
		clear(x.Header())
		x.endedIn(enforce.ResponseTooLarge)
		x.timeAnswer()
		x.refuse()
		x.replaced = true
	}
}

// checkWrite fails a write that would take the answer past a bound. The handler then breaks the
// answer off, so that the caller cannot take a part of it for the whole.
func (x *exchange) checkWrite(length int) error {
	x.sentBytes += int64(length)
	if most := x.ticket.ResponseBytes; !x.replaced && most != nil && x.sentBytes > *most && x.decision.Reason != enforce.ResponseTooLarge {
		x.endedIn(enforce.ResponseTooLarge)
	}
	if x.decision.Reason == enforce.ResponseTooLarge || x.outOfTime() {
		return errAnswerCut
	}
	return nil
}

// handOn runs the next handler within the bounds on its answer.
func (x *exchange) handOn(next http.Handler) {
	defer func() {
		if x.timed != nil {
			if x.stopTiming(); x.outOfTime() && x.decision.Reason == enforce.Admitted {
				x.endedIn(enforce.UpstreamTimeout)
			}
		}
		// The handler aborts when its body is turned away, but the caller has a whole 502 already.
		if x.replaced {
			if cause := recover(); cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // It is a panic's value.
				panic(cause)
			}
		}
	}()
	next.ServeHTTP(x, x.boundDuration())
}
