package api

import (
	"cmp"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

func (a *api) draftCalls() {
	answer(a, operation("GET /policy/drafts", support, "list-drafts", "The saved drafts, newest first"), a.listDrafts)
	answer(a, creating(operation("POST /policy/drafts", admin, "create-draft", "Save a new draft")), a.createDraft)
	answer(a, operation("GET /policy/drafts/{draft}", support, "get-draft", "A draft, with its policy and what it changes"), a.getDraft)
	answer(a, operation("PUT /policy/drafts/{draft}", admin, "put-draft", "Save a draft's next revision"), a.putDraft)
	perform(a, operation("DELETE /policy/drafts/{draft}", admin, "discard-draft", "Discard a draft"), a.discardDraft)
	register(a, holdable(operation("POST /policy/drafts/{draft}/publish", admin, "publish-draft", "Apply what a draft changes to the live policy")), a.publishDraft)
}

// DraftPath is embedded in the input of a call on one draft.
type DraftPath struct {
	Draft uint64 `path:"draft"`
}

type draftView struct {
	ID        uint64              `json:"id"`
	Revision  uint64              `json:"revision"`
	Base      uint64              `json:"base" doc:"The version that the draft started from."`
	Note      string              `json:"note"`
	Author    records.Actor       `json:"author"`
	Saved     time.Time           `json:"saved"`
	Held      time.Time           `json:"held,omitzero" doc:"When it was first refused for want of evidence."`
	FromFile  bool                `json:"from_file,omitempty" doc:"Publishing it also applies the tenants of the file that was held."`
	Keeps     uint64              `json:"keeps,omitempty" doc:"The emergency whose raise it makes permanent."`
	Overrides []draftOverrideView `json:"overrides,omitempty" doc:"These go live with it."`
	Policy    policyDocument      `json:"policy,omitzero"`
	Changes   []changeView        `json:"changes,omitzero" nullable:"false" doc:"From its base. Lists of drafts leave this and the policy out."`
}

type draftOverrideView struct {
	Tenant   string       `json:"tenant"`
	Override overrideView `json:"override"`
}

func (c *call) viewDraft(d publish.Draft) draftView {
	return draftView{
		ID: d.ID, Revision: d.Revision, Base: d.Base, Note: d.Note, Author: d.Author, Saved: d.Saved.UTC(), Held: d.Held, FromFile: d.File != nil, Keeps: d.Keeps,
		Overrides: each(d.Overrides, func(o publish.Override) draftOverrideView {
			return draftOverrideView{o.Tenant, c.viewOverride(o.Override)}
		}),
	}
}

func (a *api) listDrafts(c *call, _ *struct{}) (list[draftView], error) {
	drafts, err := a.Publisher.Drafts(c)
	return listOf(drafts, "", c.viewDraft), err
}

func (a *api) getDraft(c *call, in *DraftPath) (draftView, error) {
	draft, err := a.Publisher.Draft(c, in.Draft)
	if err != nil {
		return draftView{}, err
	}
	return a.viewWholeDraft(c, draft)
}

func (a *api) viewWholeDraft(c *call, draft publish.Draft) (_ draftView, err error) {
	var base publish.Version
	if draft.Base > 0 {
		base, err = a.Publisher.Version(c, draft.Base)
	}
	view := c.viewDraft(draft)
	view.Policy, view.Changes = documentOf(draft.Settings), each(change.Diff(base.Settings, draft.Settings), viewChange)
	return view, err
}

type newDraft struct {
	Policy policyDocument `json:"policy"`
	Base   uint64         `json:"base,omitempty" doc:"The version that the policy was copied from; by default the live one."`
	Note   string         `json:"note,omitempty"`
}

func (a *api) createDraft(c *call, in *struct{ Body newDraft }) (draftView, error) {
	return a.saveDraft(c, publish.Draft{Base: cmp.Or(in.Body.Base, a.Publisher.Live().Number), Note: in.Body.Note}, in.Body.Policy)
}

type revisedDraft struct {
	Policy   policyDocument `json:"policy"`
	Revision uint64         `json:"revision" doc:"The revision that was edited. If another has been saved since, the answer is 409."`
	Base     uint64         `json:"base,omitempty" doc:"By default, as it was."`
	Note     *string        `json:"note,omitempty" doc:"By default, as it was."`
}

func (a *api) putDraft(c *call, in *struct {
	DraftPath
	Body revisedDraft
}) (draftView, error) {
	draft, err := a.Publisher.Draft(c, in.Draft)
	if err != nil {
		return draftView{}, err
	}
	draft.Revision, draft.Base, draft.Note = in.Body.Revision, cmp.Or(in.Body.Base, draft.Base), *cmp.Or(in.Body.Note, &draft.Note)
	return a.saveDraft(c, draft, in.Body.Policy)
}

func (a *api) saveDraft(c *call, draft publish.Draft, policy policyDocument) (draftView, error) {
	file, err := policy.parse()
	if err != nil {
		return draftView{}, err
	}
	if len(file.Tenants) > 0 {
		return draftView{}, records.Invalid("draft_tenants", nil)
	}
	draft.Settings = file.Settings
	if draft, err = a.Publisher.SaveDraft(c, c.actor(), draft); err != nil {
		return draftView{}, err
	}
	return a.viewWholeDraft(c, draft)
}

func (a *api) discardDraft(c *call, in *DraftPath) error {
	return a.Publisher.DiscardDraft(c, c.actor(), in.Draft)
}

type reviewedDraft struct {
	Revision uint64 `json:"revision" doc:"The revision that was reviewed. If another has been saved since, the answer is 409."`
}

func (a *api) publishDraft(c *call, in *struct {
	DraftPath
	Urgent
	Body reviewedDraft
}) (*publicationOutput, error) {
	return a.submit(c, func() (publish.Result, error) {
		return a.Publisher.PublishDraft(c, c.actor(), in.Draft, in.Body.Revision, in.option())
	})
}
