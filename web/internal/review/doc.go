// Package review answers what an admin asks before changing the policy, for the console and the
// API alike: what would change, whom it would have refused, what someone else changed meanwhile,
// how a draft is doing on trial, and what a request meets.
//
// Invariants:
//   - Nothing here stores anything or spends an allowance.
//   - A review is refused for exactly what would refuse its publication, conflicts apart.
//   - Where two edits disagree, neither prevails until someone has chosen.
//   - An estimate names the parts of a change that it cannot see.
package review
