package access

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// KeepRevocations gives each user, token, session and link of restored records the state that it
// has in those they replace, and removes the ones that are gone from there. It adds none.
func KeepRevocations(ctx context.Context, replaced, restored records.Store, actor records.Actor, now time.Time) error {
	return replaced.View(ctx, func(r records.Reader) error {
		return records.NewFeed(restored).Update(ctx, actor, now, func(c *records.Change) error {
			for _, prefix := range []string{userPrefix, tokenPrefix, sessionPrefix, linkPrefix} {
				found, err := all[json.RawMessage](c, prefix)
				if err != nil {
					return err
				}
				for _, key := range slices.Sorted(maps.Keys(found)) {
					if err := keepAsIn(r, c, prefix, key, found[key]); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

func keepAsIn(replaced records.Reader, c *records.Change, prefix, key string, old []byte) error {
	later, err := replaced.Get(key)
	switch {
	case err != nil || bytes.Equal(later, old):
		return err
	case later != nil:
		return c.Put(key, later)
	}
	if err := c.Delete(key); err != nil {
		return err
	}
	switch prefix {
	case userPrefix:
		return c.Audit("user_removed", userSubject(key[len(userPrefix):]), nil)
	case tokenPrefix:
		token, err := records.Decode[Token](key, old)
		if err != nil {
			return err
		}
		return token.audit(c, "token_revoked")
	}
	return nil
}
