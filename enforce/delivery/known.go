package delivery

import (
	"context"
	"net/netip"
	"strings"
	"sync"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// known is the audited records, in memory.
type known struct {
	mu      sync.RWMutex
	byID    map[string]*Destination
	byURL   map[ownedURL]*Destination
	allowed []netip.Prefix
	// changed are the destinations that the dispatcher is yet to look at again.
	changed map[string]struct{}
}

type ownedURL struct{ tenant, url string }

func (k *known) find(id string) *Destination {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.byID[id]
}

func (k *known) findURL(tenant, url string) *Destination {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.byURL[ownedURL{tenant, url}]
}

func (k *known) networks() []netip.Prefix {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.allowed
}

func (k *known) takeChanged() map[string]struct{} {
	k.mu.Lock()
	defer k.mu.Unlock()
	changed := k.changed
	k.changed = nil
	return changed
}

// put takes nil for a destination that was removed. With all, so was any that is not given.
func (k *known) put(destinations map[string]*Destination, all bool) {
	if k.byID == nil {
		k.byID, k.byURL = map[string]*Destination{}, map[ownedURL]*Destination{}
	}
	if k.changed == nil {
		k.changed = map[string]struct{}{}
	}
	if all {
		for id := range k.byID {
			if destinations[id] == nil {
				destinations[id] = nil
			}
		}
	}
	for id, d := range destinations {
		if old := k.byID[id]; old != nil {
			if d != nil && *d == *old {
				delete(destinations, id)
				continue
			}
			k.changed[id] = struct{}{}
			delete(k.byID, id)
			delete(k.byURL, ownedURL{old.Tenant, old.URL})
		}
	}
	for id, d := range destinations { // only now, since one may have taken the URL of another
		if d != nil {
			k.byID[id], k.byURL[ownedURL{d.Tenant, d.URL}] = d, d
		}
	}
}

func (q *Queue) follow(r records.Reader, changed records.Changed) (apply func(), err error) {
	destinations, networksChanged := map[string]*Destination{}, changed.All
	if changed.All {
		err = records.Each(r, records.Span{Prefix: destinationPrefix}, func(_ string, d *Destination) error {
			destinations[d.ID] = d
			return nil
		})
	}
	for _, key := range changed.Keys {
		networksChanged = networksChanged || key == networksKey
		if id, ours := strings.CutPrefix(key, destinationPrefix); ours && err == nil {
			destinations[id], _, err = records.Get[*Destination](r, key)
		}
	}
	if err != nil || len(destinations) == 0 && !networksChanged {
		return nil, err
	}
	networks, err := readNetworks(r)
	return func() {
		k := &q.known
		k.mu.Lock()
		defer k.mu.Unlock()
		k.put(destinations, changed.All)
		k.allowed = nil
		for _, network := range networks {
			k.allowed = append(k.allowed, network.Prefix)
		}
		q.woken.Raise()
	}, err
}

// Destination finds a destination, even one that another instance has only just added.
func (q *Queue) Destination(ctx context.Context, id string) (*Destination, error) {
	if d := q.known.find(id); d != nil {
		return d, nil
	}
	if err := q.options.Feed.CatchUp(ctx); err != nil {
		return nil, err
	}
	if d := q.known.find(id); d != nil {
		return d, nil
	}
	return nil, ErrNoDestination()
}
