package explain

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Narrative is an answer in words, for staff.
type Narrative struct {
	// Lead is the answer itself.
	Lead    Paragraph
	Details []Paragraph
	// Notes say what was searched, in which zone, and what the record cannot tell.
	Notes Paragraph
}

// Narrate words the answer.
func (a *Answer) Narrate(p *locales.Printer) Narrative {
	w := writer{a, p}
	var n Narrative
	switch {
	case a.Outcome == Ambiguous:
		return Narrative{Lead: Paragraph{say("ambiguous", nil)}}
	case a.Request != nil:
		n = w.request()
	case a.Outcome == history.FoundRefusals:
		n = w.refusals()
	default:
		n = w.noRefusals()
	}
	n.Details = slices.DeleteFunc(n.Details, func(detail Paragraph) bool { return len(detail) == 0 })
	n.Notes = append(n.Notes, w.notes()...)
	return n
}

func (w writer) refusals() (n Narrative) {
	rest := w.Findings
	if len(rest) > 0 && rest[0].Kind != history.Observed && rest[0].Count == w.Traffic.Refused+w.Traffic.Late {
		f := &rest[0]
		n.Lead, n.Details = slices.Concat(Paragraph{w.extent(f)}, w.cause(f), f.usedBy()), []Paragraph{w.background(f)}
		rest = rest[1:]
	} else {
		n.Lead = w.totals()
	}
	n.Details = append(n.Details, w.inFull(rest)...)
	n.Notes = Paragraph{say("note.searched", locales.Args{"Range": w.p.Range(w.local(w.From), w.end())})}
	return n
}

func (w writer) totals() (lead Paragraph) {
	for _, total := range []struct {
		kind history.Kind
		n    int64
	}{{history.Refused, w.Traffic.Refused}, {history.Late, w.Traffic.Late}} {
		var ends []time.Time
		for _, f := range w.Findings {
			if f.Kind == total.kind {
				ends = append(ends, f.First, f.Last)
			}
		}
		when := w.searched()
		if !w.More && ends != nil {
			when = w.when(slices.MinFunc(ends, time.Time.Compare), slices.MaxFunc(ends, time.Time.Compare))
		}
		if total.n > 0 {
			lead = append(lead, w.howMany("count."+string(total.kind), total.n, w.Exact, when, who(w.Subject)))
		}
	}
	if len(w.Findings) == 0 { // History counts a refusal even when it has no room for its episode.
		return lead
	}
	return append(lead, say("by_cause", nil))
}

func (w writer) noRefusals() (n Narrative) {
	n.Lead = w.absence("", w.Outcome, who(w.Subject))
	if w.Outcome == history.NoRefusals && w.AdmittedKnown {
		n.Lead = Paragraph{count("all_admitted", w.Traffic.Admitted, locales.Args{"When": w.searched(), "Who": who(w.Subject)})}
	}
	n.Lead = append(n.Lead, w.keyEnded("key_ended")...)
	n.Details = w.inFull(w.Findings)
	if !w.OtherTime.IsZero() {
		n.Details = append(n.Details, Paragraph{say("other_time", locales.Args{"Time": w.p.DateTime(w.local(w.OtherTime))})})
	}
	if w.Subject.Tenant != nil && (w.Outcome == history.NoRefusals || w.Outcome == history.NoTraffic) {
		n.Notes = Paragraph{say("note.unattributed", nil)}
	}
	return n
}

// keyEnded matters because requests with a dead key are recorded as nobody's.
func (w writer) keyEnded(key string) Paragraph {
	if w.Subject.Key == nil {
		return nil
	}
	ended := cmp.Or(w.Subject.Key.Expires, w.Subject.Key.Revoked)
	if revoked := w.Subject.Key.Revoked; !revoked.IsZero() && revoked.Before(ended) {
		ended = revoked
	}
	if ended.IsZero() || ended.After(w.end()) {
		return nil
	}
	return Paragraph{say(key, locales.Args{"Time": w.p.DateTime(w.local(ended))})}
}

func (w writer) request() (n Narrative) {
	r, own := w.Request, w.own()
	args := locales.Args{"When": w.when(r.At, r.At)}
	if w.Subject.Tenant != nil {
		args["Who"] = who(w.Subject)
	}
	n.Lead = Paragraph{say("request."+string(r.Kind), args)}
	switch {
	case own != nil:
		n.Lead = slices.Concat(n.Lead, w.cause(own), own.usedBy())
		var detail Paragraph
		if own.Count > 1 {
			detail = Paragraph{say("request.among", nil), w.extent(own)}
		}
		n.Details = []Paragraph{slices.Concat(w.wait(), detail), w.background(own)}
	case r.Kind != history.Admitted:
		if r.Code != enforce.Admitted {
			n.Lead = append(n.Lead, say("request.reason", locales.Args{"Reason": w.p.Text("reason."+string(r.Code), nil)}))
		}
		n.Details = []Paragraph{w.wait()}
	}
	if own == nil && w.Outcome != Admitted {
		n.Lead = append(n.Lead, say("request."+string(w.Outcome), nil))
	}
	failures := slices.DeleteFunc(slices.Clone(w.Findings), func(f Finding) bool { return f.Kind != history.Late })
	if len(failures) > 0 {
		n.Lead = append(n.Lead, say("request.possibly", nil))
		n.Details = append(n.Details, w.inFull(failures)...)
	} else if w.Outcome == Admitted {
		n.Lead = append(n.Lead, say("request.passed_on", nil))
	}
	return n
}

// wait gives the request's own Retry-After.
func (w writer) wait() Paragraph {
	if w.Request.Wait <= 0 || w.Request.Kind != history.Refused {
		return nil
	}
	return Paragraph{say("request.wait", locales.Args{"Wait": WaitInWords(w.p, w.Request.Wait)})}
}

// RetryAfter rounds a recorded wait up, as the header did.
func RetryAfter(wait time.Duration) time.Duration {
	return (wait + time.Second - 1).Truncate(time.Second)
}

func (w writer) inFull(findings []Finding) []Paragraph {
	paragraphs := make([]Paragraph, len(findings))
	for n := range findings {
		f := &findings[n]
		paragraphs[n] = slices.Concat(Paragraph{w.extent(f)}, w.cause(f), f.usedBy(), w.background(f))
	}
	return paragraphs
}

func (w writer) extent(f *Finding) Sentence {
	return w.howMany("count."+string(f.Kind), f.Count, f.Exact, w.when(f.First, f.Last), who(f.Subject))
}

// usedBy names who was using a customer's limit up. A user's, a key's or an address's own limit is
// used up by whoever it refuses.
func (f *Finding) usedBy() Paragraph {
	switch {
	case f.Party != history.PartyCustomer:
		return nil
	case f.Spenders != nil:
		return slices.Concat(naming("used_by.key", f.Spenders.Keys, f.keyName), naming("used_by.user", f.Spenders.Users, asID))
	case f.Scope == policyrecord.ScopeKey || f.byTestLimit():
		return naming("reached_by.key", f.Keys, f.keyName)
	case f.Scope == policyrecord.ScopeUser:
		return naming("reached_by.user", f.Users, asID)
	case f.Scope == policyrecord.ScopeIP && !f.Subject.Address.IsValid():
		return naming("reached_by.address", f.Addresses, asID)
	}
	return nil
}

func (w writer) weights(f *Finding) (weights Paragraph) {
	if f.WeighedBy != "" {
		return Paragraph{say("weighed_by."+string(f.WeighedBy), nil)}
	}
	for _, route := range f.Heavy {
		weights = append(weights, say("weight", locales.Args{"Route": ID(route.Match), "Weight": w.p.Number(route.Weight)}))
	}
	return weights
}

// background says under which rules a finding came about, and who made them.
func (w writer) background(f *Finding) Paragraph {
	background := slices.Concat(w.adaptation(f), f.multiplierRange(), w.weights(f))
	if f.Fallback && f.Party != history.PartyStore {
		background = append(background, say("fallback", nil))
	}
	if f.Override != nil {
		background = append(background, say("override", w.made(f.Override.Actor, f.Override.Time)))
	}
	number := strconv.FormatUint(f.Version, 10)
	if f.Policy == nil {
		return append(background, say("version_lost", locales.Args{"Version": number}))
	}
	args := w.made(f.Policy.Actor, f.Policy.Time)
	args["Version"] = number
	return append(background, say("version", args))
}

func (w writer) made(actor records.Actor, at time.Time) locales.Args {
	return locales.Args{"By": say("by."+string(actor.Kind), locales.Args{"Name": Name(actor.Name)}), "Time": w.p.DateTime(w.local(at))}
}

func (w writer) notes() (notes Paragraph) {
	if w.More {
		notes = append(notes, say("note.more", nil))
	}
	if w.Outcome == history.FoundRefusals {
		notes = append(notes, w.keyEnded("key_ended")...)
	}
	if w.Clipped && w.Outcome != history.PastRetention {
		notes = append(notes, say("note.clipped", nil))
	}
	if len(w.Gaps) > 0 && w.Outcome != history.GapInRecord {
		notes = append(notes, say("note.gap", locales.Args{"Gaps": w.gaps()}))
	}
	return append(notes, w.zone())
}

// who completes "requests from".
func who(s Subject) any {
	var member any
	switch {
	case s.Key != nil:
		member = say("who.key", locales.Args{"Name": keyName(s.Key.ID, s.Key.Name)})
	case s.User != "":
		member = say("who.user", locales.Args{"Name": ID(s.User)})
	case s.Address.IsValid():
		member = say("who.address", locales.Args{"Name": ID(s.Address.String())})
	}
	switch {
	case s.Tenant == nil && member == nil:
		return say("who.unverified", nil)
	case s.Tenant == nil:
		return member
	case member == nil:
		return Name(cmp.Or(s.Tenant.Name, s.Tenant.ID))
	}
	return say("who.of_tenant", locales.Args{"Member": member, "Tenant": who(Subject{Tenant: s.Tenant})})
}
