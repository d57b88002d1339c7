// Package client calls an API that stands behind Falaj. Its [Transport] paces requests by the
// RateLimit headers, retries what is safe to retry, and says what became of the rest.
//
//	api := &http.Client{Transport: &client.Transport{}}
//
// Turn off the retries of every layer above it: each would multiply the attempts, and send a write
// again under a new id.
//
// Invariants:
//   - A call has one deadline and one budget of attempts. It never waits for what would come too late.
//   - Nothing is sent again before its Retry-After.
//   - Decisions rest on statuses and codes, never on a message.
//   - Every attempt of a write has the same Idempotency-Key.
//   - A write that may have run is sent again only after asking about it, and only on the gateway's
//     word that its key protects it.
//   - The package imports only the standard library.
package client
