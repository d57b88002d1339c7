// Package capacity sets the demand that limits allow beside the load that the systems behind them
// have been shown to take.
//
// Invariants:
//   - Demand is what enforced limits allow, not what callers send. A limit whose subjects cannot be
//     counted, such as one for each user or address, bounds nothing.
//   - Demand is rounded up and capacity down. They are compared exactly.
//   - More evidence never turns a supported raise into an unsupported one.
//   - Judging reads the evidence and no tenant: a Census is taken before the transaction.
//   - Stored evidence counts for 90 days. What was measured also stops counting when its class gets
//     another upstream, a stricter objective or a lighter weight.
//   - Adding and withdrawing evidence are audited in their own transactions.
//   - An attachment is stored once, under its digest, and goes with its last evidence unless it is kept.
package capacity
