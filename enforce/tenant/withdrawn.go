package tenant

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Withdrawn says whether a secret is that of a key which a person revoked or rotated out. It reads
// the store, and answers yes if it cannot.
func (d *Directory) Withdrawn(ctx context.Context, secret string) bool {
	if _, works := d.Resolve(secret, d.clock.Now()); works {
		return false
	}
	owner, err := records.Read(ctx, d.feed.Store(), func(r records.Reader) ([]byte, error) {
		return r.Get(sum(secret).storeKey())
	})
	return owner != nil || err != nil
}
