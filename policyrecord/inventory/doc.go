// Package inventory turns an OpenAPI document into routes and proposed classes, and says at which
// point a class can refuse a request.
//
// Invariants:
//   - Nothing outside the document is read: a reference to another file is reported, not followed.
//   - Time and memory are bounded, whatever the document's nesting, aliases and references.
//   - Every operation gets a route, or a remark that says why not.
//   - No operation gets a bound that the document does not state for it, and none is public unless
//     the document says that it needs no security.
//   - A proposal only adds, in observe mode, and takes no request from an enforced route.
package inventory
