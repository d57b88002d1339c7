// Package enforce decides requests: which class a request is in, which limits its caller meets,
// and what happens when the counter store is down.
//
// Invariants:
//   - One policy version decides a request from start to end.
//   - A refusal is a Decision, not an error, and has spent nothing that an admitted request needs.
//   - A request that could mean several classes is charged to each of them.
//   - A refusal is the caller's own (429) whenever one of the caller's own limits has no room.
//   - A hard quota is taken with a request's other limits, in the same step, and counts at least
//     what the books have.
//   - A request that is shed, or that waits in a queue, has taken nothing.
//   - Nothing fails open: without the store a class rejects, or falls back within its ceiling
//     and until its expiry.
//   - Admitting a request allocates nothing once its Ticket has been used before, except while a
//     counter is made or a sliding window's list of uses grows to its size.
package enforce
