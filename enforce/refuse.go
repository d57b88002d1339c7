package enforce

import (
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Refuse turns an admitted request's decision into a refusal, and returns all that it took.
func (t *Ticket) Refuse(now time.Time, d *Decision, reason Reason) {
	t.Cancel(now)
	d.Reason, d.Observed, d.Cause, d.Wait, d.ResetsAt = reason, Admitted, nil, 0, time.Time{}
	for i := range d.Checks { // The caller is told its allowance as it is once more.
		if check := &d.Checks[i]; i < len(t.claim.Checks) && !check.Limit.Observed {
			check.Remaining, check.Busy = min(check.Limit.Burst, check.Remaining+t.claim.Checks[i].Cost), max(0, check.Busy-1)
		}
	}
}

// LedgerDown names the check that stands for the ledger, when it could not be written or read.
const LedgerDown = "ledger.store"

// RefuseForLedger is Refuse for a request that needs the ledger while it is down.
func (t *Ticket) RefuseForLedger(now time.Time, version *Version, d *Decision) {
	t.Refuse(now, d, AdmissionUnavailable)
	t.blame(Check{Limit: version.standIn(standInKey{name: LedgerDown})}, d)
}

// Overdraft is an estimate that does not fit a budget.
type Overdraft struct {
	// Level says whose budget it is: the plan's, the class's or the deployment's.
	Level    policyrecord.Level
	Standing ledger.Standing
	Estimate policyrecord.Money
}

// RefuseOverdraft is Refuse for a budget. Only the tenant's own is a 429: the others are our capacity.
func (t *Ticket) RefuseOverdraft(now time.Time, version *Version, d *Decision, over Overdraft) {
	key, reason := standInKey{name: string(over.Level) + budgetSuffix, budget: over.Level, most: int64(over.Standing.Budget.Amount)}, CapacityExhausted
	switch over.Level {
	case policyrecord.LevelPlan:
		reason = BudgetExhausted
	case policyrecord.LevelClass:
		key.name, key.class = d.Class+budgetSuffix, version.classes[d.Class]
	}
	t.Refuse(now, d, reason)
	t.blame(Check{
		Limit: version.standIn(key), Remaining: int64(over.Standing.Remaining()), Busy: int64(over.Estimate),
		Reset: over.Standing.ResetsAt.Sub(now),
	}, d)
	d.ResetsAt = over.Standing.ResetsAt
}

const budgetSuffix = ".budget"

// IsBudget says whether the limit stands for a budget. Its Burst is then the budget, and its
// check's Remaining and Busy are what was left and the estimate, all as policyrecord.Money.
func (l *Limit) IsBudget() bool {
	return !l.HasRate && !l.HasConcurrency && l.Bound == "" && strings.HasSuffix(l.Name, budgetSuffix)
}
