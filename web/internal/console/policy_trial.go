package console

import (
	"errors"
	"net/http"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

// policyTrialRows is how many rows of a trial's tally the page lists.
const policyTrialRows = 50

// draftOnTrial is zero if there is none.
func (c *console) draftOnTrial() uint64 {
	if trial := c.Gate.Trial(); trial != nil {
		return trial.Draft
	}
	return 0
}

func (c *console) showTrial(v *visit) error { return c.renderTrial(v, http.StatusOK, nil) }

func (c *console) renderTrial(v *visit, status int, problems policyrecord.Problems) error {
	draft, err := c.storedDraft(v, v.param("number"))
	if err != nil {
		return err
	}
	tally, err := review.Trial(v.ctx, c.Node, policyTrialRows)
	if err != nil {
		return err
	}
	if tally == nil || tally.Draft != draft.ID {
		return v.render(status, page.PolicyDraftTrial(c.policyDraft(draft), nil, c.draftOnTrial(), problems))
	}
	trial := &page.PolicyTrial{
		Since: tally.Since, Requests: tally.Requests, NewlyRefused: tally.NewlyRefused, NewlyAdmitted: tally.NewlyAdmitted,
		Unlisted: int64(tally.Unlisted), Replicas: int64(tally.Replicas),
	}
	for _, row := range tally.Rows {
		trial.Rows = append(trial.Rows, page.PolicyTrialRow{
			Tenant: c.policyTenant(row.Tenant), Class: row.Class, NewlyRefused: row.NewlyRefused, NewlyAdmitted: row.NewlyAdmitted,
		})
	}
	return v.render(status, page.PolicyDraftTrial(c.policyDraft(draft), trial, 0, problems))
}

func (c *console) startTrial(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	err = c.Publisher.StartTrial(v.ctx, v.actor(), id)
	if problems, unfit := errors.AsType[policyrecord.Problems](err); unfit {
		return c.renderTrial(v, http.StatusUnprocessableEntity, problems)
	} else if err != nil {
		return err
	}
	return v.redirect(page.PolicyDraftURL(id)+"/trial", "")
}

// stopTrial leaves alone a trial that has since replaced this draft's.
func (c *console) stopTrial(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	if id == c.draftOnTrial() {
		if err := c.Publisher.StopTrial(v.ctx, v.actor()); err != nil {
			return err
		}
	}
	return v.redirect(page.PolicyDraftURL(id)+"/trial", v.text("editor.trial.stopped", nil))
}
