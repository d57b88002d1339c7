// Package advice turns recorded traffic and usage into what a team should do about its limits.
//
// Invariants:
//   - Everything is read from the history, the usage books and the policy, so replicas agree.
//   - Nothing changes but by Propose, which only saves a draft.
//   - The busiest tenant of a class and plan never sets their suggested limit.
//   - A median counts the periods in which the quota never ran out.
//   - Where a bound leaves something out, the result says so.
package advice
