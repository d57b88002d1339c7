// Package graphql measures the depth and complexity of a GraphQL request without knowing its schema.
//
// Invariants:
//   - Where servers differ in how they read a request, the cost is that of the worst reading, or
//     the request cannot be counted.
//   - Time and memory grow with the request's length, never with what its fragments expand to.
//   - Counts stop at Unbounded and never wrap round.
package graphql
