// Package restore remembers each time that a deployment was put back to a backup, and so which
// stretches of its past it does not know.
//
// Invariants:
//   - A restore is stored with the data that it brings, so no server starts on one without the other.
//   - Acknowledging a restore ends its pause and its warnings. The gap that it left stays marked.
//   - Paused takes no lock and reads no store.
package restore
