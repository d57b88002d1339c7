package change

import (
	"cmp"
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// flow is the requests that are in one class before a change, and in the same or another after it.
type flow struct {
	from, to *policyrecord.Class
	// lighter is set if some of them come to weigh less.
	lighter bool
}

func (f flow) moves() bool { return f.from.Name != f.to.Name }

// placement is where a route puts a request.
type placement struct {
	class  string
	weight int64
}

// flowsBetween follows requests rather than names, so that a class is judged against the one that
// its requests were in, whatever either is called.
func flowsBetween(before, after *policyrecord.Policy) (flows []flow) {
	lighter := map[[2]string]bool{}
	for name := range before.Classes {
		if after.Classes[name] != nil {
			lighter[[2]string{name, name}] = false
		}
	}
	if before != after {
		for wasEntry, isEntry := range routesOf(before).Shifts(routesOf(after), func(a, b placement) bool { return a == b }) {
			was, is := placed(wasEntry), placed(isEntry)
			pair := [2]string{was.class, is.class}
			lighter[pair] = lighter[pair] || is.weight < was.weight
		}
	}
	for pair, is := range lighter {
		flows = append(flows, flow{before.Classes[pair[0]], after.Classes[pair[1]], is})
	}
	slices.SortFunc(flows, func(a, b flow) int {
		return cmp.Or(cmp.Compare(a.from.Name, b.from.Name), cmp.Compare(a.to.Name, b.to.Name))
	})
	return flows
}

func placed(entry *route.Entry[placement]) placement {
	if entry == nil {
		return placement{policyrecord.DefaultClass, 1}
	}
	return entry.Value
}

func routesOf(policy *policyrecord.Policy) *route.Table[placement] {
	table := new(route.Table[placement])
	for name, class := range policy.Classes {
		for _, stated := range class.Routes {
			pattern, _ := route.Parse(stated.Match) // A built policy's routes parse, and do not clash.
			table.Add(pattern, route.Where{Host: stated.Host, Credential: string(stated.Credential)}, placement{name, stated.Weight})
		}
	}
	return table
}
