// Package identity finds who sent a request, and keeps a caller's claims about that from the upstream.
//
// Invariants:
//   - Forwarding headers count only when the peer is a trusted proxy.
//   - No Falaj-* header or declared trailer of the caller's, and no key that Falaj issued, is passed on.
//   - Other credentials pass unchanged, since authorisation stays the API's job.
//   - Finding the keys and the address of an ordinary request allocates nothing.
package identity
