package usage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// maxSortBytes and maxSortValues bound how much of the journal one transaction replaces.
	maxSortBytes  = 16 << 20
	maxSortValues = 8192
	// entriesPerFold bounds the rows that one transaction rewrites, for which paid operations wait.
	// A journal of manyEntries takes more at a time, or its commits would cost more than its rows.
	entriesPerFold     = 256
	manyEntriesPerFold = 1024
	manyEntries        = 50_000
	// mergeWithin is a span that no period's end falls inside: every zone is a multiple of it from UTC.
	mergeWithin = 15 * time.Minute
)

// sort replaces the journal, or as much as it may if that is not whole, with values that hold its
// entries merged and in the order of their rows. It returns their keys.
func (b *Books) sort(ctx context.Context) (sorted []string, whole bool, err error) {
	var old []string
	var values [][]byte
	size := 0
	err = b.options.Store.View(ctx, func(r records.Reader) error {
		return r.Scan(records.Span{Prefix: journalPrefix}, func(key string, value []byte) (bool, error) {
			if old, size = append(old, key), size+len(value); !strings.HasPrefix(old[0], sortedPrefix) {
				values = append(values, bytes.Clone(value))
			}
			return size < maxSortBytes && len(old) < maxSortValues, nil
		})
	})
	whole = size < maxSortBytes && len(old) < maxSortValues
	if err != nil || values == nil {
		return old, whole, err
	}
	if values, err = b.merge(old, values); err != nil {
		return nil, whole, err
	}
	for range values {
		sorted = append(sorted, b.newKey(sortedPrefix))
	}
	return sorted, whole, b.options.Store.Update(ctx, []string{closingKey}, func(tx records.Tx) error {
		err := records.Prefetch(tx, old)
		for i := 0; err == nil && i < len(old); i++ {
			_, err = take(tx, old[i])
		}
		for i := 0; err == nil && i < len(values); i++ {
			err = tx.Put(sorted[i], values[i])
		}
		return err
	})
}

// spot is where an entry lies among some values. Sorting these moves a tenth of what entries take.
type spot struct {
	// lead is the beginning of the tenant's id, after what all ids share. It settles most comparisons
	// without a read of the values, which are too large for the processor's caches.
	lead              uint64
	value             uint32
	tenant, tenantEnd uint32
}

// sortSpots orders spots by tenant, and those of one tenant as they were appended.
func sortSpots(spots []spot, tenantOf func(spot) []byte) {
	var shared []byte
	for i, s := range spots {
		if i == 0 {
			shared = tenantOf(s)
		}
		for !bytes.HasPrefix(tenantOf(s), shared) {
			shared = shared[:len(shared)-1]
		}
	}
	for i, s := range spots {
		var lead [8]byte
		copy(lead[:], tenantOf(s)[len(shared):])
		spots[i].lead = binary.BigEndian.Uint64(lead[:])
	}
	slices.SortFunc(spots, func(a, b spot) int {
		if a.lead != b.lead {
			return cmp.Compare(a.lead, b.lead)
		}
		return cmp.Or(bytes.Compare(tenantOf(a), tenantOf(b)), cmp.Compare(a.value, b.value), cmp.Compare(a.tenant, b.tenant))
	})
}

// merge decodes one tenant's entries at a time, in the order of the tenants.
func (b *Books) merge(keys []string, values [][]byte) (merged [][]byte, err error) {
	readers := make([]entryReader, len(values))
	size := 0
	for _, value := range values {
		size += len(value)
	}
	spots := make([]spot, 0, size/leastEntryBytes)
	for i, value := range values {
		err := decode(keys[i], value, func(d *decoder) {
			for readers[i] = newEntryReader(d); d.More(); d.bytes() {
				tenant := d.bytes()
				end := len(value) - len(d.Rest)
				spots = append(spots, spot{value: uint32(i), tenant: uint32(end - len(tenant)), tenantEnd: uint32(end)})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	tenantOf := func(s spot) []byte { return values[s.value][s.tenant:s.tenantEnd] }
	sortSpots(spots, tenantOf)
	var m merger
	var e entry
	perFold, kept := entriesPerFold, 0
	if len(spots) >= manyEntries {
		perFold = manyEntriesPerFold
	}
	for i, s := range spots {
		d := newDecoder(values[s.value][s.tenantEnd:])
		if readers[s.value].read(&d, tenantOf(s), d.bytes(), &e); d.Err != nil {
			return nil, records.Unreadable(keys[s.value], d.Err)
		}
		last := i == len(spots)-1
		if m.add(&e); !last && string(tenantOf(spots[i+1])) == e.tenant {
			continue
		}
		for m.endTenant(); len(m.entries) >= perFold || last && len(m.entries) > 0; {
			some := min(perFold, len(m.entries))
			merged, kept = append(merged, encodeEntries(m.entries[:some])), kept+some
			m.drop(some)
		}
	}
	b.sortsInVain = len(spots) >= manyEntries && 4*kept > 3*len(spots)
	return merged, nil
}

// merger adds up the entries that are sure to end in the same line of the same day.
type merger struct {
	// entries ends with those of the present tenant, from first on. places has all of those that can
	// take more, once the tenant has a second entry: most have only one.
	entries []entry
	first   int
	places  map[mergeKey]int
}

type mergeKey struct {
	subject
	slot int64
}

func (e *entry) mergeKey() (key mergeKey, merges bool) {
	return mergeKey{e.subject, e.at / mergeWithin.Microseconds()}, e.operation == "" && !e.slow()
}

func (m *merger) add(e *entry) {
	if len(m.entries) == m.first {
		m.entries = append(m.entries, *e)
		return
	}
	if m.places == nil {
		m.places = map[mergeKey]int{}
	}
	if len(m.places) == 0 {
		if key, merges := m.entries[m.first].mergeKey(); merges {
			m.places[key] = m.first
		}
	}
	key, merges := e.mergeKey()
	if place, found := m.places[key]; found && merges {
		sum := &m.entries[place]
		sum.at, sum.booked, sum.units, sum.spent = max(sum.at, e.at), max(sum.booked, e.booked), sum.units+e.units, plus(sum.spent, e.spent)
		return
	}
	if merges {
		m.places[key] = len(m.entries)
	}
	m.entries = append(m.entries, *e)
}

func (m *merger) endTenant() {
	const smallMap = 8 // A larger one is slow to clear for each of the tenants that follow.
	sortEntries(m.entries[m.first:])
	if m.first = len(m.entries); len(m.places) > smallMap {
		m.places = nil
	}
	clear(m.places)
}

// drop forgets the first entries, between two tenants. It moves the rest only once they are few.
func (m *merger) drop(some int) {
	if rest := m.entries[some:]; len(rest) < some {
		m.entries = append(m.entries[:0], rest...)
	} else {
		m.entries = rest
	}
	m.first = len(m.entries)
}
