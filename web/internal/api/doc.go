// Package api serves the admin API and its OpenAPI document. Each group of calls is one file, with
// one line in registerAll. A handler parses, calls the node and renders; the rules are not here.
//
// Invariants:
//   - Every call needs a token whose role covers it, checked before its body is read. Only the
//     OpenAPI document needs none.
//   - Support changes nothing, and sees no secret, link or key digest.
//   - An unknown field or query parameter is refused, never ignored, and every body is bounded.
//   - Every error is application/problem+json. Its code is the same in every language, and it
//     never repeats a request's body.
//   - An empty list is [], never null. Times are RFC 3339, in UTC.
package api
