// Package postgres keeps the records and history that replicas share in PostgreSQL, in one schema.
// It holds no rules.
//
// Invariants:
//   - Nothing waits for PostgreSQL without a deadline, and PostgreSQL waits for no frozen replica
//     for longer than Options.Patience.
//   - A confirmed commit is on the server's disk, whatever the server's own default.
//   - An update's locks outlive its commit, so the next update with one of them sees whether it
//     was stored, even if its own caller never learnt.
//   - Each store has its own connections, so a busy one starves no other.
//   - Settings and locks last for a transaction, never for a connection.
//   - The schema states its format, and a newer one is refused. Migrate upgrades all of it or none.
//   - No error holds the password.
package postgres
