package history

import (
	"net/netip"
	"slices"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce"
)

// Subject says whose requests are meant. Every field that is set must match; none set means
// everyone's. Give Tenant with User or Key where it is known: the answer is then sharper.
type Subject struct {
	Tenant string
	// Unverified selects the callers with no tenant.
	Unverified bool
	User, Key  string
	Address    netip.Addr
}

func (s Subject) oneTenant() bool { return s.Tenant != "" || s.Unverified }

// roles names an episode's three lists, in the order of Subject.names and Episode.tops.
var roles = [...]string{"key", "user", "address"}

func (s Subject) names() [len(roles)]string {
	names := [...]string{clip(s.Key), clip(s.User), ""}
	if s.Address.IsValid() {
		names[2] = plainAddress(s.Address).String()
	}
	return names
}

func (e *Episode) tops() [len(roles)]Top { return [...]Top{e.Keys, e.Users, e.Addresses} }

func plainAddress(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }

// Filter selects episodes. An empty field matches everything.
type Filter struct {
	Subject
	Class string
	Code  enforce.Reason
	Kind  Kind
	Range
	// Wanted is how many matches will be read if there are so many. It changes no result, and lets a
	// store fetch them together.
	Wanted int

	// trace selects the late episodes of one tenant, class and route.
	trace uint64
	// crowded selects the episodes in which the list of any of these roles dropped a name.
	crowded []string
}

// Matches reports whether the episode has requests that the filter selects.
func (f *Filter) Matches(e *Episode) bool {
	switch {
	case f.oneTenant() && f.Tenant != e.Tenant,
		f.Class != "" && f.Class != e.Class,
		f.Code != "" && f.Code != e.Code,
		f.Kind != "" && f.Kind != e.Kind,
		f.trace != 0 && f.trace != e.trace():
		return false
	}
	return f.minutesIn(e) != 0
}

// minutesIn returns the minutes of the range in which all whom the filter names were refused.
func (f *Filter) minutesIn(e *Episode) Minutes {
	minutes := f.MinutesOf(e.ID.Hour()) & e.Minutes()
	names := f.names()
	var dropped Minutes
	for role, top := range e.tops() {
		if names[role] != "" {
			minutes &= top.find(names[role]).Minutes
		}
		if slices.Contains(f.crowded, roles[role]) {
			dropped |= top.Dropped
		}
	}
	if f.crowded != nil {
		return minutes & dropped
	}
	return minutes
}

// Term is a fact about an episode by which a store can index it. Stores keep terms, so their
// spelling never changes.
type Term struct {
	Field, Value string
}

// Terms returns facts that hold for every episode that the filter matches.
func (f *Filter) Terms() []Term {
	var terms []Term
	add := func(field, value string) {
		if value != "" {
			terms = append(terms, Term{field, value})
		}
	}
	if f.oneTenant() {
		terms = append(terms, Term{"tenant", f.Tenant})
	}
	add("class", f.Class)
	add("code", string(f.Code))
	add("kind", string(f.Kind))
	if len(f.crowded) == 1 {
		add("crowded", f.crowded[0])
	} else if f.crowded != nil {
		add("crowded", "any")
	}
	for role, name := range f.names() {
		add(roles[role], name)
	}
	if f.trace != 0 {
		terms = append(terms, traceTerm(f.trace))
	}
	return terms
}

// Terms returns every fact by which a filter can ask for the episode.
func (e *Episode) Terms() []Term {
	terms := append(make([]Term, 0, 12),
		Term{"tenant", e.Tenant}, Term{"class", e.Class}, Term{"code", string(e.Code)}, Term{"kind", string(e.Kind)})
	for role, top := range e.tops() {
		for _, tally := range top.Tallies {
			terms = append(terms, Term{roles[role], tally.Name})
		}
		if top.Dropped != 0 {
			terms = append(terms, Term{"crowded", roles[role]}, Term{"crowded", "any"})
		}
	}
	if e.Kind == Late {
		terms = append(terms, traceTerm(e.trace()))
	}
	return terms
}

func traceTerm(trace uint64) Term { return Term{"trace", strconv.FormatUint(trace, 16)} }
