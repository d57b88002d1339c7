// Package tenant knows who is calling: tenants, their API keys and their overrides. The store is
// the source of truth, and a Directory holds in memory what a request needs.
//
// Invariants:
//   - A Tenant is never changed, only replaced. Finding one takes no lock, and allocates nothing
//     unless it is packed: then each look-up makes a new value, so compare ids and not pointers.
//   - Only the SHA-256 of a key is stored. A key's id is random, so it says nothing of the secret.
//   - A digest belongs to one tenant. One that a person revoked or rotated out never works again.
//   - A tenant's plan, and the one that it waits for, are in the live policy.
//   - Every change of plan follows Tenant.Downgrade, unless an admin forces it.
//   - A person's change is audited in its own transaction, and is in force when its call returns.
//     A call that changes nothing writes nothing.
//   - Memory is ahead of the store only in what can be worked out again after a crash: what Admit
//     was told, and a plan change whose moment has come. Neither waits for the store.
//   - A change of plan leaves one PlanNotice in its own transaction, if the tenant has a contact.
//   - A file changes only what has changed in it since it was last applied.
package tenant
