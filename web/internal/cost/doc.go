// Package cost estimates what a paid request will cost, and reads what it did cost from its answer.
//
// Invariants:
//   - A result is the same wherever the body was cut into pieces.
//   - The memory that a body takes is bounded, whatever its size.
//   - Money is never a float. A total is rounded once, upwards, and never overflows.
//   - A request that upstreams could read in two ways gets the dearer estimate, or none.
//   - A cost is found only if it is final. An answer that stops short is never taken for a free one.
package cost
