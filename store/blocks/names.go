package blocks

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// dictionary numbers the texts that rows repeat: tenants, classes, routes, codes and limits.
// Numbers keep a row to about eight bytes, and let a sum by tenant index an array. Number zero is
// the empty text. A dictionary only grows: when the store deletes names, a new one is read.
type dictionary struct {
	mu sync.RWMutex
	// all is appended to, never changed, so an edition can keep its beginning.
	all     []string
	numbers map[string]uint32
	// until may be earlier than what another process has since stored, but never later.
	until []epochMinute
	// limits caches the *enforce.Limit that a text describes.
	limits sync.Map
}

// edition is the names as they stood when the header had one NamesSum.
type edition struct {
	*dictionary
	texts []string
	sum   uint64
}

type name struct {
	number uint32
	// until is when the name's last row ends, rounded up so that a name is rewritten once a week.
	until epochMinute
	text  string
}

func (n name) hash() uint64 { return xxhash.Sum64String(n.text) * (2*uint64(n.number) + 1) }

func nameKey(number uint32) []byte { return binary.BigEndian.AppendUint32(nil, number) }

func decodeName(value []byte) name {
	return name{binary.BigEndian.Uint32(value), epochMinuteIn(value[4:]), string(value[8:])}
}

func scanNames(tx Tx, from int, visit func(name) (more bool)) {
	tx.Scan(Span{Shelf: namesShelf, From: nameKey(uint32(from))}, func(_, value []byte) bool {
		return visit(decodeName(value))
	})
}

// readNames reads only the names that follow those known, if these add up to the store's sum.
func readNames(tx Tx, known *edition, sum uint64) *edition {
	from := func(first int) (names []name, hashes uint64) {
		scanNames(tx, first, func(n name) bool {
			names, hashes = append(names, n), hashes+n.hash()
			return true
		})
		return names, hashes
	}
	if known != nil {
		if added, hashes := from(len(known.texts)); known.sum+hashes == sum {
			if next := known.with(added, sum); next != nil {
				return next
			}
		}
	}
	names, _ := from(1)
	empty := edition{dictionary: &dictionary{all: []string{""}, numbers: map[string]uint32{"": 0}, until: []epochMinute{0}}, texts: []string{""}}
	return empty.with(names, sum)
}

// with returns the edition that also has some stored names, given in order. It returns nil if the
// dictionary has one of their numbers for another text, as when a database has lost its last commits.
func (e *edition) with(names []name, sum uint64) *edition {
	e.mu.Lock()
	defer e.mu.Unlock()
	end := len(e.texts)
	for _, n := range names {
		if unused := int(n.number) - len(e.all); unused >= 0 {
			e.all = append(append(e.all, make([]string, unused)...), n.text)
			e.until = append(e.until, make([]epochMinute, unused+1)...)
			e.numbers[n.text] = n.number
		} else if e.all[n.number] != n.text {
			return nil
		}
		e.until[n.number], end = max(e.until[n.number], n.until), max(end, int(n.number)+1)
	}
	return &edition{dictionary: e.dictionary, texts: e.all[:end:end], sum: sum}
}

func (e *edition) find(text string) (n name, known bool) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if number, known := e.numbers[text]; known && int(number) < len(e.texts) {
		return name{number, e.until[number], text}, true
	}
	return name{}, false
}

// unsavedNames are those that an update adds or renews. The dictionary gets them after the commit.
type unsavedNames struct {
	names  []name
	places map[string]int
	added  int
}

// use returns the number of a text for a row of the given time.
func (t *transaction) use(text string, at epochMinute) uint32 {
	if text == "" {
		return 0
	}
	n, known := t.find(text)
	if at < n.until {
		return n.number
	}
	u := &t.unsaved
	place, listed := u.places[text]
	if !listed {
		if !known {
			n = name{number: uint32(len(t.texts) + u.added), text: text}
			u.added++
			t.header.NamesSum += n.hash()
		}
		if u.places == nil {
			u.places = map[string]int{}
		}
		place, u.places[text], u.names = len(u.names), len(u.names), append(u.names, n)
	}
	// Newest never goes back, so this never shortens what another process has stored.
	t.header.Newest = max(t.header.Newest, at)
	u.names[place].until = t.header.Newest.floor(weekMinutes) + weekMinutes
	return u.names[place].number
}

func (t *transaction) putNames() {
	slices.SortFunc(t.unsaved.names, func(a, b name) int { return cmp.Compare(a.number, b.number) })
	for _, n := range t.unsaved.names {
		t.Put(namesShelf, nameKey(n.number), slices.Concat(nameKey(n.number), n.until.key(), []byte(n.text)))
	}
}

// pruneNames deletes some of those whose rows all precede the given time, and are deleted.
func (t *transaction) pruneNames(before epochMinute) {
	if before.floor(weekMinutes) <= t.header.NamesSwept {
		return
	}
	var unused []uint32
	scanNames(t, 1, func(n name) bool {
		if n.until <= before {
			unused = append(unused, n.number)
		}
		return len(unused) < pruneStepNames
	})
	for _, number := range unused {
		t.Delete(namesShelf, nameKey(number))
	}
	if len(unused) > 0 {
		t.header.NamesSum = rand.Uint64()
	}
	if len(unused) < pruneStepNames {
		t.header.NamesSwept = before.floor(weekMinutes)
	}
}
