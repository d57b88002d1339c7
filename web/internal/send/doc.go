// Package send makes the attempts of the delivery queue: signed HTTP requests, and mail.
//
// Invariants:
//   - No webhook connects to an address that is neither public nor allowed, whatever its name
//     resolves to, and none uses a connection made under another list of allowed networks.
//   - No redirect is followed, and no proxy is used.
//   - A webhook's body is its payload, byte for byte.
//   - Mail leaves this machine only over TLS.
//   - An outcome holds no part of a URL's path, query or credentials, and nothing of an answer's body.
package send
