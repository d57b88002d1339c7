// Package inspect reads what admission needs to know from a request, without changing what the
// upstream receives.
//
// Invariants:
//   - A body is handed on byte for byte, or its read fails.
//   - A method override is reported before admission, or its value never reaches the upstream.
//   - Where frameworks differ on what counts as an override, it counts if one of them takes it.
//   - A request with no override costs no allocation, except a wrapper for a body that is searched.
//   - Bounds are decided before admission, on the worst reading that a framework might make. A
//     request with no safe reading is unreadable.
//   - Held bodies fit a budget of memory and one of disk, neither of which one owner can fill.
//     Scanners keep a fixed amount of a body, and only a few decompressors run at once.
//   - For a class in observe mode, inspection stops where it must and the rest of the body streams on.
//   - The body of a paid request, or of one whose Idempotency-Key is kept, is whole before admission.
//   - A field's value leaves this package only as a keyed hash.
package inspect
