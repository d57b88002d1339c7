package explain

import (
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// Reply writes the answer for the customer, as plain text. It is empty if there is no one customer
// to write to: for several subjects, or an address at which only tenants were refused.
func (a *Answer) Reply(p *locales.Printer) string {
	w := writer{a, p}
	var body []Paragraph
	switch {
	case a.Outcome == Ambiguous:
	case a.Request != nil:
		body = w.replyOnRequest()
	case a.Outcome == history.FoundRefusals:
		body = w.replyOnRefusals()
	default:
		outcome := a.Outcome
		if outcome == OnlyObserved { // A limit that is only being tried is no promise to the customer.
			outcome = history.NoRefusals
		}
		ask := Paragraph{say("reply.send_id", nil)}
		if ended := w.keyEnded("reply.key_ended"); ended != nil {
			ask = ended
		}
		body = []Paragraph{w.absence("reply.", outcome, w.you()), ask}
	}
	if len(body) == 0 {
		return ""
	}
	var texts []string
	for _, paragraph := range slices.Concat([]Paragraph{{say("reply.greeting", nil)}}, body, []Paragraph{{w.zone()}}) {
		// Two findings often call for the same advice.
		if text := paragraph.Text(p); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// you completes "requests from", for the customer.
func (w writer) you() any {
	member := w.Subject
	if member.Tenant = nil; member == (Subject{}) {
		return say("reply.your_account", nil)
	}
	if w.unseen() == "user" { // To name it would be to vouch for it.
		return say("reply.that_user", nil)
	}
	return who(member)
}

func (w writer) replyOnRefusals() []Paragraph {
	var facts, advice []Paragraph
	for n := range w.Findings {
		// People behind one address are not one customer.
		if f := &w.Findings[n]; f.Kind != history.Observed && f.Tenant == w.Subject.TenantID() {
			facts = append(facts, slices.Concat(Paragraph{w.yourExtent(f)}, w.yourCause(f)))
			advice = append(advice, f.advice()...)
		}
	}
	return slices.Concat(facts, advice)
}

func (w writer) replyOnRequest() []Paragraph {
	r, own := w.Request, w.own()
	args := locales.Args{"When": w.when(r.At, r.At)}
	if r.Kind != history.Refused {
		facts := Paragraph{say("reply.request.admitted", args)}
		at := slices.IndexFunc(w.Findings, func(f Finding) bool { return f.Kind == history.Late })
		if at < 0 {
			return []Paragraph{facts, {say("reply.request.send_answer", nil)}}
		}
		failure := &w.Findings[at]
		facts = slices.Concat(facts, Paragraph{say("reply.request.possibly", nil), say("reply.cause."+failure.causeName(), nil)}, w.bound(failure, false))
		return append([]Paragraph{facts}, failure.advice()...)
	}
	facts := Paragraph{say("reply.request.refused", args)}
	if own == nil && r.Code == enforce.Admitted { // The id does not hold every code.
		return []Paragraph{facts}
	}
	if own == nil {
		own = &Finding{Incident: history.Incident{Cause: history.Cause{Kind: r.Kind, Code: r.Code}}}
	}
	facts = append(facts, w.yourCause(own)...)
	// Callers with no tenant share their counts with strangers.
	if own.Tenant != "" && own.Count > 1 {
		facts = append(facts, say("request.among", nil), w.yourExtent(own))
	}
	return append([]Paragraph{facts}, own.advice()...)
}

func (w writer) yourExtent(f *Finding) Sentence {
	key := "count.refused"
	if f.Kind == history.Late {
		key = "reply.count.late"
	}
	return w.howMany(key, f.Count, f.Exact, w.when(f.First, f.Last), w.you())
}

// replyCause does not tell our own limits apart, since the customer is shown none of them.
func (f *Finding) replyCause() string {
	switch label := f.Label(); {
	case label == history.LabelSharedBudget:
		return label
	case label != history.LabelLedgerDown && !f.metered():
		return f.causeName()
	}
	return string(f.Code)
}

// replyLimit says which of a customer's limits refused.
func (f *Finding) replyLimit() string {
	if f.byTestLimit() {
		return "test"
	}
	return string(f.Scope)
}

func (w writer) yourCause(f *Finding) Paragraph {
	cause := Paragraph{say("reply.cause."+f.replyCause(), nil)}
	if f.Party == history.PartyCustomer && f.metered() {
		args := locales.Args{"Limit": phrase.Amount(w.p, f.refusingHalf())}
		if f.Check.Limit.Level != policyrecord.LevelClass {
			args["AllKinds"] = true
		}
		cause = Paragraph{say("reply.limit."+f.replyLimit(), args)}
	}
	cause = slices.Concat(cause, w.bound(f, f.Tenant != ""), w.allowance(f, true))
	// Callers with no tenant share their lists with strangers.
	if f.Tenant != "" {
		cause = slices.Concat(cause, f.usedBy(), naming("reply.routes", f.Routes, asID))
	}
	if f.Party == history.PartyCustomer {
		cause = append(cause, w.weights(f)...)
	}
	return cause
}

func (f *Finding) advice() []Paragraph {
	name := f.replyCause()
	if f.Party == history.PartyCustomer && f.metered() && f.hopeless() {
		name = "hopeless"
	}
	advice := []Paragraph{{say("reply.advice."+name, nil)}}
	if name == "hopeless" || f.Party != history.PartyCustomer {
		return advice
	}
	switch f.replyLimit() {
	case "test":
		return append(advice, Paragraph{say("reply.advice.test", nil)})
	case "tenant":
		return append(advice, Paragraph{say("reply.advice.shared_by_keys", nil)})
	}
	return advice
}
