// Package ui is the console's visual system: its frame, components, style sheet, font and icons.
//
// Components take text that is already translated, and find the reader's language and zone in
// the Frame of the context that they render with.
//
// Invariants:
//   - Nothing renders an inline style or script, or loads from another host.
//   - Everything works without JavaScript; the one script only adds comfort.
//   - Styles use logical properties, so Arabic is the same sheet mirrored. Time axes never mirror.
//   - What a user typed is escaped, and isolated from the direction of the text around it.
//   - Colour is never the only sign of a state.
package ui
