// Package change compares and merges policies as written.
//
// Invariants:
//   - No function changes its arguments, and results are in the order of the policy file.
//   - A change that may let more through is marked as loosening; in doubt, it is marked.
//   - Requests are followed from class to class, so no renaming or rerouting hides a raise.
//   - A merge touches only what was edited, and reports every other edit that it overwrites.
package change

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Kind says what happened to a setting.
type Kind string

// The kinds.
const (
	Added   Kind = "added"
	Changed Kind = "changed"
	Removed Kind = "removed"
)

// Change is a difference in one setting. A class or plan that comes or goes has a change of its
// own, with no values, before those of its settings.
type Change struct {
	Path string             `json:"path"`
	Kind Kind               `json:"kind"`
	Old  policyrecord.Value `json:"old,omitzero"`
	New  policyrecord.Value `json:"new,omitzero"`
	// Loosens is set if the change may let more through.
	Loosens bool `json:"loosens,omitempty"`
}

// Diff lists what differs between two policies, whose values are canonical.
func Diff(before, after policyrecord.Settings) []Change {
	before, after = before.Clone(), after.Clone()
	plans := after.PlanNames()
	var changes []Change
	for _, path := range differing(before, after) {
		c := Change{Path: path, Kind: Changed, Old: before[path], New: after[path]}
		c.Loosens = loosens(path, before, after) || slices.ContainsFunc(plans, func(plan string) bool {
			heir := inheritor(path, plan)
			return heir != "" && !has(after, heir) && loosens(heir, before, after)
		})
		if !has(before, path) {
			c.Kind = Added
		} else if !has(after, path) {
			c.Kind = Removed
		}
		changes = append(changes, c)
	}
	return changes
}

// inheritor is the path at which a plan takes on one of a class's limit settings; empty if none
// does. A class's burst, say, may matter only beside a plan's rate.
func inheritor(path, plan string) string {
	class, _ := policyrecord.EntryOf(path)
	if rest, ok := strings.CutPrefix(path, class+".limits."); ok {
		if heir, exists := policyrecord.FieldAt(class + ".plans." + plan + "." + rest); exists {
			return heir.Path
		}
	}
	return ""
}

func has(s policyrecord.Settings, path string) bool {
	_, ok := s[path]
	return ok
}

func same(a, b policyrecord.Settings, path string) bool {
	return has(a, path) == has(b, path) && a[path].Equal(b[path])
}

func differing(a, b policyrecord.Settings) []string {
	both := policyrecord.Settings{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	maps.DeleteFunc(both, func(path string, _ policyrecord.Value) bool { return same(a, b, path) })
	return both.Paths()
}

// loosens compares the values in force, so that stating a default or an inherited value is not
// taken for a change of limit.
func loosens(path string, before, after policyrecord.Settings) bool {
	field, _ := policyrecord.FieldAt(path)
	was, is := before.InForce(path), after.InForce(path)
	if on := after.IsOn(field.Section()); field.Feature && on != before.IsOn(field.Section()) {
		// A source of identity lets more callers in. Every other feature holds requests back.
		return on == strings.HasPrefix(path, "identity.")
	}
	if field.Type == policyrecord.TypeRoutes {
		was.List, is.List = withoutNotes(was.List), withoutNotes(is.List)
	}
	if field.Type == policyrecord.TypeCurrency {
		return revalues(before)
	}
	switch field.Loosens {
	case policyrecord.Lower:
		return lowerAmount(was.Text, is.Text)
	case policyrecord.LowerPrices:
		return lowerPrices(was.List, is.List)
	case policyrecord.MoreStatuses:
		return moreStatuses(was.List, is.List)
	case policyrecord.Higher:
		return higher(field, before, after)
	case policyrecord.LaterChoice:
		return slices.Index(field.Allowed, is.Text) > slices.Index(field.Allowed, was.Text)
	case policyrecord.MoreItems:
		return hasMore(is.List, was.List)
	case policyrecord.AnyChange:
		return was.Text != is.Text && limited(field, before) || hasMore(is.List, was.List) || hasMore(was.List, is.List)
	default:
		return field.Loosens != policyrecord.Never
	}
}

func withoutNotes(routes []string) []string {
	bare := make([]string, len(routes))
	for i, item := range routes {
		route, _ := policyrecord.ParseRoute(item)
		route.Note = ""
		bare[i] = route.String()
	}
	return bare
}

func hasMore(list, than []string) bool {
	known := setOf(than)
	return slices.ContainsFunc(list, func(item string) bool { return !known[item] })
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// sibling is the path of another field of the same section.
func sibling(field policyrecord.Field, name string) string {
	return strings.TrimSuffix(field.Path, field.Name()) + name
}

// limited reports whether the field's limit had a rate that a change could loosen.
func limited(field policyrecord.Field, s policyrecord.Settings) bool {
	return field.Scope == "" || !s.InForce(sibling(field, "rate")).IsZero()
}

func higher(field policyrecord.Field, before, after policyrecord.Settings) bool {
	was, is := before.InForce(field.Path).Text, after.InForce(field.Path).Text
	switch {
	case was == is, after[sibling(field, "action")].Text == string(policyrecord.Reject):
		return false
	case was == "" && field.Type == policyrecord.TypeRate && field.Scope == "":
		// An unstated ceiling is the default one, for any tenant without a rate.
		was = policyrecord.DefaultCeiling().String()
	case was == "" || is == "":
		return is == ""
	}
	switch field.Type {
	case policyrecord.TypeRate:
		return fasterOrLarger(field, was, is, before, after)
	case policyrecord.TypeDuration:
		old, _ := policyrecord.ParseDuration(was)
		now, _ := policyrecord.ParseDuration(is)
		return now > old && limited(field, before)
	case policyrecord.TypeNumber, policyrecord.TypeMultiplier, policyrecord.TypeShare:
		return policyrecord.NumberIn(is) > policyrecord.NumberIn(was)
	case policyrecord.TypeBudget:
		return largerBudget(was, is)
	case policyrecord.TypeQuota:
		return largerQuota(was, is)
	case policyrecord.TypeSize:
		old, _ := policyrecord.ParseSize(was)
		now, _ := policyrecord.ParseSize(is)
		return now > old
	default:
		return count(is) > count(was)
	}
}

// fasterOrLarger also catches 600/min becoming 36000/h, which sustains the same but lets sixty
// times as much through at once, unless a burst holds it back.
func fasterOrLarger(field policyrecord.Field, was, is string, before, after policyrecord.Settings) bool {
	old, _ := policyrecord.ParseRate(was)
	now, _ := policyrecord.ParseRate(is)
	if field.Scope == "" || policyrecord.Algorithm(after.InForce(sibling(field, "algorithm")).Text).IsWindow() {
		return now.Faster(old) || now.Units > old.Units
	}
	burst := sibling(field, "burst")
	return now.Faster(old) || now.Units > old.Units && count(after.InForce(burst).Text) > count(before.InForce(burst).Text)
}

func count(canonical string) int64 {
	n, _ := strconv.ParseInt(canonical, 10, 64)
	return n
}
