package usage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/varint"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Entry is something to book.
type Entry struct {
	// Tenant is empty for the spending of a caller who proved none.
	Tenant string
	// BillingDay and Plan are the tenant's, as of ChargedAt.
	BillingDay             uint8
	Plan, Class, Operation string
	// ChargedAt chooses the period. BookedAt is now.
	ChargedAt, BookedAt time.Time
	Units               int64
	// Spent is negative for a correction downwards.
	Spent policyrecord.Money
	// Currency is that of Spent; empty for the live policy's.
	Currency string
}

// Post books entries as part of a transaction on the books' store. It appends one value, needs no
// lock, and has no effect unless the transaction commits.
func (b *Books) Post(tx records.Tx, entries []Entry) error {
	policy, closedThrough := b.options.Policy(), b.closedThrough.Load()
	posted := make([]entry, 0, len(entries))
	for i := range entries {
		from := &entries[i]
		e := newEntry(policy, from.Tenant, from.Plan, from.BillingDay, from.Class)
		e.currency, e.posted = cmp.Or(from.Currency, e.currency), true
		e.at, e.booked, e.units, e.spent = from.ChargedAt.UnixMicro(), from.BookedAt.UnixMicro(), from.Units, from.Spent
		if e.slow() || e.at < closedThrough { // Only an adjustment needs it.
			e.operation = from.Operation
		}
		if !e.empty() {
			posted = append(posted, e)
		}
	}
	if len(posted) == 0 {
		return nil
	}
	return tx.Put(b.newKey(appendedPrefix), encodeEntries(posted))
}

func (b *Books) newKey(prefix string) string {
	return prefix + b.run + "/" + sortable(int64(b.written.Add(1)))
}

// sortable writes a number that is not negative so that text and number have the same order.
func sortable(number int64) string { return padded(number, 18) }

func padded(number int64, width int) string {
	digits := strconv.FormatInt(number, 10)
	return strings.Repeat("0", max(width-len(digits), 0)) + digits
}

// terms is what a tenant was on at some moment.
type terms struct {
	plan, currency string
	// quota has no Per if there was none.
	quota      policyrecord.Quota
	billingDay uint8
	zone       *time.Location
}

func (t *terms) appendTo(e encoder) encoder {
	return e.texts(t.plan, t.currency, string(t.quota.Per), t.zone.String()).numbers(t.quota.Units, flag(t.quota.Soft), int64(t.billingDay))
}

func (t *terms) read(d *decoder) {
	t.plan, t.currency, t.quota.Per, t.zone = d.text(), d.text(), policyrecord.Cycle(d.text()), d.zone()
	t.quota.Units, t.quota.Soft, t.billingDay = d.Signed(), d.Signed() != 0, uint8(d.Signed())
}

// same compares zones by name, since each load gives a new pointer.
func (t terms) same(other terms) bool {
	sameZone := t.zone.String() == other.zone.String()
	t.zone = other.zone
	return sameZone && t == other
}

// entry is an Entry, or counted units, with all that the policy said of it at the time.
type entry struct {
	subject
	operation  string
	at, booked int64
	units      int64
	spent      policyrecord.Money
}

// subject is what entries must share to be merged.
type subject struct {
	tenant, class string
	terms
	inQuota bool
	// posted says that the policy was read when the entry was booked, not when it was charged.
	posted bool
}

func newEntry(policy *policyrecord.Policy, tenant, plan string, billingDay uint8, class string) (e entry) {
	e.tenant, e.class = tenant, class
	e.terms = terms{plan: plan, currency: policy.Deployment.Currency, billingDay: max(1, billingDay), zone: policy.Deployment.Zone}
	if stated := policy.Plans[plan]; stated != nil && stated.Quota != nil {
		e.quota = *stated.Quota
	}
	stated := policy.Classes[class]
	e.inQuota = stated == nil || !stated.IsExempt(policyrecord.ExemptPlan)
	return e
}

// empty entries only bring an open period's terms up to date.
func (e *entry) empty() bool { return e.units == 0 && e.spent == 0 }

// slow entries are the only ones that can be booked after their period's grace.
func (e *entry) slow() bool { return e.booked-e.at >= Grace.Microseconds() }

func sortEntries(entries []entry) {
	slices.SortStableFunc(entries, func(a, b entry) int {
		if a.tenant != b.tenant {
			return cmp.Compare(a.tenant, b.tenant)
		}
		return cmp.Compare(a.at, b.at)
	})
}

// leastEntryBytes is about what an entry with short names takes in a value.
const leastEntryBytes = 28

// encodeEntries writes the first entry's moment, the terms that the entries share, and then each
// one's tenant and its other fields as one part, which a read for other tenants steps over.
func encodeEntries(entries []entry) []byte {
	var table, part encoder
	var number int64
	body := make(encoder, 0, 2*leastEntryBytes*len(entries))
	numbers, base := map[terms]int64{}, entries[0].at
	for i := range entries {
		e := &entries[i]
		if i == 0 || e.terms != entries[i-1].terms {
			var known bool
			if number, known = numbers[e.terms]; !known {
				number = int64(len(numbers))
				numbers[e.terms], table = number, e.appendTo(table)
			}
		}
		part = part[:0].texts(e.class, e.operation).numbers(number, flag(e.inQuota), flag(e.posted), e.at-base, e.booked-e.at, e.units, int64(e.spent))
		body = body.texts(e.tenant).part(part)
	}
	return append(newEncoder().numbers(base).part(table), body...)
}

func everyTenant([]byte) bool { return true }

// decodeEntries visits the entries of the wanted tenants. The entry is valid only during the call.
func decodeEntries(key string, value []byte, wanted func(tenant []byte) bool, visit func(*entry)) error {
	return decode(key, value, func(d *decoder) {
		var e *entry
		for reader := newEntryReader(d); d.More(); {
			tenant, part := d.bytes(), d.bytes()
			if !wanted(tenant) {
				continue
			}
			if e == nil {
				e = new(entry)
			}
			if reader.read(d, tenant, part, e); d.Err == nil {
				visit(e)
			}
		}
	})
}

// entryReader has the head of one value. It reads the terms only if an entry is wanted.
type entryReader struct {
	base  int64
	table decoder
	known []terms
}

func newEntryReader(d *decoder) entryReader {
	return entryReader{base: d.Signed(), table: newDecoder(d.bytes())}
}

// read overwrites e, keeping the names that are the same. It fails within if the entry is damaged.
func (r *entryReader) read(within *decoder, tenant, fields []byte, e *entry) {
	if r.known == nil {
		r.known = readTerms(r.table, within)
	}
	part := newDecoder(fields)
	if string(tenant) != e.tenant {
		e.tenant = string(tenant)
	}
	if class := part.bytes(); string(class) != e.class {
		e.class = string(class)
	}
	e.operation = part.text()
	number := part.Signed()
	e.inQuota, e.posted, e.at = part.Signed() != 0, part.Signed() != 0, r.base+part.Signed()
	e.booked, e.units, e.spent = e.at+part.Signed(), part.Signed(), policyrecord.Money(part.Signed())
	if part.Err != nil || number < 0 || number >= int64(len(r.known)) {
		within.Fail(varint.ErrCutShort)
		return
	}
	e.terms = r.known[number]
}

func readTerms(table decoder, within *decoder) (known []terms) {
	for table.More() {
		known = append(known, terms{})
		known[len(known)-1].read(&table)
	}
	within.Fail(table.Err)
	return known
}
