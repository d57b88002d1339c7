package delivery

import (
	"math/rand/v2"
	"net/netip"
	"time"
)

// Attempt is one sending of a delivery.
type Attempt struct {
	ID, URL string
	// Secrets each sign the attempt. There are two for a day after a rotation.
	Secrets              []string
	Time                 time.Time
	Subject, ContentType string
	Payload              []byte
	// Allowed are the networks that may be reached although they are not public. It is not to be changed.
	Allowed []netip.Prefix
}

// Cause says why an attempt failed. It is stable, and names the message "webhooks.cause.<cause>".
type Cause string

// The causes.
const (
	// Refused is an answer other than a success, a redirect or Gone.
	Refused    Cause = "refused"
	Redirected Cause = "redirected"
	// Gone disables the destination.
	Gone        Cause = "gone"
	TimedOut    Cause = "timed_out"
	Unresolved  Cause = "unresolved"
	Unreachable Cause = "unreachable"
	Untrusted   Cause = "certificate_invalid"
	NotAllowed  Cause = "address_not_allowed"
	NoMail      Cause = "no_mail_server"
	// CutShort is a slow attempt that was ended to free its slot for another destination.
	CutShort Cause = "cut_short"
)

// Outcome is how an attempt ended.
type Outcome struct {
	// Cause is empty for a success.
	Cause Cause `json:"cause,omitempty"`
	// Status is that of the HTTP or SMTP answer, and zero if there was none.
	Status int `json:"status,omitempty"`
	// Detail is for the deployment's staff, in English.
	Detail string `json:"detail,omitempty"`
	// RetryAfter is how long the destination asked to be left alone.
	RetryAfter time.Duration `json:"-"`
}

// Tried is an attempt that has ended.
type Tried struct {
	Outcome
	At   time.Time     `json:"at"`
	Took time.Duration `json:"took_ns"`
}

const (
	// MaxAttempts is how often a delivery is tried before it has failed.
	MaxAttempts = 10
	// maxPause caps a destination's Retry-After.
	maxPause = time.Hour
)

// backoff is the wait after the given number of failed attempts, give or take a fifth. The waits
// add up to about three days.
func backoff(attempts int) time.Duration {
	waits := [MaxAttempts - 1]time.Duration{
		5 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour,
		10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
	}
	wait := waits[min(attempts, len(waits))-1]
	return wait*4/5 + rand.N(wait*2/5)
}

// pausedUntil is the end of the pause that the attempt's answer asked for, or zero.
func (t Tried) pausedUntil() time.Time {
	if t.Cause == "" || t.RetryAfter <= 0 {
		return time.Time{}
	}
	return t.At.Add(t.Took + min(t.RetryAfter, maxPause))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sooner takes zero for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
