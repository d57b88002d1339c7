package locales

import (
	"errors"
	"testing"
	"time"
	_ "time/tzdata"
)

func timeIn(t testing.TB, zone, text string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	at, err := time.ParseInLocation(time.DateTime, text, location)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestFormats(t *testing.T) {
	catalogue, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	en, ar := catalogue.Printer(English), catalogue.Printer(Arabic)
	now := timeIn(t, "Asia/Riyadh", "2027-01-02 14:05:09")
	for _, c := range [][2]string{
		{en.Instant(now), "2 Jan 2027, 14:05:09"},
		{ar.DateTime(now), "2 يناير 2027، 14:05"},
		{en.Range(now, now), "2 Jan 2027, 14:05:09"},
		{en.Range(now, now.Add(20*time.Second)), "2 Jan 2027, 14:05:09 to 14:05:29"},
		{ar.Range(now, now.Add(time.Hour).UTC()), "2 يناير 2027، من 14:05 إلى 15:05"},
		{en.Range(now, now.Add(10*time.Hour)), "2 Jan 2027, 14:05 to 3 Jan 2027, 00:05"},
		{en.Relative(now, now), "just now"},
		{en.Relative(now.Add(-90*time.Second), now), "1 minute ago"},
		{en.Relative(now.Add(49*time.Hour), now), "in 2 days"},
		{ar.Relative(now.Add(2*time.Second), now), "بعد ثانيتين"},
		{ar.Relative(now.Add(-3*time.Hour), now), "قبل 3 ساعات"},
		{ar.Relative(now.AddDate(0, 0, -11), now), "قبل 11 يومًا"},
		{en.Zone(now), "Asia/Riyadh (UTC+3)"},
		{en.Zone(now.UTC()), "UTC"},
		{en.Zone(timeIn(t, "America/St_Johns", "2027-01-02 00:00:00")), "America/St_Johns (UTC-3:30)"},
		{ar.Percent(42, 100), "\u206642%\u2069"},
		{en.Percent(42, 1000), "4.2%"},
		{en.Percent(1, 1e6), "<0.1%"},
		{en.Percent(999_999, 1e6), "99.9%"},
		{en.Percent(5, 5), "100%"},
		{en.Percent(0, 0), "0%"},
		{Isolate("a\u2069\u202eb"), "\u2068ab\u2069"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	for _, reason := range []TimeError{ErrTimeUnreadable, ErrDateAmbiguous, ErrTimeSkipped} {
		if !ar.Has(string(reason)) {
			t.Errorf("%s has no message", reason)
		}
	}
}

func TestParseTime(t *testing.T) {
	now := timeIn(t, "Asia/Riyadh", "2027-01-02 15:00:00")
	for _, c := range []struct {
		from   string
		length time.Duration
		typed  []string
	}{
		{"2027-01-02 14:05:00", time.Minute, []string{
			"14:05", "١٤:٠٥", "۱۴:۰۵", "14.05", "2:05 pm", "2:05PM", "2:05\u202fp.m.", "٢:٠٥ م", "2:05 مساءً", " \u200f14:05\u00a0",
			"11:05 UTC", "11:05Z", "14:05 +03:00", "14:05+0300", "2:05 pm (UTC+3)", "16:35 GMT+5:30", "06:05 -05:00", "23:05 +12",
			"2027-01-02 14:05 +03:00", "2027-01-02T11:05Z", "2027-01-02T06:05-05:00",
			"2 Jan 2027, 14:05", "02 january 2027 14:05", "2 يناير 2027، 14:05", "٢ يناير ٢٠٢٧، ٢:٠٥ م",
			"2027-01-02 14:05", "2027-01-02T14:05", "٢٠٢٧/١/٢، ٢:٠٥ م", "\u20662027-\u206001-\u206002\u00a014:05\u2069",
		}},
		{"2027-01-02 14:05:09", time.Second, []string{"14:05:09", "Sat, 02 Jan 2027 11:05:09 GMT", "Date: Sat, 02 Jan 2027 11:05:09 GMT", "2027-01-02T11:05:09.123Z", "2027-01-02 15:05:09+04:00"}},
		{"2027-01-02 00:30:00", time.Minute, []string{"12:30 am", "0:30", "١٢:٣٠ صباحًا"}},
		{"2027-01-02 14:00:00", time.Hour, []string{"2 pm"}},
		{"2027-01-02 15:00:00", time.Minute, []string{"15:00"}},
		{"2027-01-01 15:01:00", time.Minute, []string{"15:01"}},
		{"2027-03-05 00:00:00", 24 * time.Hour, []string{"2027-03-05", "2027/3/5", "5 Mar 2027"}},
	} {
		from := timeIn(t, "Asia/Riyadh", c.from)
		for _, typed := range c.typed {
			if got, err := ParseTime(typed, now); err != nil || !got.From.Equal(from) || got.To.Sub(from) != c.length {
				t.Errorf("%q: got %v, %v; want %v from %v", typed, got, err, c.length, from)
			}
		}
	}
}

func TestParseTimeReadsWhatIsPrinted(t *testing.T) {
	catalogue, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, language := range Languages() {
		for month := range 12 {
			at := timeIn(t, "Asia/Riyadh", "2027-01-02 16:12:44").AddDate(0, month, 0)
			printed := catalogue.Printer(language).Instant(at)
			if got, err := ParseTime(printed, at); err != nil || !got.From.Equal(at) {
				t.Errorf("%q: got %v, %v", printed, got, err)
			}
		}
	}
}

func TestParseTimeRefuses(t *testing.T) {
	now := timeIn(t, "Europe/London", "2027-06-01 12:00:00")
	for typed, want := range map[string]error{
		"": ErrTimeUnreadable, "14": ErrTimeUnreadable, "25:00": ErrTimeUnreadable, "14:5": ErrTimeUnreadable,
		"2027-02-30": ErrTimeUnreadable, "2027-01-02 soon": ErrTimeUnreadable, "\xff": ErrTimeUnreadable,
		"09:00-10:00": ErrTimeUnreadable, "14:05 +15:00": ErrTimeUnreadable, "1 2:05": ErrTimeUnreadable, "UTC": ErrTimeUnreadable,
		"31 Feb 2027": ErrTimeUnreadable, "2 Ju 2027": ErrTimeUnreadable,
		"02/01/2027 14:05": ErrDateAmbiguous, "2-1-27": ErrDateAmbiguous,
		"2027-03-28 01:30": ErrTimeSkipped,
	} {
		if got, err := ParseTime(typed, now); !errors.Is(err, want) {
			t.Errorf("%q: got %v, %v; want %v", typed, got, err, want)
		}
	}
}

func TestParseTimeOnADayWithNoMidnight(t *testing.T) {
	for zone, day := range map[string]string{"Africa/Cairo": "2024-04-26", "America/Santiago": "2024-09-08"} {
		start := timeIn(t, zone, day+" 01:00:00")
		if got, err := ParseTime(day, start); err != nil || !got.From.Equal(start) || got.To.Sub(start) != 23*time.Hour {
			t.Errorf("%s: got %v, %v", zone, got, err)
		}
	}
}
