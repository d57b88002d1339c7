// Package pressure is what happens when an upstream or a shared limit is short of room: adaptive
// limits, circuit breakers, shedding and queues.
//
// Invariants:
//   - No one caller's requests lower a multiplier, open a circuit, or take all of its trials.
//   - A multiplier moves at most once in an interval, whoever leads, and is 1 unless it is renewed.
//   - While a circuit is closed, a request that succeeds takes no lock for it, nor for a gauge.
//   - Shedding only asks a request to leave room, and only while a limit keeps refusing. Its memory is fixed.
//   - A queue admits nothing itself: a request that waits holds nothing, and asks the counters at its turn.
package pressure
