// Package operations keeps the inventory of an API's operations, for the console and the admin
// API alike.
//
// Invariants:
//   - A list reads only memory, and its work grows with the policy's routes alone.
//   - What can change how a request is treated is saved as a draft. Only a note is published at once.
package operations
