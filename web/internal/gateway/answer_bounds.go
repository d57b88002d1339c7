package gateway

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/pressure"
)

var errAnswerCut = errors.New("the answer broke one of its class's bounds")

// timing is a handler's context, which ends at deadline or when wait expires, unless stop comes first.
type timing struct {
	ctx context.Context
	// deadline is zero, and wait nil, where there is none.
	deadline time.Time
	wait     *answerWait
	stop     func()
}

// timesHandler says whether the wait for an answer is ours to bound, and not a forwarder's.
func (x *exchange) timesHandler() bool { return x.service != nil && x.ticket.TimeoutStated }

// boundDuration returns the request to hand on, whose context ends when its class's time is up.
func (x *exchange) boundDuration() *http.Request {
	if x.ticket.Duration == nil && !x.timesHandler() {
		return x.request
	}
	ctx, cancel := context.WithCancelCause(x.request.Context())
	// Whichever comes first of the time and the handler's end shuts the other out, since the
	// connection is not ours to touch afterwards.
	var once sync.Once
	cut := func() {
		once.Do(func() {
			if cancel(errAnswerCut); x.request.ContentLength != 0 {
				x.limitReading(time.Now())
			}
		})
	}
	clock, stopTimer := x.gateway.clock, func() bool { return false }
	x.timed = &timing{ctx: ctx, stop: func() { once.Do(func() { stopTimer() }) }}
	if most := x.ticket.Duration; most != nil {
		x.timed.deadline = clock.Now().Add(*most)
		stopTimer = clock.AfterFunc(*most, cut).Stop
	}
	if x.timesHandler() {
		x.timed.wait = newAnswerWait(clock, x.ticket.Timeout, cut)
	}
	timed := x.request.WithContext(ctx)
	if timed.ContentLength != 0 {
		timed.Body = timedBody{timed.Body, x}
	}
	return timed
}

// timedBody ends an upload that outlasts its class's time.
type timedBody struct {
	io.ReadCloser
	exchange *exchange
}

func (b timedBody) Read(into []byte) (int, error) {
	if b.exchange.outOfTime() {
		return 0, errAnswerCut
	}
	wait := b.exchange.timed.wait
	wait.pause()
	defer wait.restart()
	return b.exchange.noteEnd(b.ReadCloser.Read(into))
}

func (x *exchange) outOfTime() bool {
	t := x.timed
	return t != nil && (t.wait.hasExpired() || !t.deadline.IsZero() && !x.gateway.clock.Now().Before(t.deadline))
}

// endWait notes that the handler has begun its answer, or returned.
func (x *exchange) endWait() {
	if x.timed != nil {
		x.timed.wait.end()
	}
}

// replaceIfOver sends a refusal in place of an answer that comes too late, or whose stated length
// is over its bound.
func (x *exchange) replaceIfOver(status int) {
	x.endWait()
	switch {
	case x.outOfTime():
		x.report(pressure.Failed)
		x.endedIn(enforce.UpstreamTimeout)
	case x.statesTooMuch(status):
		x.endedIn(enforce.ResponseTooLarge)
	default:
		return
	}
	maps.DeleteFunc(x.Header(), func(name string, _ []string) bool { // The caller still learns what it pays for.
		return !x.mayBeCharged || name != operationHeader && name != costHeader && name != budgetHeader
	})
	maps.Copy(x.Header(), x.outer)
	x.timeAnswer()
	x.refuse()
	x.replaced = true
}

func (x *exchange) statesTooMuch(status int) bool {
	most := x.ticket.ResponseBytes
	if most == nil || x.request.Method == http.MethodHead || status == http.StatusNotModified {
		return false
	}
	length, err := strconv.ParseInt(first(x.Header(), "Content-Length"), 10, 64)
	return err == nil && length > *most
}

// checkWrite fails a write that would take the answer past a bound. The handler then breaks the
// answer off, so that the caller cannot take a part of it for the whole.
func (x *exchange) checkWrite(length int) error {
	x.sentBytes += int64(length)
	if most := x.ticket.ResponseBytes; !x.replaced && most != nil && x.sentBytes > *most && x.decision.Reason != enforce.ResponseTooLarge {
		x.endedIn(enforce.ResponseTooLarge)
	}
	if x.decision.Reason == enforce.ResponseTooLarge || x.outOfTime() {
		x.cut = true
		return errAnswerCut
	}
	return nil
}

// handOn runs the next handler within the bounds on its answer.
func (x *exchange) handOn(next http.Handler) {
	if x.ticket.Duration != nil || x.ticket.ResponseBytes != nil || x.timesHandler() {
		x.keepOuter()
	}
	defer func() {
		if x.endWait(); x.timed != nil {
			if x.timed.stop(); x.outOfTime() && x.decision.Reason == enforce.Admitted {
				x.endedIn(enforce.UpstreamTimeout)
			}
		}
		// The handler aborts when its body is turned away, but the caller has a whole refusal already.
		if x.replaced {
			if cause := recover(); cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // It is a panic's value.
				panic(cause)
			}
		}
	}()
	x.watch()
	next.ServeHTTP(x, x.boundDuration())
}
