// Package release pins a policy version under a name, with the evidence for and against it.
//
// Invariants:
//   - A release is stored whole, with its audit entry, and is never changed or removed. Its
//     attachments are kept in the same transaction.
//   - What is stored is already redacted, so nothing that reads a release can leak a secret.
//   - Releases are numbered from 1 without gaps, and their versions never go backwards. Together
//     they account for every version up to the latest one's, if only by counting it as pruned.
//   - No two have names that a search would confuse.
//   - A failed or missing run never stops a release, and is never left out of one.
//   - The signing key is made once, is the same on every replica, and never changes.
package release
