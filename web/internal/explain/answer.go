package explain

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const day = 24 * time.Hour

// The outcomes that an Answer has beside history's own.
const (
	// OnlyObserved means that nothing was refused, but that something would have been.
	OnlyObserved history.Outcome = "observed"
	// Admitted is for a request id alone.
	Admitted history.Outcome = "admitted"
	// Ambiguous means that the text fits several subjects, which are in Choices.
	Ambiguous history.Outcome = "ambiguous"
)

// Answer is all that is known about a question.
type Answer struct {
	Outcome history.Outcome
	// Now is when it was asked, in the deployment's zone.
	Now     time.Time
	Subject Subject
	// RequestID and Request are set if the question was about one request.
	RequestID string
	Request   *history.Request

	// Range is what was searched, and Clipped says that retention cut its beginning off.
	history.Range
	Clipped bool
	// Traffic is the subject's; zero for a request. Unless Exact, its refusals are a lower bound.
	Traffic history.Traffic
	Exact   bool
	// AdmittedKnown says that Traffic.Admitted is the subject's, for just this range.
	AdmittedKnown bool

	// Findings has real refusals before observed ones, and then the largest first. For an admitted
	// request they are failures that it may have been among. More says that there were others.
	Findings []Finding
	More     bool
	// Gaps are the times in the range of which some of the record is missing.
	Gaps []history.Event
	// Timeline is oldest first. TimelineCut says that earlier entries were left out.
	Timeline    []Entry
	TimelineCut bool
	// OtherTime, if nothing was refused in the range, is a time within a day when something was.
	OtherTime time.Time

	// Choices are the subjects that an ambiguous text fits, or the tenants that were refused at an
	// address. MoreChoices says that there are others.
	Choices     []Subject
	MoreChoices bool

	// crowded is history's. keyIdle says that the key's last use precedes the range.
	crowded, keyIdle bool
}

// Ask answers a question. An id that this deployment did not issue is a records.Error.
func Ask(ctx context.Context, n *node.Node, q Question) (*Answer, error) {
	a := &Answer{Now: q.now, RequestID: q.requestID}
	if len(q.subjects) > 1 {
		a.Outcome, a.Choices, a.MoreChoices = Ambiguous, q.subjects, q.more
		return a, nil
	}
	i := newInquiry(ctx, n)
	look := a.lookAtSubject
	if q.requestID != "" {
		look = a.lookAtRequest
	}
	if err := look(i, q); err != nil {
		return nil, err
	}
	if a.Outcome == history.PastRetention {
		return a, nil
	}
	return a, a.addTimeline(i)
}

// searches lists the ranges to try until one has refusals: for "lately", an hour and then a day.
func (q *Question) searches() []history.Range {
	if !q.span.From.IsZero() {
		return []history.Range{q.span}
	}
	end := q.now.Add(1)
	return []history.Range{{From: q.now.Add(-time.Hour), To: end}, {From: q.now.Add(-day), To: end}}
}

func (a *Answer) lookAtSubject(i *inquiry, q Question) (err error) {
	a.Subject = q.subjects[0]
	var found history.Explanation
	for _, span := range q.searches() {
		if found, err = i.History.Explain(i.ctx, a.Subject.inHistory(), span); err != nil {
			return err
		}
		if found.Outcome == history.FoundRefusals {
			break
		}
	}
	a.Outcome, a.Range, a.Clipped, a.Gaps = found.Outcome, found.Range, found.Clipped, gapsAmong(found.Events)
	a.Traffic, a.Exact, a.More, a.crowded = found.Traffic, found.Exact, found.More, found.Crowded
	a.AdmittedKnown = a.Subject.Query() == a.Subject.TenantID() && !found.Hourly && a.Outcome != history.PastRetention
	if a.Outcome == history.NoRefusals && len(found.Incidents) > 0 {
		a.Outcome = OnlyObserved
	}
	if a.Findings, err = i.findings(a.Subject, found.Incidents, found.More); err != nil {
		return err
	}
	for _, f := range a.Findings {
		if a.Subject.Tenant == nil && f.Tenant != "" && !slices.Contains(a.Choices, f.Subject) {
			a.Choices = append(a.Choices, f.Subject)
		}
	}
	if err := a.settleByLastUse(i); err != nil {
		return err
	}
	if (a.Outcome == history.NoRefusals || a.Outcome == history.NoTraffic) && !q.span.From.IsZero() {
		return a.findOtherTime(i)
	}
	return nil
}

// findOtherTime helps with a customer who quoted a time in another zone.
func (a *Answer) findOtherTime(i *inquiry) error {
	around := until(history.Range{From: a.From.Add(-day), To: a.To.Add(day)}, a.Now)
	found, err := i.History.Explain(i.ctx, a.Subject.inHistory(), around)
	for _, incident := range found.Incidents {
		// The distance to the zero time is the longest that a Duration holds.
		if incident.Kind != history.Observed && incident.First.Sub(a.From).Abs() < a.OtherTime.Sub(a.From).Abs() {
			a.OtherTime = incident.First
		}
	}
	return err
}

func (a *Answer) lookAtRequest(i *inquiry, q Question) error {
	request, err := i.History.Request(i.ctx, q.requestID)
	if err != nil {
		return requestError(err)
	}
	a.Request, a.Outcome, a.Gaps = &request, request.Outcome, gapsAmong(request.Events)
	a.Range = until(history.Around(request.At), a.Now)
	var incidents []history.Incident
	switch {
	case request.Kind == history.Observed && request.Episode != nil:
		a.Outcome = OnlyObserved
	case request.Outcome == history.NoRefusals:
		a.Outcome = Admitted
	}
	if request.Incident != nil {
		incidents = append(incidents, *request.Incident)
	}
	for _, late := range request.Possibly {
		incidents = append(incidents, history.Incident{
			Cause: late.Cause, Party: late.Party(), Count: late.Count, Exact: len(a.Gaps) == 0, First: late.First, Last: late.Last,
			Routes: []history.Tally{{Name: late.Route, Count: late.Count}}, Episodes: []*history.Episode{late},
		})
	}
	if a.Findings, err = i.findings(Subject{}, incidents, false); err != nil {
		return err
	}
	for n := range a.Findings {
		f := &a.Findings[n]
		if a.Subject = f.Subject; f.Kind == request.Kind {
			f.Recorded = request.Episode
		}
	}
	return nil
}

// own returns the finding that holds the request that was asked about, or nil.
func (a *Answer) own() *Finding {
	for n := range a.Findings {
		if a.Findings[n].Recorded == a.Request.Episode {
			return &a.Findings[n]
		}
	}
	return nil
}

func gapsAmong(events []history.Event) []history.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e history.Event) bool { return !e.Gap() })
}
