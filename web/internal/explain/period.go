package explain

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
)

// errFuture is for a date that has not begun. A time with no date is never in the future.
const errFuture locales.TimeError = "explain.error.future"

// longestTime is the most words in a time, as in "on 2027-01-02 at 2:05 pm".
const longestTime = 6

var (
	daysAgo      = map[string]int{"today": 0, "اليوم": 0, "yesterday": 1, "أمس": 1, "امس": 1, "البارحة": 1}
	linkingWords = []string{"at", "on", "around", "@", "في", "عند", "يوم", "الساعة", "الساعه", "حوالي"}
	clockLike    = regexp.MustCompile(`^\d\d?:\d\d$|^\d{4}-\d\d?-\d\d?$`)
	opensWithDay = regexp.MustCompile(`^\d{4}[-/.]`)
)

// period is a time that someone named. The zero period is "lately".
type period struct {
	// span is where to look: people round, and their clocks differ from ours.
	span history.Range
	// text names the same time on any later day.
	text string
}

func readPeriod(text string, now time.Time) (period, error) {
	if text == "" {
		return period{}, nil
	}
	var words []string
	for word := range strings.FieldsSeq(text) {
		if days, isDay := daysAgo[strings.ToLower(word)]; isDay {
			words = slices.Insert(words, 0, now.AddDate(0, 0, -days).Format(time.DateOnly))
		} else if !slices.Contains(linkingWords, strings.ToLower(word)) {
			words = append(words, word)
		}
	}
	text = strings.Join(words, " ")
	named, err := locales.ParseTime(text, now)
	if err != nil {
		return period{}, err
	}
	if !opensWithDay.MatchString(text) {
		text = named.From.Format(time.DateOnly) + " " + text
	}
	span := history.Range(named)
	if named.To.Sub(named.From) <= time.Hour {
		span = history.Range{From: history.Around(named.From).From, To: history.Around(named.To.Add(-1)).To}
	}
	if span.From.After(now) {
		return period{}, errFuture
	}
	return period{span: until(span, now), text: text}, nil
}

// until cuts the future off a range.
func until(span history.Range, now time.Time) history.Range {
	if span.To.After(now) {
		span.To = now.Add(1)
	}
	return span
}

// splitTime parts a text into its subject and the longest time that ends it. A time that cannot
// be used is parted too, so that the reader is told what is wrong with it.
func splitTime(text string, now time.Time) (subject, at string) {
	words := strings.Fields(text)
	for i := max(len(words)-longestTime, 1); i < len(words); i++ {
		at = strings.Join(words[i:], " ")
		if _, err := readPeriod(at, now); !errors.Is(err, locales.ErrTimeUnreadable) || clockLike.MatchString(words[i]) {
			return strings.TrimRight(strings.Join(words[:i], " "), ",،"), at
		}
	}
	return text, ""
}
