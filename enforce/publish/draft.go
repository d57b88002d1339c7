package publish

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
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

	// Overrides go live with it, and Keeps is the emergency whose raise it makes permanent, or zero.
	// Only a new draft can state them.
	Overrides []Override `json:"overrides,omitempty"`
	Keeps     uint64     `json:"keeps,omitempty"`

	// The rest is the publisher's own, whatever a save says.
	File *FileOrigin `json:"file,omitempty"`
	// Held is when the gate first refused it; zero if it never has.
	Held time.Time `json:"held,omitzero"`
	// Content is a digest of what it changes, and Proposer the person who last altered that, if known.
	Content   string     `json:"content"`
	Proposer  string     `json:"proposer,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
}

// Edit returns the draft as Preview takes it.
func (d Draft) Edit() Edit {
	return Edit{Base: d.Base, Settings: d.Settings, Note: d.Note, Overrides: d.Overrides}
}

// SaveDraft stores a new draft, or the next revision of one that was read before. Its settings
// must be a valid policy, but are not judged against the live one or the tenants until later.
func (p *Publisher) SaveDraft(ctx context.Context, actor records.Actor, draft Draft) (saved Draft, err error) {
	policy, problems := p.built.policy(draft.Settings)
	if problems != nil {
		return Draft{}, problems
	}
	if draft.Note, err = tenant.CleanReason(draft.Note); err != nil {
		return Draft{}, err
	}
	err = p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) (err error) {
		base, err := baseSettings(c, draft.Base)
		if err != nil {
			return err
		}
		if draft.ID == 0 {
			saved = Draft{Overrides: draft.Overrides, Keeps: draft.Keeps}
			saved.ID, err = nextDraftID(c)
		} else {
			saved, err = getDraftAt(c, draft.ID, draft.Revision)
		}
		if err != nil {
			return err
		}
		saved.Revision, saved.Author, saved.Saved = draft.Revision+1, actor, c.Time
		saved.Base, saved.Settings, saved.Note = draft.Base, policy.Settings.Clone(), draft.Note
		if content := saved.contentOf(change.Diff(base, saved.Settings)); content != saved.Content {
			saved.Content, saved.Proposer, saved.Approvals = content, actor.Person(), nil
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
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) (drafts []Draft, err error) {
		err = records.Each(r, records.Span{Prefix: draftPrefix, Reverse: true}, func(_ string, draft Draft) error {
			drafts = append(drafts, draft)
			return nil
		})
		return drafts, err
	})
}

// DiscardDraft deletes a draft.
func (p *Publisher) DiscardDraft(ctx context.Context, actor records.Actor, id uint64) error {
	return p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		draft, err := getDraft(c, id)
		if err != nil {
			return err
		}
		return draft.remove(c, "draft_discarded")
	})
}

// PublishDraft publishes the revision that was reviewed, as Publish does, and deletes the draft.
// A draft that is refused is kept.
func (p *Publisher) PublishDraft(ctx context.Context, actor records.Actor, id, revision uint64, options ...Option) (Result, error) {
	return p.run(ctx, actor, options, func(attempt *publication) error {
		draft, err := getDraftAt(attempt.tx, id, revision)
		if err == nil {
			err = attempt.open(draft)
		}
		if err != nil {
			return err
		}
		return attempt.publishEdit(draft.Edit())
	})
}

// PreviewDraft returns a draft, and what publishing it would do, as Preview does.
func (p *Publisher) PreviewDraft(ctx context.Context, actor records.Actor, id uint64) (draft Draft, result Result, err error) {
	result, err = p.preview(ctx, actor, nil, func(attempt *publication) (err error) {
		if draft, err = getDraft(attempt.tx, id); err == nil {
			err = attempt.open(draft)
		}
		if err != nil {
			return err
		}
		return attempt.prevail(draft.Edit())
	})
	return draft, result, err
}

// open makes a draft what the attempt publishes, and deletes it.
func (p *publication) open(draft Draft) error {
	p.draft, p.ofDraft, p.keeps = &draft, true, draft.Keeps
	if p.keeps != 0 && p.urgency != nil {
		return records.Invalid("emergency_keep", nil)
	}
	if draft.File != nil {
		held, _, err := records.Get[heldFile](p.tx, draft.File.key())
		if p.file = &held.File; err != nil {
			return err
		}
	}
	return draft.remove(p.tx, "draft_published")
}

func (d Draft) remove(c *records.Change, action string) (err error) {
	if d.File != nil {
		err = c.Delete(d.File.key())
	}
	return errors.Join(err, c.Delete(draftKey(d.ID)), d.audit(c, action))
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
