// Package ledger keeps the books: paid operations, budgets, idempotency keys and billed usage.
package ledger
