// Package history remembers who was refused and why, and how much traffic arrived.
//
// A request is folded into a shard in memory. About once a second the shards are drained into a
// backlog, and the backlog is written to the Store as one numbered batch. A query drains the
// shards too, and reads the store and the backlog as one. Replicas share one Store: each writes
// batches of its own, and sees the others' once they are written.
//
// Invariants:
//   - Record, RecordLate, Routed, Unrouted and Note never wait for the store or for a query to finish.
//   - Every request is counted once, whether it is in memory, being written or stored, and
//     however often its batch is retried.
//   - Whatever is lost, to a crash or to a bound, lies inside an Event that is a gap. Traffic by
//     route and the summaries are the exceptions: a crash loses their last moments unmarked.
//   - No two runs that share a store give out the same id to an episode or an event.
//   - An episode lies within one UTC hour and knows its count for each minute. Ranges are widened
//     to whole minutes.
//   - A bounded list never overstates a count, and knows the minutes in which it dropped a name.
//   - A request id reveals nothing, and cannot be made, without the secret.
package history
