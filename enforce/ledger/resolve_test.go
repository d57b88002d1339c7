package ledger_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

var noNote ledger.Resolution

func TestAnOperationIsResolvedOnce(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		ctx := t.Context()
		r.perform(sms("a", 5), timedOut)
		r.clock.Advance(time.Hour)
		r.perform(sms("b", 6), timedOut)
		r.perform(sms("c", 7), pending)
		equal(t, "the backlog", fmt.Sprint(must(r.Backlog(ctx))), fmt.Sprint(ledger.Backlog{
			Uncertain: ledger.Waiting{Count: 2, Held: 11, Oldest: start}, Pending: ledger.Waiting{Count: 1, Held: 7, Oldest: start.Add(time.Hour)},
		}))

		first := must(r.Settle(ctx, admin, "acme", "a", 4, ledger.Resolution{Note: " On the\ninvoice "}))
		equal(t, "the note", first.Note+" by "+first.By.Name, "On the invoice by admin")
		equal(t, "the repeat", must(r.Settle(ctx, worker, "acme", "a", 4, noNote)), first)
		_, err := r.Settle(ctx, admin, "acme", "a", 5, noNote)
		refused(t, err, records.ErrConflict, "operation_settled")
		_, err = r.Release(ctx, admin, "acme", "a", noNote)
		refused(t, err, records.ErrConflict, "operation_settled")

		must(r.Release(ctx, worker, "acme", "b", ledger.Resolution{Cause: ledger.ByStatement}))
		must(r.Release(ctx, admin, "acme", "b", noNote))
		_, err = r.Settle(ctx, admin, "acme", "b", 0, noNote)
		refused(t, err, records.ErrConflict, "operation_released")

		must(r.Settle(ctx, worker, "acme", "c", 8, noNote))
		r.expect("c", ledger.Settled, ledger.ByApplication, 8)
		r.expectStanding(0, 12)
		r.expectReleased("b")
		equal(t, "the backlog", fmt.Sprint(must(r.Backlog(ctx))), fmt.Sprint(ledger.Backlog{}))
		equal(t, "the usage", r.invoiced()["acme"], total{2, 12})
		log := r.auditLog()
		equal(t, "the audit entries", len(log), 2)
		equal(t, "the first", strings.Join([]string{log[1].Action, log[1].Subject, log[1].Actor.Name, log[1].Detail["note"], log[1].Detail["operation_cost"]}, "|"),
			"operation_settled|tenant/acme|admin|On the invoice|0.000004 SAR")
	})
}

func TestBadResolutionsAreRefused(t *testing.T) {
	r, ctx := newRig(t, onBolt), t.Context()
	unpaid := sms("free", 5)
	unpaid.Paid = false
	r.perform(unpaid, timedOut)
	_, err := r.Settle(ctx, admin, "acme", "free", 1, noNote)
	refused(t, err, records.ErrInvalid, "operation_unpaid")
	_, err = r.Settle(ctx, admin, "acme", "free", -1, noNote)
	refused(t, err, records.ErrInvalid, "operation_amount")
	_, err = r.Settle(ctx, admin, "beta", "free", 0, noNote)
	refused(t, err, records.ErrNotFound, "operation_not_found")
	_, err = r.Release(ctx, admin, "acme", "free", ledger.Resolution{Note: strings.Repeat("x", 1001)})
	refused(t, err, records.ErrInvalid, "reason_invalid")
	_, err = r.Correct(ctx, admin, "acme", "free", 0, noNote)
	refused(t, err, records.ErrConflict, "operation_open")
	if _, err = r.Release(ctx, admin, "acme", "free", ledger.Resolution{Cause: ledger.Unsent}); err == nil {
		t.Fatal("an operation was released as unsent by hand")
	}
	r.expectStanding(0, 0)
	must(r.Settle(ctx, admin, "acme", "free", 0, noNote))
	equal(t, "the usage", r.invoiced()["acme"], total{1, 0})
}

func TestAResolutionBeforeTheConclusionStands(t *testing.T) {
	r := newRig(t, onBolt)
	fast := r.reserve(sms("fast", 5), ledger.Granted)
	must(r.Settle(t.Context(), worker, "acme", "fast", 3, noNote))
	r.Conclude(start, fast, settled(9))
	r.expect("fast", ledger.Settled, ledger.ByApplication, 3)
	r.reserve(sms("fast", 5), ledger.Replay)

	dropped := r.reserve(sms("dropped", 5), ledger.Granted)
	must(r.Release(t.Context(), worker, "acme", "dropped", noNote))
	r.expectReleased()
	r.Conclude(start, dropped, pending)
	r.expectReleased("dropped")
	r.reserve(sms("dropped", 5), ledger.Completed)
	equal(t, "the usage", r.invoiced()["acme"], total{1, 3})
}

func TestAnOperationIsOneUnitAtMost(t *testing.T) {
	r, counted := newRig(t, onBolt), timedOut
	counted.Counts = true
	r.perform(sms("settled", 5), counted)
	r.perform(sms("released", 5), counted)
	unbilled := sms("unbilled", 5)
	unbilled.Billing = policyrecord.BillNone
	r.perform(unbilled, timedOut)
	equal(t, "the usage while they are open", r.invoiced()["acme"], total{2, 0})
	must(r.Settle(t.Context(), admin, "acme", "settled", 1, noNote))
	must(r.Release(t.Context(), admin, "acme", "released", noNote))
	must(r.Settle(t.Context(), admin, "acme", "unbilled", 2, noNote))
	equal(t, "the usage", r.invoiced()["acme"], total{2, 3})
	r.expectReleased("unbilled")
}

func TestACorrectionBooksTheDifference(t *testing.T) {
	r, statement := newRig(t, onBolt), ledger.Resolution{Cause: ledger.ByStatement}
	r.perform(sms("a", 5), settled(5))
	r.perform(sms("b", 5), unsent)
	r.skip(40 * day)
	for range 2 {
		must(r.Correct(t.Context(), admin, "acme", "a", 2, statement))
		must(r.Correct(t.Context(), admin, "acme", "b", 7, statement))
	}
	equal(t, "the flag", r.expect("a", ledger.Settled, ledger.CostInHeader, 2).Corrected, true)
	r.expect("b", ledger.Settled, ledger.ByStatement, 7)
	r.reserve(sms("b", 5), ledger.Completed)
	r.expectStanding(0, 0)
	equal(t, "the first month's usage", r.invoiced()["acme"], total{1, 9})
	equal(t, "the audit entries", len(r.auditLog()), 2)
}

func TestTheAuditLogGetsEachEntryOnce(t *testing.T) {
	r := newRig(t, onBolt)
	for i, fault := range []fault{failBefore, loseCommit, loseConfirmation} {
		id := r.reserve(sms("", 5), ledger.Granted).ID
		r.audit.once(fault)
		must(r.Release(t.Context(), admin, "acme", id, noNote))
		r.audit.mend()
		r.restart(nil)
		r.Upkeep(t.Context())
		equal(t, "the audit entries", len(r.auditLog()), i+1)
		equal(t, "the latest", r.auditLog()[0].Detail["operation_id"], id)
	}
}

func TestEstimatesAgainstCosts(t *testing.T) {
	r := newRig(t, onBolt)
	equal(t, "the estimates of nothing", must(r.Estimates(t.Context(), "sms")), ledger.Estimates{})
	r.performAll(100, func(i int) (*ledger.Request, ledger.Outcome) { return sms("", 50), settled(money(i + 1)) })
	r.perform(sms("", 50), ledger.Outcome{State: ledger.Settled, Cause: ledger.CostAsReserved, Cost: 50})
	r.perform(sms("", 50), declined)
	equal(t, "the estimates", must(r.Estimates(t.Context(), "sms")), ledger.Estimates{
		Count: 100, Overruns: 50, Estimated: 5000, Spent: 5050, Since: start,
		Cost: ledger.Spread[money]{Median: 50, P95: 95, Max: 100}, Ratio: ledger.Spread[float64]{Median: 1, P95: 1.9, Max: 2},
	})
}

func TestOnlyOneCorrectionReplacesACost(t *testing.T) {
	r, why := newRig(t, onBolt), ledger.Resolution{Cause: ledger.ByStatement, Replacing: new(money(5))}
	r.perform(sms("a", 5), settled(5))
	for range 2 {
		must(r.Correct(t.Context(), admin, "acme", "a", 2, why))
	}
	_, err := r.Correct(t.Context(), admin, "acme", "a", 7, why)
	refused(t, err, records.ErrConflict, "operation_settled")
	r.expectStanding(0, 2)
	equal(t, "the audit entries", len(r.auditLog()), 1)
}

func TestAnAnswerThatContradictsARulingIsFlagged(t *testing.T) {
	r, ctx := newRig(t, onBolt), t.Context()
	asReserved := ledger.Outcome{State: ledger.Settled, Cause: ledger.CostAsReserved, Cost: 5}
	refusal := ledger.Outcome{State: ledger.Released, Cause: ledger.ReleasedByStatus}
	const release, agrees = -1, -1
	disputes := 0
	for i, c := range []struct {
		ruling  money
		outcome ledger.Outcome
		want    money
	}{
		{3, settled(9), 9}, {3, refusal, 0}, {release, settled(2), 2}, {release, asReserved, 5},
		{3, settled(3), agrees}, {3, asReserved, agrees}, {3, pending, agrees}, {3, timedOut, agrees}, {release, refusal, agrees},
	} {
		id := fmt.Sprint(i)
		running := r.reserve(sms(id, 5), ledger.Granted)
		if c.ruling == release {
			must(r.Release(ctx, worker, "acme", id, noNote))
		} else {
			must(r.Settle(ctx, worker, "acme", id, c.ruling, noNote))
		}
		r.Conclude(start, running, c.outcome)
		o := must(r.Operation(ctx, "acme", id))
		if o.Disputed != (c.want != agrees) || o.AnswerCost != max(0, c.want) || o.Cost != max(0, c.ruling) {
			t.Errorf("case %d: it cost %d, and is disputed: %v, at %d", i, o.Cost, o.Disputed, o.AnswerCost)
		}
		if c.want != agrees {
			disputes++
		}
	}
	r.Upkeep(ctx)
	log := r.auditLog()
	equal(t, "the audit entries", len(log), disputes)
	equal(t, "the first", log[disputes-1].Action+" "+log[disputes-1].Detail["answer_cost"], "operation_disputed 0.000009 SAR")
	equal(t, "disputed once corrected", must(r.Correct(ctx, admin, "acme", "0", 9, noNote)).Disputed, false)
}

func TestTheBacklogKeepsCurrenciesApart(t *testing.T) {
	r := newRig(t, onBolt)
	held := func() string {
		waiting := must(r.Backlog(t.Context())).Uncertain
		return fmt.Sprint(waiting.Count, waiting.Held, waiting.Others)
	}
	r.perform(sms("riyals", 3), timedOut)
	r.policy.Store(&policyrecord.Policy{Deployment: policyrecord.Deployment{Zone: time.UTC, Currency: "KWD"}})
	r.perform(sms("dinars", 4), timedOut)
	r.restart(nil)
	equal(t, "the backlog", held(), "2 0.000004 [{SAR 0.000003}]")
	must(r.Release(t.Context(), admin, "acme", "riyals", noNote))
	equal(t, "the backlog", held(), "1 0.000004 []")
}
