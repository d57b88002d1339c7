// Package socket makes a TCP connection cheaper for the traffic of a gateway: short messages, a
// few deadlines around each, and many connections with something to do at once.
//
// Invariants:
//   - A Conn behaves as the net.Conn that it wraps, errors and deadlines included.
//   - Nothing is buffered. Only a read of one byte is ever put off, and none after one has found data.
package socket
