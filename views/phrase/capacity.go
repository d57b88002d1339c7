package phrase

import (
	"math"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Raise is a class's demand beside its capacity, in words.
type Raise struct {
	// Title is the class's name, or words for all classes together.
	Class, Title string
	Paths        []string
	Supported    bool
	// Status is a word or two, and Verdict the sentences that say why and what to do.
	Status, Verdict string
	// Measures has the rate, and the concurrency if something limits or shows it.
	Measures []Measure
	Shown    []Capacity
}

// Measure is one side of a load. Its amounts are in one unit.
type Measure struct {
	Label                   string
	Before, After, Capacity Figure
}

// Figure is an amount in words, with its length on a scale from 0 to 1.
type Figure struct {
	Text  string
	Share float64
}

// Capacity is a piece of evidence, in words.
type Capacity struct {
	evidence.Capacity
	// Kind names its source, Amount is what it supports, and Method says how a measurement was made.
	Kind, Amount, Method string
}

// Raises writes raises, for a review or a report.
func Raises(p *locales.Printer, raises []evidence.Raise) []Raise {
	return wordRaises(p, raises, "capacity.verdict.")
}

// Standings is Raises for a policy as it stands, whose demand is the same before and after.
func Standings(p *locales.Printer, survey []evidence.Raise) []Raise {
	return wordRaises(p, survey, "capacity.standing.")
}

func wordRaises(p *locales.Printer, raises []evidence.Raise, verdicts string) []Raise {
	worded := make([]Raise, len(raises))
	for i, raise := range raises {
		outcome := string(raise.Shortfall)
		if raise.Supported {
			outcome = "supported"
		} else if outcome == "" {
			outcome = string(evidence.NoEvidence)
		}
		worded[i] = Raise{
			Class: raise.Class, Title: CapacityOf(p, raise.Class), Paths: raise.Paths, Supported: raise.Supported,
			Status: p.Text("capacity.status."+outcome, nil), Verdict: p.Text(verdicts+outcome, nil), Measures: measures(p, raise),
		}
		if raise.Reweighed {
			worded[i].Verdict += " " + p.Text("capacity.verdict.reweighed", nil)
		}
		for _, shown := range raise.Shown {
			worded[i].Shown = append(worded[i].Shown, Evidence(p, shown))
		}
	}
	return worded
}

// CapacityOf names what evidence is about.
func CapacityOf(p *locales.Printer, class string) string {
	if class == "" {
		return p.Text("capacity.deployment", nil)
	}
	return class
}

// Evidence writes one piece of evidence.
func Evidence(p *locales.Printer, shown evidence.Capacity) Capacity {
	worded := Capacity{Capacity: shown, Kind: p.Text("capacity.source."+string(shown.Source), nil), Amount: Load(p, shown.Supports)}
	if shown.ObjectiveMillis > 0 {
		worded.Method = message(p, "capacity.method."+string(shown.Source), policyrecord.Args{"P95": time.Duration(shown.ObjectiveMillis) * time.Millisecond})
	}
	return worded
}

// Load writes what a load states: "900 a second, 8 requests in progress at a time".
func Load(p *locales.Printer, load evidence.Load) string {
	var clauses []string
	if load.Rate != nil {
		clauses = append(clauses, Rate(p, *load.Rate))
	}
	if load.Concurrency != nil {
		clauses = append(clauses, p.Count("phrase.limit.slots", *load.Concurrency, nil))
	}
	return series(p, clauses)
}

// StepOutcome says in a word or two how a step of a probe went.
func StepOutcome(p *locales.Printer, step evidence.Step) string {
	switch {
	case step.Held:
		return p.Text("capacity.step.held", nil)
	case step.Lagged:
		return p.Text("capacity.step.lagged", nil)
	case !evidence.Holds(step.Sent, step.Failed, 0):
		return p.Text("capacity.step.failed", nil)
	}
	return p.Text("capacity.step.slow", nil)
}

func measures(p *locales.Printer, raise evidence.Raise) (stated []Measure) {
	most := evidence.Most(raise.Shown)
	rates := [3]*policyrecord.Rate{raise.Before.Rate, raise.After.Rate, most.Rate}
	slots := [3]*int64{raise.Before.Concurrency, raise.After.Concurrency, most.Concurrency}
	period := commonPeriod(rates[:])
	var units [3]*int64
	for i, rate := range rates {
		if rate != nil {
			rounded := int64(math.Round(unitsIn(*rate, period)))
			units[i] = &rounded
		}
	}
	stated = append(stated, measure(p, "rate", units, func(n int64) string { return Rate(p, policyrecord.Rate{Units: n, Period: period}) }))
	if slots != [3]*int64{} {
		stated = append(stated, measure(p, "concurrency", slots, p.Number))
	}
	return stated
}

func unitsIn(rate policyrecord.Rate, period time.Duration) float64 {
	return float64(rate.Units) * period.Seconds() / rate.Period.Seconds()
}

// commonPeriod is the shortest in which every rate is whole, or large enough to round.
func commonPeriod(rates []*policyrecord.Rate) time.Duration {
	for _, period := range []time.Duration{time.Second, time.Minute, time.Hour} {
		if !slices.ContainsFunc(rates, func(rate *policyrecord.Rate) bool {
			return rate != nil && unitsIn(*rate, period) < 100 && rate.Units*period.Milliseconds()%rate.Period.Milliseconds() != 0
		}) {
			return period
		}
	}
	return 24 * time.Hour
}

// measure takes the demand before, the demand after and the capacity. An unlimited demand fills the scale.
func measure(p *locales.Printer, name string, amounts [3]*int64, write func(int64) string) Measure {
	scale := 1.0
	for _, amount := range amounts {
		if amount != nil {
			scale = max(scale, float64(*amount))
		}
	}
	if amounts[0] == nil || amounts[1] == nil {
		scale *= 1.5
	}
	figure := func(amount *int64, absent Figure) Figure {
		if amount == nil {
			return absent
		}
		return Figure{write(*amount), float64(*amount) / scale}
	}
	unlimited := Figure{p.Text("capacity.unlimited", nil), 1}
	return Measure{
		Label:  p.Text("capacity.measure."+name, nil),
		Before: figure(amounts[0], unlimited), After: figure(amounts[1], unlimited),
		Capacity: figure(amounts[2], Figure{Text: p.Text("capacity.not_shown", nil)}),
	}
}
