// Package redis keeps the counters and slots of a deployment in Redis or Valkey.
//
// All counters are fields of one hash, or on a cluster of thirteen, so that a batch of claims costs
// Redis one read and one write. Each hash has a lane: a queue, and a goroutine that sends it.
//
// Invariants:
//   - lua/balance.lua repeats the arithmetic of limit.Balance, and storetest.Counters holds them equal.
//   - A batch runs once or not at all. It names the replica's session and turn, and a deadline; when
//     its answer is lost, the next join fetches it, and what it granted is given back.
//   - No batch runs on a Redis that lacks this replica's last write, or whose epoch it has not joined.
//   - A lane that is down makes nobody wait. It is up again only after writing back what Redis lost,
//     and its slots and debts.
//   - Slots count only while their holder's lease runs.
//   - No error or log line holds any part of the URL but its hosts and the paths of its files.
package redis
