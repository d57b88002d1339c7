package enforce

import (
	"cmp"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// Ticket holds what an admitted request took. The zero value is ready for Admit, and after
// Finish or Cancel it may be used again. Both do nothing the second time, or after a refusal.
type Ticket struct {
	// Timeout is how long the upstream may take to begin its answer, and TimeoutStated says that
	// one of the request's classes has asked for a timeout.
	Timeout       time.Duration
	TimeoutStated bool
	// Duration and ResponseBytes are the enforced bounds on the answer; nil where there is none.
	Duration      *time.Duration
	ResponseBytes *int64
	// Billing says when the request is a unit: of several classes, as the one that counts most.
	// BilledClass is the class to book it to, and empty with BillNone.
	Billing     policyrecord.Billing
	BilledClass string

	// gate is set while the ticket holds anything.
	gate     *Gate
	admitted time.Time
	// inQuota is set if the request is a unit of whatever quota its tenant has.
	inQuota bool
	// operations is nil, or the class that Operations returns with found.
	operations *policyrecord.Class
	found      Finding

	course course

	claim limit.Claim
	// later takes the deployment's slots for a request that was delayed.
	later limit.Claim
	// checks runs parallel to the Checks of both claims.
	checks []Check
	// breach is an observed bound that the request broke; its Limit is nil if there is none.
	breach  Check
	matches [route.MaxMatches]Match

	// queued is the class in whose queue the request may wait, or nil. headroom is what it had to
	// leave in limits that are short, and holds the slots that it has in them.
	queued   *policyrecord.Class
	headroom []headroom
	holds    []pressure.Hold

	// shadow is the request's claim in a trial. It may hold slots while trial is set.
	shadow *Ticket
	trial  *Trial
}

// Finish frees the request's slots. What it spent stays spent.
func (t *Ticket) Finish() {
	if t.gate != nil {
		t.gate.counters.Release(&t.claim)
		if t.claim.Delay > 0 {
			t.gate.counters.Release(&t.later)
		}
		t.gate.makeWay(t)
		t.gate = nil
	}
	t.finishTrial()
}

func (t *Ticket) finishTrial() {
	if t.trial != nil {
		t.trial.table.Release(&t.shadow.claim)
		t.trial = nil
	}
}

// Cancel returns all that the request took, because a later step refused it.
func (t *Ticket) Cancel(now time.Time) {
	if t.gate != nil {
		t.gate.counters.Refund(now, &t.claim)
	}
	t.Finish()
}

func (t *Ticket) begin(request *Request) {
	t.claim = limit.Claim{Checks: t.claim.Checks[:0]}
	t.checks, t.breach.Limit, t.operations = t.checks[:0], nil, nil
	t.queued = nil
	if t.claim.Owner = request.Owner(); request.Caller.Tenant == nil {
		t.claim.Pool = limit.Anonymous
	}
}

// bound sets the limits on the answer. The timeout is the longest of the classes', or a caller
// could choose when its slot is freed.
func (t *Ticket) bound(matches []Match) {
	t.Timeout, t.TimeoutStated, t.Duration, t.ResponseBytes = 0, false, nil, nil
	for _, match := range matches {
		bounds := &match.class.Bounds
		t.TimeoutStated = t.TimeoutStated || bounds.TimeoutStated
		if t.Timeout = max(t.Timeout, bounds.Timeout); match.class.Mode == policyrecord.Enforce {
			t.Duration, t.ResponseBytes = least(t.Duration, bounds.Duration), least(t.ResponseBytes, bounds.ResponseBytes)
		}
	}
	if t.Duration != nil && len(matches) == 1 {
		t.Timeout = min(t.Timeout, *t.Duration)
	}
}

func least[T cmp.Ordered](a, b *T) *T {
	if a == nil || b != nil && *b < *a {
		return b
	}
	return a
}

func (t *Ticket) has(met *Limit) bool {
	return slices.ContainsFunc(t.checks, func(check Check) bool { return check.Limit.id == met.id })
}

func (t *Ticket) add(met *Limit, request *Request, cost int64) {
	subject, applies := met.subject(request)
	if !applies {
		return
	}
	if met.Ceiling { // A route too heavy for the default ceiling takes all of it.
		cost = min(cost, max(1, met.Burst))
	} else if met.Level == policyrecord.LevelTest { // Every route can be tried, however heavy.
		cost = 1
	}
	// The fields are set in place, since copying whole checks cost a tenth of a decision.
	last := len(t.checks)
	t.checks, t.claim.Checks = slices.Grow(t.checks, 1)[:last+1], slices.Grow(t.claim.Checks, 1)[:last+1]
	t.checks[last].Limit = met
	check := &t.claim.Checks[last]
	check.Item, check.Place, check.Observed = met.id^subject, met.place, met.Observed
	check.Shared, check.ByValue, check.Headroom = met.shared, met.shared && subject != 0, 0
	check.Rule, check.Cost, check.HasSlots, check.Slots = met.rule, cost, met.HasConcurrency, met.Concurrency
}

// blame makes a check that is on no counter the decision's cause. No check is added after it.
func (t *Ticket) blame(cause Check, d *Decision) {
	t.checks = append(t.checks, cause)
	d.Checks, d.Cause = t.checks, &t.checks[len(t.checks)-1]
}

func (t *Ticket) results() []Check {
	for i := range t.checks {
		to, from := &t.checks[i], &t.claim.Checks[i].Result
		to.OverRate, to.OverSlots = from.OverRate, from.OverSlots
		to.Remaining, to.Busy, to.Wait, to.Reset = from.Remaining, from.Busy, from.Wait, from.Reset
	}
	return t.checks
}
