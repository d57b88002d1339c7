package evidence

import (
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

// Release is a policy version under a name, with all that is known in its favour or against it.
// It is whole in itself, and refers to nothing that may change.
type Release struct {
	Summary
	// Settings are the policy's. Changes are how it differs from version Since: that of the
	// previous release, or for the first release version 1.
	Settings policyrecord.Settings `json:"settings"`
	Previous string                `json:"previous_release,omitempty"`
	Since    uint64                `json:"since_version"`
	Changes  []change.Change       `json:"changes"`
	// Versions are those published since the previous release, oldest first. The last is always
	// the released one.
	Versions []Published `json:"versions"`
	// Run is nil if the suite could not run, and NotRun then says why.
	Run    *Run   `json:"run"`
	NotRun string `json:"not_run,omitempty"`
	// Classes have the capacity that counted when the release was made.
	Classes []ClassCapacity `json:"capacity"`
	// Absent lists the digests of the attachments that are named here but could not be kept.
	Absent []string `json:"absent_attachments,omitempty"`
}

// Summary is what a list shows of a release.
type Summary struct {
	Number     uint64    `json:"number"`
	Name       string    `json:"name"`
	Note       string    `json:"note,omitempty"`
	Deployment string    `json:"deployment"`
	Version    uint64    `json:"policy_version"`
	Binary     string    `json:"binary"`
	Made       time.Time `json:"made"`
	By         Author    `json:"by"`
	Outcome    Outcome   `json:"suite"`
	// Emergencies counts the versions that went live as one.
	Emergencies int `json:"emergencies"`
}

// Author is who did something, as the audit log names them.
type Author struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
}

// Outcome is what the suite showed of a release.
type Outcome string

// The outcomes. Only the first is a pass.
const (
	SuitePassed Outcome = "passed"
	SuiteFailed Outcome = "failed"
	// NothingApplied is for a run in which no scenario applied.
	NothingApplied Outcome = "nothing_applied"
	SuiteNotRun    Outcome = "not_run"
)

// OutcomeOf sums up a run, which may be nil.
func OutcomeOf(run *Run) Outcome {
	switch {
	case run == nil:
		return SuiteNotRun
	case run.Passed():
		return SuitePassed
	case slices.ContainsFunc(run.Scenarios, func(s Scenario) bool { return s.Verdict == Failed }):
		return SuiteFailed
	}
	return NothingApplied
}

// Published is one policy version on the way to a release.
type Published struct {
	Number   uint64    `json:"number"`
	Time     time.Time `json:"time"`
	By       Author    `json:"by"`
	Note     string    `json:"note,omitempty"`
	Restores uint64    `json:"restores,omitempty"`
	// Changes are from the version before; the first has none.
	Changes []change.Change `json:"changes,omitempty"`
	// Basis has the verdicts of its run, without the findings.
	Basis Basis `json:"basis"`
}

// ClassCapacity sets the demand that a class's limits allow beside the capacity shown for it.
type ClassCapacity struct {
	Class  string     `json:"class"`
	Demand Load       `json:"demand"`
	Shown  []Capacity `json:"shown,omitempty"`
	// Covered says whether the evidence reaches the demand.
	Covered bool `json:"covered"`
}

// Before returns the settings of version Since.
func (r Release) Before() policyrecord.Settings {
	before := maps.Clone(r.Settings)
	for _, c := range r.Changes {
		if c.Kind == change.Added {
			delete(before, c.Path)
		} else {
			before[c.Path] = c.Old
		}
	}
	return before
}

// Attachments lists every file that the release's evidence names, once each: first those that
// counted when it was made, and then those of its versions, newest first.
func (r Release) Attachments() (attachments []Attachment) {
	seen := map[string]bool{}
	note := func(shown []Capacity) {
		for _, c := range shown {
			if c.Attachment != nil && !seen[c.Attachment.SHA256] {
				seen[c.Attachment.SHA256], attachments = true, append(attachments, *c.Attachment)
			}
		}
	}
	for _, class := range r.Classes {
		note(class.Shown)
	}
	for _, version := range slices.Backward(r.Versions) {
		for _, raise := range version.Basis.Raises {
			note(raise.Shown)
		}
	}
	return attachments
}
