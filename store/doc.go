// Package store opens the engines that a setup calls for, and backs them up and restores them.
//
// Invariants:
//   - A setup that would split records or counters between replicas does not open, and the error
//     names the flag that mends it.
//   - A backup is the same file whichever engines made it, and restores into either.
//   - A restore reads the whole file before it changes anything, and replaces all records or none.
//   - A restore keeps a store of its target only if that store went on from the very same backup.
//   - No store is handed out in any format but this release's.
//   - No error or log line holds a password.
package store
