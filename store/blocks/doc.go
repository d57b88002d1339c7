// Package blocks lays history out as ordered keys and values, for any Engine that keeps those.
//
// Every key begins with a time or a serial number, so a write lands at the ends of a few shelves,
// and pruning takes their beginnings. Counts are packed in blocks, at about eight bytes each, so
// a second's traffic is a few values and a month's can be summed in one reading.
//
// Invariants:
//   - The engine runs one update at a time, across all processes, so adding to a block is exact.
//   - All that a process keeps between transactions is a copy of the names, and every transaction
//     checks that copy against the store.
//   - An update never reads what it has itself written.
//   - Stored values, the numbers of shelves and the dump's format are only ever appended to.
package blocks
