package enforce

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// Ticket holds what an admitted request took. The zero value is ready for Admit, and after
// Finish or Cancel it may be used again. Both do nothing the second time, or after a refusal.
type Ticket struct {
	// Timeout is how long the upstream may take to begin its answer.
	Timeout time.Duration

	// counters is set while the ticket holds anything.
	counters limit.Counters
	claim    limit.Claim
	// later takes the deployment's slots for a request that was delayed.
	later limit.Claim
	// checks runs parallel to the Checks of both claims.
	checks  []Check
	matches [route.MaxMatches]Match

	// shadow is the request's claim in a trial. It may hold slots while trial is set.
	shadow *Ticket
	trial  *Trial
}

// Finish frees the request's slots. What it spent stays spent.
func (t *Ticket) Finish() {
	if t.counters != nil {
		t.counters.Release(&t.claim)
		if t.claim.Delay > 0 {
			t.counters.Release(&t.later)
		}
		t.counters = nil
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
	if t.counters != nil {
		t.counters.Refund(now, &t.claim)
	}
	t.Finish()
}

func (t *Ticket) begin(request *Request) {
	t.claim = limit.Claim{Checks: t.claim.Checks[:0]}
	t.checks = t.checks[:0]
	if of := request.Caller.Tenant; of != nil {
		t.claim.Owner, t.claim.Pool = of.Hash, limit.Verified
	} else {
		t.claim.Owner, t.claim.Pool = network(request.Address), limit.Anonymous
	}
}

func (t *Ticket) add(met *Limit, request *Request, cost int64) {
	subject, applies := met.subject(request)
	if !applies {
		return
	}
	if met.Ceiling { // A route too heavy for the default ceiling takes all of it.
		cost = min(cost, max(1, met.Burst))
	}
	// The fields are set in place, since copying whole checks cost a tenth of a decision.
	last := len(t.checks)
	t.checks, t.claim.Checks = slices.Grow(t.checks, 1)[:last+1], slices.Grow(t.claim.Checks, 1)[:last+1]
	t.checks[last].Limit = met
	check := &t.claim.Checks[last]
	check.Item, check.Shared, check.Observed = met.id^subject, met.Scope == policyrecord.ScopeDeployment, met.Observed
	check.Rule, check.Cost, check.HasSlots, check.Slots = met.rule, cost, met.HasConcurrency, met.Concurrency
}

func (t *Ticket) results() []Check {
	for i := range t.checks {
		to, from := &t.checks[i], &t.claim.Checks[i].Result
		to.OverRate, to.OverSlots = from.OverRate, from.OverSlots
		to.Remaining, to.Busy, to.Wait, to.Reset = from.Remaining, from.Busy, from.Wait, from.Reset
	}
	return t.checks
}
