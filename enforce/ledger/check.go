package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// ErrUnbalanced is wrapped by the error of a Check that found a fault in the books.
var ErrUnbalanced = errors.New("the ledger does not balance")

func unbalanced(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnbalanced, fmt.Sprintf(format, args...))
}

// recount is the ledger's totals, worked out again from its operations.
type recount struct {
	*sheet
	totals head
	// days has each account's days, in the places that the stored account has them.
	days map[string][]day
}

// Check verifies that the accounts, the backlog, the indexes and the answers agree with the
// operations. It reads the whole ledger in one transaction.
func (l *Ledger) Check(ctx context.Context) error {
	_, err := read(ctx, l, func(s *sheet) (struct{}, error) {
		r := &recount{sheet: s, days: map[string][]day{}}
		for _, check := range []func() error{r.operations, r.balances, r.answers} {
			if err := check(); err != nil {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	return err
}

func (r *recount) operations() error {
	listed, stored := 0, 0
	for q := (&search{oldestFirst: true}); !q.ended; clear(r.blocks) {
		found, err := r.next(q, records.MaxPageSize)
		if err != nil {
			return err
		}
		var keys []string
		for _, e := range found {
			keys = append(append(keys, nameOf(e.Tenant, e.ID).keys()...), listings(e)...)
		}
		if err := r.prefetch(keys); err != nil {
			return err
		}
		for _, e := range found {
			if err := errors.Join(r.findable(e), r.add(e)); err != nil {
				return err
			}
		}
		listed += len(found)
	}
	err := r.Scan(records.Span{Prefix: entryPrefix}, func(key string, _ []byte) (bool, error) {
		if len(key) == len(entryKey(0)) {
			stored++
		}
		return true, nil
	})
	switch {
	case err != nil:
		return err
	case stored != listed:
		return unbalanced("%d operations are stored, and %d listed", stored, listed)
	case !r.totals.pending.equals(r.head.pending) || !r.totals.uncertain.equals(r.head.uncertain):
		return unbalanced("the backlog is not the sum of the pending and uncertain operations")
	}
	return nil
}

// listings are the keys that list the operation's block by its state, its class and its tenant.
func listings(e *entry) []string {
	block := e.number / blockRows
	return []string{numbered(stateList(e.State), block), numbered(classList(mark(e.Class)), block), numbered(tenantList(mark(e.Tenant)), block)}
}

func (r *recount) findable(e *entry) error {
	number, err := r.numberOf(nameOf(e.Tenant, e.ID))
	if err != nil {
		return err
	}
	b, err := r.block(e.number / blockRows)
	if err != nil {
		return err
	}
	sound := number == e.number && number <= r.head.operations && b.rows[number%blockRows] == rowOf(e)
	keys := listings(e)
	if slices.Contains(r.accounts[tenantPrefix+e.Tenant].recentBlocks, e.number/blockRows) {
		keys = keys[:len(keys)-1]
	}
	for _, key := range keys {
		value, err := r.Get(key)
		if err != nil {
			return err
		}
		sound = sound && value != nil
	}
	if !sound {
		return unbalanced("the operation %q of %q is wrongly indexed", e.ID, e.Tenant)
	}
	return nil
}

func (r *recount) add(e *entry) error {
	if r.totals.tally(e, 1); !e.Paid {
		return nil
	}
	for _, key := range accountKeys(e.Tenant, e.Class) {
		a, err := r.account(key)
		if err != nil {
			return err
		}
		at, exact := a.dayOf(e.dayEnd, e.Currency)
		if !exact && (at > 0 || len(a.days) < maxDays) {
			return unbalanced("the account %q lacks the day of the operation %q", key, e.ID)
		}
		if r.days[key] == nil {
			r.days[key] = make([]day, len(a.days))
		}
		r.days[key][at].held.add(e.held())
		r.days[key][at].spent.add(e.Cost)
	}
	return nil
}

func (r *recount) balances() error {
	compare := func(key string, value []byte) (bool, error) {
		a, err := decodeAccount(key, value)
		if err != nil {
			return false, err
		}
		counted := append(r.days[key], make([]day, len(a.days)-len(r.days[key]))...)
		for i, stored := range a.days {
			// What pruned operations cost is still spent, and can no longer be added up.
			pruned := stored.end <= r.head.prunedDay || i == 0 && len(a.days) == maxDays && r.head.prunedDay != 0
			if stored.held != counted[i].held || stored.spent != counted[i].spent && (!pruned || stored.spent.money() < counted[i].spent.money()) {
				return false, unbalanced("the account %q has %s held and %s spent on a day whose operations have %s and %s",
					key, stored.held.money(), stored.spent.money(), counted[i].held.money(), counted[i].spent.money())
			}
		}
		return true, nil
	}
	for _, prefix := range accountKeys("", "") {
		if err := r.Scan(records.Span{Prefix: prefix}, compare); err != nil {
			return err
		}
	}
	return nil
}

func (r *recount) answers() error {
	var count uint64
	var size int64
	err := r.Scan(records.Span{Prefix: answerPrefix}, func(_ string, value []byte) (bool, error) {
		count, size = count+1, size+int64(len(value))
		return true, nil
	})
	if err == nil && (count != r.head.answers-r.head.droppedAnswers || size != r.head.answerBytes) {
		return unbalanced("%d answers of %d bytes are stored, which is not what is counted", count, size)
	}
	return err
}
