// Package publish is the one way to change the policy, for the console, the API, the command line
// and the server's own file.
//
// Invariants:
//   - Versions are numbered from 1 without gaps and never change. The highest is live, and their
//     times never go backwards. Only Prune removes any.
//   - What is about to go live is validated, together with the tenants and the server's setup, in the
//     transaction that stores it. A bad policy never replaces a good one.
//   - An edit changes only what its editor changed. It overwrites no one else's change, except that
//     a file wins on the fields that changed in it.
//   - Every version has an audit entry, and is in force when its call returns. A call that changes
//     nothing makes no version.
//     Only keeping an emergency's raise does.
//   - Whatever loosens an enforced limit passes one gate, in that same transaction, under the
//     approval of the policy that is live. The gate reads only stored evidence.
//   - An emergency's raise ends when it expires, whatever has been edited since, unless the gate
//     has passed it. Its end undoes nothing else.
//
// A refusal is a *records.Error, policyrecord.Problems or *Held.
package publish
