// Package web mounts Falaj in a Go service: the same limits, console and stores as the falaj
// command, with no extra hop.
//
// [Open] starts it. [Falaj.Middleware] or [Falaj.Echo] goes around the service's handlers, and
// [Falaj.Admin] on a second listener. A service that verifies its callers itself says who they are
// with [WithIdentity]. A handler reads its caller with [CallerFrom], and states what paid work cost
// with [ReportCost].
//
// Invariants:
//   - A request's slots are held until its handler returns or panics, and no longer.
//   - A handler gets its request as it came, but for the Falaj-* headers, none of which is the caller's.
//   - Nothing exported has a type from another package of this module. Of those, only web/client is
//     supported too.
package web
