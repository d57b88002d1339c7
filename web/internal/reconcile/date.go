package reconcile

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
)

// The orders of a date such as 01/02/2027.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
)

var (
	yearLast   = regexp.MustCompile(`^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b`)
	monthFirst = regexp.MustCompile(`^(?:\pL+,? )?(\pL{3,})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})\b`)
	monthNamed = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th)?[-/ ](\pL{3,})\.?[-/ ](\d{4}|\d\d)\b`)
	compact    = regexp.MustCompile(`^(20\d\d)(\d\d)(\d\d)$`)
	fraction   = regexp.MustCompile(`(:\d\d:\d\d)[.,]\d+`)
	// namedZone is one that follows a time, as in 15:04:05 PST. An hour or two do not matter here.
	namedZone = regexp.MustCompile(` [A-FH-TV-Z][A-Z]{1,2}T\b`)
	// serialDay is a spreadsheet's count of days, and epoch is Unix seconds or milliseconds.
	serialDay = regexp.MustCompile(`^([3-7]\d{4})(?:[.,]\d+)?$`)
	epoch     = regexp.MustCompile(`^(\d{10})(?:\d{3}|\.\d+)?$`)
)

// dateOrder returns the order that the first telling date of a column shows, or else nothing.
func dateOrder(lines []line) string {
	for _, l := range lines {
		if parts := yearLast.FindStringSubmatch(l.dateCell); parts != nil {
			first, _ := strconv.Atoi(parts[1])
			second, _ := strconv.Atoi(parts[2])
			if first > 12 {
				return DayFirst
			} else if second > 12 {
				return MonthFirst
			}
		}
	}
	return ""
}

// readDate rewrites what providers and spreadsheets save into a form of locales.ParseTime.
func readDate(row int, cell, order string, now time.Time) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, cell); err == nil {
		return at, nil
	}
	if parts := epoch.FindStringSubmatch(cell); parts != nil {
		seconds, _ := strconv.ParseInt(parts[1], 10, 64)
		return time.Unix(seconds, 0), nil
	}
	if parts := serialDay.FindStringSubmatch(cell); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		return time.Date(1899, 12, 30+days, 0, 0, 0, 0, now.Location()), nil
	}
	text := namedZone.ReplaceAllString(fraction.ReplaceAllString(cell, "$1"), "")
	text = compact.ReplaceAllString(monthFirst.ReplaceAllString(text, "$2 $1 $3"), "$1-$2-$3")
	century := func(year string) string { return "20"[:4-len(year)] + year }
	if parts := monthNamed.FindStringSubmatch(text); parts != nil {
		text = parts[1] + " " + parts[2] + " " + century(parts[3]) + text[len(parts[0]):]
	} else if parts := yearLast.FindStringSubmatch(text); parts != nil {
		day, month := parts[1], parts[2]
		if order == MonthFirst {
			day, month = month, day
		} else if order == "" && strings.TrimLeft(day, "0") != strings.TrimLeft(month, "0") {
			return time.Time{}, refuse(row, "statement_date_order", records.Args{"Value": brief(cell)})
		}
		text = century(parts[3]) + "-" + month + "-" + day + text[len(parts[0]):]
	}
	// A time alone would be taken for today's.
	span, err := locales.ParseTime(text, now)
	if err != nil || !hasYear.MatchString(text) {
		return time.Time{}, refuse(row, "statement_date", records.Args{"Value": brief(cell)})
	}
	return span.From, nil
}

var hasYear = regexp.MustCompile(`\b2\d{3}\b`)
