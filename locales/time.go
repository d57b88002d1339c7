package locales

import (
	"fmt"
	"strconv"
	"time"
)

// Every format here writes a time in the zone that it carries, on the Gregorian calendar and the
// 24-hour clock.

// Time writes 14:05.
func (p *Printer) Time(t time.Time) string { return t.Format("15:04") }

// Day writes 2 Jan.
func (p *Printer) Day(t time.Time) string { return p.Text("format.day", p.dateParts(t)) }

// Date writes 2 Jan 2027.
func (p *Printer) Date(t time.Time) string { return p.Text("format.date", p.dateParts(t)) }

// DateTime writes 2 Jan 2027, 14:05.
func (p *Printer) DateTime(t time.Time) string {
	return p.Text("format.date_time", Args{"Date": p.Date(t), "Time": p.Time(t)})
}

// Instant writes 2 Jan 2027, 14:05:09.
func (p *Printer) Instant(t time.Time) string {
	return p.Text("format.date_time", Args{"Date": p.Date(t), "Time": t.Format(time.TimeOnly)})
}

func (p *Printer) dateParts(t time.Time) Args {
	month := p.Text("format.month."+strconv.Itoa(int(t.Month())), nil)
	return Args{"Day": t.Day(), "Month": month, "Year": t.Year()}
}

// Range writes a stretch of time in from's zone, naming a shared date once. Seconds appear when
// both ends fall in one minute.
func (p *Printer) Range(from, to time.Time) string {
	to = to.In(from.Location())
	ends := Args{"Date": p.Date(from), "From": p.Time(from), "To": p.Time(to)}
	switch {
	case from.Unix() == to.Unix():
		return p.Instant(from)
	case from.Format(time.DateOnly) != to.Format(time.DateOnly):
		return p.Text("format.range", Args{"From": p.DateTime(from), "To": p.DateTime(to)})
	case ends["From"] == ends["To"]:
		ends["From"], ends["To"] = from.Format(time.TimeOnly), to.Format(time.TimeOnly)
	}
	return p.Text("format.range_in_day", ends)
}

// Relative writes "5 minutes ago" or "in 2 days", in whole units of the largest that fits.
func (p *Printer) Relative(t, now time.Time) string {
	const day = 24 * time.Hour
	key := "format.ago."
	if t.After(now) {
		key = "format.in."
	}
	switch distance := now.Sub(t).Abs().Round(time.Second); {
	case distance == 0:
		return p.Text("format.now", nil)
	case distance < time.Minute:
		return p.Count(key+"seconds", int64(distance/time.Second), nil)
	case distance < time.Hour:
		return p.Count(key+"minutes", int64(distance/time.Minute), nil)
	case distance < day:
		return p.Count(key+"hours", int64(distance/time.Hour), nil)
	default:
		return p.Count(key+"days", int64(distance/day), nil)
	}
}

// Zone writes t's zone with the offset that it has then: Asia/Riyadh (UTC+3).
func (p *Printer) Zone(t time.Time) string {
	name := t.Location().String()
	if name == "UTC" {
		return name
	}
	_, seconds := t.Zone()
	sign := "+"
	if seconds < 0 {
		sign, seconds = "-", -seconds
	}
	offset := sign + strconv.Itoa(seconds/3600)
	if minutes := seconds % 3600 / 60; minutes != 0 {
		offset += fmt.Sprintf(":%02d", minutes)
	}
	return p.leftToRight(name + " (UTC" + offset + ")")
}
