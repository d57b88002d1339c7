package enforce

import (
	"net/netip"
	"time"
)

// Reason is the stable code of a refusal. It is translated at the edge.
type Reason string

// The reasons. Admitted is the zero value.
const (
	Admitted             Reason = ""
	RateLimited          Reason = "rate_limited"
	ConcurrencyLimited   Reason = "concurrency_limited"
	CapacityExhausted    Reason = "capacity_exhausted"
	AdmissionUnavailable Reason = "admission_unavailable"
	Unauthenticated      Reason = "unauthenticated"
	TenantMismatch       Reason = "tenant_mismatch"
	TenantSuspended      Reason = "tenant_suspended"
	BadRequest           Reason = "bad_request"
	BodyTooLarge         Reason = "body_too_large"
	BoundsExceeded       Reason = "bounds_exceeded"

	// UpstreamUnavailable refuses a request while its upstream's circuit is open.
	UpstreamUnavailable Reason = "upstream_unavailable"

	// NotEnforceable refuses a HeadOnly request that meets a setting which needs more.
	NotEnforceable Reason = "not_enforceable"

	QuotaExhausted  Reason = "quota_exhausted"
	BudgetExhausted Reason = "budget_exhausted"
	// TestKeyRefused keeps a test key from reaching a paid provider.
	TestKeyRefused Reason = "test_key_refused"
	// ModelNotPriced refuses a request whose cost cannot be estimated.
	ModelNotPriced         Reason = "model_not_priced"
	IdempotencyKeyRequired Reason = "idempotency_key_required"
	IdempotencyKeyReused   Reason = "idempotency_key_reused"
	OperationInProgress    Reason = "operation_in_progress"
	OperationUncertain     Reason = "operation_uncertain"
	OperationCompleted     Reason = "operation_completed"

	// The reasons below arise after admission.
	UpstreamFailed   Reason = "upstream_failed"
	UpstreamTimeout  Reason = "upstream_timeout"
	ResponseTooLarge Reason = "response_too_large"
	// UpstreamLimited records the upstream's own 429, which reaches the caller unchanged.
	UpstreamLimited Reason = "upstream_rate_limited"
)

// Decision is the answer to one request. The response, history, metrics and console all render
// this one value. Its slice and pointers are valid until the request's Ticket is used again.
type Decision struct {
	Reason Reason
	// Observed is set on a request that went through only because of observe mode, to the
	// reason that would have refused it.
	Observed Reason
	// Version is the policy version that decided.
	Version uint64

	Class string
	// Route is the pattern that matched; empty if none did.
	Route  string
	Weight int64

	// Tenant, User and Key are ids, empty for a caller who did not prove them.
	Tenant, User, Key string
	Address           netip.Addr

	// Checks holds every limit that the request met, with its numbers then.
	Checks []Check
	// Cause is the check behind Reason or Observed; nil if no limit is.
	Cause *Check
	// Wait is how long until every rate has room; zero when no honest estimate exists.
	Wait time.Duration
	// ResetsAt is when the period ends, if the cause is a quota or a budget; otherwise zero.
	ResetsAt time.Time
	// Delay is how long a leaky bucket holds an admitted request back.
	Delay time.Duration
	// Fallback is set when the store was down and the class's fallback decided.
	Fallback bool
}

// Check is one limit's part in a decision.
type Check struct {
	Limit *Limit
	// OverRate and OverSlots say which half of the limit had no room.
	OverRate, OverSlots bool
	// Remaining is the units left and Busy the slots held, after the decision. For a bound, Busy is
	// how much was seen before counting stopped.
	Remaining, Busy int64
	// Wait is how long until the rate has room for this request; zero if it has, or never will.
	Wait time.Duration
	// Reset is how long until Remaining next grows; zero when nothing is used.
	Reset time.Duration
}
