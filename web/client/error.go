package client

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Outcome is what is known of a call that ended without its answer.
type Outcome string

const (
	// Failed is a write that did not run, or a read. It is safe to call again.
	Failed Outcome = "failed"
	// Pending is a write that may have run, and that its key protects. Call again later with
	// OperationID as the Idempotency-Key.
	Pending Outcome = "pending"
	// Completed is a write that has run, and whose answer is no longer kept.
	Completed Outcome = "completed"
	// Unknown is a write that may have run, and that nothing is known to protect. Calling again may
	// run it twice.
	Unknown Outcome = "unknown"
)

// Error is how a [Transport] gives up. http.Client wraps it, so find it with errors.As.
type Error struct {
	Outcome Outcome
	// Code is the gateway's last code, such as "quota_exhausted", or empty. A call that the local
	// queue turned away has "rate_limited" or "queue_full".
	Code string
	// OperationID is a write's Idempotency-Key.
	OperationID string
	// RetryAfter is how long to wait before calling again; zero if nothing says.
	RetryAfter time.Duration
	// Attempts counts the times that the request was sent, and the questions about it that failed.
	Attempts int
	// Response is the last attempt's answer, or nil. Its body is in memory, cut at 64 KiB.
	Response *http.Response
	// Err is the network's or the context's error, or nil.
	Err error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("falaj: outcome %s, attempts %d", e.Outcome, e.Attempts)
	if e.OperationID != "" {
		text += ", operation " + e.OperationID
	}
	if e.Response != nil {
		text += fmt.Sprint(", status ", e.Response.StatusCode)
	}
	if e.Code != "" {
		text += ", " + e.Code
	}
	if e.RetryAfter > 0 {
		text += fmt.Sprint(", retry after ", e.RetryAfter.Round(time.Millisecond))
	}
	if e.Err != nil {
		text += ": " + e.Err.Error()
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

// Timeout says whether time ran out, which url.Error asks of the error that it wraps.
func (e *Error) Timeout() bool {
	var cause interface{ Timeout() bool }
	return errors.As(e.Err, &cause) && cause.Timeout()
}
