package inventory

import (
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxSteps bounds the values visited, counting each use of an alias or a reference. Once it is
	// spent every value reads as absent, and the document is refused.
	maxSteps = 20_000_000
	// maxHops bounds a chain of references and of allOf, either of which may be a cycle.
	maxHops = 8
)

// walk is the reading of one document.
type walk struct {
	root  any
	steps int
	// unread holds the references that lead outside the document, or nowhere.
	unread map[string]bool
}

func (w *walk) spend(steps int) bool {
	w.steps += steps
	return w.steps <= maxSteps
}

// value is a place in a document. One that is absent, or of another type than is asked for, reads
// as empty, since real documents are often invalid in parts that do not matter here.
type value struct {
	*walk
	raw any
}

func (v value) get(name string) value {
	members, _ := v.raw.(map[string]any)
	if !v.spend(1) {
		members = nil
	}
	return value{v.walk, members[name]}
}

func (v value) present() bool { return v.raw != nil }

func (v value) has(name string) bool { return v.get(name).present() }

// names lists an object's members in order.
func (v value) names() []string {
	members, _ := v.raw.(map[string]any)
	if !v.spend(8 * len(members)) {
		return nil
	}
	return slices.Sorted(maps.Keys(members))
}

func (v value) items() []value {
	raws, _ := v.raw.([]any)
	if !v.spend(len(raws)) {
		return nil
	}
	items := make([]value, len(raws))
	for i, raw := range raws {
		items[i] = value{v.walk, raw}
	}
	return items
}

func (v value) text() string {
	switch raw := v.raw.(type) {
	case string:
		if v.spend(len(raw) / 4) {
			return raw
		}
	case float64:
		return strconv.FormatFloat(raw, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(raw)
	}
	return ""
}

// count reads a whole number that can be a bound; zero for anything else. Generators write the
// largest 32-bit integer, or more, for a number that has no maximum.
func (v value) count() int64 {
	n, err := strconv.ParseFloat(v.text(), 64)
	if err == nil && n >= 1 && n < math.MaxInt32 {
		return int64(n)
	}
	return 0
}

// target returns what the value's $ref leads to; absent if it has none or it cannot be followed.
func (v value) target() value {
	ref := v.get("$ref").text()
	if ref == "" {
		return value{walk: v.walk}
	}
	at := value{walk: v.walk}
	if pointer, local := strings.CutPrefix(ref, "#/"); local {
		at.raw = v.root
		for name := range strings.SplitSeq(pointer, "/") {
			at = at.child(name)
		}
	}
	if !at.present() {
		v.unread[ref] = true
	}
	return at
}

// child takes one step of a JSON pointer.
func (v value) child(escaped string) value {
	if items, isList := v.raw.([]any); isList {
		if i, err := strconv.Atoi(escaped); err == nil && i >= 0 && i < len(items) {
			return value{v.walk, items[i]}
		}
	}
	if name, err := url.PathUnescape(escaped); err == nil {
		escaped = name
	}
	return v.get(strings.ReplaceAll(strings.ReplaceAll(escaped, "~1", "/"), "~0", "~"))
}

// field returns a member of the value or, failing that, of what it refers to.
func (v value) field(name string) value {
	for range maxHops {
		if member := v.get(name); member.present() || !v.present() {
			return member
		}
		v = v.target()
	}
	return value{walk: v.walk}
}
