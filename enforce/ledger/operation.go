package ledger

import (
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// State is where an operation stands.
type State string

// The states. Reserved and Uncertain hold money; Settled and Released are final.
const (
	Reserved  State = "reserved"
	Settled   State = "settled"
	Released  State = "released"
	Uncertain State = "uncertain"
)

// Cause says why an operation is in its state. It names the message "operation.cause.<cause>".
type Cause string

// The causes of a settlement: where its cost came from.
const (
	CostInHeader  Cause = "header"
	CostInTrailer Cause = "trailer"
	CostInBody    Cause = "body"
	CostFromUsage Cause = "usage"
	// CostAsReserved is for a success that reported no cost.
	CostAsReserved Cause = "as_reserved"
)

// The causes of a release.
const (
	// Unsent is the one release after which the operation's id may be used again.
	Unsent           Cause = "unsent"
	ReleasedByStatus Cause = "status"
)

// The causes of uncertainty.
const (
	TimedOut         Cause = "timeout"
	ConnectionBroken Cause = "broken"
	AmbiguousStatus  Cause = "ambiguous_status"
	NoUsage          Cause = "no_usage"
	UnreadableCost   Cause = "unreadable_cost"
	Crashed          Cause = "crash"
	// Unreported is for an operation that was WithWorker past its deadline.
	Unreported Cause = "unreported"
)

// The other causes.
const (
	// Pending keeps an operation Reserved until the application settles it.
	Pending Cause = "pending"
	// WithWorker is Pending that lasts only until the Deadline, for work that the gateway does not see.
	WithWorker Cause = "worker"
	// ByHand, ByStatusURL and ByStatement settle or release an operation that was left open.
	ByHand      Cause = "by_hand"
	ByStatusURL Cause = "status_url"
	ByStatement Cause = "statement"
	// ByApplication is for reserved work that an API token ended, which is routine and not audited.
	ByApplication Cause = "application"
)

// Request asks for an operation to be reserved.
type Request struct {
	// Tenant is empty for a caller who proved none, who is never given a stored answer.
	Tenant, User string
	// Holder, unless empty, tells apart callers who have the same Tenant and User.
	Holder string
	// BillingDay is the tenant's, and zero for calendar months.
	BillingDay uint8
	Plan       string
	// Key is the Idempotency-Key, and the operation's id. If it is empty the ledger makes an id.
	Key         string
	Fingerprint [16]byte

	Class, Model  string
	PolicyVersion uint64
	// Paid is false for a class that keeps operations only for their idempotency.
	Paid     bool
	Estimate policyrecord.Money
	// Billing is BillNone for a request that is no unit on any invoice.
	Billing policyrecord.Billing
	// The budgets are nil where there is none. What is held and spent is counted all the same.
	TenantBudget, ClassBudget, DeploymentBudget *policyrecord.Budget
	// Deadline is when the gateway will have concluded the operation, unless it has died.
	Deadline time.Time
}

// Verdict is the ledger's answer to a Request.
type Verdict uint8

// The verdicts. Only Granted lets the request be dispatched.
const (
	Granted Verdict = iota + 1
	// Replay is for an operation that has ended, whose answer is kept and may go to this caller.
	Replay
	OverTenantBudget
	OverClassBudget
	OverDeploymentBudget
	KeyReused
	StillRunning
	StillUncertain
	// Completed is for an operation that has ended, whose answer is gone or is not this caller's.
	Completed
)

// Standing is a budget in its current period.
type Standing struct {
	// Budget is nil if there is none.
	Budget      *policyrecord.Budget
	Held, Spent policyrecord.Money
	ResetsAt    time.Time
}

// Remaining is what may still be reserved, and never below zero. It needs a Budget.
func (s Standing) Remaining() policyrecord.Money { return max(0, s.Budget.Amount-s.Held-s.Spent) }

// Answer is what the upstream said, as it is kept for a retry.
type Answer struct {
	Status int
	Header map[string][]string
	Body   []byte
}

// MaxAnswerBytes bounds the body of an Answer. A longer one is not kept.
const MaxAnswerBytes = 1 << 20

// Outcome is what the gateway saw become of a reservation.
type Outcome struct {
	// State is Reserved only with the cause Pending or WithWorker.
	State State
	Cause Cause
	// Cost counts only if the State is Settled.
	Cost policyrecord.Money
	// Status is the upstream's; zero if it gave none.
	Status int
	// Counts says that the request is a unit by its class's billing already. One that is left
	// open without counting does so if it is settled later.
	Counts bool
	// RequestID is the gateway's id for the request, and Reference the provider's, if it gave one.
	RequestID, Reference string
	// Answer is nil if there is none to keep.
	Answer *Answer
}

// Reservation is the result of Reserve. A Granted one is concluded exactly once.
type Reservation struct {
	Verdict Verdict
	// ID is the operation's. It is empty for a request with no key that was refused.
	ID string
	// Standing is the tenant's budget after this request.
	Standing Standing
	// Over is the budget that the estimate did not fit, if one did not.
	Over Standing
	// Answer and Cost are set for a Replay.
	Answer *Answer
	Cost   policyrecord.Money
	// Pending says that the replayed operation has no Cost yet, since its work finishes later.
	Pending bool

	claim claim
}

// Operation is one reserved request, and what became of it.
type Operation struct {
	Tenant, ID, User string
	Class, Model     string
	Plan             string
	BillingDay       uint8
	State            State
	// Cause is empty while the gateway is still at work on it.
	Cause Cause
	Paid  bool
	// Estimate is what was reserved, and Cost what a Settled operation was charged.
	Estimate, Cost policyrecord.Money
	// Overrun says that the Cost is above the Estimate.
	Overrun bool
	// Corrected says that the Cost was changed after the operation had ended.
	Corrected bool
	// Disputed says that it was resolved while it ran, at a Cost that is not its answer's AnswerCost.
	// A correction ends that.
	Disputed   bool
	AnswerCost policyrecord.Money
	// Holder is the Request's.
	Holder string
	// Counted says that it is a unit on an invoice.
	Counted bool
	Billing policyrecord.Billing
	// Status is the upstream's; zero if it gave none.
	Status int
	// EndedAt is zero until the State is final.
	ReservedAt, EndedAt  time.Time
	RequestID, Reference string
	PolicyVersion        uint64
	Currency             string
	// By and Note are those of the last resolution or correction; zero if there was none.
	By   records.Actor
	Note string
	// AnswerKept says that a retry would be given the stored answer.
	AnswerKept bool
}

// Open reports whether the operation may still be settled or released.
func (o Operation) Open() bool { return o.State == Reserved || o.State == Uncertain }

// MaxKeyBytes is the length of the longest key.
const MaxKeyBytes = 260

// ValidKey reports whether key is 1 to MaxKeyBytes bytes of printable ASCII.
func ValidKey(key string) bool {
	return key != "" && len(key) <= MaxKeyBytes && !strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' })
}
