package ledger

import (
	"encoding/binary"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/varint"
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
	b = varint.AppendUnsigned(b, uint64(e.stage()), flags, uint64(e.BillingDay), e.PolicyVersion, e.answer)
	b = varint.Append(b, int64(e.Estimate), int64(e.Cost), int64(e.Status), e.dayEnd)
	for _, t := range [...]time.Time{e.ReservedAt, e.EndedAt, e.deadline, e.answeredAt} {
		b = appendTime(b, t)
	}
	for _, text := range e.texts() {
		b = varint.AppendText(b, *text)
	}
	if e.Holder != "" {
		b = varint.AppendText(b, e.Holder)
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
	stored, flags := d.Unsigned(), d.Unsigned()
	if stored < uint64(stageRunning) || stored > uint64(stageReleased) {
		return nil, records.Unreadable(key, errMalformed)
	}
	e.State = stage(stored).state()
	for i, flag := range e.flags() {
		*flag = flags&(1<<i) != 0
	}
	e.BillingDay, e.PolicyVersion, e.answer = uint8(d.Unsigned()), d.Unsigned(), d.Unsigned()
	e.Estimate, e.Cost, e.Status, e.dayEnd = d.money(), d.money(), int(d.Signed()), d.Signed()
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
