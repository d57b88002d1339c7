package billing

import (
	"context"
	"math"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// ChooseMonth reads a month as someone typed it. Nothing means the month of now, in now's zone.
func ChooseMonth(text string, now time.Time) (usage.Month, error) {
	if text = locales.Typed(text); text == "" {
		return usage.MonthOf(now), nil
	}
	return usage.ParseMonth(text)
}

// Totals sums a month's statement.
type Totals struct {
	// Periods counts the tenants' periods, and Open those that may still change.
	Periods, Open, Adjustments int64
	// Units and Spent include the adjustments'. Spent has one amount for each currency.
	Units, Overage int64
	Spent          []usage.Amount
}

func (t *Totals) addLine(line usage.Line) {
	if t.Units += line.Units; line.Spent == 0 {
		return
	}
	sum := usage.Period{Lines: []usage.Line{line}} // A period's sum cannot overflow.
	for _, amount := range t.Spent {
		sum.Lines = append(sum.Lines, usage.Line{Currency: amount.Currency, Spent: amount.Money})
	}
	t.Spent = sum.Spent()
}

func (t *Totals) addPeriod(period *usage.Period) {
	t.Periods, t.Overage = t.Periods+1, t.Overage+period.Overage
	if !period.Closed {
		t.Open++
	}
	for _, line := range period.Lines {
		t.addLine(line)
	}
}

// addAdjustments visits those that were booked in a month. The zone that an adjustment was booked
// in decides its month, so that a later change of zone cannot move it into a second statement.
func (t *Totals) addAdjustments(ctx context.Context, books *usage.Books, month usage.Month, visit func(usage.Adjustment) error) error {
	first := time.Date(month.Year, month.Month, 1, 0, 0, 0, 0, time.UTC)
	return books.ExportBooked(ctx, first.AddDate(0, 0, -1), first.AddDate(0, 1, 1), func(a usage.Adjustment) error {
		if usage.MonthOf(a.BookedAt) != month {
			return nil
		}
		t.Adjustments++
		t.addLine(a.Line)
		return visit(a)
	})
}

// Summary is what a page says of a whole month.
type Summary struct {
	Totals
	// Whole is false if the month has too many periods to add up quickly. Totals are then a part.
	Whole bool
	// Earliest has the first of the month's adjustments.
	Earliest []usage.Adjustment
}

const (
	quickPeriods      = 2 * records.MaxPageSize
	adjustmentsListed = 50
)

// Summarise adds a month up: if it is large, only when asked to take its time.
func Summarise(ctx context.Context, books *usage.Books, month usage.Month, patient bool) (s Summary, err error) {
	err = s.addAdjustments(ctx, books, month, func(a usage.Adjustment) error {
		if len(s.Earliest) < adjustmentsListed {
			s.Earliest = append(s.Earliest, a)
		}
		return nil
	})
	if err != nil {
		return s, err
	}
	atMost := quickPeriods
	if patient {
		atMost = math.MaxInt
	}
	more, err := books.EachPeriod(ctx, month, atMost, s.addPeriod)
	s.Whole = !more
	return s, err
}

// UsageRow is one row of a statement. No figure is in two rows, so that each column can be summed.
type UsageRow struct {
	Kind        string `json:"kind" enum:"period,class,adjustment,gap"`
	Tenant      string `json:"tenant"`
	TenantName  string `json:"tenant_name,omitempty"`
	Plan        string `json:"plan,omitempty"`
	PeriodStart string `json:"period_start"`
	PeriodEnd   string `json:"period_end"`
	Status      string `json:"status" enum:"open,closed"`

	Class    string `json:"class,omitempty"`
	Units    *int64 `json:"units,omitempty"`
	Spent    string `json:"spent,omitempty"`
	Currency string `json:"currency,omitempty"`

	Quota     *int64             `json:"quota,omitempty"`
	QuotaPer  policyrecord.Cycle `json:"quota_per,omitempty"`
	QuotaUsed *int64             `json:"quota_used,omitempty"`
	Overage   *int64             `json:"overage,omitempty"`

	BookedAt  string `json:"booked_at,omitempty"`
	Operation string `json:"operation,omitempty"`
}

func newRow(kind, tenant string, start, end time.Time) UsageRow {
	return UsageRow{Kind: kind, Tenant: tenant, PeriodStart: start.Format(time.RFC3339), PeriodEnd: end.Format(time.RFC3339), Status: "closed"}
}

func (r UsageRow) with(line usage.Line) UsageRow {
	r.Class, r.Units, r.Spent, r.Currency = line.Class, &line.Units, AmountText(line.Spent, line.Currency), line.Currency
	return r
}

// periodRows gives a row for the period's quota, and then one for each of its lines.
func periodRows(period *usage.Period) []UsageRow {
	shared := newRow("class", period.Tenant, period.Start, period.End)
	if shared.Plan = period.Plan; !period.Closed {
		shared.Status = "open"
	}
	first := shared
	first.Kind, first.QuotaUsed, first.Overage = "period", &period.QuotaUnits, &period.Overage
	if quota := period.Quota; quota != nil {
		first.Quota, first.QuotaPer = &quota.Units, quota.Per
	}
	rows := append(make([]UsageRow, 0, 1+len(period.Lines)), first)
	for _, line := range period.Lines {
		rows = append(rows, shared.with(line))
	}
	return rows
}

// AdjustmentRow writes an adjustment as a statement does.
func AdjustmentRow(a usage.Adjustment) UsageRow {
	row := newRow("adjustment", a.Tenant, a.Start, a.End).with(a.Line)
	row.BookedAt, row.Operation = a.BookedAt.Format(time.RFC3339), a.Operation
	return row
}
