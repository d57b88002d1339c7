package ledger_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
)

func TestARetryByState(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		for key, c := range map[string]struct {
			outcome                *ledger.Outcome
			same, otherUser, other ledger.Verdict
		}{
			"running":   {nil, ledger.StillRunning, ledger.StillRunning, ledger.KeyReused},
			"settled":   {new(settled(3)), ledger.Replay, ledger.Completed, ledger.KeyReused},
			"declined":  {&declined, ledger.Replay, ledger.Completed, ledger.KeyReused},
			"pending":   {&pending, ledger.Replay, ledger.StillRunning, ledger.KeyReused},
			"uncertain": {&ledger.Outcome{State: ledger.Uncertain, Cause: ledger.AmbiguousStatus, Answer: answer("500")}, ledger.StillUncertain, ledger.StillUncertain, ledger.KeyReused},
			"no answer": {&ledger.Outcome{State: ledger.Settled, Cause: ledger.CostAsReserved}, ledger.Completed, ledger.Completed, ledger.KeyReused},
		} {
			request := sms(key, 5)
			if reservation := r.reserve(request, ledger.Granted); c.outcome != nil {
				r.Conclude(start, reservation, *c.outcome)
			}
			if again := r.reserve(request, c.same); c.same == ledger.Replay {
				equal(t, "the answer's sameness", reflect.DeepEqual(again.Answer, c.outcome.Answer), true)
				equal(t, "the replayed cost", again.Cost, c.outcome.Cost)
				equal(t, "pending", again.Pending, key == "pending")
			}
			request.User = "someone else"
			equal(t, "another user's answer", r.reserve(request, c.otherUser).Answer, nil)
			request.Fingerprint[0]++
			r.reserve(request, c.other)
			request.Tenant = "beta"
			r.reserve(request, ledger.Granted)
		}
		r.expectStanding(15, 3)
	})
}

func TestOnlyAnUnsentKeyIsTriedAgain(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		request, attempted := sms("a/b c", 5), unsent
		attempted.Counts = true
		first := r.reserve(request, ledger.Granted)
		r.Conclude(start, first, attempted)
		request.Fingerprint[0]++
		second := r.reserve(request, ledger.Granted)
		r.Conclude(start, first, unsent)
		r.expect("a/b c", ledger.Reserved, "", 0)
		r.Conclude(start, second, settled(4))
		equal(t, "the operations", len(r.all(ledger.Filter{})), 1)
		equal(t, "the usage", r.invoiced()["acme"], total{1, 4})

		r.perform(sms("queued", 5), pending)
		must(r.Release(t.Context(), admin, "acme", "queued", ledger.Resolution{}))
		r.reserve(sms("queued", 5), ledger.Completed)
	})
}

func TestAnUnverifiedCallerIsGivenNoAnswer(t *testing.T) {
	r, request := newRig(t, onBolt), sms("code", 1)
	request.Tenant = ""
	r.perform(request, settled(1))
	r.reserve(request, ledger.Completed)
	equal(t, "AnswerKept", must(r.Operation(t.Context(), "", "code")).AnswerKept, false)
}

func TestMadeIDsAreApartFromKeys(t *testing.T) {
	r := newRig(t, onBolt)
	made := r.reserve(sms("", 1), ledger.Granted)
	r.Conclude(start, made, unsent)
	r.restart(nil)
	r.expect(made.ID, ledger.Released, ledger.Unsent, 0)
	_, err := r.Operation(t.Context(), "beta", made.ID)
	refused(t, err, records.ErrNotFound, "operation_not_found")
	r.reserve(sms(made.ID, 1), ledger.KeyReused)

	for _, alike := range []string{"op_", "op_" + strings.Repeat("0", 26), made.ID + "0", strings.Repeat("k", ledger.MaxKeyBytes)} {
		r.perform(sms(alike, 2), settled(2))
		r.expect(alike, ledger.Settled, ledger.CostInHeader, 2)
	}
	other := sms(made.ID, 1)
	other.Tenant = "beta"
	r.reserve(other, ledger.Granted)
	r.expect(made.ID, ledger.Released, ledger.Unsent, 0)
}

func TestValidKey(t *testing.T) {
	for key, want := range map[string]bool{
		"a/b c~": true, strings.Repeat("k", 260): true, strings.Repeat("k", 261): false, "": false, "a\tb": false, "\x7f": false, "مفتاح": false,
	} {
		equal(t, fmt.Sprintf("ValidKey(%q)", key), ledger.ValidKey(key), want)
	}
}

func TestTheCapDropsAnswersAndNeverIDs(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.restart(func(o *ledger.Options) { o.MaxAnswersBytes = 3500 })
		for i, size := range []int{1000, 1000, 1000, 1000, 1000, 4000} {
			outcome := settled(1)
			outcome.Answer = answer(strings.Repeat("x", size))
			r.perform(sms(fmt.Sprint(i), 1), outcome)
		}
		for i, want := range []ledger.Verdict{ledger.Completed, ledger.Completed, ledger.Replay, ledger.Replay, ledger.Replay, ledger.Completed} {
			r.reserve(sms(fmt.Sprint(i), 1), want)
		}
	})
}

func TestWhatExpiresAndWhen(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		stored := func(prefix string) (count int) {
			check(t, r.store.View(t.Context(), func(reader records.Reader) error {
				return reader.Scan(records.Span{Prefix: prefix}, func(string, []byte) (bool, error) { count++; return true, nil })
			}))
			return count
		}
		r.perform(sms("uncertain", 1), timedOut)
		r.perform(sms("late", 1), pending)
		r.performAll(300, func(i int) (*ledger.Request, ledger.Outcome) { return sms(fmt.Sprint(i), 1), settled(1) })

		r.clock.Advance(day - time.Second)
		r.Upkeep(t.Context())
		r.reserve(sms("7", 1), ledger.Replay)
		r.clock.Advance(time.Second)
		r.reserve(sms("7", 1), ledger.Completed)
		eventually(t, "the answers are deleted", func() bool { r.Upkeep(t.Context()); return stored("R") == 0 })

		r.skip(99 * day)
		r.Upkeep(t.Context())
		equal(t, "the operations after 100 days", len(r.all(ledger.Filter{})), 302)
		must(r.Settle(t.Context(), worker, "acme", "late", 1, ledger.Resolution{}))
		r.clock.Advance(time.Second)
		eventually(t, "two are left", func() bool { r.Upkeep(t.Context()); return len(r.all(ledger.Filter{})) == 2 })
		check(t, r.Check(t.Context()))
		r.reserve(sms("uncertain", 1), ledger.StillUncertain)
		r.reserve(sms("late", 1), ledger.Completed)
		r.perform(sms("7", 1), settled(1))

		must(r.Release(t.Context(), admin, "acme", "uncertain", ledger.Resolution{}))
		r.skip(101 * day)
		r.Upkeep(t.Context())
		equal(t, "the records left of operations", stored("O")+stored("L")+stored("T")+stored("R")+stored("Q"), 0)
	})
}
