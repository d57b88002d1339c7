package tenant_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/falaj-gateway/falaj/enforce/tenant"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestBillingPeriods(t *testing.T) {
	for _, c := range []struct {
		zone            string
		day             int
		now, start, end string
	}{
		{"Asia/Riyadh", 0, "2027-01-31T20:59:59Z", "2027-01-01T00:00:00+03:00", "2027-02-01T00:00:00+03:00"},
		{"Asia/Riyadh", 0, "2027-01-31T21:00:00Z", "2027-02-01T00:00:00+03:00", "2027-03-01T00:00:00+03:00"},
		{"UTC", 15, "2027-01-04T00:00:00Z", "2026-12-15T00:00:00Z", "2027-01-15T00:00:00Z"},
		{"UTC", 31, "2027-02-27T00:00:00Z", "2027-01-31T00:00:00Z", "2027-02-28T00:00:00Z"},
		{"UTC", 31, "2027-03-01T00:00:00Z", "2027-02-28T00:00:00Z", "2027-03-31T00:00:00Z"},
		{"UTC", 30, "2028-02-29T00:00:00Z", "2028-02-29T00:00:00Z", "2028-03-30T00:00:00Z"},
		// Midnight skipped, east and west of Greenwich, and midnight repeated.
		{"Africa/Cairo", 28, "2023-04-20T00:00:00Z", "2023-03-28T00:00:00+02:00", "2023-04-28T01:00:00+03:00"},
		{"America/Sao_Paulo", 4, "2018-11-01T00:00:00Z", "2018-10-04T00:00:00-03:00", "2018-11-04T01:00:00-02:00"},
		{"Asia/Amman", 29, "2021-10-20T00:00:00Z", "2021-09-29T00:00:00+03:00", "2021-10-29T00:00:00+03:00"},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		got := tenant.BillingPeriod(now, zoneNamed(t, c.zone), c.day)
		if err != nil || got.Start.Format(time.RFC3339) != c.start || got.End.Format(time.RFC3339) != c.end {
			t.Errorf("%+v gives %v to %v (%v)", c, got.Start, got.End, err)
		}
	}
}

func TestBillingPeriodsLeaveNoGap(t *testing.T) {
	for _, name := range []string{"Asia/Beirut", "America/Havana", "Pacific/Auckland"} {
		zone := zoneNamed(t, name)
		for day := range tenant.MaxBillingDay + 1 {
			period := tenant.BillingPeriod(time.Date(2019, 1, 1, 0, 0, 0, 0, zone), zone, day)
			for range 72 {
				last, next := tenant.BillingPeriod(period.End.Add(-1), zone, day), tenant.BillingPeriod(period.End, zone, day)
				if !last.Start.Equal(period.Start) || !next.Start.Equal(period.End) || period.End.Add(-1).Day() == period.End.Day() {
					t.Fatalf("%s, day %d: %v ends in %v and is followed by %v", name, day, period, last, next)
				}
				period = next
			}
		}
	}
}
