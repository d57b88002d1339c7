package policyrecord

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const day = 24 * time.Hour

// plainDigits rewrites a quantity as a keyboard in any layout may give it: Latin digits and
// separators, single spaces, no direction marks.
func plainDigits(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r >= '٠' && r <= '٩':
			return '0' + r - '٠'
		case r >= '۰' && r <= '۹':
			return '0' + r - '۰'
		case r == '٫':
			return '.'
		case r == '٬':
			return ','
		case r == '−':
			return '-'
		case r > unicode.MaxASCII && unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(text), " ")
}

var (
	countForm     = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:[, _]\d{3})+)(?:\.00?)?$`)
	ambiguousForm = regexp.MustCompile(`\d[,،]\d|^\d{1,3}(\.\d{3})+$`)
	notDigit      = regexp.MustCompile(`\D`)
	durationPart  = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(\pL+) ?`)
	rateForm      = regexp.MustCompile(`(?i)^(.*?\d) ?(?:r|req|requests?)? ?(?:/| per ) ?(.+)$`)
)

// parseCount reads a whole number between least and most.
func parseCount(text string, least, most int64) (int64, *Problem) {
	if n, err := strconv.ParseUint(text, 10, 63); err == nil && int64(n) >= least && int64(n) <= most {
		return int64(n), nil // A stored policy has thousands, all of them plain.
	}
	plain := plainDigits(text)
	match := countForm.FindStringSubmatch(plain)
	if match == nil {
		return 0, badQuantity("bad_count", text)
	}
	n, err := strconv.ParseInt(notDigit.ReplaceAllString(match[1], ""), 10, 64)
	if err != nil || n < least || n > most {
		return 0, problem("out_of_range", Args{"Value": quoted(text), "Min": least, "Max": most})
	}
	return n, nil
}

func badQuantity(code, text string) *Problem {
	if ambiguousForm.MatchString(plainDigits(text)) {
		code = "ambiguous_number"
	}
	return problem(code, Args{"Value": quoted(text)})
}

var timeUnits = []struct {
	length time.Duration
	words  string
}{
	{time.Millisecond, "ms millisecond milliseconds"},
	{time.Second, "s sec secs second seconds ث ثانية ثوان ثواني"},
	{time.Minute, "m min mins minute minutes د دقيقة دقائق"},
	{time.Hour, "h hr hrs hour hours س ساعة ساعات"},
	{day, "d day days يوم أيام"},
	{7 * day, "w week weeks أسبوع"},
}

// isAmong reports whether word, in any letter case, is one of words, which spaces part.
func isAmong(word, words string) bool {
	for known := range strings.FieldsSeq(words) {
		if strings.EqualFold(word, known) {
			return true
		}
	}
	return false
}

func timeUnit(word string) (time.Duration, bool) {
	if word == "M" { // a minute to some, a month to others
		return 0, false
	}
	for _, unit := range timeUnits {
		if isAmong(word, unit.words) {
			return unit.length, true
		}
	}
	return 0, false
}

// sumDuration adds up parts such as "1h 30min", in nanoseconds, which no input can overflow.
func sumDuration(plain string) (*big.Rat, bool) {
	total := new(big.Rat)
	for rest := plain; rest != ""; {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil {
			return nil, false
		}
		unit, known := timeUnit(part[2])
		amount, read := new(big.Rat).SetString(part[1])
		if !known || !read {
			return nil, false
		}
		total.Add(total, amount.Mul(amount, big.NewRat(int64(unit), 1)))
		rest = rest[len(part[0]):]
	}
	return total, plain != ""
}

// parseDuration reads a whole number of milliseconds between least and most.
func parseDuration(text string, least, most time.Duration) (time.Duration, *Problem) {
	total, ok := sumDuration(plainDigits(text))
	if !ok {
		return 0, badQuantity("bad_duration", text)
	}
	if total.Cmp(big.NewRat(int64(least), 1)) < 0 || total.Cmp(big.NewRat(int64(most), 1)) > 0 {
		return 0, problem("out_of_range", Args{"Value": quoted(text), "Min": least, "Max": most})
	}
	d := time.Duration(total.Num().Int64())
	if !total.IsInt() || d%time.Millisecond != 0 {
		return 0, problem("too_precise", Args{"Value": quoted(text)})
	}
	return d, nil
}

// ParseDuration reads a duration as the policy file spells it, from a millisecond to 366 days.
func ParseDuration(text string) (time.Duration, Problems) {
	d, p := parseDuration(text, time.Millisecond, MaxRefill)
	return d, p.at("")
}

// FormatDuration writes a duration as the policy file spells it: "90s", "15m", "2d".
func FormatDuration(d time.Duration) string {
	count, unit := SplitDuration(d)
	symbols := map[time.Duration]string{time.Millisecond: "ms", time.Second: "s", time.Minute: "m", time.Hour: "h", day: "d"}
	return strconv.FormatInt(count, 10) + symbols[unit]
}

// SplitDuration expresses d in the largest unit that divides it: a day, hour, minute, second or
// millisecond.
func SplitDuration(d time.Duration) (count int64, unit time.Duration) {
	for _, unit := range []time.Duration{day, time.Hour, time.Minute, time.Second} {
		if d%unit == 0 && (d != 0 || unit == time.Second) {
			return int64(d / unit), unit
		}
	}
	return d.Milliseconds(), time.Millisecond
}

// ParseRate reads a rate as the policy file spells it: "600/min", "3/10min", "1,000 per hour".
func ParseRate(text string) (Rate, Problems) {
	rate, p := parseRate(text)
	return rate, p.at("")
}

func parseRate(text string) (Rate, *Problem) {
	malformed := func() *Problem { return problem("bad_rate", Args{"Value": quoted(text)}) }
	match := rateForm.FindStringSubmatch(plainDigits(text))
	if match == nil {
		return Rate{}, malformed()
	}
	period := match[2]
	if period[0] < '0' || period[0] > '9' {
		period = "1" + period
	}
	var rate Rate
	var p *Problem
	if rate.Units, p = parseCount(match[1], 0, MaxUnits); p == nil {
		rate.Period, p = parseDuration(period, MinPeriod, MaxPeriod)
	}
	switch {
	case p == nil:
		return rate, nil
	case p.Code == "bad_count" || p.Code == "bad_duration":
		return Rate{}, malformed()
	}
	return Rate{}, p
}

// String writes the rate as the policy file spells it.
func (r Rate) String() string {
	count, unit := SplitDuration(r.Period)
	period := map[time.Duration]string{time.Millisecond: "ms", time.Second: "s", time.Minute: "min", time.Hour: "h", day: "day"}[unit]
	if count != 1 {
		period = strconv.FormatInt(count, 10) + period
	}
	return strconv.FormatInt(r.Units, 10) + "/" + period
}

// MarshalText gives the rate's one canonical spelling.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads any spelling that ParseRate does.
func (r *Rate) UnmarshalText(text []byte) error {
	rate, problems := ParseRate(string(text))
	if problems == nil {
		*r = rate
	}
	return problems.Err()
}

// Faster reports whether r sustains more than other does.
func (r Rate) Faster(other Rate) bool {
	// Within MaxUnits and MaxPeriod, each product is below 2^62.
	return r.Units*other.Period.Milliseconds() > other.Units*r.Period.Milliseconds()
}

// maxBurst is the largest bucket that the rate fills within MaxRefill.
func (r Rate) maxBurst() int64 {
	most := new(big.Int).Mul(big.NewInt(r.Units), big.NewInt(int64(MaxRefill)))
	if most.Quo(most, big.NewInt(int64(r.Period))); most.Cmp(big.NewInt(MaxUnits)) > 0 {
		return MaxUnits
	}
	return most.Int64()
}
