package explain

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
)

// settleByLastUse turns "no refusal names this key" into "it sent nothing", if its last use shows that.
func (a *Answer) settleByLastUse(i *inquiry) error {
	key := a.Subject.Key
	if key == nil || len(a.Findings) > 0 || a.Outcome == history.PastRetention || !key.LastUsed.Before(a.From) {
		return nil
	}
	// A last use waits in memory for some minutes, so a crash may have lost a later one.
	events, err := i.History.Events(i.ctx, history.Range{From: a.From})
	if !slices.ContainsFunc(events, func(e history.Event) bool { return e.Kind == history.Crashed }) {
		a.Outcome, a.keyIdle = history.NoTraffic, true
	}
	return err
}

// lastUse words what settled the answer. The prefix chooses the staff's words or the customer's.
func (w writer) lastUse(prefix string) Paragraph {
	switch {
	case !w.keyIdle:
		return nil
	case w.Subject.Key.LastUsed.IsZero():
		return Paragraph{say(prefix+"key_unused", nil)}
	}
	return Paragraph{say(prefix+"key_last_used", locales.Args{"Time": w.p.DateTime(w.local(w.Subject.Key.LastUsed))})}
}

// unseen names the kind of a subject that may have sent nothing, or may not exist, for all that the
// record shows: only refusals are kept by key, user and address. It is empty for any other.
func (a *Answer) unseen() string {
	switch s := a.Subject; {
	case len(a.Findings) > 0:
	case s.Key != nil && (s.Key.LastUsed.Before(a.From) || !s.Key.LastUsed.Before(a.To)):
		return "key"
	case s.User != "":
		return "user"
	case s.Address.IsValid():
		return "address"
	}
	return ""
}

// onlyGapsInDoubt reports whether some of the range is outside its gaps, and surely had no refusal.
func (a *Answer) onlyGapsInDoubt() bool {
	return a.Outcome == history.GapInRecord && !a.crowded && !slices.ContainsFunc(a.namedGaps(), func(gap history.Range) bool {
		return !gap.From.After(a.From) && !gap.To.Before(until(a.Range, a.Now).To)
	})
}

// namedGaps widens the gaps to whole minutes, and joins those that touch or that are too many to list.
func (a *Answer) namedGaps() (gaps []history.Range) {
	for _, event := range a.Gaps {
		gap := history.Range{From: event.From.Truncate(time.Minute), To: event.To.Add(time.Minute - 1).Truncate(time.Minute)}
		if last := len(gaps) - 1; last < 0 || gap.From.After(gaps[last].To) && len(gaps) < mostNamed {
			gaps = append(gaps, gap)
		} else if gap.To.After(gaps[last].To) {
			gaps[last].To = gap.To
		}
	}
	return gaps
}

// gaps completes "the record is incomplete".
func (w writer) gaps() any {
	var items []any
	for _, gap := range w.namedGaps() {
		from, to := w.local(gap.From), w.local(gap.To)
		args := locales.Args{"From": w.p.Time(from), "To": w.p.DateTime(to)}
		if w.p.Date(from) == w.p.Date(to) {
			args["To"], args["Date"] = w.p.Time(to), w.p.Date(to)
		} else {
			args["From"] = w.p.DateTime(from)
		}
		items = append(items, say("gap_between", args))
	}
	return list(items)
}

// absence is the sentence for an outcome with no refusals, in the staff's words or the customer's.
func (w writer) absence(prefix string, outcome history.Outcome, who any) Paragraph {
	args := locales.Args{"When": w.searched(), "Who": who}
	switch {
	case w.onlyGapsInDoubt():
		args["Gaps"] = w.gaps()
		return Paragraph{say(prefix+"outcome.partial_gap", args)}
	case w.keyIdle:
		return append(Paragraph{say(prefix+"outcome.no_traffic", args)}, w.lastUse(prefix)...)
	case outcome == history.NoRefusals && w.unseen() != "":
		return Paragraph{say(prefix+"outcome.unseen", args), say(prefix+"unseen."+w.unseen(), nil)}
	}
	return Paragraph{say(prefix+"outcome."+string(outcome), args)}
}
