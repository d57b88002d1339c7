package phrase

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

func TestARaiseIsWordedInOneUnit(t *testing.T) {
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	per := func(units int64, period time.Duration) evidence.Load {
		return evidence.Load{Rate: &policyrecord.Rate{Units: units, Period: period}}
	}
	raise := evidence.Raise{Before: per(90, time.Minute), After: per(4, time.Second), Reweighed: true, Shown: []evidence.Capacity{
		{Source: evidence.Probed, ObjectiveMillis: 300, Supports: per(2, time.Second)}, {Source: evidence.Noted, Supports: evidence.Load{Concurrency: new(int64(8))}},
	}}
	const want = "[{Rate {90 a minute 0.375} {240 a minute 1} {120 a minute 0.5}} {Concurrency {Unlimited 1} {Unlimited 1} {8 0.6666666666666666}}]"
	if got := fmt.Sprint(Raises(catalogue.Printer(locales.English), []evidence.Raise{raise})[0].Measures); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	slotsOnly := evidence.Raise{After: evidence.Load{Concurrency: new(int64(8))}}
	if got := Raises(catalogue.Printer(locales.English), []evidence.Raise{slotsOnly})[0].Measures; len(got) != 2 || got[0].After.Text != "Unlimited" {
		t.Errorf("an unlimited rate is not shown: %v", got)
	}
	for short, other := range map[evidence.Shortfall]string{evidence.ShortRate: "(Concurrency)", evidence.ShortConcurrency: "(Rate)"} {
		raise.Shortfall = short
		if got := Lack(catalogue.Printer(locales.English), "capacity", []evidence.Raise{raise}); strings.Contains(got, other) || !strings.Contains(got, "demand allowed: ") {
			t.Errorf("a shortfall of %s is worded as: %s", short, got)
		}
	}
	for _, language := range locales.Languages() {
		for _, raise.Shortfall = range []evidence.Shortfall{"", evidence.NoLimit, evidence.NoEvidence, evidence.ShortRate, evidence.ShortConcurrency} {
			raise.Supported = raise.Shortfall == ""
			p, raises := catalogue.Printer(language), []evidence.Raise{raise}
			if got := fmt.Sprint(Raises(p, raises), Standings(p, raises)); strings.Contains(got, locales.MissingMark) {
				t.Errorf("%s lacks words: %s", language, got)
			}
		}
	}
}
