package change

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Merge applies to current only what changed from base to edited. Where current had also changed,
// and differently, the edit wins and the path is listed in conflicts.
//
// Lists merge item by item, except release_on, which is one rule. A class or plan that the edit
// deletes goes whole, with whatever current added to it. One that current deleted and the edit changes
// comes back whole, as the edit has it, and its own path is the conflict. The result is not validated.
func Merge(base, edited, current policyrecord.Settings) (merged policyrecord.Settings, conflicts []string) {
	m := merger{base: base.Clone(), edited: edited.Clone(), current: current.Clone(), merged: current.Clone(), restored: map[string]bool{}}
	edits := differing(m.base, m.edited)
	for _, path := range edits {
		m.restoreFor(path)
	}
	for path, value := range m.edited {
		if m.comesBack(path) {
			m.merged[path] = value
		}
	}
	for _, path := range edits {
		if !slices.ContainsFunc(policyrecord.Needs(path), func(entry string) bool { return m.restored[entry] }) {
			m.apply(path)
		}
	}
	for path := range m.merged {
		if slices.ContainsFunc(policyrecord.Needs(path), m.deleted) {
			delete(m.merged, path)
			m.conflicts = append(m.conflicts, path)
		}
	}
	slices.SortFunc(m.conflicts, policyrecord.ComparePaths)
	return m.merged, slices.Compact(m.conflicts)
}

type merger struct {
	base, edited, current, merged policyrecord.Settings
	restored                      map[string]bool
	conflicts                     []string
}

// deleted reports whether the edit deletes a class or plan.
func (m *merger) deleted(entry string) bool { return has(m.base, entry) && !has(m.edited, entry) }

// restoreFor brings back the classes and plans that an edited setting needs. A lone setting would
// otherwise make a class without its routes, or a plan without its limits.
func (m *merger) restoreFor(path string) {
	if !has(m.edited, path) {
		return
	}
	for _, entry := range policyrecord.Needs(path) {
		if m.restored[entry] || has(m.current, entry) || !has(m.base, entry) || !has(m.edited, entry) {
			continue
		}
		m.restored[entry] = true
		m.conflicts = append(m.conflicts, entry)
	}
}

// comesBack reports whether a setting lies in something restored, and in nothing that stays deleted.
func (m *merger) comesBack(path string) bool {
	back := false
	for _, entry := range policyrecord.Needs(path) {
		if !m.restored[entry] && !has(m.current, entry) && has(m.base, entry) {
			return false
		}
		back = back || m.restored[entry]
	}
	return back
}

func (m *merger) apply(path string) {
	value, stated := m.edited[path]
	conflict := !same(m.base, m.current, path) && !same(m.edited, m.current, path)
	if field, _ := policyrecord.FieldAt(path); conflict && field.Type.IsList() && field.Type != policyrecord.TypeStatuses {
		value.List, conflict = mergeList(field, m.base[path].List, value.List, m.current[path].List)
		stated = len(value.List) > 0
	}
	if conflict {
		m.conflicts = append(m.conflicts, path)
	}
	if stated {
		m.merged[path] = value
	} else {
		delete(m.merged, path)
	}
}

// mergeList keeps current's order and appends what the edit adds. Two routes that match the same
// requests are one item, so two weights for it conflict, as do two prices for one model.
func mergeList(field policyrecord.Field, base, edited, current []string) (merged []string, conflict bool) {
	identity := func(item string) string {
		if field.Type == policyrecord.TypePrices {
			return policyrecord.SplitPriceRow(item).Model
		}
		if field.Type != policyrecord.TypeRoutes {
			return item
		}
		route, _ := policyrecord.ParseRoute(item)
		return route.Shape()
	}
	index := func(items []string) map[string]string {
		byIdentity := map[string]string{}
		for _, item := range items {
			byIdentity[identity(item)] = item
		}
		return byIdentity
	}
	was, mine, theirs := index(base), index(edited), index(current)
	done := map[string]bool{}
	for _, item := range slices.Concat(current, edited) {
		id := identity(item)
		if done[id] {
			continue
		}
		done[id] = true
		kept := theirs[id]
		if mine[id] != was[id] {
			conflict = conflict || kept != was[id] && kept != mine[id]
			kept = mine[id]
		}
		if kept != "" {
			merged = append(merged, kept)
		}
	}
	if field.Type == policyrecord.TypePrices {
		slices.Sort(merged) // A space sorts before anything in a name, so this orders them by model.
	}
	return merged, conflict
}
