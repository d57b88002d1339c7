package tenant

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// MaxBillingDay is the last day of a month on which a billing period can begin.
const MaxBillingDay = 31

// Period is a billing period. Start is its first moment, and End the first of the next.
type Period struct{ Start, End time.Time }

// BillingPeriod returns the period that now lies in. Periods begin with billingDay in the zone, or
// with the last day of a month too short to have it; zero means calendar months.
func BillingPeriod(now time.Time, zone *time.Location, billingDay int) Period {
	start, end := limit.Month(now, zone, billingDay)
	return Period{start, end}
}

// Period is the billing period that now lies in. A service is not billed, and counts by calendar month.
func (t *Tenant) Period(now time.Time, zone *time.Location) Period {
	return BillingPeriod(now, zone, int(t.BillingDay))
}
