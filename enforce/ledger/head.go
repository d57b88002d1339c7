package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/varint"
	"github.com/falaj-gateway/falaj/policyrecord"
)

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
	b = varint.AppendUnsigned(b, h.operations, h.answers, h.audited, h.droppedAnswers)
	b = varint.Append(b, h.answerBytes, h.prunedDay, h.pending.count, h.uncertain.count)
	b = appendSum(appendSum(b, h.pending.held), h.uncertain.held)
	for _, named := range [...][]holding{h.pending.named, h.uncertain.named} {
		b = binary.AppendUvarint(b, uint64(len(named)))
		for _, of := range named {
			b = appendSum(varint.AppendText(b, of.currency), of.held)
		}
	}
	return b
}

func decodeHead(value []byte) (h head, err error) {
	if value == nil {
		return h, nil
	}
	d := decode(headKey, value)
	h.operations, h.answers, h.audited, h.droppedAnswers = d.Unsigned(), d.Unsigned(), d.Unsigned(), d.Unsigned()
	h.answerBytes, h.prunedDay, h.pending.count, h.uncertain.count = d.Signed(), d.Signed(), d.Signed(), d.Signed()
	h.pending.held, h.uncertain.held = d.sum(), d.sum()
	for _, t := range [...]*tally{&h.pending, &h.uncertain} {
		for range d.count() {
			t.named = append(t.named, holding{d.text(), d.sum()})
		}
	}
	return h, d.err()
}
