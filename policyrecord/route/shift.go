package route

import (
	"cmp"
	"iter"
	"strings"
)

// Shifts yields the route that some request has in t, beside the one that it has in next, wherever
// the two tables differ. A nil entry means "no route". Pairs may repeat, and some may be unchanged.
// same says whether the values of two routes of one shape count as no difference.
func (t *Table[T]) Shifts(next *Table[T], same func(a, b T) bool) iter.Seq2[*Entry[T], *Entry[T]] {
	return func(yield func(was, is *Entry[T]) bool) {
		all := next.root.appendEntries(t.root.appendEntries(nil))
		depth := 0
		for _, entry := range all {
			depth = max(depth, len(entry.Pattern.segments))
		}
		// A request that changes route matches a route that differs, and perhaps one other. The
		// least particular request that matches both matches no route that it does not.
		for _, changed := range differing(all, same) {
			for _, other := range all {
				for q, keys := range sharedRequests(changed, other, depth) {
					if !yield(t.root.find(q, keys), next.root.find(q, keys)) {
						return
					}
				}
			}
		}
	}
}

func (n *node[T]) appendEntries(entries []*Entry[T]) []*Entry[T] {
	if n == nil {
		return entries
	}
	for _, child := range n.literals {
		entries = child.appendEntries(entries)
	}
	return n.named.appendEntries(append(append(entries, n.ending...), n.open...))
}

// differing drops the routes that both tables have alike.
func differing[T any](all []*Entry[T], same func(a, b T) bool) (changed []*Entry[T]) {
	type selector struct {
		shape string
		needs Where
	}
	twins := map[selector][]*Entry[T]{}
	for _, entry := range all {
		key := selector{entry.Pattern.Shape(), entry.needs}
		twins[key] = append(twins[key], entry)
	}
	for _, pair := range twins {
		if len(pair) == 1 || !same(pair[0].Value, pair[1].Value) {
			changed = append(changed, pair[0])
		}
	}
	return changed
}

// unstated stands for a segment, method or host label that no route can state.
const unstated = "%"

// sharedRequests yields the least particular requests that match both routes: none or one, or one
// of each length up to just past depth if both take the rest of a path.
func sharedRequests[T any](a, b *Entry[T], depth int) iter.Seq2[query, []byte] {
	return func(yield func(query, []byte) bool) {
		method, sameMethod := sharedMethod(a.Pattern.method, b.Pattern.method)
		if !sameMethod {
			return
		}
		keys, open, samePath := sharedPath(a.Pattern.matched(), b.Pattern.matched())
		if !samePath {
			return
		}
		where := Where{Host: a.needs.Host, Credential: cmp.Or(a.needs.Credential, b.needs.Credential)}
		if where.Host == "" || strings.HasPrefix(where.Host, "*.") {
			where.Host = strings.Replace(cmp.Or(b.needs.Host, where.Host), "*", unstated, 1)
		}
		for yield(query{method, &where}, []byte(strings.Join(keys, "/"))) && open && len(keys) <= depth {
			keys = append(keys, unstated)
		}
	}
}

func sharedMethod(a, b string) (method string, shared bool) {
	if a == "HEAD" && b == "GET" || a == "GET" && b == "HEAD" {
		return "HEAD", true
	}
	return cmp.Or(a, b, unstated), a == b || a == "" || b == ""
}

func sharedPath(a, b []segment) (keys []string, open, shared bool) {
	isOpen := func(segments []segment) bool { return len(segments) > 0 && segments[0].kind == rest }
	next := func(segments []segment) (key string, remainder []segment) {
		if isOpen(segments) {
			return "", segments
		}
		return segments[0].key, segments[1:]
	}
	for len(a) > 0 && len(b) > 0 && (!isOpen(a) || !isOpen(b)) {
		var mine, theirs string
		mine, a = next(a)
		theirs, b = next(b)
		if len(theirs) > len(mine) {
			mine, theirs = theirs, mine
		}
		// A last segment also matches with a suffix, as "items.json" does "items".
		if suffix, alike := strings.CutPrefix(mine, theirs); theirs != "" && (!alike || suffix != "" && suffix[0] != '.') {
			return nil, false, false
		}
		keys = append(keys, cmp.Or(mine, unstated))
	}
	return keys, isOpen(a) && isOpen(b), (len(a) == 0 || isOpen(a)) && (len(b) == 0 || isOpen(b))
}
