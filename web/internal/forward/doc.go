// Package forward relays admitted requests to the upstream.
//
// Invariants:
//
//   - ServeHTTP lasts as long as the upstream may be working on the request. A
//     caller who leaves before the answer begins cancels nothing; one who leaves
//     later closes the upstream connection.
//   - A request that may have been processed is never sent again, with the one
//     exception that trip.mayResend states.
//   - A message that broke on one side never looks complete on the other.
//   - An HTTP/1.1 connection is reused only after a whole request and a whole
//     answer, and only if nothing has arrived on it since.
//   - Nothing touches the Exchange or the request's body after ServeHTTP returns.
//   - Memory per request is constant.
//
// A trip is one request's journey, and holds the logic common to both
// protocols. A leg carries one attempt to the upstream. On HTTP/1.1 the leg
// writes and reads on the handler's goroutine; only a streamed upload or a
// tunnel adds a second one.
package forward
