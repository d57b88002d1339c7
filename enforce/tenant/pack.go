package tenant

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/falaj-gateway/falaj/enforce/places"
)

// pack holds ordinary tenants in under half the memory of their values, and in nothing that the
// collector must scan. Each look-up makes a new value. Once it is sealed only two things change:
// the last use of a key, and that a tenant has been replaced.
type pack struct {
	pages []page
	// shapes has what many tenants share, and shapeOf, until the pack is sealed, their places.
	shapes  []shape
	shapeOf map[shape]uint32
	// A place in either index is a page's number, and then placeBits for the place in that page.
	byHash, byKey places.Index
	// standing counts the tenants that have not been replaced.
	standing atomic.Int64

	// open and text are the page that is being filled.
	open page
	text []byte
}

const (
	placeBits = 12
	// A request pays for making all of its tenant's keys, so one with more is not packed.
	maxPackedKeys = 4
	pageTenants   = 1 << placeBits / maxPackedKeys
	// maxPackedText is above what any tenant has: an id, a name and the ids of keys.
	maxPackedText = 4096
)

type page struct {
	tenants []packedTenant
	keys    []packedKey
	text    string
}

type shape struct {
	plan, language     string
	reported           uint32
	billingDay         uint8
	service, suspended bool
}

// packedTenant takes 32 bytes. Its name follows its id in the page's text.
type packedTenant struct {
	hash                      uint64
	pairs                     pairSet
	shape                     uint32
	replaced                  atomic.Bool
	text, nameBytes, firstKey uint16
	idBytes, keys             uint8
}

// packedKey takes 40 bytes.
type packedKey struct {
	hash                  uint64
	fingerprint           fingerprint
	use                   lastUse
	tenant, text, idBytes uint16
}

func packable(t *Tenant) bool {
	text := len(t.ID) + len(t.Name)
	for i := range t.keys {
		if text += len(t.keys[i].id); t.keys[i].terms != nil {
			return false
		}
	}
	return t.Pending == nil && len(t.Overrides) == 0 && len(t.keys) <= maxPackedKeys && len(t.ID) <= math.MaxUint8 && text <= maxPackedText
}

// add keeps nothing of t, which must be packable, but its plan and language.
func (p *pack) add(t *Tenant) {
	if len(p.open.tenants) == pageTenants || len(p.text) > math.MaxUint16-maxPackedText {
		p.closePage()
	}
	s := shape{t.Plan, t.Language, t.reported, t.BillingDay, t.Service, t.Suspended}
	number, known := p.shapeOf[s]
	if !known {
		if p.shapeOf == nil {
			p.shapeOf = map[shape]uint32{}
		}
		number, p.shapeOf[s], p.shapes = uint32(len(p.shapes)), uint32(len(p.shapes)), append(p.shapes, s)
	}
	first, at := uint32(len(p.pages))<<placeBits, len(p.open.tenants)
	p.byHash.Add(t.Hash, first+uint32(at))
	p.open.tenants = append(p.open.tenants, packedTenant{
		hash: t.Hash, pairs: t.pairs, shape: number, text: uint16(len(p.text)), idBytes: uint8(len(t.ID)), nameBytes: uint16(len(t.Name)),
		firstKey: uint16(len(p.open.keys)), keys: uint8(len(t.keys)),
	})
	p.text = append(append(p.text, t.ID...), t.Name...)
	for i := range t.keys {
		key := &t.keys[i]
		p.byKey.Add(key.fingerprint.hash(), first+uint32(len(p.open.keys)))
		p.open.keys = append(p.open.keys, packedKey{
			hash: key.hash, fingerprint: key.fingerprint, tenant: uint16(at), text: uint16(len(p.text)), idBytes: uint16(len(key.id)),
		})
		p.text = append(p.text, key.id...)
	}
	p.standing.Add(1)
}

func (p *pack) closePage() {
	p.pages = append(p.pages, page{slices.Clone(p.open.tenants), slices.Clone(p.open.keys), string(p.text)})
	p.open.tenants, p.open.keys, p.text = p.open.tenants[:0], p.open.keys[:0], p.text[:0]
}

// seal must come before the first look-up.
func (p *pack) seal() {
	p.closePage()
	p.open, p.text, p.shapeOf = page{}, nil, nil
}

func (p *pack) at(place uint32) (*page, uint32) {
	return &p.pages[place>>placeBits], place % (1 << placeBits)
}

// packed is a tenant in a pack. The zero value is none.
type packed struct {
	*packedTenant
	page *page
}

func (t packed) found() bool { return t.packedTenant != nil }
func (t packed) id() string  { return t.page.text[t.text:][:t.idBytes] }

func (t packed) ownKeys() []packedKey { return t.page.keys[t.firstKey:][:t.keys] }

func (g *page) keyID(key *packedKey) string { return g.text[key.text:][:key.idBytes] }

// tenant finds one that has not been replaced: by hash alone, if id is empty.
func (p *pack) tenant(id string, hash uint64) (found packed) {
	p.byHash.Find(hash, func(place uint32) bool {
		g, at := p.at(place)
		if t := (packed{&g.tenants[at], g}); t.hash == hash && (id == "" || t.id() == id) && !t.replaced.Load() {
			found = t
		}
		return found.found()
	})
	return found
}

// key finds a key whose tenant has not been replaced.
func (p *pack) key(f fingerprint) (key *packedKey, owner packed) {
	p.byKey.Find(f.hash(), func(place uint32) bool {
		g, at := p.at(place)
		if k := &g.keys[at]; k.fingerprint == f && !g.tenants[k.tenant].replaced.Load() {
			key, owner = k, packed{&g.tenants[k.tenant], g}
		}
		return key != nil
	})
	return key, owner
}

func (p *pack) replace(t packed) {
	t.replaced.Store(true)
	p.standing.Add(-1)
}

// describe fills in all of a tenant but its keys.
func (p *pack) describe(from packed, t *Tenant) {
	s := &p.shapes[from.shape]
	t.Plan, t.Language, t.reported, t.BillingDay, t.Service, t.Suspended = s.plan, s.language, s.reported, s.billingDay, s.service, s.suspended
	t.ID, t.Name, t.Hash, t.pairs = from.id(), from.page.text[from.text:][from.idBytes:][:from.nameBytes], from.hash, from.pairs
}

// unpack allocates once for a tenant with one key.
func (p *pack) unpack(from packed) *Tenant {
	whole := new(struct {
		Tenant
		first [1]liveKey
	})
	t := &whole.Tenant
	p.describe(from, t)
	t.keys = whole.first[:0]
	for i := range from.ownKeys() {
		key := &from.ownKeys()[i]
		t.keys = append(t.keys, liveKey{fingerprint: key.fingerprint, tenant: t, id: from.page.keyID(key), hash: key.hash})
	}
	return t
}

// all yields the tenants that have not been replaced.
func (p *pack) all(yield func(packed) bool) {
	for n := range p.pages {
		g := &p.pages[n]
		for i := range g.tenants {
			if t := (packed{&g.tenants[i], g}); !t.replaced.Load() && !yield(t) {
				return
			}
		}
	}
}
