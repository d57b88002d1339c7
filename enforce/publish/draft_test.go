package publish_test

import (
	"testing"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func (in *instance) draft(pairs ...string) publish.Draft {
	in.t.Helper()
	edit := in.edit(pairs...)
	draft, err := in.SaveDraft(in.t.Context(), admin, publish.Draft{Base: edit.Base, Settings: edit.Settings, Note: "For the sale"})
	in.ok(err)
	return draft
}

func TestDraftIsMergedWhenPublished(t *testing.T) {
	in := started(t)
	draft := in.draft(rate, "900/min")
	in.ok(in.publish(in.edit(burst, "60")))
	in.restart()
	in.expectLive(2, rate, "600/min")

	revised, err := in.Draft(t.Context(), draft.ID)
	in.ok(err)
	in.ok(revised.Settings.Set(owner, "platform").Err())
	revised, err = in.SaveDraft(t.Context(), pipeline, revised)
	in.ok(err)
	_, err = in.SaveDraft(t.Context(), admin, draft)
	in.refused(err, "draft_changed")
	_, err = in.PublishDraft(t.Context(), admin, draft.ID, draft.Revision)
	in.refused(err, "draft_changed")

	result, err := in.PublishDraft(t.Context(), admin, draft.ID, revised.Revision)
	if err != nil || result.Note != "For the sale" || revised.Author != pipeline {
		t.Fatalf("PublishDraft = %+v, %v, of %+v", result.Version, err, revised)
	}
	in.expectLive(3, rate, "900/min", burst, "60", owner, "platform")
	_, err = in.Draft(t.Context(), draft.ID)
	in.refused(err, "draft_not_found")
}

func TestRefusedDraftIsKept(t *testing.T) {
	in := started(t)
	draft := in.draft(rate, "900/min")
	in.ok(in.publish(in.edit(rate, "60/min")))
	in.expectNoWrite(func() {
		_, err := in.PublishDraft(t.Context(), admin, draft.ID, draft.Revision)
		in.refused(err, "edit_conflict")
		if preview, err := in.Preview(t.Context(), admin, draft.Edit()); err != nil || len(preview.Conflicts) != 1 {
			t.Fatalf("Preview = %+v, %v", preview, err)
		}
		if _, err := in.SaveDraft(t.Context(), admin, publish.Draft{Settings: policyrecord.Settings{"deployment.mode": {Text: "loud"}}}); err == nil {
			t.Fatal("an invalid draft was saved")
		}
	})
}

func TestDraftsAreBounded(t *testing.T) {
	in := started(t)
	for range publish.MaxDrafts {
		in.draft(rate, "900/min")
	}
	_, err := in.SaveDraft(t.Context(), admin, publish.Draft{Base: 1, Settings: in.Live().Settings})
	in.refused(err, "too_many_drafts")
	in.ok(in.DiscardDraft(t.Context(), admin, 1))
	in.refused(in.DiscardDraft(t.Context(), admin, 1), "draft_not_found")
	last := in.draft(burst, "60")
	if drafts, err := in.Drafts(t.Context()); err != nil || len(drafts) != publish.MaxDrafts || drafts[0].ID != last.ID {
		t.Fatalf("%d drafts, error %v", len(drafts), err)
	}
}
