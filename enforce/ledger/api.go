package ledger

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// ErrUnavailable is the only error of Reserve.
var ErrUnavailable = errors.New("the ledger's store is unavailable")

// Options are what a Ledger needs.
type Options struct {
	Store, Audit    records.Store
	Clock           clockwork.Clock
	Log             *slog.Logger
	Timeout         time.Duration
	Deployment      func() *policyrecord.Deployment
	Run             string
	Alive           func(run string) bool
	Leads           func() bool
	OnReleased      func(Operation)
	MaxAnswersBytes int64
}

// Ledger keeps operations and budgets.
type Ledger struct{}

// Filter selects operations. Its zero value selects all.
type Filter struct {
	// Tenant is nil for any, and points to "" for callers who proved none.
	Tenant *string
	State  State
	Class  string
	// From and To bound ReservedAt, which is at least From and before To. Zero is no bound.
	From, To time.Time
}

// Resolution says why an operation is settled, released or corrected.
type Resolution struct {
	// Cause is ByHand, which is also what empty means, ByStatusURL or ByStatement.
	Cause Cause
	Note  string
}

// Waiting sums up open operations of one kind.
type Waiting struct {
	Count int64
	Held  policyrecord.Money
	// Oldest is when the oldest was reserved; zero if there is none.
	Oldest time.Time
}

// Backlog is the operations that wait for someone to end them.
type Backlog struct{ Uncertain, Pending Waiting }

// Estimates compares what was reserved with what was charged, over a class's latest settled
// operations that reported a cost.
type Estimates struct {
	Count, Overruns  int
	Estimated, Spent policyrecord.Money
	Cost             Spread[policyrecord.Money]
	// Ratio is of cost to estimate, among operations whose estimate was not zero.
	Ratio Spread[float64]
	// Since is when the oldest of them was reserved.
	Since time.Time
}

// Spread is how a number varies.
type Spread[T any] struct{ Median, P95, Max T }

func Open(ctx context.Context, options Options) (*Ledger, error) { return &Ledger{}, nil }
func (l *Ledger) Close(ctx context.Context) error                { return nil }
func (l *Ledger) Reserve(ctx context.Context, now time.Time, request *Request) (Reservation, error) {
	return Reservation{}, ErrUnavailable
}
func (l *Ledger) Conclude(now time.Time, reservation *Reservation, outcome Outcome) Standing {
	return Standing{}
}
func (l *Ledger) Outage() (since time.Time, down bool) { return }
func (l *Ledger) Operation(ctx context.Context, tenant, id string) (Operation, error) {
	return Operation{}, ErrUnavailable
}
func (l *Ledger) Operations(ctx context.Context, filter Filter, request records.PageRequest) (records.Page[Operation], error) {
	return records.Page[Operation]{}, ErrUnavailable
}
func (l *Ledger) EachOperation(ctx context.Context, filter Filter, visit func(Operation) error) error {
	return ErrUnavailable
}
func (l *Ledger) Backlog(ctx context.Context) (Backlog, error) { return Backlog{}, ErrUnavailable }
func (l *Ledger) Standing(ctx context.Context, now time.Time, tenant string, billingDay uint8, budget *policyrecord.Budget) (Standing, error) {
	return Standing{}, ErrUnavailable
}
func (l *Ledger) ClassStanding(ctx context.Context, now time.Time, class string, budget *policyrecord.Budget) (Standing, error) {
	return Standing{}, ErrUnavailable
}
func (l *Ledger) DeploymentStanding(ctx context.Context, now time.Time, budget *policyrecord.Budget) (Standing, error) {
	return Standing{}, ErrUnavailable
}
func (l *Ledger) Settle(ctx context.Context, actor records.Actor, tenant, id string, amount policyrecord.Money, why Resolution) (Operation, error) {
	return Operation{}, ErrUnavailable
}
func (l *Ledger) Release(ctx context.Context, actor records.Actor, tenant, id string, why Resolution) (Operation, error) {
	return Operation{}, ErrUnavailable
}
func (l *Ledger) Correct(ctx context.Context, actor records.Actor, tenant, id string, amount policyrecord.Money, why Resolution) (Operation, error) {
	return Operation{}, ErrUnavailable
}
func (l *Ledger) Estimates(ctx context.Context, class string) (Estimates, error) {
	return Estimates{}, ErrUnavailable
}
func (l *Ledger) Check(ctx context.Context) error { return ErrUnavailable }
