package tenant

// OpenKeepingLoose is Open, with the number of tenants that a load leaves unpacked.
var OpenKeepingLoose = open

// Packed is how many tenants stand in the pack.
func (d *Directory) Packed() int { return int(d.held.Load().pack.standing.Load()) }

// Equal compares all that a request can see, keys included.
func Equal(a, b *Tenant) bool {
	return a.ID == b.ID && a.Hash == b.Hash && a.pairs == b.pairs && a.equal(b)
}
