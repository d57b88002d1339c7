package tenant

import "time"

// MaxBillingDay is the last day of a month on which a billing period can begin.
const MaxBillingDay = 31

// Period is a billing period. Start is its first moment, and End the first of the next.
type Period struct{ Start, End time.Time }

// BillingPeriod returns the period that now lies in. Periods begin with billingDay in the zone, or
// with the last day of a month too short to have it; zero means calendar months.
func BillingPeriod(now time.Time, zone *time.Location, billingDay int) Period {
	year, month, _ := now.In(zone).Date()
	start := func(month time.Month) time.Time {
		last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
		return firstMoment(last.Year(), last.Month(), min(max(billingDay, 1), last.Day()), zone)
	}
	if now.Before(start(month)) {
		month--
	}
	return Period{start(month), start(month + 1)}
}

// Period is the billing period that now lies in. A service is not billed, and counts by calendar month.
func (t *Tenant) Period(now time.Time, zone *time.Location) Period {
	return BillingPeriod(now, zone, int(t.BillingDay))
}

// firstMoment is midnight, except where a change of the clocks skips or repeats that.
func firstMoment(year int, month time.Month, day int, zone *time.Location) time.Time {
	moment := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if moment.Day() != day {
		_, jump := moment.ZoneBounds()
		return jump
	}
	if before := moment.Add(-time.Second); before.Day() == day {
		_, offset := before.Zone()
		return time.Date(year, month, day, 0, 0, 0, 0, time.FixedZone("", offset)).In(zone)
	}
	return moment
}
