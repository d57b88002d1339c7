// Package phrase puts policies into words: problems, quantities, limits, records and the labels
// of fields.
//
// Invariants:
//   - Results are plain text, never HTML.
//   - In Arabic, names, paths and users' values are isolated, so that they cannot reorder the
//     sentence around them. English holds no invisible characters, and is safe for a terminal.
//   - Every problem code, field and record statement has words in both languages.
package phrase
