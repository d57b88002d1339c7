package capacity

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Subject is the subject of evidence in the audit log.
const Subject = "capacity"

// Bounds on stored evidence. At either, more is refused until some is withdrawn or expires.
const (
	MaxForClass = 20
	MaxStored   = 500
)

// Shelf adds and withdraws evidence. It is safe for concurrent use.
type Shelf struct {
	Feed   *records.Feed
	Clock  clockwork.Clock
	Policy tenant.PolicyReader
}

// AddNote stores a person's word on what a class, or the Deployment, supports. It needs a note or a
// report, which may be nil.
func (s *Shelf) AddNote(ctx context.Context, actor records.Actor, class string, stated policyrecord.Evidence, report *File) (added evidence.Capacity, err error) {
	note := evidence.Capacity{Class: class, Source: evidence.Noted, Note: stated.Note, Supports: evidence.Load{Rate: stated.Supports, Concurrency: stated.Concurrency}}
	var content []byte
	if report != nil {
		if note.Attachment, err = report.describe(); err != nil {
			return added, err
		}
		content = report.Content
	}
	if !stated.IsStated() || stated.Note == "" && report == nil {
		return added, records.Invalid("evidence_bare", nil)
	}
	return s.add(ctx, actor, content, func(policy *policyrecord.Policy) (stored, error) {
		if class != Deployment && policy.Classes[class] == nil {
			return stored{}, unknownClass(class)
		}
		return stored{Capacity: note}, nil
	})
}

func unknownClass(class string) error {
	return records.NotFound("evidence_class", records.Args{"Class": class})
}

func (s *Shelf) add(ctx context.Context, actor records.Actor, content []byte, under func(*policyrecord.Policy) (stored, error)) (evidence.Capacity, error) {
	var added stored
	err := s.Feed.Update(ctx, actor, s.Clock.Now(), func(c *records.Change) error {
		policy, err := s.Policy(c)
		if err != nil || policy == nil {
			return cmp.Or(err, records.Conflict("no_policy", nil))
		}
		if added, err = under(policy); err != nil {
			return err
		}
		if added.Note, err = tenant.CleanReason(added.Note); err != nil {
			return err
		}
		if err := makeRoom(c, policy, added); err != nil {
			return err
		}
		if added.ID, err = records.Next(c, countKey); err != nil {
			return err
		}
		if added.By, added.At = actor.Name, c.Time; added.Attachment != nil {
			err = c.Put(filePrefix+added.Attachment.SHA256, content)
		}
		return errors.Join(err, records.Put(c, records.Numbered(evidencePrefix, added.ID), added), c.Audit("evidence_added", Subject, facts(added.Capacity)))
	})
	return added.Capacity, err
}

// makeRoom drops what no longer counts for the live policy, which nobody could see to withdraw.
func makeRoom(c *records.Change, policy *policyrecord.Policy, next stored) error {
	all, err := allStored(c)
	if err != nil {
		return err
	}
	lapsed := func(s stored) bool {
		class := policy.Classes[s.Class]
		return s.expired(c.Time) || s.Class != Deployment && (class == nil || s.Terms != nil && !s.Terms.holdFor(class, class))
	}
	remaining := slices.DeleteFunc(slices.Clone(all), lapsed)
	var forClass, attached int
	for _, s := range all {
		if lapsed(s) {
			err = errors.Join(err, remove(c, s, remaining))
			continue
		}
		if s.Class == next.Class {
			forClass++
		}
		if s.Attachment != nil {
			attached++
		}
	}
	switch {
	case forClass >= MaxForClass || len(remaining) >= MaxStored:
		return records.Conflict("evidence_full", records.Args{"ForClass": MaxForClass, "Max": MaxStored})
	case next.Attachment != nil && attached >= MaxAttachments:
		return records.Conflict("attachments_full", records.Args{"Max": MaxAttachments})
	}
	return err
}

func facts(of evidence.Capacity) map[string]string {
	facts := map[string]string{"class": of.Class, "note": of.Note}
	if of.ID != 0 {
		facts["evidence"] = strconv.FormatUint(of.ID, 10)
	}
	if of.Supports.Rate != nil {
		facts["supports"] = of.Supports.Rate.String()
	}
	if of.Supports.Concurrency != nil {
		facts["concurrency"] = strconv.FormatInt(*of.Supports.Concurrency, 10)
	}
	if of.Attachment != nil {
		facts["attachment"] = of.Attachment.Name
	}
	return facts
}

// Withdraw removes a note or a probe. A raise that it let through stays live.
func (s *Shelf) Withdraw(ctx context.Context, actor records.Actor, id uint64) error {
	return s.Feed.Update(ctx, actor, s.Clock.Now(), func(c *records.Change) error {
		all, err := allStored(c)
		at := slices.IndexFunc(all, func(s stored) bool { return s.ID == id })
		if err != nil || at < 0 {
			return cmp.Or(err, records.NotFound("evidence_not_found", nil))
		}
		gone := all[at]
		return errors.Join(remove(c, gone, slices.Delete(all, at, at+1)), c.Audit("evidence_withdrawn", Subject, facts(gone.Capacity)))
	})
}

// ForgetPeak starts a class's observed peak afresh, as after its upstream has been made smaller.
func (s *Shelf) ForgetPeak(ctx context.Context, actor records.Actor, class string) error {
	now := s.Clock.Now()
	return s.Feed.Store().Update(ctx, []string{records.AuditLock, peakLock}, func(tx records.Tx) error {
		seen, _, err := records.Get[peaks](tx, peakPrefix+class)
		peak, found := seen.highest(class, now)
		if err != nil || !found {
			return cmp.Or(err, records.NotFound("evidence_not_found", nil))
		}
		return errors.Join(tx.Delete(peakPrefix+class),
			records.Audit(tx, records.Entry{Time: now, Actor: actor, Action: "peak_forgotten", Subject: Subject, Detail: facts(peak)}))
	})
}

// Report returns the attachment of a note.
func (s *Shelf) Report(ctx context.Context, id uint64) (File, error) {
	return records.Read(ctx, s.Feed.Store(), func(r records.Reader) (File, error) {
		note, _, err := records.Get[stored](r, records.Numbered(evidencePrefix, id))
		if err != nil || note.Attachment == nil {
			return File{}, cmp.Or(err, records.NotFound("attachment_not_found", nil))
		}
		content, err := Attachment(r, note.Attachment.SHA256)
		return File{note.Attachment.Name, content}, err
	})
}
