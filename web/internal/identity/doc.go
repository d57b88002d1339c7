// Package identity finds who sent a request, and keeps a caller's claims about that from the upstream.
//
// Invariants:
//   - Forwarding headers count only when the peer is a trusted proxy.
//   - No Falaj-* header or declared trailer of the caller's, and no key that Falaj issued, is passed on.
//   - Other credentials pass unchanged, since authorisation stays the API's job.
//   - Finding the keys and the address of an ordinary request allocates nothing.
//   - A request is Verified only if every credential in it was checked, and all that are valid agree.
//   - No answer of the lookup's is used for longer than the policy's cache, and no token after its
//     expiry or after a fetch has shown its key to be withdrawn.
//   - A credential that may be valid but cannot be checked is Down, never Unverified.
//   - Made-up credentials neither evict nor delay those that were accepted before.
//   - Credentials are remembered by digest and never logged. No key that Falaj issued goes to the lookup.
//   - The injected clock decides what is valid; the caches' own clocks only free memory.
package identity
