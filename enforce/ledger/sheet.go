package ledger

import (
	"context"
	"crypto/cipher"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// sheet is the ledger within one transaction. It decodes each record once, and a draft writes
// each once, however many operations touch it.
type sheet struct {
	records.Reader
	ids      cipher.Block
	head     head
	accounts map[string]*account
	blocks   map[uint64]*block
}

func (l *Ledger) openSheet(r records.Reader) (*sheet, error) {
	value, err := r.Get(headKey)
	if err != nil {
		return nil, err
	}
	s := &sheet{Reader: r, ids: l.ids, accounts: map[string]*account{}, blocks: map[uint64]*block{}}
	s.head, err = decodeHead(value)
	return s, err
}

func (s *sheet) prefetch(keys []string) error { return records.Prefetch(s.Reader, keys) }

func (s *sheet) account(key string) (*account, error) {
	if a := s.accounts[key]; a != nil {
		return a, nil
	}
	value, err := s.Get(key)
	if err != nil {
		return nil, err
	}
	a, err := decodeAccount(key, value)
	s.accounts[key] = a
	return a, err
}

func (s *sheet) readBlock(number uint64, into *block) error {
	key := blockKey(number)
	value, err := s.Get(key)
	if err != nil {
		return err
	}
	return into.decode(key, value)
}

func (s *sheet) block(number uint64) (*block, error) {
	if b := s.blocks[number]; b != nil {
		return b, nil
	}
	b := &block{}
	s.blocks[number] = b
	return b, s.readBlock(number, b)
}

// entry returns nil if there is no operation of that number.
func (s *sheet) entry(number uint64) (*entry, error) {
	key := entryKey(number)
	value, err := s.Get(key)
	if err != nil || value == nil {
		return nil, err
	}
	return decodeEntry(key, value)
}

// read runs on one snapshot of the ledger.
func read[T any](ctx context.Context, l *Ledger, use func(*sheet) (T, error)) (T, error) {
	return records.Read(ctx, l.options.Store, func(r records.Reader) (result T, err error) {
		s, err := l.openSheet(r)
		if err != nil {
			return result, err
		}
		return use(s)
	})
}
