// Package route parses route patterns and finds the routes that a request may reach.
//
// Invariants:
//   - The most specific pattern wins, whatever the order in which patterns were added.
//   - Spellings that servers take for one path match as one path.
//   - Where servers differ in how they read a request, every reading is reported; none is guessed.
//   - A path with a dot segment is refused, since it could lead anywhere.
//   - A lookup visits no trie node twice, and allocates nothing for a path of ordinary length.
package route
