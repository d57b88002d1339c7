package explain

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// errFuture is for a date that has not begun. A time with no date is never in the future.
const errFuture locales.TimeError = "explain.error.future"

// longestTime is the most words in a time, as in "on Sat, 2 Jan 2027 at 2:05 pm UTC".
const longestTime = 9

var (
	daysAgo      = map[string]int{"today": 0, "اليوم": 0, "yesterday": 1, "أمس": 1, "امس": 1, "البارحة": 1}
	linkingWords = []string{"at", "on", "around", "@", "في", "عند", "يوم", "الساعة", "الساعه", "حوالي"}
	clockLike    = regexp.MustCompile(`^\d\d?:\d\d$|^\d{4}-\d\d?-\d\d?$`)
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
	// A time just ahead of our clock is today's, since the search reaches back to now from it.
	named, err := locales.ParseTime(text, now.Add(history.Margin))
	if err != nil {
		return period{}, err
	}
	span := history.Range(named)
	if named.To.Sub(named.From) <= time.Hour {
		span = history.Range{From: history.Around(named.From).From, To: history.Around(named.To.Add(-1)).To}
	}
	if span.From.After(now) {
		return period{}, errFuture
	}
	return period{span: until(span, now), text: dated(text, named)}, nil
}

// dated puts the date before a time that has none. In the zone that the text names, that may be a
// day before or after ours.
func dated(text string, named locales.Span) string {
	for days := -1; days <= 1; days++ {
		whole := named.From.AddDate(0, 0, days).Format(time.DateOnly) + " " + text
		if again, err := locales.ParseTime(whole, named.From); err == nil && again.From.Equal(named.From) {
			return whole
		}
	}
	return text
}

// until cuts the future off a range.
func until(span history.Range, now time.Time) history.Range {
	if span.To.After(now) {
		span.To = now.Add(1)
	}
	return span
}

// splitSubject is splitTime, except that a tenant such as "USA Today" keeps the words of its name.
func splitSubject(n *node.Node, text string, now time.Time) (subject, at string) {
	subject, at = splitTime(text, now)
	words := strings.Fields(at)
	for kept := len(words); kept > 0; kept-- {
		rest := strings.Join(words[kept:], " ")
		if _, err := readPeriod(rest, now); errors.Is(err, locales.ErrTimeUnreadable) || strings.Contains(words[kept-1], ":") {
			continue
		}
		name := strings.TrimRight(subject+" "+strings.Join(words[:kept], " "), ",،")
		if slices.ContainsFunc(n.Tenants.Search(name, records.PageRequest{Limit: maxChoices}).Items, func(t *tenant.Tenant) bool {
			return occurrences(t.Name, words[kept-1]) >= occurrences(name, words[kept-1])
		}) {
			return name, rest
		}
	}
	return subject, at
}

// occurrences counts whole words, where a search would find "on" in "Online".
func occurrences(text, word string) (count int) {
	plain := strings.NewReplacer("أ", "ا", "ة", "ه", ",", "", "،", "")
	for own := range strings.FieldsSeq(plain.Replace(locales.Typed(text))) {
		if strings.EqualFold(own, plain.Replace(word)) {
			count++
		}
	}
	return count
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
