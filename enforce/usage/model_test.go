package usage_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// booking is one unit that the books were given.
type booking struct {
	tenant, class, currency string
	at                      time.Time
	spent                   policyrecord.Money
}

// model is a plain list of bookings, by what a crash would do to them.
type model struct {
	*rig
	random          *rand.Rand
	tenants         []*tenant.Tenant
	counted, sealed []booking
	durable         []booking
	// unconfirmed is set while a batch is being offered to the store, whether or not that has it.
	unconfirmed bool
	closed      map[string]usage.Period
}

func (m *model) flush(is fault) {
	_ = m.Flush(m.t.Context())
	if !m.unconfirmed || is == healthy {
		m.sealed, m.counted = append(m.sealed, m.counted...), nil
	}
	m.unconfirmed = is != healthy && (m.unconfirmed || len(m.sealed) > 0)
	if is != refusing {
		m.durable, m.sealed = append(m.durable, m.sealed...), nil
	}
}

func (m *model) step(number int) {
	is, place := []fault{healthy, healthy, healthy, refusing, unconfirmed}[m.random.IntN(5)], m.random.IntN(len(m.tenants))
	m.store.fault.Store(int32(is))
	of, now, currency := m.tenants[place], m.clock.Now(), m.policy.Load().Deployment.Currency
	some := func(most time.Duration) time.Duration {
		return time.Duration(m.random.Int64N(int64(most))).Truncate(time.Second)
	}
	switch m.random.IntN(14) {
	case 0, 1, 2:
		class := []string{"reads", "hooks"}[m.random.IntN(2)]
		m.count(of, class, 1)
		m.counted = append(m.counted, booking{of.ID, class, currency, now, 0})
	case 3, 4:
		at := now.Add(-some([]time.Duration{time.Minute, 20 * time.Minute, 40 * 24 * time.Hour}[m.random.IntN(3)]))
		spent := policyrecord.Money(m.random.Int64N(1000) - 100)
		if _ = m.post(of, fmt.Sprint("op", number), at, spent); is != refusing {
			m.durable = append(m.durable, booking{of.ID, "sms", currency, at, spent})
		}
	case 5, 6:
		m.flush(is)
	case 7:
		_ = m.Sort(m.t.Context())
	case 8:
		_ = m.FoldOnly(m.t.Context())
	case 9:
		m.hand.now = now.Add(some(9*24*time.Hour) - 36*time.Hour)
	case 10:
		period := of.Period(now, m.policy.Load().Deployment.Zone)
		m.hand.now = []time.Time{period.Start, period.End}[m.random.IntN(2)].Add(some(30*time.Minute) - 10*time.Minute)
	case 11:
		m.tenants[place] = customer(of.ID, []string{"monthly", "daily", ""}[m.random.IntN(3)], uint8(m.random.IntN(32)))
	case 12:
		m.publish("America/New_York", []string{"SAR", "KWD"}[m.random.IntN(2)], m.random.Int64N(4))
	case 13:
		m.Crash()
		m.Books, m.counted, m.sealed, m.unconfirmed = m.open(), nil, nil, false
	}
}

// check holds each period, with its adjustments, to the bookings that lie within it.
func (m *model) check() {
	got, want := map[string]usage.Line{}, map[string]usage.Line{}
	add := func(to map[string]usage.Line, id string, start time.Time, line usage.Line) {
		key := fmt.Sprint(id, start.Unix(), line.Class, line.Currency)
		line.Units, line.Spent = line.Units+to[key].Units, line.Spent+to[key].Spent
		to[key] = line
	}
	bookings, placed, closed := slices.Concat(m.durable, m.sealed, m.counted), 0, map[string]usage.Period{}
	for _, of := range m.tenants {
		periods := m.periods(of.ID)
		for i, period := range periods {
			if i > 0 && period.End.After(periods[i-1].Start) {
				m.t.Fatalf("%s overlaps %s", describe(period), describe(periods[i-1]))
			}
			if period.Closed {
				closed[fmt.Sprint(of.ID, period.Start.Unix())] = period
			}
			for _, line := range period.Lines {
				add(got, of.ID, period.Start, line)
			}
			for _, a := range m.adjustments(of.ID, period.Month) {
				if a.Start.Equal(period.Start) {
					add(got, of.ID, a.Start, a.Line)
				}
			}
			for _, b := range bookings {
				if b.tenant == of.ID && !b.at.Before(period.Start) && b.at.Before(period.End) {
					add(want, of.ID, period.Start, usage.Line{Class: b.class, Currency: b.currency, Units: 1, Spent: b.spent})
					placed++
				}
			}
		}
	}
	if !maps.Equal(got, want) || placed != len(bookings) {
		m.t.Fatalf("the books hold\n%v\nwant, from %d of %d bookings,\n%v", got, placed, len(bookings), want)
	}
	for key, was := range m.closed {
		if is := closed[key]; len(was.Lines) > 0 && fmt.Sprint(is.Quota, is.Lines, is.Days, describe(is)) != fmt.Sprint(was.Quota, was.Lines, was.Days, describe(was)) || len(was.Lines) != len(is.Lines) {
			m.t.Fatalf("a closed period was %+v, and is %+v", was, is)
		}
	}
	m.closed = closed
}

func (m *model) checkExports() {
	m.store.fault.Store(int32(healthy))
	m.flush(healthy)
	var got, want usage.Line
	for _, b := range m.durable {
		want.Units, want.Spent = want.Units+1, want.Spent+b.spent
	}
	for first := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC); first.Year() < 2029; first = first.AddDate(0, 1, 0) {
		periods, adjustments := m.export(usage.MonthOf(first))
		if paged := m.month(usage.MonthOf(first), 2); !reflect.DeepEqual(paged, periods) {
			m.t.Fatalf("the pages have %+v, and the export %+v", paged, periods)
		}
		var lines []usage.Line
		for _, period := range periods {
			lines = append(lines, period.Lines...)
		}
		for _, a := range adjustments {
			lines = append(lines, a.Line)
		}
		for _, line := range lines {
			got.Units, got.Spent = got.Units+line.Units, got.Spent+line.Spent
		}
	}
	if got != want {
		m.t.Fatalf("the exports total %+v, want %+v", got, want)
	}
}

func TestBooksAgreeWithAModel(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{rig: newRig(t), random: rand.New(rand.NewPCG(seed, 5))}
			m.publish("America/New_York", "SAR", 3)
			m.tenants = []*tenant.Tenant{customer("a", "monthly", 0), customer("a-b", "daily", 31), customer("", "", 0)}
			for number := range 150 {
				if m.step(number); number%10 == 0 {
					m.check()
				}
			}
			m.checkExports()
			m.check()
		})
	}
}
