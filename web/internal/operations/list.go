package operations

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/inventory"
	"github.com/falaj-gateway/falaj/policyrecord/route"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Operation is a route of the live policy, and what it has served.
type Operation struct {
	policyrecord.Route
	Class             *policyrecord.Class
	Refusal           inventory.Refusal
	Admitted, Refused int64
	// P50 and P95 are zero if nothing was admitted.
	P50, P95 time.Duration
}

// Order is a way to sort operations.
type Order string

// The orders. Any other value means ByPath.
const (
	ByPath    Order = "path"
	ByTraffic Order = "traffic"
	ByRefused Order = "refused"
	ByLatency Order = "latency"
)

// Query asks for a page of the inventory.
type Query struct {
	// Search keeps the operations that have each of its words in their route, class or note.
	Search string
	Order  Order
	records.PageRequest
}

// Listing is a page of the inventory.
type Listing struct {
	records.Page[Operation]
	// Total counts the operations on all the query's pages.
	Total int
	// Since is when the figures begin.
	Since time.Time
}

// List returns a page of the live policy's operations.
func List(ctx context.Context, n *node.Node, query Query) (Listing, error) {
	from, err := strconv.Atoi(cmp.Or(query.Cursor, "0"))
	if err != nil || from < 0 {
		return Listing{}, records.Invalid("inventory_cursor", nil)
	}
	policy := n.Publisher.Live().Policy
	served, err := n.History.RouteTraffic(ctx)
	if err != nil {
		return Listing{}, err
	}
	matches := searcher(query.Search)
	found := slices.DeleteFunc(all(policy, served.Routes), func(o Operation) bool {
		return !matches(o.Selector() + " " + o.Class.Name + " " + o.Note)
	})
	slices.SortStableFunc(found, query.Order.compare)
	listing := Listing{Total: len(found), Since: served.Since}
	if listing.Items = found[min(from, len(found)):]; len(listing.Items) > query.Size() {
		listing.Items, listing.Next = listing.Items[:query.Size()], strconv.Itoa(from+query.Size())
	}
	for i := range listing.Items {
		listing.Items[i].Refusal = inventory.RefusalOf(policy, listing.Items[i].Class)
	}
	return listing, nil
}

// all lets a pattern that is in one class only keep its figures when it moves to another.
func all(policy *policyrecord.Policy, traffic map[history.RouteKey]*history.RouteTraffic) (operations []Operation) {
	uses := map[string]int{}
	for _, name := range policy.ClassNames() {
		for _, stated := range policy.Classes[name].Routes {
			operations = append(operations, Operation{Route: stated, Class: policy.Classes[name]})
			uses[stated.Match]++
		}
	}
	keyOf := func(class, match string) history.RouteKey {
		if uses[match] == 1 {
			class = ""
		}
		return history.RouteKey{Class: class, Route: match}
	}
	sums := map[history.RouteKey]*history.RouteTraffic{}
	for counted, figures := range traffic {
		if key := keyOf(counted.Class, counted.Route); sums[key] == nil {
			sums[key] = figures
		} else {
			sums[key].Add(figures)
		}
	}
	for i := range operations {
		o := &operations[i]
		if sum := sums[keyOf(o.Class.Name, o.Match)]; sum != nil {
			o.Admitted, o.Refused, o.P50, o.P95 = sum.Admitted, sum.Refused, sum.Latency(50), sum.Latency(95)
		}
	}
	return operations
}

func (order Order) compare(a, b Operation) int {
	var first int
	switch order {
	case ByTraffic:
		first = cmp.Compare(b.Admitted+b.Refused, a.Admitted+a.Refused)
	case ByRefused:
		first = cmp.Compare(b.Refused, a.Refused)
	case ByLatency:
		first = cmp.Compare(b.P95, a.P95)
	}
	methodA, pathA, _ := strings.Cut(a.Match, "/")
	methodB, pathB, _ := strings.Cut(b.Match, "/")
	return cmp.Or(first, strings.Compare(pathA, pathB), strings.Compare(methodA, methodB))
}

// Unrouted is a pattern that is being called and has no route.
type Unrouted struct {
	Route string
	Calls int64
}

// ListUnrouted returns what has been called lately and still has no route, the most
// called first. History bounds the list.
func ListUnrouted(ctx context.Context, n *node.Node) (unrouted []Unrouted, err error) {
	called, err := n.History.UnroutedPaths(ctx)
	if err != nil || len(called) == 0 {
		return nil, err
	}
	coverage := inventory.CoverageOf(n.Publisher.Live().Policy)
	for _, path := range called {
		if pattern, err := route.Parse(path.Method + " " + path.Path); err == nil && path.Method != "" && !coverage.Routes(pattern) {
			unrouted = append(unrouted, Unrouted{pattern.String(), path.Count})
		}
	}
	return unrouted, nil
}
