package evidence

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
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
	// Pruned counts those that had been deleted for their age, of which the release knows nothing.
	Pruned int64 `json:"pruned_versions,omitempty"`
	// Overrides are the raises since the previous release that changed only tenants, oldest first. Each
	// has the number of the version that was live. EarlierOverrides counts those that were not kept.
	Overrides        []Published `json:"overrides,omitempty"`
	EarlierOverrides int64       `json:"earlier_overrides,omitempty"`
	// Run is nil if the suite could not run, and NotRun then says why.
	Run    *Run   `json:"run"`
	NotRun string `json:"not_run,omitempty"`
	// Capacity sets each class's demand beside the evidence that counted when the release was made,
	// as a raise that changes nothing. The deployment's comes last.
	Capacity []Raise         `json:"capacity"`
	Open     []OpenEmergency `json:"open_emergencies,omitempty"`
	// Absent lists the paths of the attachments that are named here but are not in the bundle.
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
	// Emergency is set if one of its versions or overrides went live as one, or one was still in force.
	Emergency bool `json:"emergency"`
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
	// Undoes is the emergency whose end made it, or zero.
	Undoes uint64 `json:"undoes,omitempty"`
	// Changes are from the version before; the first has none, nor has one that follows a pruned one.
	Changes []change.Change `json:"changes,omitempty"`
	// Basis has the verdicts of its run, without the findings.
	Basis Basis `json:"basis"`
}

// OpenEmergency is an emergency raise that was still in force when a release was made.
type OpenEmergency struct {
	// Version is the one that it made; zero if it changed only overrides.
	Version uint64    `json:"version,omitempty"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires"`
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

// Publications lists the versions, and then the raises that made none.
func (r Release) Publications() []Published { return slices.Concat(r.Versions, r.Overrides) }

// Attached lists the evidence that has an attachment, once for each file: first what counted when
// the release was made, and then that of its overrides and its versions, newest first.
func (r Release) Attached() (attached []Capacity) {
	raises, seen := slices.Clone(r.Capacity), map[string]bool{}
	for _, version := range slices.Backward(r.Publications()) {
		raises = append(raises, version.Basis.Raises...)
	}
	for _, raise := range raises {
		for _, c := range raise.Shown {
			if c.Attachment != nil && !seen[c.Attachment.Path()] {
				seen[c.Attachment.Path()], attached = true, append(attached, c)
			}
		}
	}
	return attached
}

// Currency is that of the released policy, and may be empty.
func (r Release) Currency() string { return r.Settings["deployment.currency"].Text }

var plainExtension = regexp.MustCompile(`\.[A-Za-z0-9]{1,8}$`)

// Path is where a bundle holds the attachment. Of the name that a person gave it, only the
// extension is used, so that every system can unzip it and keeps it as it is.
func (a Attachment) Path() string {
	return fmt.Sprintf("attachments/%.16s%s", a.SHA256, strings.ToLower(plainExtension.FindString(a.Name)))
}

// FileName is what the release's bundle is saved as.
func (s Summary) FileName() string { return fmt.Sprintf("falaj-release-%d.zip", s.Number) }
