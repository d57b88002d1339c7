package console

import (
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/approval"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

func (c *console) policyDraft(draft publish.Draft) page.PolicyDraft {
	return page.PolicyDraft{
		ID: draft.ID, Revision: draft.Revision, Note: draft.Note, Author: actorView(draft.Author), Saved: draft.Saved,
		OnTrial: draft.ID == c.draftOnTrial(), Held: !draft.Held.IsZero(), FromFile: draft.File != nil, Keeps: draft.Keeps,
	}
}

func (c *console) storedDraft(v *visit, number string) (publish.Draft, error) {
	id, err := policyNumber(number)
	if err != nil {
		return publish.Draft{}, err
	}
	return c.Publisher.Draft(v.ctx, id)
}

// rebasedDraft reads a draft as it would be published now, unless it conflicts with the live
// policy in ways that the request does not settle.
func (c *console) rebasedDraft(v *visit, number string) (publish.Draft, page.PolicyConflicts, error) {
	draft, err := c.storedDraft(v, number)
	if err != nil {
		return draft, page.PolicyConflicts{}, err
	}
	live := c.Publisher.Live()
	var choices map[string]review.Side
	if v.request.PostForm.Get("revision") == strconv.FormatUint(draft.Revision, 10) {
		choices = policyChoices(v.request.PostForm, live.Number)
	}
	draft, merged, err := review.Rebase(v.ctx, c.Publisher, draft, live, choices)
	if merged.Settled() {
		return draft, page.PolicyConflicts{}, err
	}
	return draft, policyConflicts(merged, live.Number, live.Actor), err
}

// saveDraft stores a draft and, if that worked, sends the reader to it.
func (c *console) saveDraft(v *visit, draft publish.Draft) error {
	saved, err := c.Publisher.SaveDraft(v.ctx, v.actor(), draft)
	if err != nil {
		return err
	}
	return v.draftSaved(saved.ID)
}

func (v *visit) draftSaved(id uint64) error {
	return v.redirect(page.PolicyDraftURL(id), v.text("editor.draft.saved", locales.Args{"Number": id}))
}

func (c *console) showDrafts(v *visit) error {
	drafts, err := c.Publisher.Drafts(v.ctx)
	if err != nil {
		return err
	}
	var rows []page.PolicyDraft
	for _, draft := range drafts {
		base, err := c.settingsOf(v, draft.Base)
		if err != nil {
			return err
		}
		row := c.policyDraft(draft)
		row.Changed = changedRecords(base, draft.Settings)
		rows = append(rows, row)
	}
	return v.render(http.StatusOK, page.PolicyDrafts(rows))
}

func (c *console) showDraft(v *visit) error { return c.reviewDraft(v, nil) }

func (c *console) reviewDraft(v *visit, failed error) error {
	draft, conflicts, err := c.rebasedDraft(v, v.param("number"))
	if err != nil {
		return err
	}
	reviewed, err := review.Draft(v.ctx, c.Node, v.actor(), draft.ID)
	outcome, err := c.policyOutcome(v, reviewed, err)
	if err != nil {
		return err
	}
	suite, err := c.suiteOn(v, reviewed.Verdict.Subject)
	if err != nil {
		return err
	}
	// A run that has ended since the review was read is in the next one, so the page must ask again.
	suite.Busy = suite.Busy || suite.Run != nil && reviewed.Verdict.Lacks(publish.SuiteNotRun)
	if suite.Busy && suite.State == string(approval.Idle) {
		suite.State = string(approval.Running)
	}
	return v.showOutcome(failed, draft.Note, func(form ui.Form) templ.Component {
		return page.PolicyDraftReview(c.policyDraft(draft), conflicts, outcome, suite, form)
	})
}

// concludeDraft saves the note and the choices of a draft's review, and publishes it if asked to.
func (c *console) concludeDraft(v *visit) error {
	draft, conflicts, err := c.rebasedDraft(v, v.param("number"))
	if err != nil {
		return err
	}
	posted := v.form().Values
	noted := posted.Has("note") && posted.Get("note") != draft.Note
	if noted {
		draft.Note = posted.Get("note")
	}
	switch {
	case posted.Get("revision") != strconv.FormatUint(draft.Revision, 10):
		err = records.Conflict("draft_changed", records.Args{"Draft": draft.ID})
	case len(conflicts.Paths) > 0:
		err = records.Conflict("draft_conflict", nil)
	case posted.Get("do") == "emergency":
		err = c.publishDraft(v, draft, noted, publish.InEmergency(v.urgency()))
	case posted.Get("do") != "publish":
		err = c.saveDraft(v, draft)
	default:
		err = c.publishDraft(v, draft, noted, nil)
	}
	if err != nil {
		return c.reviewDraft(v, err)
	}
	return nil
}

// publishDraft saves a new note first, since a version takes its note from the stored draft.
func (c *console) publishDraft(v *visit, draft publish.Draft, noted bool, emergency publish.Option) (err error) {
	if noted {
		if draft, err = c.Publisher.SaveDraft(v.ctx, v.actor(), draft); err != nil {
			return err
		}
	}
	result, err := c.Publisher.PublishDraft(v.ctx, v.actor(), draft.ID, draft.Revision, emergency)
	if err != nil {
		return err
	}
	return v.published("/policy", result)
}

func (c *console) discardDraft(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	if err := c.Publisher.DiscardDraft(v.ctx, v.actor(), id); err != nil {
		return err
	}
	return v.redirect("/policy/drafts", v.text("editor.draft.discarded", locales.Args{"Number": id}))
}

// showDraftRecords falls back on the draft as it was saved if it no longer fits the live policy,
// so that its forms can still be reached to mend it.
func (c *console) showDraftRecords(v *visit) error {
	draft, _, err := c.rebasedDraft(v, v.param("number"))
	if err != nil {
		return err
	}
	policy, problems := policyrecord.Build(draft.Settings)
	if problems != nil {
		if draft, err = c.Publisher.Draft(v.ctx, draft.ID); err != nil {
			return err
		}
		if policy, problems = policyrecord.Build(draft.Settings); problems != nil {
			return problems
		}
	}
	return v.render(http.StatusOK, page.PolicyDraftRecords(c.policyDraft(draft), policy))
}
