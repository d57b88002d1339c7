// Package replica lets the processes that share one store know of each other, and choose a leader.
//
// Each replica counts up a beat in its own record. The others time its silence on their own
// clocks, and only while they can read the store, so clocks need not agree and an outage of the
// store makes nobody seem dead.
//
// Invariants:
//   - At most one replica leads. A leader stops believing that it leads before anyone can declare it lost.
//   - A replica's record is stored before Join returns, and so before anything else bears its run.
//   - A replica joins only if no live one is known to have another setup.
//   - Count, Alive and Leads answer from memory, and keep their last answers while the store is
//     down, except that a leader's lease runs out.
//   - A single binary writes nothing.
package replica
