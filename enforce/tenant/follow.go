package tenant

import (
	"reflect"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// follow is the directory's records.Follower.
func (d *Directory) follow(r records.Reader, notice records.Changed) (func(), error) {
	var all, changed []*Tenant
	words := vocabulary{}
	load := func(key string, value []byte) (bool, error) {
		stored, err := decodeRecord(key, value)
		if err != nil {
			return false, err
		}
		t := stored.live(words)
		if old := d.find(t.ID, t.Hash); old != nil && old.equal(t) {
			t = old
		} else {
			changed = append(changed, t)
		}
		all = append(all, t)
		return true, nil
	}
	if notice.All {
		err := r.Scan(records.Span{Prefix: tenantPrefix}, load)
		return func() { d.replaceAll(all); d.settle(all, changed) }, err
	}
	for _, key := range notice.Keys {
		if !strings.HasPrefix(key, tenantPrefix) {
			continue
		}
		value, err := r.Get(key)
		if err == nil {
			_, err = load(key, value)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(changed) == 0 {
		return nil, nil
	}
	return func() { d.replace(changed); d.settle(slices.Concat(d.Expiring(), changed), changed) }, nil
}

func (d *Directory) replaceAll(tenants []*Tenant) {
	keys := make([]*liveKey, 0, len(tenants))
	for _, t := range tenants {
		for i := range t.keys {
			keys = append(keys, &t.keys[i])
		}
	}
	d.uses.keep(d.keys.all())
	d.tenants.reset(tenants)
	d.keys.reset(keys)
}

// replace swaps new keys in before it takes old ones out, so that a key which goes on working is
// never missing, even as it moves to another tenant.
func (d *Directory) replace(tenants []*Tenant) {
	var oldKeys []*liveKey
	for _, t := range tenants {
		old := d.find(t.ID, t.Hash)
		d.tenants.swap(old, t)
		for i := range t.keys {
			d.keys.swap(d.liveKey(t.keys[i].fingerprint), &t.keys[i])
		}
		for i := 0; old != nil && i < len(old.keys); i++ {
			oldKeys = append(oldKeys, &old.keys[i])
		}
	}
	for _, key := range oldKeys {
		if d.liveKey(key.fingerprint) == key {
			d.keys.swap(key, nil)
		}
	}
	d.uses.keep(slices.Values(oldKeys))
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
	if len(changed) > 0 {
		d.runHooks(changed)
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
	}
	r.keys = slices.DeleteFunc(r.keys, func(k Key) bool { return !k.Revoked.IsZero() })
	t.keys = make([]liveKey, len(r.keys))
	for i, k := range r.keys {
		live := &t.keys[i]
		live.fingerprint, live.tenant = fingerprint(k.digest[:]), t
		live.id, live.hash = strings.Clone(k.ID), Hash(k.ID)
		if k.User != "" {
			live.terms = &keyTerms{user: strings.Clone(k.User), userHash: Hash(k.User), expires: k.Expires}
		} else if !k.Expires.IsZero() {
			live.terms = &keyTerms{expires: k.Expires}
		}
	}
	return t
}

func (t *Tenant) equal(other *Tenant) bool {
	if t.Name != other.Name || t.Plan != other.Plan || t.Language != other.Language ||
		t.Suspended != other.Suspended || len(t.keys) != len(other.keys) {
		return false
	}
	for i := range t.keys {
		if a, b := &t.keys[i], &other.keys[i]; a.id != b.id || !reflect.DeepEqual(a.terms, b.terms) {
			return false
		}
	}
	return reflect.DeepEqual(t.Overrides, other.Overrides)
}
