package tenant

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// keepStep is how many tenants KeepRevocations reads in one transaction, and changes in another.
const keepStep = 1000

// KeepRevocations ends in restored records the keys that have ended in those they replace, and
// suspends the tenants that are suspended there. It lets nothing in that the backup does not.
func KeepRevocations(ctx context.Context, replaced, restored records.Store, actor records.Actor, now time.Time) error {
	feed := records.NewFeed(restored)
	for request := (records.PageRequest{Limit: keepStep}); ; {
		err := replaced.View(ctx, func(r records.Reader) error {
			page, err := records.List(r, records.Span{Prefix: tenantPrefix}, request, decodeRecord)
			barring := slices.DeleteFunc(page.Items, func(later *record) bool {
				return !later.suspended && !slices.ContainsFunc(later.keys, Key.ends)
			})
			if request.Cursor = page.Next; err != nil || len(barring) == 0 {
				return err
			}
			return feed.Update(ctx, actor, now, func(c *records.Change) (err error) {
				for i := 0; i < len(barring) && err == nil; i++ {
					err = keepRevocationsOf(c, r, barring[i])
				}
				return err
			})
		})
		if err != nil || request.Cursor == "" {
			return err
		}
	}
}

func keepRevocationsOf(c *records.Change, replaced records.Reader, later *record) error {
	stored, err := findRecord(c, later.ID)
	if err != nil || stored == nil {
		return err
	}
	e := &edit{record: stored, change: c}
	if later.suspended && !e.suspended {
		e.suspended, e.suspensionReason = true, later.suspensionReason
		e.did("tenant_suspended", detail{"reason": later.suspensionReason})
	}
	for i := range e.keys {
		err = errors.Join(err, e.endAsIn(replaced, later, &e.keys[i]))
	}
	// A key that came and went after the backup must not come back with a repeated import.
	for _, key := range later.keys {
		if !key.Works(c.Time) {
			err = errors.Join(err, e.barAsIn(replaced, key.digest))
		}
	}
	if err != nil {
		return err
	}
	return e.save()
}

func (e *edit) endAsIn(replaced records.Reader, later *record, key *Key) error {
	if !key.Revoked.IsZero() || later.hasLasting(key.digest) {
		return nil
	}
	// One that is no longer listed ended so long ago that it was forgotten.
	if then, unlisted := later.key(key.ID); unlisted == nil && then.Revoked.IsZero() {
		if key.Expires.IsZero() {
			key.Expires = then.Expires
			e.did("key_rotated", detail{"key": key.ID, "name": key.Name, "expires": key.Expires.Format(time.RFC3339)})
		}
		return nil
	}
	e.revoke(key)
	owner, err := replaced.Get(key.digest.storeKey())
	if err != nil || owner != nil {
		return err
	}
	return e.change.Delete(key.digest.storeKey()) // A file withdrew it, and may bring it back.
}

func (r *record) hasLasting(digest Digest) bool {
	return slices.ContainsFunc(r.keys, func(k Key) bool { return k.digest == digest && !k.ends() })
}

func (e *edit) barAsIn(replaced records.Reader, digest Digest) error {
	known, err := e.change.Get(digest.storeKey())
	if err != nil || known != nil {
		return err
	}
	owner, err := replaced.Get(digest.storeKey())
	if err != nil || string(owner) != e.ID {
		return err
	}
	return e.change.Put(digest.storeKey(), owner)
}
