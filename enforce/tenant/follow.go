package tenant

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// follow is the directory's records.Follower.
func (d *Directory) follow(r records.Reader, notice records.Changed) (func(), error) {
	policy, err := d.policy(r)
	if err != nil {
		return nil, err
	}
	packed := new(pack)
	tenants, err := d.load(r, notice, packed)
	packed.seal()
	return func() {
		d.writing.Lock()
		defer d.writing.Unlock()
		d.live.Store(policy)
		if notice.All {
			d.installAllLocked(packed, tenants)
		} else {
			d.installLocked(tenants)
		}
	}, err
}

// load returns the tenants that changed. Of all, it may put some into packed instead.
func (d *Directory) load(r records.Reader, notice records.Changed, packed *pack) (tenants []*Tenant, err error) {
	words, lacking := vocabulary{}, map[string]bool{}
	keep := func(stored *record) {
		if d.ending.note(stored) {
			lacking[stored.ID] = true
		}
		t := stored.live(words)
		if notice.All && len(tenants) >= d.loose && packable(t) {
			packed.add(t)
			return
		}
		if old := d.find(t.ID, t.Hash); old != nil && old.equal(t) {
			t = old // So that a reload does not hold every tenant twice.
		}
		tenants = append(tenants, t)
	}
	if notice.All {
		if err = readAll(r, keep); err == nil {
			err = d.ending.noteAllOf(r, lacking)
		}
		return tenants, err
	}
	keys := slices.DeleteFunc(slices.Clone(notice.Keys), func(key string) bool { return !strings.HasPrefix(key, tenantPrefix) })
	if err := records.Prefetch(r, keys); err != nil {
		return nil, err
	}
	for _, key := range keys {
		value, err := r.Get(key)
		if err != nil {
			return nil, err
		}
		stored, err := decodeRecord(key, value)
		if err != nil {
			return nil, err
		}
		keep(stored)
	}
	return tenants, nil
}

// readAll hands every tenant's record to keep, in order, on a goroutine that has ended when it returns.
// Reading and keeping take about as long as each other, and a start waits for both.
func readAll(r records.Reader, keep func(*record)) error {
	const batchSize = 512
	batches := make(chan []*record, 8)
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for batch := range batches {
			for _, stored := range batch {
				keep(stored)
			}
		}
	})
	defer keeping.Wait()
	defer close(batches)
	var batch []*record
	err := r.Scan(records.Span{Prefix: tenantPrefix}, func(key string, value []byte) (bool, error) {
		stored, err := decodeRecord(key, value)
		if err != nil {
			return false, err
		}
		if batch = append(batch, stored); len(batch) == batchSize {
			batches <- batch
			batch = make([]*record, 0, batchSize)
		}
		return true, nil
	})
	batches <- batch
	return err
}

// prepareLocked turns each of tenants into what is to be in force, and returns those that are not yet.
func (d *Directory) prepareLocked(tenants []*Tenant) (changed []*Tenant) {
	now := d.clock.Now()
	for i, t := range tenants {
		t = d.aheadLocked(t, now)
		if old := d.find(t.ID, t.Hash); old != nil && (old == t || old.equal(t)) {
			t = old
		} else {
			changed = append(changed, t)
		}
		tenants[i] = t
	}
	d.watchLocked(tenants)
	return changed
}

// installLocked puts some tenants in force.
func (d *Directory) installLocked(tenants []*Tenant) {
	if changed := d.prepareLocked(tenants); len(changed) > 0 {
		d.uses.keep(maps.All(d.held.Load().replace(changed)))
		d.settle(slices.Concat(d.Expiring(), changed), changed)
	}
}

// installAllLocked puts all stored tenants in force, beside those that have yet to be stored.
func (d *Directory) installAllLocked(packed *pack, loose []*Tenant) {
	var ahead []*Tenant
	for id, n := range d.behind.notes {
		_, stored := slices.BinarySearchFunc(loose, id, func(t *Tenant, id string) int { return strings.Compare(t.ID, id) })
		if t := packed.tenant(id, Hash(id)); t.found() {
			ahead = append(ahead, packed.unpack(t))
			packed.replace(t)
		} else if n.isNew && !stored {
			ahead = append(ahead, d.Tenant(id))
		}
	}
	loose = append(loose, ahead...)
	changed := d.prepareLocked(loose)
	if len(d.hooks) > 0 {
		for each := range packed.all {
			t := packed.unpack(each)
			if old := d.find(t.ID, t.Hash); old == nil || !old.equal(t) {
				changed = append(changed, t)
			}
		}
	}
	d.uses.keep(d.held.Swap(newHoldings(packed, loose)).uses)
	d.settle(loose, changed)
}

// settle finishes a change. candidates includes every tenant that has an expiring override.
func (d *Directory) settle(candidates, changed []*Tenant) {
	var expiring []*Tenant
	expires := func(o Override) bool { return !o.Expires.IsZero() }
	for _, t := range candidates {
		if slices.ContainsFunc(t.Overrides, expires) && d.find(t.ID, t.Hash) == t {
			expiring = append(expiring, t)
		}
	}
	d.expiring.Store(&expiring)
	for i := 0; len(changed) > 0 && i < len(d.hooks); i++ {
		d.hooks[i](changed)
	}
}

// vocabulary lets tenants share the few plan names and languages that they repeat.
type vocabulary map[string]string

func (v vocabulary) shared(word string) string {
	if known, ok := v[word]; ok {
		return known
	}
	word = strings.Clone(word)
	v[word] = word
	return word
}

// live copies out what requests need, so that nothing else of the record stays in memory.
func (r *record) live(words vocabulary) *Tenant {
	t := &Tenant{
		ID: strings.Clone(r.ID), Name: strings.Clone(r.Name), Hash: Hash(r.ID),
		Plan: words.shared(r.Plan), Language: words.shared(r.Language),
		Suspended: r.suspended, Overrides: r.overrides,
		Service: r.Service, BillingDay: uint8(r.BillingDay), reported: planMark(r.reported),
		pairs: pairsOfText(r.ID) | pairsOfText(r.Name),
	}
	if r.pending != nil {
		t.Pending = &PlanChange{Plan: words.shared(r.pending.Plan), At: r.pending.At}
	}
	r.keys = slices.DeleteFunc(r.keys, func(k Key) bool { return !k.Revoked.IsZero() })
	t.keys = make([]liveKey, len(r.keys))
	for i, k := range r.keys {
		live := &t.keys[i]
		live.fingerprint, live.tenant = fingerprint(k.digest[:]), t
		live.id, live.hash = strings.Clone(k.ID), Hash(k.ID)
		if k.User != "" || k.Test || !k.Expires.IsZero() {
			live.terms = &keyTerms{user: strings.Clone(k.User), expires: k.Expires, test: k.Test}
		}
		if k.User != "" {
			live.terms.userHash = Hash(k.User)
		}
	}
	return t
}

func (t *Tenant) equal(other *Tenant) bool {
	if t.Name != other.Name || t.Plan != other.Plan || t.Language != other.Language ||
		t.Suspended != other.Suspended || t.Service != other.Service || t.BillingDay != other.BillingDay ||
		t.reported != other.reported || !t.Pending.equal(other.Pending) || len(t.keys) != len(other.keys) {
		return false
	}
	for i := range t.keys {
		if a, b := &t.keys[i], &other.keys[i]; a.id != b.id || a.terms != b.terms && !reflect.DeepEqual(a.terms, b.terms) {
			return false
		}
	}
	return len(t.Overrides)+len(other.Overrides) == 0 || reflect.DeepEqual(t.Overrides, other.Overrides)
}
