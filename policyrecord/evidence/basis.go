package evidence

import "time"

// Basis is what let a change go live.
type Basis struct {
	Ground Ground `json:"ground"`
	// Raises and Run are set for a change that loosens an enforced limit, as far as there were any.
	Raises    []Raise    `json:"raises,omitempty"`
	Run       *Run       `json:"run,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	// Reason is that of an emergency, which is undone at Expires unless it is renewed.
	Reason  string    `json:"reason,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// Ground is the rule by which a change went live.
type Ground string

// The grounds.
const (
	FirstPolicy Ground = "first_policy"
	// NoRaise is for a change that loosens no enforced limit.
	NoRaise Ground = "no_raise"
	// Return goes back to what was live in the last seven days.
	Return Ground = "return"
	// Unchecked is for a raise under `approval: none`.
	Unchecked Ground = "unchecked"
	Proven    Ground = "proven"
	Emergency Ground = "emergency"
)

// Approval is one admin's agreement to a subject.
type Approval struct {
	// Kind and Name are the audit log's.
	Kind string    `json:"kind"`
	Name string    `json:"name"`
	At   time.Time `json:"at"`
}
