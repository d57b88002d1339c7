package history

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// Request is what is known of one request.
type Request struct {
	// Outcome is FoundRefusals if it was refused and NoRefusals if it was admitted. If its episode
	// is gone, or for an admitted request its time, it is PastRetention or GapInRecord; if the
	// episode is still to come, Pending. The next five fields come from the id itself, and are
	// known whatever the outcome.
	Outcome Outcome
	At      time.Time
	// Kind is Admitted, Refused or Observed.
	Kind Kind
	Code enforce.Reason
	// Remaining and Wait are this request's own numbers; Remaining is of the limit that refused it.
	Remaining int64
	Wait      time.Duration

	// Episode holds the request, and Incident the episode. Both are nil for the kind Admitted.
	Episode  *Episode
	Incident *Incident
	// Possibly lists the late episodes of an admitted request's tenant, class and route that span
	// its arrival. It may be in one of them; history does not know.
	Possibly []*Episode
	// Events is the timeline around the request.
	Events []Event
}

// Request explains one request id. For an id that this deployment did not issue it returns
// ErrMalformedID or ErrForeignID.
func (r *Recorder) Request(ctx context.Context, id string) (Request, error) {
	s, err := r.sealer.open(id)
	if err != nil {
		return Request{}, err
	}
	return query(ctx, r, drainSpenders, func(v *view) (Request, error) { return v.request(s) })
}

func (v *view) request(s stub) (x Request, err error) {
	x = Request{At: time.UnixMilli(s.atMillis).UTC(), Kind: s.kind, Code: s.code, Remaining: s.remaining, Wait: s.wait}
	if x.At.Before(v.horizon) {
		x.Outcome = PastRetention
		return x, nil
	}
	if x.Events, err = v.events(v.resolve(Around(x.At))); err != nil {
		return x, err
	}
	trace := s.locator
	if s.kind != Admitted {
		if x.Episode, err = v.episode(EpisodeID(s.locator)); x.Episode == nil {
			if x.Outcome = GapInRecord; v.awaits(EpisodeID(s.locator), x.At) {
				x.Outcome = Pending
			}
			return x, err
		}
		x.Code, trace = x.Episode.Code, x.Episode.trace()
		if x.Incident, err = v.incidentAround(x.Episode); err != nil {
			return x, err
		}
	}
	if s.kind == Refused {
		x.Outcome = FoundRefusals
		return x, nil
	}
	x.Outcome = NoRefusals
	if slices.ContainsFunc(x.Events, func(e Event) bool { return e.mayHide(x.At, Seat(uint64(s.serial))) }) {
		x.Outcome = GapInRecord
	}
	late, err := v.episodes(&Filter{Kind: Late, Range: minuteAt(x.At), trace: trace}, anyEpisode, explainEpisodes)
	x.Possibly = slices.DeleteFunc(late, func(e *Episode) bool { return x.At.Before(e.First) || x.At.After(e.Last) })
	return x, err
}
