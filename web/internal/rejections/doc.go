// Package rejections reads a filter as people type it, and lists and exports the episodes that it
// selects, for the console and the admin API alike.
//
// Invariants:
//   - A filter that cannot be read is refused, never ignored.
//   - A row's count and times are those of its requests inside the range.
//   - An export holds one page of episodes in memory at a time, and no cell that a spreadsheet
//     would take for a formula. It has a row for each gap, and one at its end if it is not whole.
package rejections
