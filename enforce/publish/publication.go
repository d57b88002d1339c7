package publish

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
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
	// Tenants lists what was done to tenants.
	Tenants []tenant.Step
	Verdict Verdict
	// Emergency is the id of the one that the call declared, or zero.
	Emergency uint64
}

// Published reports whether there is a new version.
func (r Result) Published() bool { return r.Number != r.Previous }

// publication is one attempt to change the policy, within a transaction.
type publication struct {
	tx     *records.Change
	setup  policyrecord.Setup
	built  *builder
	before Live
	result Result

	// These are what is asked for beside settings.
	note      string
	overrides []Override
	keeps     uint64
	file      *appliedFile
	urgency   *term
	// draft asks for the same change, or is nil. ofDraft says that it is what is being published.
	draft   *Draft
	ofDraft bool

	emergencies *emergencies
	// from is what the change is judged against: the live policy, less any emergency that it keeps.
	from  *policyrecord.Policy
	moves []tenant.Move
	// standing has the other tenants that have overrides, each as a move to where it is.
	standing []tenant.Move
	raised   change.Raised
	// census is from before the transaction, or nil, and joined is what the attempt adds to its plans.
	census *capacity.Census
	joined map[string]int64
}

// These roll back a publication that ran only to show its result, or that the gate refused.
var (
	errPreview = errors.New("only a preview")
	errHeld    = errors.New("held as a draft")
)

func (p *Publisher) run(ctx context.Context, actor records.Actor, options []Option, work func(*publication) error) (Result, error) {
	attempt, err := p.attempt(ctx, actor, nil, options, work)
	if errors.Is(err, errNoCensus) {
		if err = p.feed.CatchUp(ctx); err == nil { // Another replica may have just added tenants.
			attempt, err = p.attempt(ctx, actor, new(p.census()), options, work)
		}
	}
	if errors.Is(err, errHeld) {
		err = p.hold(ctx, actor, attempt)
	}
	if err != nil && !errors.Is(err, errPreview) {
		return Result{}, err
	}
	return attempt.result, nil
}

func (p *Publisher) attempt(ctx context.Context, actor records.Actor, census *capacity.Census, options []Option, work func(*publication) error) (attempt *publication, err error) {
	err = p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		live, err := p.liveIn(c)
		if err != nil {
			return err
		}
		attempt = &publication{tx: c, setup: p.setup, built: &p.built, census: census, joined: map[string]int64{}, before: live, from: live.Policy}
		attempt.result = Result{Previous: live.Number, Live: live}
		attempt.emergencies, err = loadEmergencies(c, live.Policy)
		for _, option := range options {
			if err == nil && option != nil {
				err = option(attempt)
			}
		}
		if err != nil {
			return err
		}
		return work(attempt)
	})
	return attempt, err
}

// preview does all the work of a publication and stores none, so that it cannot differ from one.
func (p *Publisher) preview(ctx context.Context, actor records.Actor, options []Option, work func(*publication) error) (Result, error) {
	return p.run(ctx, actor, options, func(attempt *publication) error {
		if err := work(attempt); err != nil && !errors.Is(err, errHeld) {
			return err
		}
		return errPreview
	})
}

// stage validates the settings of next, and makes it the result.
func (p *publication) stage(next Version, action string) (err error) {
	if next.Note, err = tenant.CleanReason(next.Note); err != nil {
		return err
	}
	policy, problems := p.built.toRun(next.Settings, p.setup)
	if problems != nil {
		return problems
	}
	return p.stagePolicy(next, policy, action)
}

// stagePolicy numbers and audits a version if it differs from the live one, is the first, or keeps
// an emergency's raise.
func (p *publication) stagePolicy(next Version, policy *policyrecord.Policy, action string) (err error) {
	next.Settings, p.note = policy.Settings.Clone(), next.Note
	if p.result.Changes = change.Diff(p.before.Settings, next.Settings); len(p.result.Changes) == 0 && p.before.Policy != nil && p.keeps == 0 {
		return nil
	}
	if next.Number, err = records.Next(p.tx, liveKey); err != nil {
		return err
	}
	next.Actor, next.Time = p.tx.Actor, p.tx.Time
	if next.Time.Before(p.before.Time) {
		next.Time = p.before.Time
	}
	if p.before.Policy != nil {
		p.result.Warnings = policy.ChangeWarnings(p.before.Policy)
		next.Assumed = slices.DeleteFunc(slices.Clone(p.before.Assumed), func(path string) bool {
			return !next.Settings[path].Equal(p.before.Settings[path])
		})
	}
	p.result.Live = Live{Version: next, Policy: policy}
	p.tx.Announce(liveKey)
	detail := map[string]string{"version": strconv.FormatUint(next.Number, 10), "note": next.Note}
	if next.Restores != 0 {
		detail["restores"] = strconv.FormatUint(next.Restores, 10)
	}
	return p.tx.Audit(action, Subject, detail)
}

// conclude is the last step of every publication, so that it sees the changes to tenants.
func (p *publication) conclude() error {
	if p.before.Policy != nil {
		p.result.Verdict.Needs = p.before.Policy.Deployment.Approval
	}
	if !p.result.Published() && len(p.result.Tenants) == 0 {
		p.result.Verdict.Ground, p.result.Verdict.Subject.Settings = evidence.NoRaise, p.result.Settings
		return nil
	}
	if err := tenant.CheckPolicy(p.tx, p.before.Policy, p.result.Policy, p.tx.Time, p.result.Tenants...); err != nil {
		return err
	}
	if p.keeps != 0 {
		if err := p.startFromUndone(); err != nil {
			return err
		}
	}
	if err := p.judge(); err != nil {
		return err
	}
	if len(p.result.Verdict.Missing) > 0 {
		return errHeld
	}
	if err := p.settle(); err != nil {
		return err
	}
	return errors.Join(p.dropFulfilled(), p.auditOverrides(), p.storeUnversioned(), p.storeVersion())
}

func (p *publication) storeVersion() error {
	if !p.result.Published() {
		return nil
	}
	if p.before.Policy != nil && !p.before.Provisional {
		if err := records.Put(p.tx, liveUntilKey(p.before.Settings), p.result.Time); err != nil {
			return err
		}
	}
	p.result.Basis, p.result.Provisional = p.result.Verdict.Basis, !p.emergencies.settled.Settings.Equal(p.result.Settings)
	return errors.Join(p.keepReports(), records.Put(p.tx, records.Numbered(versionPrefix, p.result.Number), p.result.Version))
}
