package policyrecord

import "slices"

// Approval says what a change that loosens an enforced limit needs before it goes live.
type Approval string

// The approvals.
const (
	// TwoPerson is WithEvidence, and a second admin's agreement.
	TwoPerson Approval = "two_person"
	// WithEvidence needs the acceptance suite to pass, and capacity to be shown.
	WithEvidence Approval = "evidence"
	NoApproval   Approval = "none"
)

// ApprovalPath is where a policy states its Approval.
const ApprovalPath = "deployment.approval"

// approvals runs from the strictest.
func approvals() []string {
	return []string{string(TwoPerson), string(WithEvidence), string(NoApproval)}
}

// Weaker reports whether a asks for less than other does.
func (a Approval) Weaker(other Approval) bool {
	return slices.Index(approvals(), string(a)) > slices.Index(approvals(), string(other))
}
