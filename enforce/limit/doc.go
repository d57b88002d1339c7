// Package limit counts: the four rate algorithms, concurrency slots, and the table that decides
// all of a request's limits at once.
//
// Invariants:
//   - Arithmetic is on integers: whole units, and microseconds since the Unix epoch.
//   - A claim is all or nothing. A refused claim changes no counter.
//   - Time going backwards refills nothing: a counter stands still until the clock catches up.
//   - A counter under a changed rule keeps what was used.
//   - A counter is forgotten only when it is indistinguishable from a new one.
//   - What a counter has admitted beyond the disk is at most its rule's slice, and only in an
//     armed shard. Charging that slice after a crash therefore gives nobody allowance.
//   - A replica that cannot reach a shared store admits no more than 1/N of what it last saw left,
//     and of the refill.
package limit
