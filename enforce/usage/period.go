package usage

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Month is a calendar month. A period belongs to the one in which it begins.
type Month struct {
	Year  int
	Month time.Month
}

// MonthOf returns the month that a moment lies in, in the moment's own zone.
func MonthOf(moment time.Time) Month { return Month{moment.Year(), moment.Month()} }

// ParseMonth reads a month such as "2027-01", in Latin or Arabic digits.
func ParseMonth(text string) (Month, error) {
	parsed, err := time.Parse("2006-1", strings.Map(func(r rune) rune {
		switch {
		case '٠' <= r && r <= '٩':
			return r - '٠' + '0'
		case r == '/':
			return '-'
		}
		return r
	}, strings.TrimSpace(text)))
	if err != nil {
		return Month{}, records.Invalid("usage_month", nil)
	}
	return MonthOf(parsed), nil
}

// String writes the month as ParseMonth reads it.
func (m Month) String() string { return padded(int64(m.Year), 4) + "-" + padded(int64(m.Month), 2) }

// Period is what one tenant used in one billing period.
type Period struct {
	// Tenant is empty for what was spent on callers who proved none.
	Tenant string
	Month  Month
	// Start is the period's first moment and End the first of the next, in the deployment's zone as
	// it was then. While the period is open, a new billing day or zone moves its End.
	Start, End time.Time
	// Closed periods never change.
	Closed bool

	// Plan, Quota and Currency are the last that were in force in the period. Quota is nil if
	// there was none.
	Plan     string
	Quota    *policyrecord.Quota
	Currency string

	// Units counts every billed request, and QuotaUnits those in classes that are not exempt from
	// the plan. Overage is the QuotaUnits beyond a monthly quota, or else the sum of the days'.
	Units, QuotaUnits, Overage int64
	// Lines is ordered by class and currency. A class has several only if the currency changed.
	Lines []Line
	// Days has the days with any units, in order.
	Days []Day
}

// Line is one class's part of a period, in one currency.
type Line struct {
	Class, Currency string
	Units           int64
	Spent           policyrecord.Money
}

// Day is one day's part of a period.
type Day struct {
	// Date is midnight UTC of the date that the day had in the deployment's zone.
	Date time.Time
	// Overage is zero unless the day had a daily quota.
	Units, QuotaUnits, Overage int64
}

// Amount is money in a named currency.
type Amount struct {
	Currency string
	Money    policyrecord.Money
}

// Spent sums the period's lines for each currency in which anything was spent.
func (p *Period) Spent() (amounts []Amount) {
	for _, line := range p.Lines {
		if line.Spent != 0 {
			amount := entryFor(&amounts, Amount{Currency: line.Currency}, func(a, b Amount) int { return cmp.Compare(a.Currency, b.Currency) })
			amount.Money = plus(amount.Money, line.Spent)
		}
	}
	return amounts
}

// Adjustment is what was booked to a period after its grace.
type Adjustment struct {
	// Tenant, Month, Start and End are those of the period.
	Tenant     string
	Month      Month
	Start, End time.Time

	BookedAt time.Time
	// Operation is empty for unpaid units that reached the store late.
	Operation string
	Line
}

// Standing is a tenant's usage now.
type Standing struct {
	// Period is the current one, under the plan and quota now in force. Its Days run from its first
	// to today, those without units included.
	Period Period
	Today  Day
	// Used and Overage are within the quota's own period, which ends at ResetsAt: today for a daily
	// quota, and otherwise the billing period.
	Used, Overage int64
	ResetsAt      time.Time
}

// entryFor returns the element of a sorted list that compares equal to blank, adding blank if need be.
func entryFor[T any](list *[]T, blank T, compare func(a, b T) int) *T {
	at, found := slices.BinarySearchFunc(*list, blank, compare)
	if !found {
		*list = slices.Insert(*list, at, blank)
	}
	return &(*list)[at]
}

// plus stops at the largest amount, so that absurd reported costs cannot turn a debt into a credit.
func plus(a, b policyrecord.Money) policyrecord.Money {
	if b > 0 {
		return min(a, math.MaxInt64-b) + b
	}
	return max(a, -math.MaxInt64-b) + b
}
