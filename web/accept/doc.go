// Package accept is the acceptance suite: six scenarios that hold the real gateway to one policy.
//
// A scenario is a list of trials. In each, synthetic callers send requests over loopback to a node
// of its own, and what reaches a stand-in upstream is compared with what a meter, the suite's own
// account of a limit, says that the record allows.
//
// Invariants:
//   - Nothing is sent to an address that the policy names, and nothing is stored outside a temporary
//     folder or a scratch namespace, which are removed however the run ends.
//   - Expectations come from policyrecord and the arithmetic in meter.go, never from enforce/limit.
//   - No finding depends on the machine's speed: time stands still unless a trial moves it, and
//     requests overlap because the stand-in holds them.
//   - A trial leaves every shared limit unused for the next.
//   - What a scenario leaves out, it remarks on. With no finding it does not apply.
//   - The numbers of trials, requests and remarks are bounded, whatever the policy.
package accept
