// Package history remembers who was refused and why, and how much traffic arrived.
//
// A request is folded into a shard in memory. About once a second the shards are drained into a
// backlog, and the backlog is written to the Store as one numbered batch. A query drains the
// shards too, and reads the store and the backlog as one.
//
// Invariants:
//   - Record, RecordLate and Unrouted never wait for the store or for a query to finish.
//   - Every request is counted once, whether it is in memory, being written or stored, and
//     however often its batch is retried.
//   - Whatever is lost, to a crash or to a bound, lies inside an Event that is a gap.
//   - An episode lies within one UTC hour and knows its count for each minute. Ranges are widened
//     to whole minutes.
//   - A bounded list never overstates a count, and knows the minutes in which it dropped a name.
//   - A request id reveals nothing, and cannot be made, without the secret.
package history
