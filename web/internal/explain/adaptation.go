package explain

import (
	"math"
	"slices"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// Adaptation is how the limits of a class that adapts stood for a finding's recorded request.
type Adaptation struct {
	Multiplier policyrecord.Multiplier
	// Step brought the multiplier there. It is nil if that is 1, or if the step is no longer kept.
	Step *pressure.Step
}

// addAdaptation takes the multiplier from the request's own checks, which cannot be out of step with it.
func (i *inquiry) addAdaptation(f *Finding, class *policyrecord.Class) (err error) {
	if class.Adaptive == nil || !slices.ContainsFunc(f.Recorded.Checks, func(c enforce.Check) bool { return c.Limit.Scales() }) {
		return nil
	}
	f.Adaptation = &Adaptation{Multiplier: policyrecord.AsStated}
	if at := slices.IndexFunc(f.Recorded.Checks, func(c enforce.Check) bool { return c.Limit.Multiplier != 0 && c.Limit.Class == f.Class }); at >= 0 {
		f.Adaptation.Multiplier = f.Recorded.Checks[at].Limit.Multiplier
		f.Adaptation.Step, err = i.Adapter.StepTo(i.ctx, f.Class, f.Adaptation.Multiplier, f.Recorded.First)
	}
	return err
}

func (w writer) adaptation(f *Finding) Paragraph {
	switch a := f.Adaptation; {
	case a == nil:
		return nil
	case a.Multiplier == policyrecord.AsStated:
		return Paragraph{say("multiplier_none", nil)}
	case a.Step == nil:
		return Paragraph{say("multiplier", locales.Args{"Multiplier": a.Multiplier.String()})}
	default:
		return append(Paragraph{
			say("multiplier", locales.Args{"Multiplier": a.Multiplier.String()}),
			say("multiplier_step", locales.Args{"From": a.Step.From.String(), "Time": w.p.DateTime(w.local(a.Step.At))}),
		}, Reasons(w.p, a.Step.Reasons)...)
	}
}

// multiplierRange speaks only if a lowered limit refused at several steps.
func (f *Finding) multiplierRange() Paragraph {
	if f.Check == nil || !f.Check.Limit.Lowered() {
		return nil
	}
	lowest, highest := f.Check.Limit.Multiplier, f.Check.Limit.Multiplier
	for _, spell := range f.Spells {
		lowest, highest = min(lowest, spell.Check.Limit.Multiplier), max(highest, spell.Check.Limit.Multiplier)
	}
	if lowest == highest {
		return nil
	}
	return Paragraph{say("multiplier_range", locales.Args{"Min": lowest.String(), "Max": highest.String()})}
}

// Reasons words the grounds of a multiplier.
func Reasons(p *locales.Printer, reasons []pressure.Reason) (said Paragraph) {
	for _, reason := range reasons {
		said = append(said, Sentence{Key: "adaptive.reason." + string(reason.Cause), Args: locales.Args{
			"Share": phrase.Share(p, reason.Value), "Threshold": phrase.Share(p, reason.Mark), "Objective": phrase.DurationAfter(p, reason.Objective),
			"Name": ID(reason.Signal), "Value": SignalValue(p, reason.Value), "Mark": SignalValue(p, reason.Mark),
		}})
	}
	return said
}

// SignalValue writes a signal's reading, with four decimals at most.
func SignalValue(p *locales.Printer, value float64) string {
	if math.Abs(value) < 1e9 {
		value = math.Round(value*1e4) / 1e4
	}
	return phrase.Decimal(p, policyrecord.FormatNumber(value))
}
