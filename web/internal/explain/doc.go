// Package explain answers "why was I throttled at 14:05?", for the console and the admin API alike.
// Read makes a Question of what someone typed, Ask gathers its Answer, and the answer words itself:
// as a Narrative for staff, and as a Reply for the customer.
//
// Invariants:
//   - A key's secret goes no further than Read, and looking it up is not a use of the key.
//   - Limits and checks are the ones recorded with the refusal, never today's.
//   - A count that may be too low says "at least". A missing record never reads as "no refusals".
//   - A reply is for one customer. It holds nothing of another caller's, no admin's name or note,
//     and no figure of the deployment's capacity.
//   - Nothing here changes anything.
package explain
