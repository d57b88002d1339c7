package client

import (
	"cmp"
	"context"
	"net/http"
	"time"
)

// Transport is an http.RoundTripper for an API behind Falaj. The zero value is ready, and safe for
// concurrent use. Share one, since it paces only the calls that it sees, and do not change or copy
// it after its first call.
//
// A request is a write unless its method is GET, HEAD, OPTIONS or TRACE and it has no
// Idempotency-Key. A write without a key is given a random one. A request with a body but no GetBody
// is sent only once.
type Transport struct {
	// Base sends each attempt, and must not retry. Nil means http.DefaultTransport.
	Base http.RoundTripper
	// Deadline bounds a call, queueing and all attempts included, until its answer begins. Zero means
	// two minutes. The request's context may set an earlier one.
	Deadline time.Duration
	// Attempts is the most times that a request is sent. Zero means 3.
	Attempts int
	// MaxQueue is the most calls that may wait for one credential's limits. One more fails at once.
	// Zero means 10,000.
	MaxQueue int
	// Repeatable, if set, picks the writes that you know to be harmless to send twice, such as a
	// search by POST, or one that the API itself runs once for a key. They are retried as reads are.
	Repeatable func(*http.Request) bool

	// random replaces rand.Float64 in tests.
	random func() float64
	pacer  pacer
}

// RoundTrip returns the first answer that is not worth retrying, whatever its status. Every error
// is an [*Error].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	allowed := cmp.Or(t.Deadline, 2*time.Minute)
	deadline := time.Now().Add(allowed)
	if callers, has := request.Context().Deadline(); has && callers.Before(deadline) {
		deadline = callers
	}
	// A context with the deadline would cut the answer's body too.
	ctx, cancel := context.WithCancelCause(request.Context())
	expiry := time.AfterFunc(allowed, func() { cancel(context.DeadlineExceeded) })
	defer expiry.Stop()

	c := newCall(ctx, t, request, deadline)
	response := c.run()
	if response == nil {
		cancel(nil)
		if !c.bodyTaken && request.Body != nil {
			request.Body.Close()
		}
		return nil, c.failure()
	}
	response.Request = request
	afterBody(response, func() { cancel(nil) })
	return response, nil
}

// CloseIdleConnections is what http.Client's method of that name calls.
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.Base}).CloseIdleConnections()
}

func (t *Transport) base() http.RoundTripper {
	if t.Base == nil {
		return http.DefaultTransport
	}
	return t.Base
}
