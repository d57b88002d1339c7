// Package billing reads the usage books and the ledger for people and programs: one tenant's
// account, and a month's statement for invoicing.
//
// Invariants:
//   - Money is written exactly, and amounts in different currencies are never added.
//   - A caller is told no figure from which the cost of a class with disclose: false follows.
//   - A period is in the statement of the month in which it begins, and an adjustment in that of the
//     month in which it was booked. Each is in no other.
package billing
