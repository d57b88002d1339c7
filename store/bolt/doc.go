// Package bolt keeps records, counters and history in bbolt. Each store has its own file, so that no
// writer stalls another. It holds no rules.
//
// Invariants:
//   - A file appears under its name only once it is whole, so a crash cannot leave half of one.
//   - Every file states its format. Migrate upgrades an older one; a newer one, or another
//     program's file, is refused.
//   - A file that cannot be opened is left as it was, and the error names the cause and the fix.
//   - Damaged pages give an error, never a panic. bbolt keeps no checksum of keys and values, so
//     damage that leaves a page's structure whole is found only by whoever decodes the value.
//   - One process has a file open at a time.
package bolt
