package publish

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// MaxDrafts bounds the saved drafts; one more is refused.
const MaxDrafts = 100

// Draft is an edit saved for later.
type Draft struct {
	// ID is zero for a draft that has yet to be saved.
	ID uint64 `json:"id"`
	// Revision counts the saves. It lets a save or a publication notice that someone else has
	// saved the draft since it was read.
	Revision uint64                `json:"revision"`
	Base     uint64                `json:"base"`
	Settings policyrecord.Settings `json:"settings"`
	Note     string                `json:"note,omitempty"`
	// Author and Saved are of the last save.
	Author records.Actor `json:"author"`
	Saved  time.Time     `json:"saved"`
}

// Edit returns the draft as Preview takes it.
func (d Draft) Edit() Edit { return Edit{Base: d.Base, Settings: d.Settings, Note: d.Note} }

// SaveDraft stores a new draft, or the next revision of one that was read before. Its settings
// must be a valid policy, but are not judged against the live one or the tenants until later.
func (p *Publisher) SaveDraft(ctx context.Context, actor records.Actor, draft Draft) (saved Draft, err error) {
	policy, problems := policyrecord.Build(draft.Settings)
	if problems != nil {
		return Draft{}, problems
	}
	if draft.Note, err = tenant.CleanReason(draft.Note); err != nil {
		return Draft{}, err
	}
	err = p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) (err error) {
		saved = draft
		saved.Revision, saved.Settings, saved.Author, saved.Saved = draft.Revision+1, policy.Settings, actor, c.Time
		if _, err := baseSettings(c, draft.Base); err != nil {
			return err
		}
		if draft.ID == 0 {
			saved.ID, err = nextDraftID(c)
		} else {
			_, err = getDraftAt(c, draft.ID, draft.Revision)
		}
		if err != nil {
			return err
		}
		return errors.Join(records.Put(c, draftKey(saved.ID), saved), saved.audit(c, "draft_saved"))
	})
	if err != nil {
		return Draft{}, err
	}
	return saved, nil
}

// Draft returns the draft with that id.
func (p *Publisher) Draft(ctx context.Context, id uint64) (Draft, error) {
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) (Draft, error) { return getDraft(r, id) })
}

// Drafts lists all drafts, the one begun last first.
func (p *Publisher) Drafts(ctx context.Context) ([]Draft, error) {
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) ([]Draft, error) {
		all := records.PageRequest{Limit: MaxDrafts}
		page, err := records.List(r, records.Span{Prefix: draftPrefix, Reverse: true}, all, records.Decode[Draft])
		return page.Items, err
	})
}

// DiscardDraft deletes a draft.
func (p *Publisher) DiscardDraft(ctx context.Context, actor records.Actor, id uint64) error {
	return p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		draft, err := getDraft(c, id)
		if err != nil {
			return err
		}
		return errors.Join(c.Delete(draftKey(id)), draft.audit(c, "draft_discarded"))
	})
}

// PublishDraft publishes the revision that was reviewed, as Publish does, and deletes the draft.
// A draft that is refused is kept.
func (p *Publisher) PublishDraft(ctx context.Context, actor records.Actor, id, revision uint64) (Result, error) {
	return p.run(ctx, actor, func(attempt *publication) error {
		draft, err := getDraftAt(attempt.tx, id, revision)
		if err != nil {
			return err
		}
		if err := errors.Join(attempt.tx.Delete(draftKey(id)), draft.audit(attempt.tx, "draft_published")); err != nil {
			return err
		}
		return attempt.publishEdit(draft.Edit())
	})
}

func draftKey(id uint64) string { return records.Numbered(draftPrefix, id) }

func (d Draft) audit(c *records.Change, action string) error {
	c.Announce(trialKey)
	return c.Audit(action, Subject, map[string]string{"draft": strconv.FormatUint(d.ID, 10), "note": d.Note})
}

func nextDraftID(tx records.Tx) (uint64, error) {
	count := 0
	err := tx.Scan(records.Span{Prefix: draftPrefix}, func(string, []byte) (bool, error) { count++; return true, nil })
	if err != nil {
		return 0, err
	}
	if count >= MaxDrafts {
		return 0, records.Conflict("too_many_drafts", records.Args{"Max": MaxDrafts})
	}
	return records.Next(tx, draftCountKey)
}

func getDraft(r records.Reader, id uint64) (Draft, error) {
	draft, found, err := records.Get[Draft](r, draftKey(id))
	if err == nil && !found {
		err = records.NotFound("draft_not_found", records.Args{"Draft": id})
	}
	return draft, err
}

func getDraftAt(r records.Reader, id, revision uint64) (Draft, error) {
	draft, err := getDraft(r, id)
	if err == nil && draft.Revision != revision {
		err = records.Conflict("draft_changed", records.Args{"Draft": id})
	}
	return draft, err
}
