package usage_test

import (
	"fmt"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
)

func (r *rig) journalValues(kind string) (values int) {
	r.ok(r.store.View(r.t.Context(), func(reader records.Reader) error {
		return reader.Scan(records.Span{Prefix: "usage/journal/" + kind}, func(string, []byte) (bool, error) {
			values++
			return true, nil
		})
	}))
	return values
}

func TestACrowdThatCallsOnceEachIsSortedOnceAndCountedExactly(t *testing.T) {
	const tenants, again = usage.ManyEntries, 1000
	r := newRig(t)
	count := func(tenants int) {
		for i := range tenants {
			r.count(customer(fmt.Sprint("t", i), "", 0), "reads", 1)
		}
		r.ok(r.Flush(t.Context()))
		r.ok(r.Sort(t.Context()))
	}
	if count(tenants); r.journalValues("appended") != 0 {
		t.Fatal("the first sort left the journal as it was")
	}
	if count(again); r.journalValues("appended") == 0 {
		t.Error("a journal in which nothing merged was sorted again")
	}
	r.expect("t0", "01-01 00:00 to 02-01 00:00 : 2")
	periods, _ := r.export(usage.Month{Year: 2027, Month: 1})
	var units int64
	for _, period := range periods {
		units += period.Units
	}
	if len(periods) != tenants || units != tenants+again {
		t.Errorf("%d units in %d periods, want %d in %d", units, len(periods), tenants+again, tenants)
	}
}

func TestOneTenantsEntriesMayFillSeveralValues(t *testing.T) {
	const classes = 700
	r := newRig(t)
	for range 2 {
		for i := range classes {
			r.count(customer("acme", "", 0), fmt.Sprint("class", i), 1)
		}
		r.count(customer("zeta", "", 0), "reads", 1)
		r.ok(r.Flush(t.Context()))
	}
	if r.ok(r.Sort(t.Context())); r.journalValues("sorted") != 3 {
		t.Errorf("%d entries were sorted into %d values, want 3", classes+1, r.journalValues("sorted"))
	}
	r.fold()
	r.expect("acme", fmt.Sprint("01-01 00:00 to 02-01 00:00 : ", 2*classes))
	r.expect("zeta", "01-01 00:00 to 02-01 00:00 : 2")
}
