// Package usage keeps the books that invoices are made from: units and money, by tenant, billing
// period and class.
//
// What is booked goes into a journal, as appended values. In the background the journal is merged
// and sorted, and less often folded into one row for each tenant and period. A read applies the
// journal and this process's counts to the rows, by the same code that folds them.
//
// Invariants:
//   - An entry is in one place at a time: memory, the journal, or a row or an adjustment. It moves
//     by one transaction, which does no harm if it is repeated, or run by two processes.
//   - A posted entry is as durable as the transaction that posted it. A crash may lose the last
//     moment of counted units, and nothing counts one twice.
//   - A tenant's periods never overlap, and every entry belongs to exactly one.
//   - That a period is closed is stored, not read from a clock. Its row is never written again.
//   - Amounts in different currencies are never added.
//   - Books with nothing to book and no period to close write nothing.
package usage
