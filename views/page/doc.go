// Package page holds the console's screens, each built from the components of package ui and its
// own typed data.
//
// Invariants:
//   - A page reads only its arguments and the ui.Frame; it calls no store and reads no clock.
//   - Every word comes from the catalogue, and every name or identifier is isolated.
package page
