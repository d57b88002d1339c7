package locales

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Span is the stretch that a typed time names, From included and To not: a day for a date, an
// hour for "2 pm", a minute for "14:05", a second for "14:05:09".
type Span struct {
	From, To time.Time
}

// TimeError says why a typed time was not understood. Its value is the key of a message that
// takes no arguments.
type TimeError string

// The reasons.
const (
	ErrTimeUnreadable TimeError = "format.error.unreadable"
	ErrDateAmbiguous  TimeError = "format.error.ambiguous"
	ErrTimeSkipped    TimeError = "format.error.skipped"
)

func (e TimeError) Error() string { return string(e) }

var (
	yearFirst = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ t,،]+|$)`)
	yearLast  = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d{2,4}\b`)
	dayFirst  = regexp.MustCompile(`^(?:date: ?)?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d\d?) (\pL+),? (\d{4})\b`)
	// A minus sign with no space before it may join two times, as in 09:00-10:00.
	zoneLast     = regexp.MustCompile(`(?:z| ?\(?(?:utc|gmt)\)?|(?: ?\(?(?:utc|gmt) ?([+-])| ?(\+)| (-))(0?\d|1[0-4])(?::?([0-5]\d))?\)?)$`)
	isoWest      = regexp.MustCompile(`(t\d\d:\d\d)-`)
	twoNumbers   = regexp.MustCompile(`\d \d`)
	arabicMonths = strings.Fields("يناير فبراير مارس ابريل مايو يونيو يوليو اغسطس سبتمبر اكتوبر نوفمبر ديسمبر")
	// Longer words come first, since the first that matches wins.
	clockWords = strings.NewReplacer(
		"صباحًا", "am", "صباحاً", "am", "صباحا", "am", "ص", "am",
		"مساءً", "pm", "مساءا", "pm", "مساء", "pm", "ظهرًا", "pm", "ظهراً", "pm", "ظهرا", "pm", "م", "pm",
		"a.m.", "am", "p.m.", "pm", " ", "")
)

// ParseTime reads a time, a date or both as people type them, in any digits: 14:05, ٢:٠٥ م,
// 2027-01-02, 2027-01-02 2:05 pm, 2 Jan 2027, 14:05 in either language, RFC 3339 or an HTTP Date.
// It answers in now's zone, and reads in it unless the text ends in UTC or an offset. A time with no
// date is its latest occurrence up to now. The error is a TimeError.
func ParseTime(text string, now time.Time) (Span, error) {
	text = strings.ToLower(Typed(text))
	if t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "t", 1))); err == nil {
		from := t.Truncate(time.Second).In(now.Location())
		return Span{from, from.Add(time.Second)}, nil
	}
	if yearLast.MatchString(text) {
		return Span{}, ErrDateAmbiguous
	}
	text, zone := cutZone(isoWest.ReplaceAllString(numberMonth(text), "$1 -"), now.Location())
	span, err := parseIn(text, now.In(zone))
	return Span{span.From.In(now.Location()), span.To.In(now.Location())}, err
}

// numberMonth rewrites an opening date such as 2 Jan 2027 with the year first.
func numberMonth(text string) string {
	date := dayFirst.FindStringSubmatch(text)
	for month := 1; date != nil && month <= len(arabicMonths); month++ {
		english, typed := strings.ToLower(time.Month(month).String()), strings.ReplaceAll(date[2], "أ", "ا")
		if typed == arabicMonths[month-1] || len(typed) >= 3 && strings.HasPrefix(english, typed) {
			return date[3] + "-" + strconv.Itoa(month) + "-" + date[1] + text[len(date[0]):]
		}
	}
	return text
}

// cutZone takes off the zone that ends a text, if one does.
func cutZone(text string, usual *time.Location) (string, *time.Location) {
	found := zoneLast.FindStringSubmatch(text)
	if found == nil {
		return text, usual
	}
	// A part that is absent is zero.
	sign := found[1] + found[2] + found[3]
	offset, _ := time.ParseDuration(sign + "0" + found[4] + "h0" + found[5] + "m")
	return strings.TrimSuffix(text, found[0]), time.FixedZone("", int(offset.Seconds()))
}

func parseIn(text string, now time.Time) (Span, error) {
	date := yearFirst.FindStringSubmatch(text)
	if date == nil {
		span, err := clockOn(now, text, now.Location())
		if err == nil && span.From.After(now) {
			return clockOn(now.AddDate(0, 0, -1), text, now.Location())
		}
		return span, err
	}
	day, err := time.Parse("2006-1-2", strings.Join(date[1:], "-"))
	if err != nil {
		return Span{}, ErrTimeUnreadable
	}
	if clock := text[len(date[0]):]; clock != "" {
		return clockOn(day, clock, now.Location())
	}
	return Span{startOfDay(day, now.Location()), startOfDay(day.AddDate(0, 0, 1), now.Location())}, nil
}

// startOfDay allows for zones whose clocks skip midnight.
func startOfDay(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() {
		_, start = start.ZoneBounds()
	}
	return start
}

func clockOn(day time.Time, text string, zone *time.Location) (Span, error) {
	if twoNumbers.MatchString(text) {
		return Span{}, ErrTimeUnreadable
	}
	text = clockWords.Replace(text)
	for layout, length := range map[string]time.Duration{
		"15:04": time.Minute, "15.04": time.Minute, "15:04:05": time.Second,
		"3pm": time.Hour, "3:04pm": time.Minute, "3.04pm": time.Minute, "3:04:05pm": time.Second,
	} {
		clock, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		from := time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, zone)
		if from.Hour() != clock.Hour() || from.Minute() != clock.Minute() {
			return Span{}, ErrTimeSkipped
		}
		return Span{from, from.Add(length)}, nil
	}
	return Span{}, ErrTimeUnreadable
}
