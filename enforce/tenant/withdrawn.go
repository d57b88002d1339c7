package tenant

import (
	"context"
	"strings"
	"sync"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// endingKeys has the fingerprint of every key that has ended or is set to, and perhaps of some more.
// It spares all other credentials a read of the store, which may be far away or down.
type endingKeys struct{ sync.Map }

// note reports whether the record may have dropped older keys, whose digests are still barred.
func (e *endingKeys) note(stored *record) (mayLackSome bool) {
	count := 0
	for i := range stored.keys {
		if key := &stored.keys[i]; key.ends() {
			e.Store(fingerprint(key.digest[:]), nil)
			count++
		}
	}
	return count >= maxEndedKeys
}

// noteAllOf notes every key that some tenants ever had.
func (e *endingKeys) noteAllOf(r records.Reader, tenants map[string]bool) error {
	if len(tenants) == 0 {
		return nil
	}
	return r.Scan(records.Span{Prefix: keyDigestPrefix}, func(key string, owner []byte) (bool, error) {
		if !tenants[string(owner)] {
			return true, nil
		}
		digest, err := ParseDigest(strings.TrimPrefix(key, keyDigestPrefix))
		e.Store(fingerprint(digest[:]), nil)
		return true, err
	})
}

// Withdrawn says whether a secret is that of a key which a person revoked or rotated out. Only for
// a key that has ended does it read the store, and it answers yes if it cannot.
func (d *Directory) Withdrawn(ctx context.Context, secret string) bool {
	digest := sum(secret)
	if _, ending := d.ending.Load(fingerprint(digest[:])); !ending {
		return false
	}
	if _, works := d.Resolve(secret, d.clock.Now()); works {
		return false
	}
	owner, err := records.Read(ctx, d.feed.Store(), func(r records.Reader) ([]byte, error) { return r.Get(digest.storeKey()) })
	return owner != nil || err != nil
}
