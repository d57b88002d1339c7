package limit

import (
	"context"
	"errors"
	"time"
)

// ErrUnavailable says that the counter store could not decide. The claim has taken nothing.
var ErrUnavailable = errors.New("the counter store is unavailable")

// Counters keeps the allowances and slots of a deployment.
type Counters interface {
	// Take decides all of a claim's checks as one step and fills in their results. Its only
	// error is ErrUnavailable, which a Local claim never gets.
	Take(ctx context.Context, now time.Time, claim *Claim) error
	// Release frees the slots that a granted claim holds.
	Release(claim *Claim)
	// Refund returns the units that a granted claim spent.
	Refund(now time.Time, claim *Claim)
	// Peek fills in a claim's results and takes nothing.
	Peek(ctx context.Context, now time.Time, claim *Claim) error
	// Retune moves the counters of the given owners, or with none given all counters, to the
	// rules now in force, so that a change counts from now and not from a counter's next use.
	Retune(now time.Time, owners []uint64, current CurrentRule)
	// Amend corrects tenants' quotas, whatever room they have, and does not wait for the store.
	Amend(now time.Time, amendments []Amendment)
	// Reset gives an owner all its allowances back, durably, except for its quotas.
	Reset(ctx context.Context, now time.Time, owner uint64) error
	// Outage says whether the store is down, and since when.
	Outage() (since time.Time, down bool)
}

// Amendment corrects what a quota has used, from what the ledger knows.
type Amendment struct {
	Key  Key
	Rule *Rule
	// At is a moment in the window that is meant. Once that window has ended, nothing changes.
	At time.Time
	// Returned units are taken off, down to zero. Use is then raised to AtLeast, if it is less.
	Returned, AtLeast int64
}

// CurrentRule returns the rule now in force for an owner's limit, or nil if it no longer has one.
// It may be called from several goroutines at once.
type CurrentRule func(owner, limit uint64) *Rule

// Claim asks for all that one request needs. It may be reused once released.
type Claim struct {
	// Owner is the hash of the tenant, or of the address of a caller with none.
	Owner  uint64
	Pool   Pool
	Checks []Check
	// Local makes a claim that never fails. While the store is down it is decided from the last known
	// balances, and the store is charged later. Take waits for a shared store that is up, and Peek
	// for none.
	Local bool
	// Rehearsal makes a request that an observed check would refuse spend no rate at all, as if
	// it had been refused. Without it, such a request still spends the enforced rates.
	Rehearsal bool
	// WouldRefuse says that an observed bound was broken, which counts as an observed check does.
	WouldRefuse bool

	// Granted is set if no enforced check refused.
	Granted bool
	// Full is set if the claim was refused because its pool has no room for another counter.
	Full bool
	// Delay is how long the request must be held back to keep a leaky bucket's pace.
	Delay time.Duration
}

// MoveSharedSlots hands the deployment's slots that a granted claim holds to another claim, which
// can then be released and taken again by itself. That claim is Local, and has no rates.
func (c *Claim) MoveSharedSlots(to *Claim) {
	*to = Claim{Owner: c.Owner, Pool: c.Pool, Local: true, Checks: append(to.Checks[:0], c.Checks...)}
	for i := range c.Checks {
		moved := &to.Checks[i]
		moved.Rule, moved.spent, moved.Shared = nil, false, true
		if moved.HasSlots = c.Checks[i].Shared && !moved.ByValue && moved.holds; moved.HasSlots {
			c.Checks[i].holds = false
		}
		moved.holds = moved.HasSlots
	}
}

// Check is one limit within a claim.
type Check struct {
	// Item tells the owner's counters apart. It stays the same when the limit's numbers change.
	Item uint64
	// Shared selects the deployment's counter instead of the owner's.
	Shared bool
	// ByValue puts a Shared counter in the pool Values, since callers choose its Item.
	ByValue bool
	// Place says across what the counter is one. A single store treats all places alike.
	Place Place
	// Observed checks report that they are over, but refuse nothing.
	Observed bool
	// Rule is nil if the limit has no rate.
	Rule *Rule
	Cost int64
	// Headroom is how many units must be left after Cost, for others. An unused counter needs none.
	Headroom int64
	// Slots is the most requests that may run at once, if HasSlots.
	HasSlots bool
	Slots    int64

	Result

	spent, holds bool
	alone        bool    // spent from a replica's share, during an outage
	slot         *slot   // valid only while the table's lock is held
	balance      Balance // after Take, the receipt for a refund
}

// Place is where a counter is kept.
type Place uint8

// The places.
const (
	InDeployment Place = iota
	InInstance
	InGlobal
)

// Result is what a check found.
type Result struct {
	// OverRate and OverSlots say which half of the limit had no room.
	OverRate, OverSlots bool
	// OverShare says that an enforced quota had no room only in this replica's share of an outage.
	OverShare bool
	// Remaining is the units left and Busy the slots held, after the decision.
	Remaining, Busy int64
	// Wait is how long until the rate has room for this request; zero if it has, or never will.
	Wait time.Duration
	// Reset is how long until Remaining next grows; zero when nothing is used.
	Reset time.Duration
}

// Over says whether the check had no room.
func (r *Result) Over() bool { return r.OverRate || r.OverSlots }

// Pool groups counters under a bound of their own, so that a flood from made-up addresses
// cannot crowd tenants out. Its values are stored and never change.
type Pool uint8

// The pools.
const (
	// Verified holds the counters of tenants, and the deployment's.
	Verified Pool = 0
	// Anonymous holds the counters of addresses that call without a tenant.
	Anonymous Pool = 1
	// Rejected holds the counters of addresses whose credentials failed.
	Rejected Pool = 2

	// Values holds the counters of field values that all callers share.
	Values Pool = 3

	poolCount = 4
)

// Key names a counter. The deployment's counters have the Owner zero.
type Key struct {
	Owner, Item uint64
}
