// Package records is what every kind of durable record shares: the transaction interface that
// the engines implement, the audit log, coded errors, and the feed that keeps memory current.
//
// Invariants:
//   - A change and its audit entry are stored together or not at all.
//   - Audit entries are numbered in the order of their commits, and are never changed. Only
//     PruneAudit removes any, and only the earliest.
//   - An audit entry or an error holds no secret.
//   - When Feed.Update returns, every follower in this process reflects what the store holds,
//     even if the commit was not confirmed.
package records
