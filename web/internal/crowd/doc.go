// Package crowd bounds what callers can hold of a server at once: connections, unfinished headers,
// HTTP/2 streams, requests and uploads. At a bound it is whoever holds most that goes short.
//
// Invariants:
//   - A Port never has more connections than its bound, and never stops accepting.
//   - It closes a connection only while that one waits for its caller, never for a handler.
//   - Shares never gives out more places than it has, and one holder cannot take the last quarter.
//   - Far from a bound, a request takes no lock here.
package crowd
