package locales

import (
	"errors"
	"testing"
	"time"
)

func FuzzParseTime(f *testing.F) {
	for _, text := range []string{"14:05", "٢:٠٥ م", "2027-03-14", "2027-03-14 2:30 am", "2 Jan 2027, 14:05 UTC+3", "Sat, 02 Jan 2027 11:05:00 GMT", "2027-01-02T11:05:00-05:00", "1/2/27"} {
		f.Add(text)
	}
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		f.Fatal(err)
	}
	now := time.Date(2027, 3, 14, 12, 0, 0, 0, zone)
	f.Fuzz(func(t *testing.T, text string) {
		span, err := ParseTime(text, now)
		if _, worded := errors.AsType[TimeError](err); err != nil && !worded {
			t.Fatalf("%q: %v has no words", text, err)
		}
		if length := span.To.Sub(span.From); err == nil && (length <= 0 || length > 25*time.Hour || span.From.Location() != zone) {
			t.Fatalf("%q reads as %v", text, span)
		}
	})
}
