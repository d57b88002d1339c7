package forward

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// leg carries one attempt at a request, over HTTP/1.1 or HTTP/2.
type leg interface {
	// start sends the headers, and the body unless it is streamed.
	start(*trip) error
	// next returns the next answer, interim or final. Reading its body calls
	// trip.beforeWait whenever that might block.
	next() (*http.Response, error)
	// fate says what became of the request, given the error of start or next.
	fate(error) fate

	// sendBody streams a piece of the body, and endBody the last piece.
	sendBody([]byte) error
	endBody(last []byte, trailer http.Header) error
	// breakBody shows the upstream that the body will never be complete.
	breakBody()
	// stopBody makes a blocked sendBody or endBody return.
	stopBody()

	// abort makes every blocked call return. Any goroutine may call it.
	abort()
	// release ends the attempt. whole says that both messages were complete.
	release(whole bool)
}

// fate is what is known of a request that got no answer.
type fate uint8

const (
	perhapsProcessed fate = iota
	closedOnReuse         // perhaps processed: a reused connection closed without a byte of answer
	turnedAway            // sent, but the upstream promises that it was not processed
	unsent
)

var (
	errStale          = errors.New("the idle connection was no longer usable")
	errTooManyInterim = fmt.Errorf("the upstream sent more than %d interim answers", maxInterim)
	errUnaskedSwitch  = errors.New("the upstream switched to a protocol that was not offered to it")

	longAgo = time.Unix(1, 0) // a deadline that interrupts at once
)

// trip is the state of one request, from ServeHTTP's start to its return.
type trip struct {
	forwarder *Forwarder
	caller    Exchange
	control   http.ResponseController
	in        *http.Request
	out       request
	upload    upload
	timeout   time.Duration
	alarms    *alarms

	// Only the handler's goroutine uses these.
	sent      bool
	unflushed bool
	bounded   bool        // nothing has been waited for since the last boundWrite
	whole     bool        // the answer was read to its end
	unwatch   func() bool // stops watching for the caller's hang-up

	// voice is held to write an interim answer, which the upload does too.
	voice sync.Mutex

	mu        sync.Mutex
	leg       leg      // written only by the handler's goroutine
	cause     *Failure // the first reason to give up
	concluded bool     // the wait for an answer is over; written under voice too
}

// pooledFields keeps a request with very many headers from leaving its memory in trips.
const pooledFields = 256

var trips = sync.Pool{New: func() any {
	t := &trip{alarms: new(alarms)}
	t.alarms.answer.ring = t.answerOverdue
	t.alarms.upload.ring = t.uploadStalled
	t.alarms.download.ring = t.downloadStalled
	return t
}}

func newTrip(f *Forwarder, x Exchange, r *http.Request) *trip {
	t := trips.Get().(*trip)
	t.forwarder, t.caller, t.in = f, x, r
	t.control, t.timeout = *http.NewResponseController(x), x.Timeout()
	return t
}

var errNoUpstream = errors.New("the policy has no upstream for this class")

// ask sends the request and waits for the headers of the final answer.
func (t *trip) ask() (*http.Response, *Failure) {
	if t.caller.Upstream().Host == "" {
		return nil, &Failure{Kind: Unreachable, Err: errNoUpstream}
	}
	err := t.out.prepare(t.in, t.caller.Upstream())
	t.upload.complete.Store(t.out.length == 0)
	if err != nil {
		return nil, &Failure{Kind: Unforwardable, Err: err}
	}
	if err := t.readSmallBody(); err != nil {
		return nil, &Failure{Kind: BodyFailed, Err: err}
	}
	t.alarms.answer.set(t.timeout)

	need := need{origin: t.out.origin, http1: t.out.upgrade != "", recent: !t.mayResend()}
	for attempts := 0; ; {
		leg, err := t.forwarder.pool.get(need, t.timeout)
		if err != nil {
			return nil, &Failure{Kind: Unreachable, Err: err}
		}
		res, err := t.attempt(leg)
		if err == nil {
			t.sent = true
			return res, nil
		}
		if !errors.Is(err, errStale) {
			attempts++
		}
		fate := leg.fate(err)
		t.sent = t.sent || fate != unsent
		again := fate == unsent || fate == turnedAway || fate == closedOnReuse && t.mayResend()
		if !again || attempts == maxAttempts || t.upload.done != nil || t.failure() != nil {
			return nil, &Failure{Kind: Broken, Err: err}
		}
		// A new connection cannot be closedOnReuse, so there is one resend at most.
		need.fresh = need.fresh || fate == closedOnReuse
		_ = t.swapLeg(nil) // the next attempt looks for a reason to give up
		leg.release(false)
	}
}

// mayResend is the only place that allows a request to be processed twice. It
// applies when a reused connection closes without a byte of answer.
func (t *trip) mayResend() bool {
	switch t.in.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		return t.out.length == 0 && !t.out.keyed && !t.caller.Once()
	}
	return false
}

func (t *trip) attempt(leg leg) (*http.Response, error) {
	if cause := t.swapLeg(leg); cause != nil {
		return nil, cause.Err
	}
	if err := leg.start(t); err != nil {
		return nil, err
	}
	if t.out.streamed {
		t.startUpload(leg)
	}
	for interim := 0; ; interim++ {
		res, err := leg.next()
		switch {
		case err != nil:
			return nil, err
		case res.StatusCode < 100 || res.StatusCode > 999:
			return nil, fmt.Errorf("the upstream answered with status %d", res.StatusCode)
		case res.StatusCode == http.StatusSwitchingProtocols && !t.out.offered(res.Header.Get("Upgrade")):
			return nil, errUnaskedSwitch
		case res.StatusCode == http.StatusSwitchingProtocols || res.StatusCode >= 200:
			return res, nil
		case interim == maxInterim:
			return nil, errTooManyInterim
		case res.StatusCode == http.StatusContinue:
			t.upload.proceed()
		default:
			t.inform(res.StatusCode, res.Header)
		}
	}
}

// conclude ends the wait for an answer, and returns the reason if the trip was
// given up meanwhile. From here on only the handler's goroutine writes to the caller.
func (t *trip) conclude() *Failure {
	t.voice.Lock()
	t.mu.Lock()
	t.concluded = true
	cause := t.cause
	t.mu.Unlock()
	t.voice.Unlock()

	if !t.upload.complete.Load() && t.in.ProtoMajor == 1 {
		closeAfterAnswer(t.caller)
	}
	return cause
}

// swapLeg changes what an abort interrupts, and returns the reason if the trip
// has already been given up.
func (t *trip) swapLeg(leg leg) *Failure {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.leg = leg
	return t.cause
}

func (t *trip) failure() *Failure {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cause
}

// abort gives the trip up and cuts off the upstream.
func (t *trip) abort(kind Kind, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.abortLocked(kind, err)
}

func (t *trip) abortLocked(kind Kind, err error) {
	t.blameLocked(kind, err)
	if t.leg != nil {
		t.leg.abort()
	}
}

func (t *trip) blameLocked(kind Kind, err error) {
	if t.cause == nil {
		t.cause = &Failure{Kind: kind, Err: err}
	}
}

func (t *trip) answerOverdue() {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Time spent waiting for the caller's body is not the upstream's; the read
	// sets the alarm again when it returns.
	if !t.concluded && !t.upload.reading.Load() {
		t.abortLocked(TimedOut, fmt.Errorf("the upstream did not answer within %v", t.timeout))
	}
}

// finish lets go of everything, however the trip ended.
func (t *trip) finish() {
	unwatched := t.unwatch == nil || t.unwatch()
	leg := t.leg
	whole := t.swapLeg(nil) == nil && t.whole
	whole = t.stopUpload(leg) && whole
	if leg != nil {
		leg.release(whole)
	}
	t.alarms.stop()
	if t.in.ProtoMajor == 1 && !t.bounded {
		t.boundWrite() // net/http writes the last few kilobytes after the handler returns
	}
	if unwatched && cap(t.out.fields) <= pooledFields {
		clear(t.out.fields)
		*t = trip{alarms: t.alarms, out: request{fields: t.out.fields[:0]}}
		trips.Put(t)
	}
}
