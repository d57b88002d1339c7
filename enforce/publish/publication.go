package publish

import (
	"context"
	"errors"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

// Result is what a call did, or for a preview what it would do.
type Result struct {
	// Previous is the number of the version that was live before; zero if none was.
	Previous uint64
	// Live is what is in force afterwards: a new version if there are Changes, or else the previous.
	Live
	// Changes is the difference from the previous version.
	Changes []change.Change
	// Conflicts lists the paths that someone else had changed too, where the edit or file prevails.
	Conflicts []string
	// Warnings are about the change itself.
	Warnings policyrecord.Problems
	// Kept, for a file, is how the live policy still differs from it, through changes made elsewhere.
	Kept []change.Change
	// Tenants, for a file, lists what was done to tenants.
	Tenants []tenant.Step
}

// Published reports whether there is a new version.
func (r Result) Published() bool { return len(r.Changes) > 0 }

// publication is one attempt to change the policy, within a transaction.
type publication struct {
	tx     *records.Change
	setup  policyrecord.Setup
	before Live
	result Result
}

// errPreview rolls back a publication that ran only to show its result.
var errPreview = errors.New("only a preview")

func (p *Publisher) run(ctx context.Context, actor records.Actor, work func(*publication) error) (Result, error) {
	var attempt *publication
	err := p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		live, err := p.liveIn(c)
		if err != nil {
			return err
		}
		attempt = &publication{tx: c, setup: p.setup, before: live, result: Result{Previous: live.Number, Live: live}}
		return work(attempt)
	})
	if err != nil && !errors.Is(err, errPreview) {
		return Result{}, err
	}
	return attempt.result, nil
}

// preview does all the work of a publication and stores none, so that it cannot differ from one.
func (p *Publisher) preview(ctx context.Context, actor records.Actor, work func(*publication) error) (Result, error) {
	return p.run(ctx, actor, func(attempt *publication) error {
		if err := work(attempt); err != nil {
			return err
		}
		return errPreview
	})
}

// stage validates the settings of next, and stores it as a version if they differ from the live
// ones, or are the first.
func (p *publication) stage(next Version, action string) (err error) {
	if next.Note, err = tenant.CleanReason(next.Note); err != nil {
		return err
	}
	policy, problems := build(next.Settings, p.setup)
	if problems != nil {
		return problems
	}
	next.Settings = policy.Settings.Clone()
	if p.result.Changes = change.Diff(p.before.Settings, next.Settings); !p.result.Published() && p.before.Policy != nil {
		return nil
	}
	if next.Number, err = records.Next(p.tx, liveKey); err != nil {
		return err
	}
	next.Actor, next.Time = p.tx.Actor, p.tx.Time
	if next.Time.Before(p.before.Time) {
		next.Time = p.before.Time
	}
	p.result.Live = Live{Version: next, Policy: policy}
	if p.before.Policy != nil {
		p.result.Warnings = policy.ChangeWarnings(p.before.Policy)
	}
	p.tx.Announce(liveKey)
	detail := map[string]string{"version": strconv.FormatUint(next.Number, 10), "note": next.Note}
	if next.Restores != 0 {
		detail["restores"] = strconv.FormatUint(next.Restores, 10)
	}
	return errors.Join(records.Put(p.tx, records.Numbered(versionPrefix, next.Number), next), p.tx.Audit(action, Subject, detail))
}

// checkTenants is the last step of a publication, so that it sees a file's changes to tenants.
func (p *publication) checkTenants() error {
	if !p.result.Published() && len(p.result.Tenants) == 0 {
		return nil
	}
	return tenant.CheckPolicy(p.tx, p.before.Policy, p.result.Policy, p.tx.Time, p.result.Tenants...)
}

func (p *publication) publish(next Version, action string) error {
	if err := p.stage(next, action); err != nil {
		return err
	}
	return p.checkTenants()
}
