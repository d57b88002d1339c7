package usage

import (
	"cmp"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// span is the bounds of a period. Only its end can change, and only while it is open.
type span struct {
	start, end int64
	month      Month
}

func (s span) appendTo(e encoder) encoder {
	return e.numbers(s.start, s.end-s.start, int64(s.month.Year), int64(s.month.Month))
}

func readSpan(d *decoder) (s span) {
	s.start = d.Signed()
	s.end, s.month = s.start+d.Signed(), Month{int(d.Signed()), time.Month(d.Signed())}
	return s
}

// spans is a tenant's periods, in order. One in which nothing was booked is not listed.
type spans []span

// find returns the place of the period that holds a moment, or of the first one after it.
func (s spans) find(at int64) (place int, found bool) {
	place, _ = slices.BinarySearchFunc(s, at+1, func(each span, after int64) int { return cmp.Compare(each.end, after) })
	return place, place < len(s) && s[place].start <= at
}

// fit returns the period that an entry's own terms give it, cut short where it would overlap the
// period before place, or the one at next.
func (s spans) fit(e *entry, place, next int) span {
	start, end := limit.Month(time.UnixMicro(e.at), e.zone, int(e.billingDay))
	fitted := span{start: start.UnixMicro(), end: end.UnixMicro()}
	if place > 0 {
		fitted.start = max(fitted.start, s[place-1].end)
	}
	if next < len(s) {
		fitted.end = min(fitted.end, s[next].start)
	}
	fitted.month = MonthOf(time.UnixMicro(fitted.start).In(e.zone))
	return fitted
}

// row is a Period as it is stored.
type row struct {
	tenant string
	span
	terms
	// termsAt is the latest moment booked. An earlier entry does not change the terms.
	termsAt int64
	lines   []Line
	days    []day
}

type day struct {
	// date counts days from the Unix epoch.
	date              int64
	units, quotaUnits int64
	// included is the day's quota, if it is limited.
	limited  bool
	included int64
}

const secondsPerDay = 24 * 60 * 60

func dateOf(at int64, zone *time.Location) int64 {
	moment := time.UnixMicro(at).In(zone)
	_, offset := moment.Zone()
	return (moment.Unix() + int64(offset)) / secondsPerDay
}

func midnight(date int64) time.Time { return time.Unix(date*secondsPerDay, 0).UTC() }

func monthPrefix(prefix string, month Month) string { return prefix + month.String() + "/" }

func rowKey(tenant string, s span) string {
	return monthPrefix(rowPrefix, s.month) + tenant + " " + sortable(s.start)
}

func byDate(a, b day) int { return cmp.Compare(a.date, b.date) }

// add books an entry. If it is the latest, its quota becomes that of its day.
func (r *row) add(e *entry, latest bool) {
	if !e.empty() {
		line := entryFor(&r.lines, Line{Class: e.class, Currency: e.currency}, func(a, b Line) int {
			return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Currency, b.Currency))
		})
		line.Units, line.Spent = line.Units+e.units, plus(line.Spent, e.spent)
	}
	blank := day{date: dateOf(e.at, e.zone)}
	if e.quota.Per == policyrecord.Daily {
		blank.limited, blank.included = true, e.quota.Units
	}
	if _, found := slices.BinarySearchFunc(r.days, blank, byDate); !found && e.units == 0 {
		return
	}
	today := entryFor(&r.days, blank, byDate)
	if today.units += e.units; e.inQuota {
		today.quotaUnits += e.units
	}
	if latest {
		today.limited, today.included = blank.limited, blank.included
	}
}

func (r *row) period(closedThrough int64) Period {
	p := Period{
		Tenant: r.tenant, Month: r.month, Start: time.UnixMicro(r.start).In(r.zone), End: time.UnixMicro(r.end).In(r.zone),
		Closed: r.end <= closedThrough, Plan: r.plan, Currency: r.currency, Lines: r.lines, Days: slices.Grow([]Day(nil), len(r.days)),
	}
	for _, stored := range r.days {
		shown := Day{Date: midnight(stored.date), Units: stored.units, QuotaUnits: stored.quotaUnits}
		if stored.limited && r.quota.Per != policyrecord.Monthly {
			shown.Overage = max(0, stored.quotaUnits-stored.included)
		}
		p.Days = append(p.Days, shown)
		p.Units, p.QuotaUnits, p.Overage = p.Units+shown.Units, p.QuotaUnits+shown.QuotaUnits, p.Overage+shown.Overage
	}
	if r.quota.Per != "" {
		p.Quota = new(r.quota)
	}
	if r.quota.Per == policyrecord.Monthly {
		p.Overage = max(0, p.QuotaUnits-r.quota.Units)
	}
	return p
}

func (l *Line) appendTo(e encoder) encoder {
	return e.texts(l.Class, l.Currency).numbers(l.Units, int64(l.Spent))
}

func readLine(d *decoder) Line {
	return Line{Class: d.text(), Currency: d.text(), Units: d.Signed(), Spent: policyrecord.Money(d.Signed())}
}

func (r *row) encode() []byte {
	e := r.terms.appendTo(r.span.appendTo(newEncoder().texts(r.tenant))).numbers(r.termsAt-r.start, int64(len(r.lines)))
	for i := range r.lines {
		e = r.lines[i].appendTo(e)
	}
	var previous day
	for _, each := range r.days {
		e = e.numbers(each.date-previous.date, each.units, each.units-each.quotaUnits, flag(each.limited), each.included-previous.included)
		previous = each
	}
	return e
}

func readRow(d *decoder) *row {
	r := &row{tenant: d.text(), span: readSpan(d)}
	r.read(d)
	r.termsAt = r.start + d.Signed()
	for left := d.Signed(); left > 0 && d.Err == nil; left-- {
		r.lines = append(r.lines, readLine(d))
	}
	for each := (day{}); d.More(); {
		each.date, each.units = each.date+d.Signed(), d.Signed()
		each.quotaUnits, each.limited, each.included = each.units-d.Signed(), d.Signed() != 0, each.included+d.Signed()
		r.days = append(r.days, each)
	}
	return r
}

// adjustmentKeys returns the key that files an adjustment by its period, and the one that files it
// by its date.
func adjustmentKeys(a *Adjustment) (byPeriod, byDate string) {
	booked, rest := sortable(a.BookedAt.UnixMicro()), " "+sortable(a.Start.UnixMicro())+" "+a.Class+" "+a.Currency+" "+a.Operation
	return monthPrefix(adjustmentPrefix, a.Month) + a.Tenant + " " + booked + rest, bookedPrefix + booked + " " + a.Tenant + rest
}

func encodeAdjustment(a *Adjustment) []byte {
	e := newEncoder().texts(a.Tenant, a.Operation, a.Start.Location().String())
	return a.appendTo(span{a.Start.UnixMicro(), a.End.UnixMicro(), a.Month}.appendTo(e).numbers(a.BookedAt.UnixMicro()))
}

func readAdjustment(d *decoder) *Adjustment {
	tenant, operation, zone := d.text(), d.text(), d.zone()
	return newAdjustment(tenant, operation, zone, readSpan(d), d.Signed(), readLine(d))
}

func newAdjustment(tenant, operation string, zone *time.Location, s span, booked int64, line Line) *Adjustment {
	return &Adjustment{
		Tenant: tenant, Month: s.month, Start: time.UnixMicro(s.start).In(zone), End: time.UnixMicro(s.end).In(zone),
		BookedAt: time.UnixMicro(booked).In(zone), Operation: operation, Line: line,
	}
}
