// Package reconcile sets the ledger beside the world: budgets and estimates beside what was spent,
// and operations beside a provider's statement. The console and the admin API both render its answers.
//
// Invariants:
//   - Comparing a statement changes no operation. Applying one changes only what its comparison
//     listed, and only operations that still stand as they were listed.
//   - Absence from a statement releases an operation only if that is asked for by name, and only
//     if the statement could have named it.
//   - A line that could mean several operations, or an amount or a date that could be read two
//     ways, is never guessed at.
//   - A comparison is kept in the records, so any replica can show or apply it.
package reconcile
