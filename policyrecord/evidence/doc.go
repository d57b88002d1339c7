// Package evidence holds what shows that a policy may go live: the acceptance suite's results, the
// capacity shown, and who agreed.
//
// Invariants:
//   - Everything here is stored for good and exported as JSON, so a member is never renamed or reused.
//   - Words are codes with arguments, translated at the edge. Only people's own notes are text.
//   - A result belongs to one Subject, by its digest, and says nothing of any other.
//   - Nothing here holds a secret.
package evidence
