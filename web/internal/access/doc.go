// Package access decides who may use the console and the admin API: users, their sessions, and
// API tokens.
//
// Invariants:
//   - There is no default password. The first admin comes from a setup link, which works only
//     while there is no admin.
//   - Sessions, links and tokens are stored only as hashes, and passwords as Argon2id.
//   - A link or an authenticator code works once.
//   - One admin who has signed in always remains, unless an operator resets that user.
//   - A session ends when its user's role, password or second factor changes.
//   - A failed sign-in looks and costs the same whether or not the user exists.
//   - Every change is audited in its own transaction. While the store refuses writes, people can
//     still sign in and out; that is kept in memory and logged instead.
//   - Replicas on one store share all else: sessions, links and the count of wrong guesses.
package access
