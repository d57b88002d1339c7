package tenant

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxQueryBytes is above the longest name; the rest of a query is ignored.
const maxQueryBytes = 1024

// List returns tenants in the order of their ids.
func (d *Directory) List(ctx context.Context, request records.PageRequest) (records.Page[*Tenant], error) {
	return records.Read(ctx, d.feed.Store(), func(r records.Reader) (records.Page[*Tenant], error) {
		words := vocabulary{}
		return records.List(r, records.Span{Prefix: tenantPrefix}, request, func(key string, value []byte) (*Tenant, error) {
			stored, err := decodeRecord(key, value)
			if err != nil {
				return nil, err
			}
			return stored.live(words), nil
		})
	})
}

// How well a tenant matches a query, best first. These begin a search's cursor.
const (
	matchWhole  = '0'
	matchStart  = '1'
	matchWithin = '2'
)

type match struct {
	rank byte
	id   string
}

func (m match) compare(other match) int {
	if m.rank != other.rank {
		return cmp.Compare(m.rank, other.rank)
	}
	return cmp.Compare(m.id, other.id)
}

// Search returns the tenants whose id or name holds every word of the query, whatever the letter
// case, accents, digits or Arabic spelling. Whole matches come first, then those that begin with
// the query, then the rest, each in the order of their ids. An empty query matches all.
func (d *Directory) Search(query string, request records.PageRequest) records.Page[*Tenant] {
	return d.search("", query, request)
}

// Find is List, narrowed to a kind and to what Search finds for a query. Either may be empty.
func (d *Directory) Find(ctx context.Context, kind Kind, query string, request records.PageRequest) (records.Page[*Tenant], error) {
	if kind == "" && query == "" {
		return d.List(ctx, request)
	}
	return d.search(kind, query, request), nil
}

func (d *Directory) search(kind Kind, query string, request records.PageRequest) records.Page[*Tenant] {
	var after match
	if request.Cursor != "" {
		after = match{request.Cursor[0], request.Cursor[1:]}
	}
	m := newMatcher(query)
	// best holds the first matches in order, and one more if there is a next page.
	var best []match
	for t := range d.Glance() {
		if t.pairs&m.pairs != m.pairs || kind != "" && t.Kind() != kind {
			continue
		}
		rank, ok := m.rank(t)
		found := match{rank, t.ID}
		if !ok || found.compare(after) <= 0 || len(best) > request.Size() && found.compare(best[request.Size()]) > 0 {
			continue
		}
		if at, listed := slices.BinarySearchFunc(best, found, match.compare); !listed {
			best = slices.Insert(best[:min(len(best), request.Size())], at, found)
		}
	}
	var page records.Page[*Tenant]
	if len(best) > request.Size() {
		best = best[:request.Size()]
		page.Next = string(best[len(best)-1].rank) + best[len(best)-1].id
	}
	for _, found := range best {
		if t := d.Tenant(found.id); t != nil {
			page.Items = append(page.Items, t)
		}
	}
	return page
}

// matcher folds names as it goes: keeping them folded would add a sixth to the directory's memory.
type matcher struct {
	words [][]byte
	// whole is the words run together, as ids and names are, so that عبدالله finds عبد الله.
	whole    []byte
	pairs    pairSet
	id, name []byte
}

func newMatcher(query string) *matcher {
	m := &matcher{}
	for word := range strings.FieldsSeq(query[:min(len(query), maxQueryBytes)]) {
		folded := fold(nil, word)
		m.words, m.whole = append(m.words, folded), append(m.whole, folded...)
		m.pairs |= pairsOf(folded)
	}
	return m
}

func (m *matcher) rank(t *Tenant) (byte, bool) {
	if len(m.whole) == 0 {
		return matchWithin, true
	}
	m.id, m.name = fold(m.id[:0], t.ID), fold(m.name[:0], t.Name)
	switch {
	case bytes.Equal(m.id, m.whole) || bytes.Equal(m.name, m.whole):
		return matchWhole, true
	case bytes.HasPrefix(m.id, m.whole) || bytes.HasPrefix(m.name, m.whole):
		return matchStart, true
	}
	for _, word := range m.words {
		if !bytes.Contains(m.id, word) && !bytes.Contains(m.name, word) {
			return 0, false
		}
	}
	return matchWithin, true
}
