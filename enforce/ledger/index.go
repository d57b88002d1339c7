package ledger

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxRecent is how many index entries wait in a tenant's account. The account is written anyway,
// so they cost no page until they are filed, and then they share their pages.
const maxRecent = 16

type recentKey struct {
	digest digest
	number uint64
}

const madeIDPrefix = "op_"

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// loadSecret returns the cipher of the ids that the ledger makes. Its key never changes.
func loadSecret(ctx context.Context, store records.Store) (cipher.Block, error) {
	var secret []byte
	err := store.Update(ctx, []string{lock}, func(tx records.Tx) (err error) {
		if secret, err = tx.Get(secretKey); err != nil || secret != nil {
			return err
		}
		secret = make([]byte, 16)
		_, _ = rand.Read(secret) // It never fails.
		return tx.Put(secretKey, secret)
	})
	if err != nil {
		return nil, err
	}
	return aes.NewCipher(secret)
}

// makeID enciphers the entry's number and token: the id finds it with no index, and tells a
// caller nothing about how many operations there are.
func (s *sheet) makeID(e *entry) string {
	id := append(binary.BigEndian.AppendUint64(make([]byte, 0, aes.BlockSize), e.number), e.token[:]...)
	s.ids.Encrypt(id, id)
	return madeIDPrefix + idEncoding.EncodeToString(id)
}

// name is how an operation is known from outside.
type name struct {
	tenant, id string
	// indexKey is where its number is filed, if it is a caller's key.
	indexKey string
	digest   digest
}

func nameOf(tenant, id string) name {
	d := digestOf(tenant, id)
	return name{tenant, id, indexKey(tenant, d), d}
}

// keys are what numberOf reads.
func (n name) keys() []string { return []string{headKey, tenantPrefix + n.tenant, n.indexKey} }

// numberOf returns the number of the operation that may have the name, or zero.
func (s *sheet) numberOf(n name) (uint64, error) {
	a, err := s.account(tenantPrefix + n.tenant)
	if err != nil {
		return 0, err
	}
	if at := slices.IndexFunc(a.recentKeys, func(r recentKey) bool { return r.digest == n.digest }); at >= 0 {
		return a.recentKeys[at].number, nil
	}
	value, err := s.Get(n.indexKey)
	if err != nil {
		return 0, err
	}
	if value != nil {
		d := decode(n.indexKey, value)
		return d.Unsigned(), d.err()
	}
	if text, made := strings.CutPrefix(n.id, madeIDPrefix); made {
		if id, err := idEncoding.DecodeString(text); err == nil && len(id) == aes.BlockSize {
			s.ids.Decrypt(id, id)
			return binary.BigEndian.Uint64(id), nil
		}
	}
	return 0, nil
}

// find returns nil if no operation has the name.
func (s *sheet) find(n name) (*entry, error) {
	number, err := s.numberOf(n)
	if err != nil || number == 0 {
		return nil, err
	}
	e, err := s.entry(number)
	if err != nil || e == nil || e.Tenant != n.tenant || e.ID != n.id {
		return nil, err
	}
	return e, nil
}

// index adds a new operation to its tenant's keys and list.
func (d *draft) index(a *account, e *entry, key digest) error {
	if e.keyed {
		a.recentKeys, a.changed = append(a.recentKeys, recentKey{key, e.number}), true
	}
	if block := e.number / blockRows; !slices.Contains(a.recentBlocks, block) {
		a.recentBlocks, a.changed = append(a.recentBlocks, block), true
	}
	if max(len(a.recentKeys), len(a.recentBlocks)) < maxRecent {
		return nil
	}
	for _, recent := range a.recentKeys {
		if err := d.tx.Put(indexKey(e.Tenant, recent.digest), binary.AppendUvarint(newRecord(8), recent.number)); err != nil {
			return err
		}
	}
	for _, block := range a.recentBlocks {
		if err := d.tx.Put(numbered(tenantList(mark(e.Tenant)), block), nil); err != nil {
			return err
		}
	}
	a.recentKeys, a.recentBlocks = nil, nil
	return nil
}

// unindex undoes index, for an operation that has left its block.
func (d *draft) unindex(e *entry) error {
	a, err := d.account(tenantPrefix + e.Tenant)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(a.recentKeys, func(r recentKey) bool { return r.number == e.number }); at >= 0 {
		a.recentKeys, a.changed = slices.Delete(a.recentKeys, at, at+1), true
	} else if e.keyed {
		if err := d.tx.Delete(nameOf(e.Tenant, e.ID).indexKey); err != nil {
			return err
		}
	}
	block, tenantMark := e.number/blockRows, mark(e.Tenant)
	if slices.ContainsFunc(d.blocks[block].rows[:], func(r row) bool { return r != 0 && r.tenantMark() == tenantMark }) {
		return nil
	}
	if at := slices.Index(a.recentBlocks, block); at >= 0 {
		a.recentBlocks, a.changed = slices.Delete(a.recentBlocks, at, at+1), true
	}
	return d.tx.Delete(numbered(tenantList(tenantMark), block))
}
