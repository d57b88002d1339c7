package forward

import (
	"net/http"
	"net/url"
	"time"
)

// Exchange is the ResponseWriter that a Forwarder must be given. It also needs
// an Unwrap method, so that http.ResponseController can flush, hijack and set
// deadlines.
//
// WriteHeader may be called with several interim (1xx) statuses before the
// final one. For an upgrade it is called with 101, and then the connection is
// hijacked.
type Exchange interface {
	http.ResponseWriter

	// Upstream is the http or https server to ask, with an optional base path.
	// Connections are pooled by scheme and host.
	Upstream() *url.URL

	// Timeout is how long the upstream has to begin its final answer, counted
	// from the last progress of the upload.
	Timeout() time.Duration

	// Once says that the upstream must never process the request twice, whatever its method.
	Once() bool

	// Fail is called, once and instead of WriteHeader, when there is no answer
	// to relay. It writes the caller's response.
	Fail(*Failure)
}

// Kind says why a request has no answer.
type Kind uint8

// The kinds of Failure, with the status that suits each.
const (
	// Unreachable means that no connection could be made (502).
	Unreachable Kind = iota + 1
	// Broken means that the upstream hung up, or did not speak HTTP (502).
	Broken
	// TimedOut means that the upstream did not answer within Timeout (504).
	TimedOut
	// BodyFailed means that reading the caller's body failed or stalled (400).
	// The Failure wraps the reader's error, such as an *http.MaxBytesError.
	BodyFailed
	// CallerGone means that the caller left before its request was complete.
	// It may have closed only its sending half, so an answer is still due (400).
	CallerGone
	// Unforwardable means that the request is a CONNECT, or has a target or
	// header that HTTP/1.1 cannot carry (400).
	Unforwardable
)

// String returns a stable name, fit for a log or a metric's label.
func (k Kind) String() string {
	switch k {
	case Unreachable:
		return "unreachable"
	case Broken:
		return "broken"
	case TimedOut:
		return "timed_out"
	case BodyFailed:
		return "body_failed"
	case CallerGone:
		return "caller_gone"
	case Unforwardable:
		return "unforwardable"
	}
	return "unknown"
}

// Failure describes a request that has no answer to relay.
type Failure struct {
	Kind Kind
	// Sent is false only when no byte of the request can have reached the upstream.
	Sent bool
	// Err is the cause, for the operator. It may name the upstream's address.
	Err error
}

// Error returns the kind and the cause.
func (f *Failure) Error() string { return f.Kind.String() + ": " + f.Err.Error() }

// Unwrap returns the cause.
func (f *Failure) Unwrap() error { return f.Err }
