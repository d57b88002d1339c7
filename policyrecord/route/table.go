package route

import (
	"bytes"
	"slices"
	"strings"
)

// MaxMatches is the most routes that one request may mean. A buffer of this size passed to
// Match never grows.
const MaxMatches = 4

// Entry is a route in a table.
type Entry[T any] struct {
	Pattern Pattern
	Value   T
	needs   Where
}

// Table finds routes by request. The zero value is empty. Once filled, it is safe for concurrent use.
type Table[T any] struct {
	root node[T]
	// methods has each method that a pattern states, and "" if a pattern states none.
	methods []string
}

type node[T any] struct {
	literals map[string]*node[T]
	named    *node[T]
	// ending has the routes that end here; open has those that go on with {rest...}.
	ending, open byMethod[T]
}

// byMethod has the narrowest needs first.
type byMethod[T any] []*Entry[T]

// query is all of a request but its path.
type query struct {
	method string
	// where is nil to take every route, whatever it needs.
	where *Where
}

// Add puts a route in the table, for the requests that needs describes. If one of the same Shape
// and needs is there already, Add changes nothing and returns that one; otherwise nil.
func (t *Table[T]) Add(pattern Pattern, needs Where, value T) (clash *Entry[T]) {
	n := &t.root
	routes := &n.ending
	for _, s := range pattern.matched() {
		if s.kind == rest {
			routes = &n.open
			break
		}
		n = n.child(s)
		routes = &n.ending
	}
	for _, other := range *routes {
		if other.Pattern.method == pattern.method && other.needs == needs {
			return other
		}
	}
	*routes = append(*routes, &Entry[T]{pattern, value, needs})
	slices.SortStableFunc(*routes, func(a, b *Entry[T]) int { return b.needs.narrowness() - a.needs.narrowness() })
	if !slices.Contains(t.methods, pattern.method) {
		t.methods = append(t.methods, pattern.method)
	}
	return nil
}

func (n *node[T]) child(s segment) *node[T] {
	if s.kind == named {
		if n.named == nil {
			n.named = &node[T]{}
		}
		return n.named
	}
	if n.literals == nil {
		n.literals = map[string]*node[T]{}
	}
	if n.literals[s.key] == nil {
		n.literals[s.key] = &node[T]{}
	}
	return n.literals[s.key]
}

// Match returns the distinct routes that a request may reach, written over into. A nil entry means
// "no route", and comes last; before it, the likeliest reading comes first. An ordinary request
// has exactly one entry.
//
// methods has at least one method, overrides before the real one. escapedPath must be the very
// bytes that the upstream will get, without the query. An error is an *Error, and the caller's fault.
func (t *Table[T]) Match(where Where, methods []string, escapedPath string, into []*Entry[T]) ([]*Entry[T], error) {
	choices, err := examine(escapedPath)
	if err != nil {
		return nil, err
	}
	var buffer [ordinaryPathBytes + 1]byte
	matches, unrouted := into[:0], false
	for r, more := reading(0), true; more; more = r != 0 {
		keys := r.appendKeys(buffer[:0], escapedPath)
		for _, method := range methods {
			entry, alternative := t.find(query{method, &where}, keys)
			unrouted = unrouted || entry == nil
			matches = appendNew(appendNew(matches, entry), alternative)
		}
		r = r.next(choices)
	}
	if unrouted {
		matches = append(matches, nil)
	}
	if len(matches) > MaxMatches {
		return nil, &Error{Code: "ambiguous"}
	}
	return matches, nil
}

func appendNew[T any](matches []*Entry[T], entry *Entry[T]) []*Entry[T] {
	if entry == nil || slices.Contains(matches, entry) {
		return matches
	}
	return append(matches, entry)
}

// MethodMatters reports whether another method could take a POST to this path to a route that the
// POST does not match, and so whether its body is worth searching for an override. It is false for
// a path that Match refuses.
func (t *Table[T]) MethodMatters(escapedPath string) bool {
	choices, err := examine(escapedPath)
	if err != nil {
		return false
	}
	var buffer [ordinaryPathBytes + 1]byte
	for r, more := reading(0), true; more; more = r != 0 {
		keys := r.appendKeys(buffer[:0], escapedPath)
		post, postAlternative := t.find(query{"POST", &Where{}}, keys)
		for _, method := range t.methods {
			entry, alternative := t.find(query{method: method}, keys)
			if entry != nil && entry != post || alternative != nil && alternative != postAlternative {
				return true
			}
		}
		r = r.next(choices)
	}
	return false
}

// find returns the most specific route. For a path under /index.php, the alternative is the route
// on a server that takes "index.php" for the value of a leading {name}.
func (t *Table[T]) find(q query, keys []byte) (entry, alternative *Entry[T]) {
	keys, underScript := bytes.CutPrefix(keys, []byte(frontScript+"/"))
	if underScript {
		alternative = t.root.named.find(q, keys)
	}
	return t.root.find(q, keys), alternative
}

// find tries the branches from the most specific to the least, so the first route found wins.
func (n *node[T]) find(q query, keys []byte) *Entry[T] {
	if n == nil {
		return nil
	}
	if len(keys) == 0 {
		if entry := n.ending.serving(q); entry != nil {
			return entry
		}
		return n.open.serving(q)
	}
	key, remainder := cutSegment(keys)
	if entry := n.literals[string(key)].find(q, remainder); entry != nil {
		return entry
	}
	if len(remainder) == 0 && len(n.literals) > 0 {
		if dot := bytes.LastIndexByte(key, '.'); dot > 0 {
			if entry := n.literals[string(key[:dot])].find(q, nil); entry != nil {
				return entry
			}
		}
	}
	if entry := n.named.find(q, remainder); entry != nil {
		return entry
	}
	return n.open.serving(q)
}

func (routes byMethod[T]) serving(q query) *Entry[T] {
	entry := routes.stating(q.method, q.where)
	if entry == nil && strings.EqualFold(q.method, "HEAD") {
		entry = routes.stating("GET", q.where)
	}
	if entry == nil {
		entry = routes.stating("", q.where)
	}
	return entry
}

func (routes byMethod[T]) stating(method string, where *Where) *Entry[T] {
	for _, entry := range routes {
		if strings.EqualFold(entry.Pattern.method, method) && (where == nil || entry.needs.takes(where)) {
			return entry
		}
	}
	return nil
}
