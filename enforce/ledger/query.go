package ledger

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Filter selects operations. Its zero value selects all.
type Filter struct {
	// Tenant is nil for any, and points to "" for callers who proved none.
	Tenant *string
	State  State
	Class  string
	// From and To bound ReservedAt, which is at least From and before To. Zero is no bound.
	From, To time.Time
}

func (f Filter) search() (search, error) {
	if !slices.Contains([]State{"", Reserved, Uncertain, Settled, Released}, f.State) {
		return search{}, records.Invalid("operation_state", nil)
	}
	return search{Filter: f, oldestFirst: f.State == Reserved || f.State == Uncertain}, nil
}

// Operation returns a tenant's operation, or a records.ErrNotFound.
func (l *Ledger) Operation(ctx context.Context, tenant, id string) (Operation, error) {
	n := nameOf(tenant, id)
	return read(ctx, l, func(s *sheet) (Operation, error) {
		if err := s.prefetch(n.keys()); err != nil {
			return Operation{}, err
		}
		e, err := s.find(n)
		if err != nil {
			return Operation{}, err
		}
		if e == nil {
			return Operation{}, notFound(n)
		}
		return e.view(&s.head, l.options.Clock.Now()), nil
	})
}

// Operations lists a page: oldest first if the filter's State is an open one, and otherwise newest
// first. A page ends early, with a Next, if millions of operations in a row do not match.
func (l *Ledger) Operations(ctx context.Context, filter Filter, request records.PageRequest) (records.Page[Operation], error) {
	start, err := filter.search()
	if err != nil {
		return records.Page[Operation]{}, err
	}
	if request.Cursor != "" {
		if start.after, err = strconv.ParseUint(request.Cursor, 10, 63); err != nil {
			return records.Page[Operation]{}, records.Invalid("operation_cursor", nil)
		}
	}
	return read(ctx, l, func(s *sheet) (page records.Page[Operation], err error) {
		q, size, now := start, request.Size(), l.options.Clock.Now()
		found, err := s.next(&q, size+1)
		if len(found) > size {
			found, page.Next = found[:size], strconv.FormatUint(found[size-1].number, 10)
		} else if !q.ended {
			page.Next = strconv.FormatUint(q.after, 10)
		}
		for _, e := range found {
			page.Items = append(page.Items, e.view(&s.head, now))
		}
		return page, err
	})
}

// EachOperation visits the operations in the order of Operations, until visit returns an error.
// No transaction is open during a visit, which may therefore change the ledger. It is no
// snapshot, but meets no operation twice.
func (l *Ledger) EachOperation(ctx context.Context, filter Filter, visit func(Operation) error) error {
	q, err := filter.search()
	if err != nil {
		return err
	}
	return l.each(ctx, q, records.MaxPageSize, func(h *head, found []*entry) (bool, error) {
		now := l.options.Clock.Now()
		for _, e := range found {
			if err := visit(e.view(h, now)); err != nil {
				return false, err
			}
		}
		return true, nil
	})
}

// Waiting sums up open operations of one kind.
type Waiting struct {
	Count int64
	// Held is in the deployment's currency, and Others has what is still held in earlier ones.
	Held   policyrecord.Money
	Others []usage.Amount
	// Oldest is when the oldest was reserved; zero if there is none.
	Oldest time.Time
}

// Backlog is the operations that wait for someone to end them.
type Backlog struct{ Uncertain, Pending Waiting }

// Backlog sums up the uncertain and the pending operations.
func (l *Ledger) Backlog(ctx context.Context) (Backlog, error) {
	currency := l.options.Deployment().Currency
	return read(ctx, l, func(s *sheet) (backlog Backlog, err error) {
		if backlog.Uncertain, err = s.waiting(stageUncertain, s.head.uncertain, currency); err == nil {
			backlog.Pending, err = s.waiting(stagePending, s.head.pending, currency)
		}
		return backlog, err
	})
}

func (s *sheet) waiting(at stage, t tally, currency string) (Waiting, error) {
	waiting := Waiting{Count: t.count}
	for _, of := range t.named {
		if of.currency == currency {
			t.held.addSum(of.held)
		} else {
			waiting.Others = append(waiting.Others, usage.Amount{Currency: of.currency, Money: of.held.money()})
		}
	}
	waiting.Held = t.held.money()
	if t.count == 0 {
		return waiting, nil
	}
	oldest, err := s.next(&search{Filter: Filter{State: at.state()}, only: at, oldestFirst: true}, 1)
	if len(oldest) > 0 {
		waiting.Oldest = oldest[0].ReservedAt
	}
	return waiting, err
}
