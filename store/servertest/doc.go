// Package servertest starts real Redis and PostgreSQL servers for tests.
//
// Invariants:
//   - A server listens on loopback only, and ends with the test process at the latest.
//   - A test is skipped only if the server is not installed.
package servertest
