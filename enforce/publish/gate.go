package publish

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// ReturnWindow is how long after a version was live it can be gone back to at once.
const ReturnWindow = 7 * 24 * time.Hour

// Lack is something that a raise still needs. It is stable, and names the message "approval.missing.<lack>".
type Lack string

// The lacks.
const (
	SuiteNotRun Lack = "suite"
	// SuiteFailed is also for a run in which no scenario applied.
	SuiteFailed Lack = "suite_failed"
	NoCapacity  Lack = "capacity"
	SecondAdmin Lack = "second_admin"
)

// Verdict is what the gate makes of a change.
type Verdict struct {
	// Basis has no ground while anything is Missing.
	evidence.Basis
	// Needs is the live policy's approval, which no edit can lower for itself.
	Needs policyrecord.Approval
	// Paths are the settings that loosen an enforced limit.
	Paths []string
	// Classes are those that they loosen.
	Classes []string
	Missing []Lack
	// Subject is what the suite must pass on, and what admins approve.
	Subject evidence.Subject
	// Proposer is the person whose change it is; empty if that is not known, as for a file.
	Proposer string
}

// Lacks reports whether something is missing.
func (v Verdict) Lacks(lack Lack) bool { return slices.Contains(v.Missing, lack) }

// NeedsRun reports whether a run of the suite is among what is missing.
func (v Verdict) NeedsRun() bool { return v.Lacks(SuiteNotRun) || v.Lacks(SuiteFailed) }

// judge is the gate. It runs once the transaction holds all that the change does.
func (p *publication) judge() error {
	verdict := &p.result.Verdict
	verdict.Subject.Settings = p.result.Settings
	if p.before.Policy == nil {
		verdict.Ground = evidence.FirstPolicy
		return nil
	}
	comparison := change.Compare(p.from, p.result.Policy)
	p.raised = comparison.Raises()
	asked, err := p.judgeTenants(comparison)
	if verdict.Paths = p.raised.Paths(); err != nil || len(verdict.Paths) == 0 {
		verdict.Ground = evidence.NoRaise
		return err
	}
	weakens := p.result.Policy.Deployment.Approval.Weaker(verdict.Needs)
	if weakens && p.urgency != nil {
		return records.Invalid("emergency_approval", nil)
	}
	if err := p.gatherEvidence(); err != nil {
		return err
	}
	until, _, err := records.Get[time.Time](p.tx, liveUntilKey(p.result.Settings))
	switch {
	case p.urgency != nil:
		verdict.Ground, verdict.Reason, verdict.Expires = evidence.Emergency, p.urgency.reason, p.tx.Time.Add(p.urgency.lasts)
	case !asked && !weakens && p.tx.Time.Sub(until) <= ReturnWindow:
		verdict.Ground = evidence.Return
	case verdict.Needs == policyrecord.NoApproval:
		verdict.Ground = evidence.Unchecked
	default:
		if verdict.Missing = p.missing(); verdict.Missing == nil {
			verdict.Ground = evidence.Proven
		}
	}
	return err
}

func (p *publication) gatherEvidence() (err error) {
	verdict := &p.result.Verdict
	digest := verdict.Subject.Digest()
	if verdict.Run, err = runOn(p.tx, digest); err != nil {
		return err
	}
	if p.draft == nil {
		if p.draft, err = p.findTwin(); err != nil {
			return err
		}
	}
	if verdict.Proposer = p.tx.Actor.Person(); p.draft != nil {
		verdict.Proposer = p.draft.Proposer
		for _, given := range p.draft.Approvals {
			if given.Subject == digest {
				verdict.Approvals = append(verdict.Approvals, evidence.Approval{Kind: string(records.ActorUser), Name: given.Person, At: given.At})
			}
		}
	}
	loosened := maps.Clone(p.raised)
	if delete(loosened, change.NoClass); len(loosened) > 0 {
		verdict.Classes = slices.Sorted(maps.Keys(loosened))
		verdict.Raises, err = p.judgeCapacity(loosened)
	}
	return err
}

func (p *publication) missing() (lacks []Lack) {
	verdict := &p.result.Verdict
	failed := func(s evidence.Scenario) bool { return s.Verdict == evidence.Failed }
	switch run := verdict.Run; {
	case run == nil:
		lacks = append(lacks, SuiteNotRun)
	// A policy with no limit to test could otherwise never change who is let in, or its approval.
	case slices.ContainsFunc(run.Scenarios, failed), !run.Passed() && len(verdict.Raises) > 0:
		lacks = append(lacks, SuiteFailed)
	}
	if slices.ContainsFunc(verdict.Raises, func(r evidence.Raise) bool { return !r.Supported }) {
		lacks = append(lacks, NoCapacity)
	}
	people := len(verdict.Approvals) // The proposer is never among them.
	if verdict.Proposer != "" {
		people++
	}
	if verdict.Needs == policyrecord.TwoPerson && people < 2 {
		lacks = append(lacks, SecondAdmin)
	}
	return lacks
}

// liveUntilKey holds when these settings were last live without an emergency.
func liveUntilKey(settings policyrecord.Settings) string {
	return liveUntilPrefix + evidence.Subject{Settings: settings}.Digest()
}

func byTenantAndClass(a, b evidence.Override) int {
	return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Class, b.Class))
}
