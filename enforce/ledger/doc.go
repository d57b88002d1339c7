// Package ledger keeps the books: paid operations, budgets, idempotency keys and billed usage.
//
// Invariants:
//   - An operation is granted only once its hold is committed, and only if held plus spent plus its
//     estimate fits every budget that applies. A refusal changes nothing.
//   - A tenant's key is granted once, and again only after that grant was released as Unsent.
//   - An operation ends once, and is charged to the day on which it was reserved. Nothing ends it
//     by waiting: an unknown outcome keeps its hold and its id.
//   - Holds, charges, usage and the audit outbox change in the transaction that changes the operation.
//   - Every update takes one lock, and decides only by what it reads under that lock. Any number of
//     processes may share the store.
//   - A stored answer goes only to the tenant, user and holder who were first given it.
package ledger
