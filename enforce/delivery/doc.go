// Package delivery keeps the webhooks and mail that an application hands over, and sends them at
// each destination's pace.
//
// Destinations and the allowed networks are audited records, kept in memory by the feed.
// Deliveries are in a store of their own, which any instance writes to and the leader sends from.
//
// Invariants:
//   - A delivery is committed before it is called accepted, and keeps its id through every attempt.
//   - A delivery leaves the queue only once an attempt's outcome is committed, so it is sent at
//     least once, and may be sent again after a crash.
//   - Memory grows with the destinations and the attempts in flight, never with the backlog.
//   - Slow and untried destinations take no slot from prompt ones, and tenants take turns for a slot.
//   - A queue that does not share its store reads and writes nothing until something is due.
//   - No audit entry, error or log line holds a secret, or more of a URL than its origin.
package delivery
