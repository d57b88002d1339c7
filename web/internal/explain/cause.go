package explain

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// metered reports whether a rate or a concurrency limit refused, which a check that stands for a
// bound, a quota, a budget or the identity source is not.
func (f *Finding) metered() bool {
	return f.Check != nil && !f.Check.Limit.Quota && (f.Check.Limit.HasRate || f.Check.Limit.HasConcurrency)
}

func (f *Finding) byTestLimit() bool {
	return f.Check != nil && f.Check.Limit.Level == policyrecord.LevelTest
}

// causeName tells apart the causes that read differently.
func (f *Finding) causeName() string {
	switch label := f.Label(); {
	case label == history.LabelIdentityDown, label == history.LabelIdentityThrottled, label == history.LabelLedgerDown:
		return label
	case label == enforce.ShedForPriority, label == enforce.ShedForShare:
		return label
	case label == history.LabelSharedBudget && f.Check != nil:
		return string(f.Check.Limit.Level) + "_budget"
	case f.Kind == history.Late && f.Code == enforce.BadRequest:
		return "abandoned"
	case f.Code == enforce.UpstreamTimeout && f.Bound != nil:
		return "duration"
	case !f.metered():
		return string(f.Code)
	case f.Check.Limit.Lowered():
		return "lowered_limit"
	case f.Check.Limit.Ceiling:
		return "ceiling"
	case f.byTestLimit():
		return "test_limit"
	case f.Scope == policyrecord.ScopeField:
		return "field_limit"
	case f.Party == history.PartyCapacity:
		return "shared_limit"
	case f.Tenant == "":
		return "address_limit"
	case f.Check.Limit.Level == policyrecord.LevelPlan:
		return "plan_limit"
	}
	return "class_limit"
}

func (w writer) cause(f *Finding) Paragraph {
	args := locales.Args{"Class": ID(f.Class)}
	if f.metered() {
		args["Limit"] = phrase.Effective(w.p, f.refusingHalf())
	}
	cause := Paragraph{say("cause."+f.causeName(), args)}
	if f.Check != nil && f.Check.Limit.Unenforceable() != "" {
		cause = append(cause, SettingStated(f.Check.Limit.Unenforceable()))
	}
	return slices.Concat(cause, w.bound(f, true), w.allowance(f, false))
}

// SettingStated names the setting that a check could not enforce.
func SettingStated(path string) Sentence {
	return say("unenforceable", locales.Args{"Setting": ID(path)})
}

// bound gives the bound that was broken, if one was, and perhaps by how much.
func (w writer) bound(f *Finding, withSeen bool) Paragraph {
	if f.Bound == nil {
		return nil
	}
	stated := Paragraph{BoundStated(w.p, *f.Bound)}
	if withSeen && f.Kind != history.Late {
		return append(stated, BoundSeen(w.p, *f.Bound))
	}
	return stated
}

// BreachIn returns nil unless the check stands for a broken bound.
func BreachIn(check *enforce.Check) *policyrecord.Breach {
	if check == nil || check.Limit.Bound == "" {
		return nil
	}
	return &policyrecord.Breach{Bound: check.Limit.Bound, Max: check.Limit.Burst, Seen: check.Busy}
}

// boundOnAnswer returns the class's bound that can end an admitted request with that code, or nil.
func boundOnAnswer(class *policyrecord.Class, code enforce.Reason) *policyrecord.Breach {
	switch bounds := class.Bounds; {
	case class.Mode != policyrecord.Enforce:
	case code == enforce.ResponseTooLarge && bounds.ResponseBytes != nil:
		return &policyrecord.Breach{Bound: policyrecord.BoundResponse, Max: *bounds.ResponseBytes}
	case code == enforce.UpstreamTimeout && bounds.Duration != nil:
		return &policyrecord.Breach{Bound: policyrecord.BoundDuration, Max: bounds.Duration.Milliseconds()}
	}
	return nil
}

// BoundStated says what a bound allows.
func BoundStated(p *locales.Printer, breach policyrecord.Breach) Sentence {
	return say("bound."+string(breach.Bound), locales.Args{"Max": boundAmount(p, breach.Bound, breach.Max)})
}

// BoundSeen says how far the request that opened a run had gone when counting stopped.
func BoundSeen(p *locales.Printer, breach policyrecord.Breach) Sentence {
	if breach.Seen == 0 {
		return say("bound.unreadable", nil)
	}
	return say("bound.seen", locales.Args{"Seen": boundAmount(p, breach.Bound, breach.Seen)})
}

func boundAmount(p *locales.Printer, bound policyrecord.Bound, n int64) string {
	switch bound {
	case policyrecord.BoundBody, policyrecord.BoundFileSize, policyrecord.BoundResponse:
		return phrase.Size(p, n)
	case policyrecord.BoundDuration:
		return phrase.Duration(p, time.Duration(n)*time.Millisecond)
	}
	return p.Number(n)
}

// WaitInWords writes a wait for use after a preposition, rounded up to its two largest units:
// "5 minutes and 59 seconds".
func WaitInWords(p *locales.Printer, wait time.Duration) string {
	large, small := time.Minute, time.Second
	switch wait = RetryAfter(wait); {
	case wait > day:
		large, small = day, time.Hour
	case wait > time.Hour:
		large, small = time.Hour, time.Minute
	}
	wait = (wait + small - 1).Truncate(small)
	if rest := wait % large; rest != 0 && rest != wait {
		return say("list.last", locales.Args{"First": phrase.DurationAfter(p, wait-rest), "Rest": phrase.DurationAfter(p, rest)}).Text(p)
	}
	return phrase.DurationAfter(p, wait)
}
