package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

// Held is the error of a change that the gate kept as a draft. None of it is live.
type Held struct {
	Draft Draft
	// Result is what the change would do, and its Verdict what is missing.
	Result Result
}

func (h *Held) Error() string {
	return fmt.Sprintf("the change is held as draft %d, and lacks %v", h.Draft.ID, h.Result.Verdict.Missing)
}

// Approval is one person's agreement to a draft, as it would have been published then.
type Approval struct {
	Person string    `json:"person"`
	At     time.Time `json:"at"`
	// Subject is the digest of what they saw.
	Subject string `json:"subject"`
}

// maxApprovals bounds a draft's approvals; the oldest goes.
const maxApprovals = 10

// Approve adds the agreement of the person behind actor to a draft. digest is that of the Subject
// which they reviewed. It stops counting if the draft, or the live policy under it, changes.
func (p *Publisher) Approve(ctx context.Context, actor records.Actor, id uint64, digest string) error {
	person := actor.Person()
	if person == "" {
		return records.Conflict("approver_unknown", nil)
	}
	reviewed, result, err := p.PreviewDraft(ctx, actor, id)
	if err != nil {
		return err
	}
	if result.Verdict.Subject.Digest() != digest {
		return records.Conflict("approval_outdated", records.Args{"Draft": id})
	}
	return p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		draft, err := getDraftAt(c, id, reviewed.Revision)
		if err != nil {
			return err
		}
		if draft.Proposer == person {
			return records.Conflict("own_approval", records.Args{"Name": person})
		}
		draft.Approvals = slices.DeleteFunc(draft.Approvals, func(a Approval) bool { return a.Person == person || a.Subject != digest })
		draft.Approvals = append(draft.Approvals[max(0, len(draft.Approvals)+1-maxApprovals):], Approval{person, c.Time, digest})
		return errors.Join(records.Put(c, draftKey(id), draft), draft.audit(c, "draft_approved"))
	})
}

// asDraft is the change that the attempt would make, for when it has no draft of its own.
func (p *publication) asDraft() Draft {
	draft := Draft{Base: p.before.Number, Settings: p.result.Settings, Note: p.note, Overrides: p.overrides, Keeps: p.keeps}
	if p.file != nil {
		draft.File = &FileOrigin{Actor: p.tx.Actor, Digest: digestOf(p.file)}
	}
	draft.Content = draft.contentOf(p.result.Changes)
	return draft
}

// contentOf is the same for two drafts that ask for the same, whatever version they started from.
func (d Draft) contentOf(changes []change.Change) string {
	asked := []any{d.Overrides, d.Keeps, d.File}
	for _, c := range changes {
		asked = append(asked, c.Path, c.Kind == change.Removed, c.New)
	}
	return digestOf(asked)
}

func digestOf(value any) string {
	encoded, _ := json.Marshal(value) // Settings, limits and tenants always encode.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// findTwin returns the draft that already asks for what the attempt does, or nil. So asking again
// adds no draft, and finds the approvals that have been given since.
func (p *publication) findTwin() (twin *Draft, err error) {
	wanted := p.asDraft()
	err = records.Each(p.tx, records.Span{Prefix: draftPrefix}, func(_ string, draft Draft) error {
		sameFile := draft.File != nil && wanted.File != nil && draft.File.key() == wanted.File.key() && draft.File.Digest == wanted.File.Digest
		if twin == nil && (sameFile || draft.Content == wanted.Content) {
			twin = &draft
		}
		return nil
	})
	return twin, err
}

// hold stores, in a transaction of its own, the draft of an attempt that was rolled back.
func (p *Publisher) hold(ctx context.Context, actor records.Actor, attempt *publication) error {
	held := &Held{Result: attempt.result}
	err := p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) (err error) {
		attempt.tx = c
		if held.Draft, err = attempt.draftToHold(); err != nil || !held.Draft.Held.IsZero() {
			return err
		}
		held.Draft.Held = c.Time
		return errors.Join(records.Put(c, draftKey(held.Draft.ID), held.Draft), held.Draft.audit(c, "draft_held"))
	})
	if err != nil {
		return err
	}
	return held
}

func (p *publication) draftToHold() (_ Draft, err error) {
	if p.ofDraft {
		return getDraftAt(p.tx, p.draft.ID, p.draft.Revision)
	}
	if twin, err := p.findTwin(); err != nil || twin != nil {
		return *cmp.Or(twin, new(Draft)), err
	}
	draft := p.asDraft()
	draft.Revision, draft.Author, draft.Saved, draft.Proposer = 1, p.tx.Actor, p.tx.Time, p.tx.Actor.Person()
	if p.file == nil {
		draft.ID, err = nextDraftID(p.tx)
		return draft, err
	}
	// A file's draft replaces the last one's, and so needs no room: a start must not fail for want of it.
	if err := p.dropFileDraft(); err != nil {
		return draft, err
	}
	if draft.ID, err = records.Next(p.tx, draftCountKey); err != nil {
		return draft, err
	}
	return draft, records.Put(p.tx, draft.File.key(), heldFile{draft.ID, *p.file})
}

// dropFulfilled deletes the held drafts that ask for nothing more once the change is live, as when
// a raise is sent again with its evidence.
func (p *publication) dropFulfilled() error {
	var held []Draft
	err := records.Each(p.tx, records.Span{Prefix: draftPrefix}, func(_ string, draft Draft) error {
		if !draft.Held.IsZero() {
			held = append(held, draft)
		}
		return nil
	})
	for _, draft := range held {
		fulfilled, unread := p.fulfils(draft)
		if err = errors.Join(err, unread); err == nil && fulfilled {
			err = draft.remove(p.tx, "draft_published")
		}
	}
	return err
}

func (p *publication) fulfils(draft Draft) (bool, error) {
	if draft.File != nil || draft.Keeps != 0 { // These ask for more than their settings say.
		return p.draft != nil && p.draft.ID == draft.ID, nil
	}
	for _, o := range draft.Overrides {
		terms, err := tenant.TermsOf(p.tx, o.Tenant)
		if own := terms.Override(o.Class); err != nil || own == nil || !own.Equal(o.Override) {
			return false, err
		}
	}
	base, err := baseSettings(p.tx, draft.Base)
	merged, _ := change.Merge(base, draft.Settings, p.result.Settings)
	return merged.Equal(p.result.Settings), err
}
