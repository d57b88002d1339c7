package tenant

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// usesPerCommit keeps a flush from holding up other updates for long.
const usesPerCommit = 5000

// lastUse holds the minute of a key's last use, counted from 1970 and doubled, plus one while the
// directory has yet to collect it.
type lastUse struct{ atomic.Uint32 }

func minuteOf(state uint32) time.Time { return time.Unix(int64(state/2)*60, 0).UTC() }

// uses carries the last use of each key from requests to the store.
type uses struct {
	// noted spares an idle directory the walk over its keys.
	noted atomic.Bool

	mu sync.Mutex
	// unsaved has at most one entry for each key id.
	unsaved map[string]time.Time
}

// note writes to the key once a minute, so that cores seldom contend for it.
func (u *uses) note(key *liveKey, now time.Time) {
	if state := uint32(now.Unix()/60)*2 + 1; key.use.Load()|1 < state {
		key.use.Store(state)
		u.noted.Store(true)
	}
}

// keep collects the uses noted on keys.
func (u *uses) keep(keys iter.Seq[*liveKey]) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for key := range keys {
		if key.use.Load()&1 == 1 {
			u.unsaved[key.id] = later(u.unsaved[key.id], minuteOf(key.use.And(^uint32(1))))
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Flush stores what only memory knows, such as when keys were last used, and removes overrides that
// expired over a day ago. Call it every few minutes and before closing the store. What it fails to
// store is kept for the next call.
func (d *Directory) Flush(ctx context.Context) error {
	return errors.Join(d.storeNotes(ctx), d.saveUses(ctx), d.removeExpiredOverrides(ctx))
}

func (d *Directory) saveUses(ctx context.Context) error {
	if d.uses.noted.Swap(false) {
		d.uses.keep(d.keys.all())
	}
	d.uses.mu.Lock()
	unsaved := maps.Clone(d.uses.unsaved)
	d.uses.mu.Unlock()
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(unsaved)), usesPerCommit) {
		err := d.feed.Store().Update(ctx, []string{keyUsePrefix}, func(tx records.Tx) error {
			if err := records.PrefetchUnder(tx, keyUsePrefix, ids); err != nil {
				return err
			}
			for _, id := range ids {
				stored, _, err := records.Get[time.Time](tx, keyUsePrefix+id)
				if err == nil && unsaved[id].After(stored) {
					err = records.Put(tx, keyUsePrefix+id, unsaved[id])
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		d.uses.mu.Lock()
		for _, id := range ids {
			if d.uses.unsaved[id].Equal(unsaved[id]) {
				delete(d.uses.unsaved, id)
			}
		}
		d.uses.mu.Unlock()
	}
	return nil
}

// withLastUse fills in LastUsed from the store and from what this instance has yet to store.
func (d *Directory) withLastUse(r records.Reader, key Key) (Key, error) {
	stored, _, err := records.Get[time.Time](r, keyUsePrefix+key.ID)
	if live := d.liveKey(fingerprint(key.digest[:])); live != nil && live.id == key.ID && live.use.Load() != 0 {
		stored = later(stored, minuteOf(live.use.Load()))
	}
	d.uses.mu.Lock()
	defer d.uses.mu.Unlock()
	key.LastUsed = later(stored, d.uses.unsaved[key.ID])
	return key, err
}
