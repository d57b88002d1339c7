package usage

import (
	"errors"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// draft is what the books become with some entries applied. A fold stores it; a read only looks.
// After a failed look-up it goes on as if nothing were stored, and err is set.
type draft struct {
	reader  records.Reader
	err     error
	closing closing

	// spans is by tenant, and the others by key. A nil row is known not to be stored.
	spans       map[string]spans
	rows        map[string]*row
	adjustments map[string]*Adjustment
	// changedSpans and changedRows have the keys of those above that differ from the store.
	changedSpans, changedRows map[string]bool
}

// newDraft applies entries to what the reader sees.
func newDraft(r records.Reader, entries []entry) *draft {
	d := &draft{
		reader: r, spans: make(map[string]spans, len(entries)), rows: make(map[string]*row, len(entries)), adjustments: map[string]*Adjustment{},
		changedSpans: map[string]bool{}, changedRows: make(map[string]bool, len(entries)),
	}
	sortEntries(entries)
	if _, prefetches := r.(records.Prefetcher); prefetches {
		d.prefetchFor(entries)
	}
	d.get(closingKey, d.closing.read)
	for i := range entries {
		d.apply(&entries[i])
	}
	return d
}

// prefetchFor reads in two trips the periods and the rows that some entries need.
func (d *draft) prefetchFor(entries []entry) {
	keys := []string{closingKey}
	for i := range entries {
		keys = append(keys, spansPrefix+entries[i].tenant)
	}
	d.prefetch(slices.Compact(keys))
	keys = nil
	for i := range entries {
		e := &entries[i]
		_, within, _ := d.locate(e)
		keys = append(keys, rowKey(e.tenant, within))
	}
	d.prefetch(slices.Compact(keys))
}

func (d *draft) prefetch(keys []string) {
	if d.err == nil && len(keys) > 0 {
		d.err = records.Prefetch(d.reader, keys)
	}
}

func (d *draft) get(key string, read func(*decoder)) {
	if d.err == nil {
		d.err = get(d.reader, key, read)
	}
}

func (d *draft) spansOf(tenant string) spans {
	known, loaded := d.spans[tenant]
	if !loaded {
		d.get(spansPrefix+tenant, func(value *decoder) {
			for value.More() {
				known = append(known, readSpan(value))
			}
		})
		d.spans[tenant] = known
	}
	return known
}

func (d *draft) row(key string) *row {
	known, loaded := d.rows[key]
	if !loaded {
		d.get(key, func(value *decoder) { known = readRow(value) })
		d.rows[key] = known
	}
	return known
}

// locate returns an entry's period, and its place among the tenant's, where it may not be listed yet.
func (d *draft) locate(e *entry) (place int, within span, listed bool) {
	known := d.spansOf(e.tenant)
	if place, listed = known.find(e.at); listed {
		return place, known[place], true
	}
	return place, known.fit(e, place, place), false
}

func (d *draft) apply(e *entry) {
	place, within, listed := d.locate(e)
	if !listed && !e.empty() {
		d.spans[e.tenant], d.changedSpans[e.tenant] = slices.Insert(d.spans[e.tenant], place, within), true
		d.closing.expect(within.end)
	}
	if within.end <= d.closing.through || e.booked >= within.end+Grace.Microseconds() {
		d.adjust(e, within)
		return
	}
	key := rowKey(e.tenant, within)
	r := d.row(key)
	if r == nil && !e.empty() {
		r = &row{tenant: e.tenant, span: within, terms: e.terms, termsAt: e.at}
		d.rows[key] = r
	}
	if r == nil {
		return
	}
	latest := e.at >= r.termsAt && (!e.posted || e.booked < within.end)
	newTerms := latest && !r.same(e.terms)
	if e.empty() && !newTerms {
		return
	}
	if newTerms {
		d.moveEnd(r, e, place)
		r.terms = e.terms
	}
	r.termsAt = max(r.termsAt, e.at)
	r.add(e, latest)
	d.changedRows[key] = true
}

// moveEnd makes an open period end when the entry's billing day next comes, as the tenant's quota does.
func (d *draft) moveEnd(r *row, e *entry, place int) {
	known := d.spans[e.tenant]
	if end := known.fit(e, place, place+1).end; end != r.end && end > d.closing.through {
		r.end, known[place].end, d.changedSpans[e.tenant] = end, end, true
		d.closing.expect(end)
	}
}

func (d *draft) adjust(e *entry, within span) {
	if e.empty() {
		return
	}
	a := newAdjustment(e.tenant, e.operation, e.zone, within, e.booked, Line{Class: e.class, Currency: e.currency})
	key, _ := adjustmentKeys(a)
	if earlier := d.adjustments[key]; earlier != nil {
		a = earlier
	} else {
		d.get(key, func(value *decoder) { a = readAdjustment(value) })
		d.adjustments[key] = a
	}
	a.Units, a.Spent = a.Units+e.units, plus(a.Spent, e.spent)
}

func (d *draft) store(tx records.Tx) error {
	errs := []error{d.err}
	for tenant := range d.changedSpans {
		value := newEncoder()
		for _, each := range d.spans[tenant] {
			value = each.appendTo(value)
		}
		errs = append(errs, tx.Put(spansPrefix+tenant, value))
	}
	if len(d.changedSpans) > 0 {
		errs = append(errs, tx.Put(closingKey, d.closing.encode()))
	}
	for key := range d.changedRows {
		errs = append(errs, tx.Put(key, d.rows[key].encode()))
	}
	for _, a := range d.adjustments {
		byPeriod, byDate := adjustmentKeys(a)
		errs = append(errs, tx.Put(byPeriod, encodeAdjustment(a)), tx.Put(byDate, encodeAdjustment(a)))
	}
	return errors.Join(errs...)
}
