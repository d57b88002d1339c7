package publish

import (
	"context"
	"errors"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

// trialKey holds the id of the draft on trial. Every change to a draft announces it.
const trialKey = "policy-trial"

// Trial is a draft that runs in observe mode beside the live policy.
type Trial struct {
	Draft, Revision uint64
	// Against is the live version, and Policy what publishing the draft over it would give.
	Against uint64
	Policy  *policyrecord.Policy
}

// StartTrial puts a draft on trial in place of any other, until StopTrial or the draft's end.
func (p *Publisher) StartTrial(ctx context.Context, actor records.Actor, id uint64) error {
	return p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		draft, err := getDraft(c, id)
		if err != nil {
			return err
		}
		if _, err := p.trialOf(c, draft); err != nil {
			return err
		}
		return errors.Join(records.Put(c, trialKey, id), draft.audit(c, "trial_started"))
	})
}

// StopTrial ends the trial, if there is one.
func (p *Publisher) StopTrial(ctx context.Context, actor records.Actor) error {
	return p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		draft, found, err := draftOnTrial(c)
		if err != nil || !found {
			return err
		}
		return errors.Join(c.Delete(trialKey), draft.audit(c, "trial_stopped"))
	})
}

// FollowTrial gives hook the trial now, and again whenever it may have changed. It is nil while
// there is none, or while the live policy has moved so that the draft no longer fits it.
func (p *Publisher) FollowTrial(ctx context.Context, hook func(*Trial)) error {
	return p.feed.Follow(ctx, func(r records.Reader, changed records.Changed) (func(), error) {
		if !changed.All && !slices.Contains(changed.Keys, trialKey) && !slices.Contains(changed.Keys, liveKey) {
			return nil, nil
		}
		var trial *Trial
		draft, found, err := draftOnTrial(r)
		if found {
			trial, err = p.trialOf(r, draft)
		}
		if _, unfit := errors.AsType[policyrecord.Problems](err); err != nil && !unfit {
			return nil, err
		}
		return func() { hook(trial) }, nil
	})
}

func draftOnTrial(r records.Reader) (draft Draft, found bool, err error) {
	id, found, err := records.Get[uint64](r, trialKey)
	if err != nil || !found {
		return Draft{}, false, err
	}
	return records.Get[Draft](r, draftKey(id))
}

func (p *Publisher) trialOf(r records.Reader, draft Draft) (*Trial, error) {
	live, err := p.liveIn(r)
	if err != nil {
		return nil, err
	}
	base, err := baseSettings(r, draft.Base)
	if err != nil {
		return nil, err
	}
	merged, _ := change.Merge(base, draft.Settings, live.Settings) // In a conflict the draft prevails.
	policy, problems := p.built.toRun(merged, p.setup)
	if problems != nil {
		return nil, problems
	}
	return &Trial{Draft: draft.ID, Revision: draft.Revision, Against: live.Number, Policy: policy}, nil
}
