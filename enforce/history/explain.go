package history

import (
	"context"
	"slices"
)

// Outcome is the short answer to "was it throttled?".
type Outcome string

// The outcomes.
const (
	// FoundRefusals means that requests were refused, or failed after admission.
	FoundRefusals Outcome = "refusals"
	// NoRefusals means that the record is whole and holds none; it may hold observed ones.
	NoRefusals Outcome = "no_refusals"
	// NoTraffic means that the tenant sent nothing or, if none was named, that nobody did.
	NoTraffic     Outcome = "no_traffic"
	PastRetention Outcome = "past_retention"
	// GapInRecord means that no refusal was found, but that some of the record is missing.
	GapInRecord Outcome = "gap"
	// Inconclusive means that the user, key or address is not named in any refusal, but that more
	// were refused than could be named. A request id settles it.
	Inconclusive Outcome = "inconclusive"
	// Pending means that another replica answered the request, and has not written its episode yet.
	Pending Outcome = "pending"
)

// The bounds of an explanation.
const (
	explainEpisodes  = 2000
	explainIncidents = 20
)

// Explanation says what happened to a subject's requests in a range.
type Explanation struct {
	Outcome Outcome
	// Range is what was searched. Clipped says that retention cut its beginning off.
	Range
	Clipped bool
	// Traffic is the subject's. For a user, key or address, Admitted and Units are not known.
	Traffic Traffic
	// Exact says that the refusals in Traffic are all there were. Otherwise they are a lower bound.
	Exact bool
	// Crowded says that, gaps apart, the user, key or address may be among refusals that do not name it.
	Crowded bool
	// Hourly says that Admitted and Units cover the whole hours that the range touches.
	Hourly bool
	// Incidents has real refusals before observed ones, and then the largest first. More says
	// that there were others.
	Incidents []Incident
	More      bool
	// Events is the timeline of the range, gaps included.
	Events []Event
}

// Explain answers for a subject over a range; for a moment, pass Around(moment).
func (r *Recorder) Explain(ctx context.Context, subject Subject, span Range) (Explanation, error) {
	return query(ctx, r, drainSpenders, func(v *view) (Explanation, error) { return v.explain(subject, span) })
}

func (v *view) explain(subject Subject, asked Range) (x Explanation, err error) {
	if !asked.To.IsZero() && !asked.To.After(v.horizon) {
		return Explanation{Outcome: PastRetention, Range: asked, Clipped: true}, nil
	}
	filter := Filter{Subject: subject, Range: v.resolve(asked)}
	x.Range, x.Clipped = filter.Range, !asked.From.IsZero() && asked.From.Before(v.horizon)
	if x.Events, err = v.events(x.Range); err != nil {
		return x, err
	}
	episodes, err := v.episodes(&filter, anyEpisode, explainEpisodes)
	if err != nil {
		return x, err
	}
	crowded, err := v.crowded(filter)
	if err != nil {
		return x, err
	}
	var whole Traffic
	q := CountQuery{OneTenant: subject.oneTenant(), Tenant: subject.Tenant, Range: x.Range, Coarsest: day}
	if err := v.traffic(q, func(c *Count) { whole.add(c.Kind, c.Requests, c.Units) }); err != nil {
		return x, err
	}

	gap := slices.ContainsFunc(x.Events, Event.Gap)
	incidents := incidentsOf(&filter, episodes)
	x.More = len(episodes) == explainEpisodes || len(incidents) > explainIncidents
	if filter.names() == [len(roles)]string{} {
		x.Traffic, x.Exact, x.Hourly = whole, !gap, q.OneTenant && v.covered(x.Range) != x.Range
		x.Traffic.cover(incidents)
	} else {
		x.Crowded = (crowded || len(episodes) == explainEpisodes) && whole.Refused+whole.Late > 0
		x.Exact = !gap && !crowded && len(episodes) < explainEpisodes
		for _, incident := range incidents {
			x.Traffic.add(incident.Kind, incident.Count, 0)
			x.Exact = x.Exact && incident.Exact
		}
	}
	switch {
	case x.Traffic.Refused+x.Traffic.Late > 0:
		x.Outcome = FoundRefusals
	case gap:
		x.Outcome = GapInRecord
	case !x.Exact && whole.Refused+whole.Late > 0:
		x.Outcome = Inconclusive
	case whole == Traffic{} && len(incidents) == 0:
		x.Outcome = NoTraffic
	default:
		x.Outcome = NoRefusals
	}
	x.Incidents = incidents[:min(len(incidents), explainIncidents)]
	for i := range x.Incidents {
		if err := v.complete(&x.Incidents[i]); err != nil {
			return x, err
		}
	}
	return x, nil
}

// cover raises the sums to those of the incidents: a new episode is written before its counts.
func (t *Traffic) cover(incidents []Incident) {
	var least Traffic
	for i := range incidents {
		least.add(incidents[i].Kind, incidents[i].Count, 0)
	}
	t.Refused, t.Observed, t.Late = max(t.Refused, least.Refused), max(t.Observed, least.Observed), max(t.Late, least.Late)
	t.Admitted = max(t.Admitted, t.Observed, t.Late)
}
