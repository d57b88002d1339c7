// Package limits writes the page of limits, response codes and retry rules that a team publishes
// for its callers, as HTML or Markdown.
//
// Invariants:
//   - Both formats are written from one outline, so they say the same.
//   - The page has only what is enforced on a caller: no owner, note, address of a service, shared
//     capacity, observed limit or override.
//   - Each response code is an anchor, since a refusal's type is the page's address, "#" and the code.
//   - The page loads nothing, and the same policy always gives the same bytes.
package limits
