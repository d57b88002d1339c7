package blocks

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/falaj-gateway/falaj/enforce/places"
)

// dictionary numbers the texts that rows repeat: tenants, classes, routes, codes and limits.
// Numbers keep a row to about eight bytes, and let a sum by tenant index an array. Number zero is
// the empty text. A dictionary only grows: when the store deletes names, a new one is read.
type dictionary struct {
	mu sync.RWMutex
	// all and ends are appended to, never changed, so an edition can keep their beginnings. A million
	// texts as strings in a map would take three times the memory, and the collector would scan it.
	all     strings.Builder
	ends    []int
	numbers places.Index
	// until may be earlier than what another process has since stored, but never later.
	until []epochMinute
	// limits caches the *enforce.Limit that a text describes.
	limits sync.Map
}

// texts are run together, each ending where its number says.
type texts struct {
	all  string
	ends []int
}

func (t texts) count() int { return len(t.ends) }

func (t texts) at(number uint32) string {
	if number == 0 {
		return ""
	}
	return t.all[t.ends[number-1]:t.ends[number]]
}

func (d *dictionary) textsLocked(count int) texts { return texts{d.all.String(), d.ends[:count:count]} }

// edition is the names as they stood when the header had one NamesSum.
type edition struct {
	*dictionary
	texts texts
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
	if known != nil {
		var added []name
		var hashes uint64
		scanNames(tx, known.texts.count(), func(n name) bool {
			added, hashes = append(added, n), hashes+n.hash()
			return true
		})
		if known.sum+hashes == sum {
			if next := known.with(slices.Values(added), sum); next != nil {
				return next
			}
		}
	}
	empty := edition{dictionary: &dictionary{ends: []int{0}, until: []epochMinute{0}}, texts: texts{ends: []int{0}}}
	return empty.with(func(yield func(name) bool) { scanNames(tx, 1, yield) }, sum)
}

// with returns the edition that also has some stored names, given in order. It returns nil if the
// dictionary has one of their numbers for another text, as when a database has lost its last commits.
func (e *edition) with(names iter.Seq[name], sum uint64) *edition {
	e.mu.Lock()
	defer e.mu.Unlock()
	end := e.texts.count()
	for n := range names {
		if int(n.number) >= len(e.ends) {
			for len(e.ends) <= int(n.number) { // Those before it have been deleted.
				e.ends, e.until = append(e.ends, e.all.Len()), append(e.until, 0)
			}
			e.all.WriteString(n.text)
			e.ends[n.number] = e.all.Len()
			e.numbers.Add(xxhash.Sum64String(n.text), n.number)
		} else if e.textsLocked(len(e.ends)).at(n.number) != n.text {
			return nil
		}
		e.until[n.number], end = max(e.until[n.number], n.until), max(end, int(n.number)+1)
	}
	return &edition{dictionary: e.dictionary, texts: e.textsLocked(end), sum: sum}
}

func (e *edition) find(text string) (n name, known bool) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	number, known := e.numbers.Find(xxhash.Sum64String(text), func(number uint32) bool {
		return int(number) < e.texts.count() && e.texts.at(number) == text
	})
	if !known && text != "" {
		return name{}, false
	}
	return name{number, e.until[number], text}, true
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
			n = name{number: uint32(t.texts.count() + u.added), text: text}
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
