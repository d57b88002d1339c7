package usage

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// selection is some tenants: those in ids or, if that is nil, those from first to last.
type selection struct {
	ids         map[string]bool
	first, last string
}

// afterEveryID sorts after every tenant's id.
const afterEveryID = "\x7f"

func only(ids ...string) *selection {
	s := &selection{ids: make(map[string]bool, len(ids)), first: afterEveryID}
	for _, id := range ids {
		s.add(id)
	}
	return s
}

func (s *selection) add(id string) {
	s.ids[id], s.first, s.last = true, min(s.first, id), max(s.last, id)
}

func (s *selection) has(id []byte) bool {
	return string(id) >= s.first && string(id) <= s.last && (s.ids == nil || s.ids[string(id)])
}

// view reads the store while no counts leave memory for it, except the batch that is sealed already.
func (b *Books) view(ctx context.Context, read func(records.Reader) error) error {
	b.sealing.RLock()
	defer b.sealing.RUnlock()
	return b.options.Store.View(ctx, read)
}

// eachUnfolded visits the entries of some tenants that are in no row yet. An entry is valid only
// during the call. It runs within view.
func (b *Books) eachUnfolded(r records.Reader, of *selection, visit func(*entry)) error {
	counted := b.tally.peek(b.options.Clock.Now(), of)
	for i := range counted {
		visit(&counted[i])
	}
	each := func(key string, value []byte) (bool, error) { return true, decodeEntries(key, value, of.has, visit) }
	err := r.Scan(records.Span{Prefix: journalPrefix}, each)
	if err == nil && b.sealed.values != nil {
		var stored bool
		stored, err = b.isStored(r)
		for i := 0; err == nil && !stored && i < len(b.sealed.values); i++ {
			_, err = each(b.runKey(), b.sealed.values[i])
		}
	}
	return err
}

// current returns the books with all that is not yet folded for some tenants, and with extra. It
// runs within view.
func (b *Books) current(r records.Reader, of *selection, extra ...entry) (*draft, error) {
	entries := make([]entry, 0, len(of.ids)+len(extra))
	if err := b.eachUnfolded(r, of, func(e *entry) { entries = append(entries, *e) }); err != nil {
		return nil, err
	}
	d := newDraft(r, append(entries, extra...))
	return d, d.err
}

// Standing returns a tenant's usage now.
func (b *Books) Standing(ctx context.Context, now time.Time, of *tenant.Tenant) (Standing, error) {
	standings, err := b.Standings(ctx, now, []*tenant.Tenant{of})
	if err != nil {
		return Standing{}, err
	}
	return standings[0], nil
}

// Standings is Standing for several tenants, in one transaction. A few thousand keep that short.
func (b *Books) Standings(ctx context.Context, now time.Time, tenants []*tenant.Tenant) ([]Standing, error) {
	policy, ids, present := b.options.Policy(), make([]string, len(tenants)), make([]entry, len(tenants))
	for i, of := range tenants {
		ids[i], present[i] = of.ID, newEntry(policy, of.ID, of.Plan, of.BillingDay, "")
		present[i].at, present[i].booked = now.UnixMicro(), now.UnixMicro()
	}
	standings := make([]Standing, len(tenants))
	return standings, b.view(ctx, func(r records.Reader) error {
		d, err := b.current(r, only(ids...), present...)
		if err != nil {
			return err
		}
		for i := range present {
			standings[i] = d.standing(&present[i])
		}
		return d.err
	})
}

func (d *draft) standing(now *entry) Standing {
	_, within, _ := d.locate(now)
	s := Standing{Period: d.period(now.tenant, within, now.terms)}
	period, today := &s.Period, midnight(dateOf(now.at, now.zone))
	byDate := func(a, b Day) int { return a.Date.Compare(b.Date) }
	for date := dateOf(within.start, now.zone); !midnight(date).After(today); date++ {
		entryFor(&period.Days, Day{Date: midnight(date)}, byDate)
	}
	s.Today, s.Used, s.ResetsAt = *entryFor(&period.Days, Day{Date: today}, byDate), period.QuotaUnits, period.End
	if now.quota.Per == policyrecord.Daily {
		s.Used = s.Today.QuotaUnits
		_, s.ResetsAt = limit.Day(time.UnixMicro(now.at), now.zone)
	}
	if now.quota.Per != "" {
		s.Overage = max(0, s.Used-now.quota.Units)
	}
	return s
}

// period returns a period, which is under the given terms if nothing was booked in it.
func (d *draft) period(tenant string, within span, otherwise terms) Period {
	r := d.row(rowKey(tenant, within))
	if r == nil {
		r = &row{tenant: tenant, span: within, terms: otherwise}
	}
	return r.period(d.closing.through)
}

// Periods lists the periods in which anything was booked to a tenant, the latest first. One that
// has only adjustments has no plan, quota or currency.
func (b *Books) Periods(ctx context.Context, tenant string, request records.PageRequest) (page records.Page[Period], err error) {
	unknown := terms{zone: b.options.Policy().Deployment.Zone}
	err = b.view(ctx, func(r records.Reader) error {
		d, err := b.current(r, only(tenant))
		if err != nil {
			return err
		}
		var chosen []span
		var keys []string
		for _, each := range slices.Backward(d.spansOf(tenant)) {
			if len(chosen) == request.Size() {
				page.Next = sortable(chosen[len(chosen)-1].start)
				break
			}
			if request.Cursor == "" || sortable(each.start) < request.Cursor {
				chosen, keys = append(chosen, each), append(keys, rowKey(tenant, each))
			}
		}
		d.prefetch(keys)
		for _, each := range chosen {
			page.Items = append(page.Items, d.period(tenant, each, unknown))
		}
		return d.err
	})
	return page, err
}

// Month lists all tenants' periods that begin in a month, by tenant id and then by start.
func (b *Books) Month(ctx context.Context, month Month, request records.PageRequest) (records.Page[Period], error) {
	return b.month(ctx, month, request.Cursor, request.Size())
}

// monthStep is how many periods EachPeriod reads at once. Each read goes through the whole journal.
const monthStep = 10_000

// EachPeriod visits the first periods of Month's list, and says whether it has more than atMost.
// No transaction is open during a visit.
func (b *Books) EachPeriod(ctx context.Context, month Month, atMost int, visit func(*Period)) (more bool, err error) {
	for cursor := ""; atMost > 0; atMost -= monthStep {
		page, err := b.month(ctx, month, cursor, min(atMost, monthStep))
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if cursor = page.Next; err != nil || cursor == "" {
			return false, err
		}
	}
	return true, nil
}

func (b *Books) month(ctx context.Context, month Month, cursor string, size int) (page records.Page[Period], err error) {
	prefix := monthPrefix(rowPrefix, month)
	err = b.view(ctx, func(r records.Reader) error {
		if err := checkKept(r, month); err != nil {
			return err
		}
		rows, last, err := readAhead(r, prefix, cursor, size, readRow)
		if err != nil {
			return err
		}
		of := &selection{last: afterEveryID}
		if of.first, _, _ = strings.Cut(cursor, " "); len(rows) > size {
			of.last = rows[last].tenant
		}
		changing, matters := only(), mayChange(rows)
		err = b.eachUnfolded(r, of, func(e *entry) {
			if matters(e) {
				changing.add(e.tenant)
			}
		})
		if err != nil {
			return err
		}
		d, err := b.current(r, changing)
		if err != nil {
			return err
		}
		for key := range d.changedRows {
			rows[key] = d.rows[key]
		}
		page = pageOf(rows, prefix, cursor, size, func(each *row) Period { return each.period(d.closing.through) })
		return nil
	})
	return page, err
}

// mayChange tells the entries that could add a row, or change one of some. A start leaves an empty
// entry for every tenant, and nearly all of those only repeat the terms that their rows have.
func mayChange(rows map[string]*row) func(*entry) bool {
	byTenant := make(map[string][]*row, len(rows))
	for _, r := range rows {
		byTenant[r.tenant] = append(byTenant[r.tenant], r)
	}
	return func(e *entry) bool {
		return !e.empty() || slices.ContainsFunc(byTenant[e.tenant], func(r *row) bool { return r.start <= e.at && e.at < r.end && !r.same(e.terms) })
	}
}

// Adjustments lists those of a tenant's periods that begin in a month, the earliest booked first.
func (b *Books) Adjustments(ctx context.Context, tenant string, month Month, request records.PageRequest) (page records.Page[Adjustment], err error) {
	prefix := monthPrefix(adjustmentPrefix, month) + tenant + " "
	err = b.view(ctx, func(r records.Reader) error {
		found, _, err := readAhead(r, prefix, request.Cursor, request.Size(), readAdjustment)
		if err != nil {
			return err
		}
		d, err := b.current(r, only(tenant))
		if err != nil {
			return err
		}
		maps.Copy(found, d.adjustments)
		page = pageOf(found, prefix, request.Cursor, request.Size(), func(each *Adjustment) Adjustment { return *each })
		return nil
	})
	return page, err
}

// readAhead returns the stored values of a page and one more, by key, and the last of those keys.
func readAhead[T any](r records.Reader, prefix, cursor string, size int, read func(*decoder) T) (found map[string]T, last string, err error) {
	found = map[string]T{}
	err = r.Scan(records.Span{Prefix: prefix, After: prefix + cursor}, func(key string, value []byte) (bool, error) {
		err := decode(key, value, func(d *decoder) { found[key], last = read(d), key })
		return len(found) <= size, err
	})
	return found, last, err
}

// pageOf cuts a page from values by key, among which may be some that belong to other pages or lists.
func pageOf[From, To any](values map[string]From, prefix, cursor string, size int, show func(From) To) (page records.Page[To]) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(key string) bool {
		return !strings.HasPrefix(key, prefix) || key <= prefix+cursor
	})
	if len(keys) > size {
		keys = keys[:size]
		page.Next = keys[len(keys)-1][len(prefix):]
	}
	page.Items = slices.Grow(page.Items, len(keys))
	for _, key := range keys {
		page.Items = append(page.Items, show(values[key]))
	}
	return page
}
