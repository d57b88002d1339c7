// Package store opens the engines that a setup calls for, and backs them up and restores them.
//
// Invariants:
//   - A setup that would split records or counters between replicas does not open, and the error
//     names the flag that mends it.
//   - A backup is the same file whichever engines made it, and restores into either.
//   - A restore reads the whole file before it changes anything, and replaces all records or none.
//   - No error or log line holds a password.
package store
