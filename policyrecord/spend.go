package policyrecord

import (
	"maps"
	"slices"
	"time"
)

// Money is an amount in millionths of the deployment's currency.
type Money int64

// MaxMoney bounds a price, a cost and a budget: a million million, less a millionth. Nine of them
// still add up without overflow.
const MaxMoney Money = 1e18 - 1

// Cycle is the period of a budget or a quota.
type Cycle string

// The cycles. A day is the deployment's. A month is the tenant's billing period, and for a budget
// that is no tenant's the calendar month.
const (
	Daily   Cycle = "day"
	Monthly Cycle = "month"
)

// Budget is the most that may be held and spent in a period. Zero refuses everything.
type Budget struct {
	Amount Money
	Per    Cycle
}

// Quota is how many billed requests a plan includes in a period.
type Quota struct {
	Units int64
	Per   Cycle
	// Soft admits requests beyond the quota, and counts them as overage.
	Soft bool
}

// Billing says which of a class's admitted requests count as a unit, for quotas and invoices.
type Billing string

// The ways of counting.
const (
	// BillAttempted counts every request that was handed on, whatever came of it.
	BillAttempted Billing = "attempted"
	// BillAccepted counts those that the upstream answered with a status below 400.
	BillAccepted Billing = "accepted"
	// BillCompleted counts those answered with a 2xx; work that finishes later, once it is settled.
	BillCompleted Billing = "completed"
	BillNone      Billing = "none"
)

// Counts says whether a request that was handed on is a unit. status is the upstream's, or zero if
// it gave none, and done says that nothing cut the work short or left it open.
func (b Billing) Counts(status int, done bool) bool {
	const redirects, errors = 300, 400
	switch b {
	case BillAttempted:
		return true
	case BillAccepted:
		return 0 < status && status < errors
	case BillCompleted:
		return 0 < status && status < redirects && done
	}
	return false
}

// Idempotency says what a class makes of an Idempotency-Key.
type Idempotency string

// The choices. With IdempotencyOff the header is the upstream's business alone.
const (
	IdempotencyOff      Idempotency = "off"
	IdempotencyOptional Idempotency = "optional"
	IdempotencyRequired Idempotency = "required"
)

// Spend makes a class's requests paid operations.
type Spend struct {
	// Reserve is the estimate for a request, or with PerRecord for each of its records. With
	// Models it is the least that is reserved, and may be zero.
	Reserve Money
	// PerRecord counts records as the class's bounds.records does.
	PerRecord bool
	// Models prices a request by its tokens. A request for a model that is not listed is refused.
	Models []ModelPrice
	// Unit names what is bought, such as "message".
	Unit string
	// Budget is the class's own, across all callers; nil if it has none.
	Budget *Budget
	// Disclose tells callers their costs and what is left of their budget.
	Disclose bool
	// CostPath and ReferencePath lead, with dots between names, to the cost and to the provider's
	// own id in a JSON answer; empty if it has none.
	CostPath, ReferencePath string
	// ReleaseOn lists the statuses by which the upstream says that the work did not happen.
	ReleaseOn []StatusRange
	// Deadline is how long the gateway reads on, for an answer's cost, after its caller has left.
	Deadline time.Duration
	// StatusURL is where to ask what became of an uncertain operation; empty if nowhere. It holds
	// "{operation}", and may hold "{tenant}".
	StatusURL string
}

// ReadsAnswers says whether anything is taken from the body of the upstream's answer.
func (s *Spend) ReadsAnswers() bool {
	return s.CostPath != "" || s.ReferencePath != "" || len(s.Models) > 0
}

// StatusRange is the HTTP statuses from First to Last.
type StatusRange struct{ First, Last int }

// Releases reports whether a status says that the work did not happen.
func (s *Spend) Releases(status int) bool {
	return slices.ContainsFunc(s.ReleaseOn, func(r StatusRange) bool { return r.First <= status && status <= r.Last })
}

// ModelPrice is what a model's tokens cost, by the million.
type ModelPrice struct {
	// Model is a model's name as requests give it, or the start of names followed by "*".
	Model         string
	Input, Output Money
	// CacheRead, CacheWrite and CacheWriteHour price input that is read from the provider's cache,
	// written to it, and written to it for an hour.
	CacheRead, CacheWrite, CacheWriteHour Money
	// MaxOutput is the tokens reserved for a request that states no maximum of its own.
	MaxOutput int64
}

// Spends reports whether any class is paid.
func (p *Policy) Spends() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Classes)), func(c *Class) bool { return c.Spend != nil })
}

// HidesCosts reports whether any class keeps its costs from callers. They are then told no total
// either, since they could subtract the costs that they know.
func (p *Policy) HidesCosts() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Classes)), func(c *Class) bool { return c.Spend != nil && !c.Spend.Disclose })
}

// CountsInQuota reports whether the class's billed requests are units of a plan's quota.
func (c *Class) CountsInQuota() bool { return c.Billing != BillNone && !c.IsExempt(ExemptPlan) }
