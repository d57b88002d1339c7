// Package inspect reads what admission needs to know from a request, without changing what the
// upstream receives.
//
// Invariants:
//   - A body is handed on byte for byte, in constant memory, or its read fails.
//   - A method override is reported before admission, or its value never reaches the upstream.
//   - Where frameworks differ on what counts as an override, it counts if one of them takes it.
//   - A request with no override costs no allocation, except a wrapper for a body that is searched.
package inspect
