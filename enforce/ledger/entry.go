package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// conclusionRoom pads a running operation's record by about what its conclusion adds, so that
// the page that it was appended to need not split again.
const conclusionRoom = 24

// entry is an operation as it is stored. Overrun and AnswerKept are not: view derives them.
type entry struct {
	Operation
	// number counts reservations, from 1. An attempt that failed to commit may have had the same.
	number uint64
	// token tells this reservation from such an attempt.
	token       [8]byte
	fingerprint [16]byte
	// keyed says that the caller chose the ID.
	keyed bool
	// concluded says that the gateway's outcome is recorded.
	concluded bool
	// abandoned says that the gateway was presumed to have crashed.
	abandoned bool
	// returned says that OnReleased is not due any more.
	returned bool
	// dayEnd names the day that it is charged to.
	dayEnd int64
	// run and deadline are kept until it is concluded.
	run      string
	deadline time.Time
	// answer is the stored answer's number, or zero.
	answer     uint64
	answeredAt time.Time
}

// stage is a State, with Reserved told apart by who is to end it. The values are stored.
type stage uint8

const (
	stageNone stage = iota
	stageRunning
	stagePending
	stageUncertain
	stageSettled
	stageReleased
)

func (s stage) state() State {
	return [...]State{"", Reserved, Reserved, Uncertain, Settled, Released}[s]
}

func (e *entry) stage() stage {
	switch {
	case e.State == Settled:
		return stageSettled
	case e.State == Released:
		return stageReleased
	case e.State == Uncertain:
		return stageUncertain
	case e.State == "":
		return stageNone
	case e.Cause == Pending:
		return stagePending
	}
	return stageRunning
}

func (e *entry) held() policyrecord.Money {
	if e.Open() {
		return e.Estimate
	}
	return 0
}

func (e *entry) unsent() bool { return e.State == Released && e.Cause == Unsent }

// replays reports whether a retry by the same user is given the stored answer.
func (e *entry) replays(h *head, now time.Time) bool {
	answered := e.State == Settled || e.stage() == stagePending || e.State == Released && e.Cause == ReleasedByStatus
	return answered && e.answer > h.droppedAnswers && now.Before(e.answeredAt.Add(AnswerLife))
}

func (e *entry) view(h *head, now time.Time) Operation {
	operation := e.Operation
	operation.Overrun, operation.AnswerKept = e.Cost > e.Estimate, e.replays(h, now)
	return operation
}

// flags and texts list fields in their stored order.
func (e *entry) flags() [8]*bool {
	return [...]*bool{&e.Paid, &e.Corrected, &e.Counted, &e.keyed, &e.concluded, &e.abandoned, &e.returned, &e.Disputed}
}

func (e *entry) texts() [15]*string {
	return [...]*string{&e.Tenant, &e.ID, &e.User, &e.Class, &e.Model, &e.Plan, (*string)(&e.Cause), (*string)(&e.Billing),
		&e.Currency, &e.RequestID, &e.Reference, (*string)(&e.By.Kind), &e.By.Name, &e.Note, &e.run}
}

// hasHolder follows the flags. A Holder and an AnswerCost are rare, and stored only where flagged.
const hasHolder = 1 << 8

func (e *entry) encode() []byte {
	var flags uint64
	for i, flag := range e.flags() {
		if *flag {
			flags |= 1 << i
		}
	}
	if e.Holder != "" {
		flags |= hasHolder
	}
	b := append(append(newRecord(256), e.token[:]...), e.fingerprint[:]...)
	for _, n := range [...]uint64{uint64(e.stage()), flags, uint64(e.BillingDay), e.PolicyVersion, e.answer} {
		b = binary.AppendUvarint(b, n)
	}
	for _, n := range [...]int64{int64(e.Estimate), int64(e.Cost), int64(e.Status), e.dayEnd} {
		b = binary.AppendVarint(b, n)
	}
	for _, t := range [...]time.Time{e.ReservedAt, e.EndedAt, e.deadline, e.answeredAt} {
		b = appendTime(b, t)
	}
	for _, text := range e.texts() {
		b = appendText(b, *text)
	}
	if e.Holder != "" {
		b = appendText(b, e.Holder)
	}
	if e.Disputed {
		b = binary.AppendVarint(b, int64(e.AnswerCost))
	}
	if e.stage() == stageRunning {
		b = append(b, make([]byte, conclusionRoom)...)
	}
	return b
}

func decodeEntry(key string, value []byte) (*entry, error) {
	d, e := decode(key, value), &entry{number: numberOf(key)}
	d.fill(e.token[:])
	d.fill(e.fingerprint[:])
	stored, flags := d.unsigned(), d.unsigned()
	if stored < uint64(stageRunning) || stored > uint64(stageReleased) {
		return nil, records.Unreadable(key, errMalformed)
	}
	e.State = stage(stored).state()
	for i, flag := range e.flags() {
		*flag = flags&(1<<i) != 0
	}
	e.BillingDay, e.PolicyVersion, e.answer = uint8(d.unsigned()), d.unsigned(), d.unsigned()
	e.Estimate, e.Cost, e.Status, e.dayEnd = d.money(), d.money(), int(d.signed()), d.signed()
	e.ReservedAt, e.EndedAt, e.deadline, e.answeredAt = d.time(), d.time(), d.time(), d.time()
	for _, text := range e.texts() {
		*text = d.text()
	}
	if flags&hasHolder != 0 {
		e.Holder = d.text()
	}
	if e.Disputed {
		e.AnswerCost = d.money()
	}
	return e, d.err()
}

// head is the ledger's running totals.
type head struct {
	// operations, answers and audited count all that were ever stored, and so number the next.
	operations, answers, audited uint64
	// droppedAnswers counts the answers that are gone, which are always the oldest.
	droppedAnswers uint64
	answerBytes    int64
	// prunedDay is the latest dayEnd of an operation that was pruned.
	prunedDay          int64
	pending, uncertain tally
}

type tally struct {
	count int64
	// held is in no named currency, and named has the others that hold anything, in order.
	held  sum
	named []holding
}

type holding struct {
	currency string
	held     sum
}

// add leaves the earlier list as it was, since heads are copied.
func (t *tally) add(currency string, amount policyrecord.Money) {
	if currency == "" {
		t.held.add(amount)
		return
	}
	named := slices.Clone(t.named)
	at, found := slices.BinarySearchFunc(named, currency, func(h holding, currency string) int { return cmp.Compare(h.currency, currency) })
	if !found {
		named = slices.Insert(named, at, holding{currency: currency})
	}
	named[at].held.add(amount)
	t.named = slices.DeleteFunc(named, func(h holding) bool { return h.held == sum{} })
}

func (t *tally) equals(other tally) bool {
	return t.count == other.count && t.held == other.held && slices.Equal(t.named, other.named)
}

// tally counts the operation into the backlog, or with a sign of -1 out of it.
func (h *head) tally(e *entry, sign int64) {
	of := &h.uncertain
	if stage := e.stage(); stage == stagePending {
		of = &h.pending
	} else if stage != stageUncertain {
		return
	}
	of.count += sign
	of.add(e.Currency, policyrecord.Money(sign)*e.Estimate)
}

func (h *head) encode() []byte {
	b := newRecord(64)
	for _, n := range [...]uint64{h.operations, h.answers, h.audited, h.droppedAnswers} {
		b = binary.AppendUvarint(b, n)
	}
	for _, n := range [...]int64{h.answerBytes, h.prunedDay, h.pending.count, h.uncertain.count} {
		b = binary.AppendVarint(b, n)
	}
	b = appendSum(appendSum(b, h.pending.held), h.uncertain.held)
	for _, named := range [...][]holding{h.pending.named, h.uncertain.named} {
		b = binary.AppendUvarint(b, uint64(len(named)))
		for _, of := range named {
			b = appendSum(appendText(b, of.currency), of.held)
		}
	}
	return b
}

func decodeHead(value []byte) (h head, err error) {
	if value == nil {
		return h, nil
	}
	d := decode(headKey, value)
	h.operations, h.answers, h.audited, h.droppedAnswers = d.unsigned(), d.unsigned(), d.unsigned(), d.unsigned()
	h.answerBytes, h.prunedDay, h.pending.count, h.uncertain.count = d.signed(), d.signed(), d.signed(), d.signed()
	h.pending.held, h.uncertain.held = d.sum(), d.sum()
	for _, t := range [...]*tally{&h.pending, &h.uncertain} {
		for range d.count() {
			t.named = append(t.named, holding{d.text(), d.sum()})
		}
	}
	return h, d.err()
}
