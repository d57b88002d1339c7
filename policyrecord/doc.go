// Package policyrecord says what is promised: the policy as written ([Settings]), as validated
// ([Policy]), as it applies to one caller ([Effective]) and as stated to people ([Record]).
//
// Invariants:
//   - One table ([Fields]) drives parsing, validation, export, forms and diff.
//   - A setting is obeyed or refused, never ignored: not when it is unknown, or without effect.
//   - Every spelling of a value has one canonical form, and exported settings parse back equal.
//   - A [Policy] exists only if it has no problem, and is never changed once built.
//   - A [Problem] is a code with arguments. It never repeats a value that may be a secret.
//   - A warning is a [Problem] with a valid policy, and blocks nothing.
//   - Reading a file takes bounded time and memory, whatever it holds.
package policyrecord
