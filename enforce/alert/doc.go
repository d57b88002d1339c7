// Package alert watches a deployment in the background, keeps what it finds as alerts, and tells the
// channels of them. It also confirms changes of plan to the tenants' contacts.
//
// Invariants:
//   - Nothing here runs on a request's path, and an evaluation that finds nothing new writes nothing.
//   - An evaluation's cost follows the tenants that were active and the alerts that are firing.
//   - A rule has at most one firing alert for a subject. A change to it is committed with its Notice,
//     and a Notice is deleted only once the queue has it, under a reference that makes a repeat harmless.
//   - One evaluation makes a few notices at most for each rule, however many alerts it has.
//   - Only the leader judges and resolves. Any instance raises an outage that it sees itself, shows
//     it at once, and tells the channels directly if the stores will not take it.
//   - A rule whose source cannot be read neither fires nor resolves.
package alert
