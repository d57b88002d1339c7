package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

func (a *api) trialCalls() {
	answer(a, operation("PUT /policy/trial", admin, "start-trial", "Run a draft in observe mode beside the live policy, in place of any other"), a.startTrial)
	answer(a, operation("GET /policy/trial", support, "get-trial", "Where the draft on trial and the live policy have disagreed"), a.getTrial)
	perform(a, operation("DELETE /policy/trial", admin, "stop-trial", "End the trial, if there is one"), a.stopTrial)
}

type trialView struct {
	Draft         uint64         `json:"draft"`
	Revision      uint64         `json:"revision"`
	Since         time.Time      `json:"since" doc:"The tally starts again when the draft is saved, the live policy changes or the server restarts."`
	Replicas      int            `json:"replicas" doc:"How many running replicas are summed. Each gives the draft's allowances in full, so over several it refuses less than it would live."`
	Requests      int64          `json:"requests"`
	NewlyRefused  int64          `json:"newly_refused" doc:"Admitted, but the draft would refuse them."`
	NewlyAdmitted int64          `json:"newly_admitted" doc:"Refused, but the draft would admit them."`
	Rows          []trialRowView `json:"rows" nullable:"false" doc:"At most 1000, the most newly refused first."`
	Unlisted      int            `json:"unlisted_rows"`
}

type trialRowView struct {
	Tenant        string `json:"tenant" doc:"Empty for callers with no key."`
	Class         string `json:"class" doc:"Under the draft."`
	NewlyRefused  int64  `json:"newly_refused"`
	NewlyAdmitted int64  `json:"newly_admitted"`
}

type triedDraft struct {
	Draft uint64 `json:"draft"`
}

func (a *api) startTrial(c *call, in *struct{ Body triedDraft }) (trialView, error) {
	if err := a.Publisher.StartTrial(c, c.actor(), in.Body.Draft); err != nil {
		return trialView{}, err
	}
	return a.getTrial(c, nil)
}

func (a *api) getTrial(c *call, _ *struct{}) (trialView, error) {
	tally, err := review.Trial(c, a.Node, records.MaxPageSize)
	if err != nil {
		return trialView{}, err
	}
	if tally == nil {
		return trialView{}, records.NotFound("no_trial", nil)
	}
	return trialView{
		Draft: tally.Draft, Revision: tally.Revision, Since: tally.Since.UTC(), Replicas: tally.Replicas, Requests: tally.Requests,
		NewlyRefused: tally.NewlyRefused, NewlyAdmitted: tally.NewlyAdmitted, Unlisted: tally.Unlisted,
		Rows: each(tally.Rows, func(row enforce.TrialRow) trialRowView {
			return trialRowView{row.Tenant, row.Class, row.NewlyRefused, row.NewlyAdmitted}
		}),
	}, nil
}

func (a *api) stopTrial(c *call, _ *struct{}) error { return a.Publisher.StopTrial(c, c.actor()) }
