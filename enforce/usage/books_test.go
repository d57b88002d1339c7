package usage_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

var january = usage.Month{Year: 2027, Month: time.January}

func TestAClosedPeriodNeverChanges(t *testing.T) {
	r, acme := newRig(t), customer("acme", "monthly", 0)
	reserved := r.at("01-31 23:59")
	r.count(acme, "reads", 3)
	r.count(acme, "hooks", 2)
	r.fold()
	r.at("02-01 00:09")
	r.publish("Asia/Riyadh", "SAR", 100)
	r.ok(r.post(acme, "in-grace", reserved, 250_000))
	r.fold()
	r.expect("acme", "01-01 00:00 to 02-01 00:00 monthly: 6, 1 over, 0.25 SAR")
	r.at("02-01 00:10")
	closed, _ := r.export(january)
	r.expect("acme", "01-01 00:00 to 02-01 00:00 monthly: 6, 1 over, 0.25 SAR, closed")

	settled := r.at("02-10 09:00")
	r.ok(r.post(acme, "late", reserved, -50_000))
	r.publish("America/New_York", "KWD", 1)
	moved := customer("acme", "daily", 20)
	r.ok(r.post(moved, "stepped-back", r.at("01-15 09:00"), 1_000))
	r.count(moved, "reads", 2)
	r.Follow(r.clock.Now(), []*tenant.Tenant{moved})
	periods, adjustments := r.export(january)
	if !reflect.DeepEqual(periods, closed) {
		t.Errorf("January was %+v, and is %+v", closed, periods)
	}
	var got []string
	for _, a := range adjustments {
		got = append(got, fmt.Sprint(a.BookedAt.Format(wallTime), " ", a.Operation, a.Line))
	}
	if want := "[01-15 09:00 {reads KWD 2 0.00} 01-15 09:00 stepped-back{sms KWD 1 0.001} 02-10 09:00 late{sms SAR 1 -0.05}]"; fmt.Sprint(got) != want {
		t.Errorf("the adjustments are %v, want %v", got, want)
	}
	for want, span := range [][2]time.Time{{settled.Add(1000), settled.AddDate(1, 0, 0)}, {settled, settled.Add(time.Second)}, {{}, settled}} {
		var booked []usage.Adjustment
		if r.ok(r.ExportBooked(t.Context(), span[0], span[1], collect(&booked))); len(booked) != want {
			t.Errorf("booked within %v: %+v, want %d", span, booked, want)
		}
	}
}

func TestALateSettlementAddsNoPeriodToAMonth(t *testing.T) {
	r := newRig(t)
	reserved := r.clock.Now()
	r.at("03-01 12:00")
	r.ok(r.post(customer("", "", 0), "code", reserved, 1))
	if periods, adjustments := r.export(january); len(periods) != 0 || len(adjustments) != 1 {
		t.Errorf("January has %+v and %+v", periods, adjustments)
	}
	r.expect("", "01-01 00:00 to 02-01 00:00 : 0, closed")
}

func TestPeriodsMeetWhenTheBillingDayOrZoneChanges(t *testing.T) {
	r := newRig(t)
	r.publish("America/New_York", "SAR", 100)
	for _, step := range []struct {
		at    string
		day   uint8
		units int
	}{
		{"01-04 12:00", 1, 1}, {"01-10 12:00", 15, 0}, {"01-20 12:00", 15, 2}, {"02-10 12:00", 5, 1},
		{"03-04 23:59", 5, 1}, {"03-06 12:00", 31, 5}, {"03-31 00:00", 31, 6}, {"04-30 00:00", 31, 7},
	} {
		acme := customer("acme", "monthly", step.day)
		r.Follow(r.at(step.at), []*tenant.Tenant{acme})
		r.count(acme, "reads", step.units)
		r.fold()
	}
	r.publish("Asia/Dubai", "SAR", 100)
	r.at("05-02 12:00")
	r.count(customer("acme", "monthly", 31), "reads", 1)
	r.expect("acme",
		"04-30 08:00 to 05-31 00:00 monthly: 8",
		"03-31 00:00 to 04-30 00:00 monthly: 6",
		"03-05 00:00 to 03-31 00:00 monthly: 5, closed",
		"01-15 00:00 to 03-05 00:00 monthly: 4, closed",
		"01-01 00:00 to 01-15 00:00 monthly: 1, closed")
	if got := r.month(january, 1); len(got) != 2 {
		t.Errorf("January has %+v, want two periods", got)
	}
}

func TestDailyOverageIsSummedUnderEachDaysQuota(t *testing.T) {
	r, acme := newRig(t), customer("acme", "daily", 0)
	r.publish("America/New_York", "USD", 3)
	r.at("03-13 23:59")
	r.count(acme, "reads", 5)
	r.ok(r.Flush(t.Context()))
	r.at("03-14 23:59") // This day has 23 hours.
	r.count(acme, "reads", 1)
	r.publish("America/New_York", "USD", 1)
	r.at("03-15 00:00")
	r.count(acme, "reads", 2)
	r.count(acme, "hooks", 9)
	got := must(r.Standing(t.Context(), r.clock.Now(), acme))
	if got.Used != 2 || got.Overage != 1 || !got.ResetsAt.Equal(r.at("03-16 00:00")) || len(got.Period.Days) != 15 || got.Period.Days[13].Units != 1 {
		t.Errorf("the standing is %+v", got)
	}
	r.expect("acme", "03-01 00:00 to 04-01 00:00 daily: 17, 3 over")
}

func TestANewPlanReachesAnOpenPeriodWithoutARequest(t *testing.T) {
	r := newRig(t)
	r.count(customer("acme", "monthly", 0), "reads", 5)
	r.fold()
	r.Follow(r.at("01-25 12:00"), []*tenant.Tenant{customer("acme", "unlimited", 0), customer("idle", "monthly", 0)})
	r.fold()
	r.Follow(r.at("02-01 00:00"), []*tenant.Tenant{customer("acme", "monthly", 0)})
	r.expect("acme", "01-01 00:00 to 02-01 00:00 unlimited: 5")
	r.expect("idle")
}

func TestAMonthShowsANewPlanBeforeItIsFolded(t *testing.T) {
	r := newRig(t)
	r.count(customer("acme", "monthly", 0), "reads", 5)
	r.count(customer("noor", "monthly", 0), "reads", 5)
	r.fold()
	r.Follow(r.at("01-25 12:00"), []*tenant.Tenant{customer("acme", "unlimited", 0), customer("idle", "monthly", 0), customer("noor", "monthly", 0)})
	if got := r.month(january, 1); len(got) != 2 || got[0].Plan != "unlimited" || got[1].Plan != "monthly" {
		t.Errorf("the month has %+v", got)
	}
}

func TestCurrenciesStayApartAndSumsDoNotWrap(t *testing.T) {
	r, acme := newRig(t), customer("acme", "", 0)
	for range 10 {
		r.ok(r.post(acme, "", r.clock.Now(), policyrecord.MaxMoney))
	}
	r.publish("Asia/Riyadh", "KWD", 3)
	r.ok(r.post(acme, "", r.clock.Now(), 125_000))
	periods, _ := r.export(january)
	if got, want := periods[0].Spent(), []usage.Amount{{"KWD", 125_000}, {"SAR", math.MaxInt64}}; !reflect.DeepEqual(got, want) {
		t.Errorf("spent %v, want %v", got, want)
	}
}

func TestPagesAndTheExportAgree(t *testing.T) {
	r := newRig(t)
	const tenants = 1100
	for i := range tenants {
		if r.count(customer(fmt.Sprint("t", i), "monthly", 0), "reads", 1); i == 600 {
			r.fold()
		} else if i == 900 {
			r.ok(r.Flush(t.Context()))
		}
	}
	paged := r.month(january, 170)
	if exported, _ := r.export(january); len(paged) != tenants || !reflect.DeepEqual(paged, exported) {
		t.Errorf("%d periods in pages and %d exported, want the same %d", len(paged), len(exported), tenants)
	}
}

func TestEachPeriodVisitsWhatPagesListAndSaysIfThereIsMore(t *testing.T) {
	r := newRig(t)
	const tenants = usage.MonthStep + 20
	for i := range tenants {
		if r.count(customer(fmt.Sprint("t", i), "monthly", 0), "reads", 1); i == tenants-100 {
			r.fold()
		}
	}
	paged := r.month(january, records.MaxPageSize)
	for _, atMost := range []int{1, tenants - 1, tenants} {
		var visited []usage.Period
		more, err := r.EachPeriod(t.Context(), january, atMost, func(p *usage.Period) { visited = append(visited, *p) })
		if err != nil || more != (atMost < tenants) || !reflect.DeepEqual(visited, paged[:atMost]) {
			t.Errorf("at most %d: visited %d, more is %v, %v", atMost, len(visited), more, err)
		}
	}
}

func TestTheBackgroundFoldsClosesAndRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, acme := newRigOn(t, clockwork.NewRealClock()), customer("acme", "monthly", 2)
		reported := make(chan string, 9)
		r.OnFolded(func(changed []usage.Period) { reported <- describe(changed[0]) })
		time.Sleep(20*time.Hour + 30*time.Minute) // until half an hour before the 2nd in Riyadh
		r.store.fault.Store(int32(refusing))
		for range 4 {
			r.count(acme, "reads", 1)
			time.Sleep(time.Minute)
		}
		r.store.fault.Store(int32(healthy))
		time.Sleep(2 * time.Minute)
		before := r.store.updates.Load()
		time.Sleep(30 * time.Minute)
		if got := r.store.updates.Load() - before; got != 0 || len(reported) == 0 {
			t.Fatalf("%d updates while idle, after %d reports", got, len(reported))
		}
		if got, want := <-reported, "12-02 00:00 to 01-02 00:00 monthly: 4, 1 over"; got != want {
			t.Errorf("reported %s, want %s", got, want)
		}
		time.Sleep(5 * time.Minute)
		r.count(acme, "reads", 1)
		r.ok(r.Close(t.Context()))
		r.Books = r.open()
		r.expect("acme", "01-02 00:00 to 02-02 00:00 monthly: 1", "12-02 00:00 to 01-02 00:00 monthly: 4, 1 over, closed")
	})
}

func TestReadsAreExactBesideTwoFolders(t *testing.T) {
	r, acme := newRig(t), customer("acme", "monthly", 0)
	done := make(chan struct{})
	var folding sync.WaitGroup
	defer folding.Wait()
	defer close(done)
	for _, books := range []*usage.Books{r.Books, r.open()} {
		folding.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(50 * time.Microsecond):
				}
				if err := books.Fold(t.Context()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for want := int64(2); want <= 600; want += 2 {
		r.count(acme, "reads", 1)
		r.ok(r.post(acme, "", r.clock.Now(), 1))
		if got := must(r.Standing(t.Context(), r.clock.Now(), acme)).Used; got != want {
			t.Fatalf("%d used, want %d", got, want)
		}
	}
}

func TestCountingIsBoundedAndAllocatesNothing(t *testing.T) {
	r, acme := newRig(t), customer("acme", "monthly", 0)
	r.count(acme, "reads", 1)
	r.ok(r.Flush(t.Context()))
	if got := testing.AllocsPerRun(1, func() { r.count(acme, "reads", 100) }); got != 0 {
		t.Errorf("%v allocations", got)
	}
	for i := range uint64(usage.MaxCellsPerShard) { // These hashes all lead to acme's shard.
		r.count(&tenant.Tenant{ID: "other", Hash: acme.Hash + (i+1)<<8}, "reads", 1)
	}
	r.count(acme, "reads", 1)
	r.ok(r.Flush(t.Context()))
	r.count(acme, "reports", 1)
	r.expect("acme", "01-01 00:00 to 02-01 00:00 monthly: 203, 200 over")
	r.expect("other", fmt.Sprint("01-01 00:00 to 02-01 00:00 : ", usage.MaxCellsPerShard-1))
}

func TestTheBooksAreCrowdedUntilTheirCountsAreStored(t *testing.T) {
	r := newRig(t)
	for i := range uint64(usage.CrowdedCells - 1) {
		r.count(&tenant.Tenant{ID: "other", Hash: i * 0x9e3779b97f4a7c15}, "reads", 1)
	}
	almost := r.Crowded()
	r.count(customer("acme", "monthly", 0), "reads", 1)
	full := r.Crowded()
	if r.ok(r.Flush(t.Context())); almost || !full || r.Crowded() {
		t.Errorf("crowded below the bound: %v; at it: %v; once stored: %v", almost, full, r.Crowded())
	}
}

func TestADamagedValueIsAnError(t *testing.T) {
	r := newRig(t)
	r.count(customer("acme", "monthly", 0), "reads", 1)
	r.ok(r.Flush(t.Context()))
	r.ok(r.store.Store.Update(t.Context(), nil, func(tx records.Tx) error {
		var cut []byte
		err := tx.Scan(records.Span{Prefix: "usage/journal/"}, func(_ string, value []byte) (bool, error) {
			cut = append(cut, value[:len(value)-1]...)
			return false, nil
		})
		return errors.Join(err, tx.Put("usage/journal/appended/cut", cut))
	}))
	if _, err := r.Periods(t.Context(), "acme", records.PageRequest{}); err == nil || r.Fold(t.Context()) == nil {
		t.Error("a value that is cut short was read")
	}
}

func TestParseMonth(t *testing.T) {
	for _, text := range []string{"2027-01", " 2027-1 ", "2027/01", "٢٠٢٧-٠١"} {
		if got, err := usage.ParseMonth(text); err != nil || got != january || got.String() != "2027-01" {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "2027", "2027-13", "01-2027", "2027-01-04"} {
		if _, err := usage.ParseMonth(text); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
