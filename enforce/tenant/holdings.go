package tenant

// looseTenants is how many a load keeps as values before it begins to pack: about 5 MB of them.
const looseTenants = 16 << 10

// holdings is every tenant and working key. A tenant is loose, in the tables, or else in the pack;
// a change makes it loose until the next load. The pack is asked first, and a packed tenant is
// marked as replaced only once its successor is in the tables, so none is ever missing.
type holdings struct {
	pack    *pack
	tenants *table[Tenant]
	keys    *table[liveKey]
}

func newHoldings(packed *pack, loose []*Tenant) *holdings {
	h := &holdings{
		pack:    packed,
		tenants: newTable(func(t *Tenant) uint64 { return t.Hash }),
		keys:    newTable(func(k *liveKey) uint64 { return k.fingerprint.hash() }),
	}
	keys := make([]*liveKey, 0, len(loose))
	for _, t := range loose {
		for i := range t.keys {
			keys = append(keys, &t.keys[i])
		}
	}
	h.tenants.reset(loose)
	h.keys.reset(keys)
	return h
}

// find goes by hash alone if id is empty.
func (h *holdings) find(id string, hash uint64) *Tenant {
	if t := h.pack.tenant(id, hash); t.found() {
		return h.pack.unpack(t)
	}
	return h.loose(id, hash)
}

func (h *holdings) loose(id string, hash uint64) *Tenant {
	return h.tenants.find(hash, func(t *Tenant) bool { return t.Hash == hash && (id == "" || t.ID == id) })
}

// key also returns where its use is noted. Both are nil for a key that is not held.
func (h *holdings) key(f fingerprint) (*liveKey, *lastUse) {
	if key, owner := h.pack.key(f); key != nil {
		keys := h.pack.unpack(owner).keys
		for i := range keys {
			if keys[i].fingerprint == f {
				return &keys[i], &key.use
			}
		}
	}
	if key := h.looseKey(f); key != nil {
		return key, &key.use
	}
	return nil, nil
}

func (h *holdings) looseKey(f fingerprint) *liveKey {
	return h.keys.find(f.hash(), func(k *liveKey) bool { return k.fingerprint == f })
}

func (h *holdings) all(unpack func(packed) *Tenant, yield func(*Tenant) bool) {
	for t := range h.pack.all {
		if !yield(unpack(t)) {
			return
		}
	}
	h.tenants.all()(yield)
}

// uses yields the Hash of every key's id, and its last use.
func (h *holdings) uses(yield func(uint64, *lastUse) bool) {
	for _, g := range h.pack.pages {
		for i := range g.keys {
			if !yield(g.keys[i].hash, &g.keys[i].use) {
				return
			}
		}
	}
	for key := range h.keys.all() {
		if !yield(key.hash, &key.use) {
			return
		}
	}
}

// replace swaps new keys in before it takes old ones out, so that a key which goes on working is
// never missing, even as it moves to another tenant. It returns the uses of the old keys.
func (h *holdings) replace(tenants []*Tenant) (oldUses map[uint64]*lastUse) {
	var oldKeys []*liveKey
	for _, t := range tenants {
		old := h.loose(t.ID, t.Hash)
		h.tenants.swap(old, t)
		for i := range t.keys {
			h.keys.swap(h.looseKey(t.keys[i].fingerprint), &t.keys[i])
		}
		for i := 0; old != nil && i < len(old.keys); i++ {
			oldKeys = append(oldKeys, &old.keys[i])
		}
	}
	oldUses = map[uint64]*lastUse{}
	for _, t := range tenants {
		if old := h.pack.tenant(t.ID, t.Hash); old.found() {
			h.pack.replace(old)
			for i := range old.ownKeys() {
				oldUses[old.ownKeys()[i].hash] = &old.ownKeys()[i].use
			}
		}
	}
	for _, key := range oldKeys {
		if oldUses[key.hash] = &key.use; h.looseKey(key.fingerprint) == key {
			h.keys.swap(key, nil)
		}
	}
	return oldUses
}
