package history

import (
	"cmp"
	"slices"
	"strings"
)

// TopSize bounds each list of keys, users or addresses.
const TopSize = 8

// maxNameBytes bounds a key's or a user's id, of which history keeps the beginning.
const maxNameBytes = 256

// Tally is one key's, user's or address's part in something.
type Tally struct {
	Name string
	// Count is of requests, or for a spender of units. It is never too high, and too low only if
	// the list once dropped this name.
	Count int64
	// Minutes says when; it is set only within an Episode.
	Minutes Minutes
}

// Top lists at most TopSize names, the most frequent first.
type Top struct {
	Tallies []Tally
	// Dropped holds the minutes with requests that the list no longer accounts for.
	Dropped Minutes
}

func (t Top) find(name string) Tally {
	for _, tally := range t.Tallies {
		if tally.Name == name {
			return tally
		}
	}
	return Tally{}
}

// contest finds the most frequent of a stream of names by the space-saving algorithm: a newcomer
// to a full list replaces the lowest rank and inherits it, so that a name with more than
// 1/TopSize of the whole is always listed.
type contest[Name comparable] struct {
	entrants []entrant[Name]
	dropped  Minutes
}

type entrant[Name comparable] struct {
	name        Name
	count, rank int64
	minutes     Minutes
}

// add ignores the zero Name, which stands for a request without one.
func (c *contest[Name]) add(name Name, count int64, minute Minutes) {
	var none Name
	if name == none {
		return
	}
	lowest := 0
	for i := range c.entrants {
		e := &c.entrants[i]
		if e.name == name {
			e.count += count
			e.rank += count
			e.minutes |= minute
			return
		}
		if e.rank < c.entrants[lowest].rank {
			lowest = i
		}
	}
	newcomer := entrant[Name]{name: name, count: count, rank: count, minutes: minute}
	if len(c.entrants) < TopSize {
		c.entrants = append(c.entrants, newcomer)
		return
	}
	c.dropped |= c.entrants[lowest].minutes
	newcomer.rank += c.entrants[lowest].rank
	c.entrants[lowest] = newcomer
}

func (c *contest[Name]) top(text func(Name) string) Top {
	top := Top{Dropped: c.dropped}
	for _, e := range c.entrants {
		top.Tallies = append(top.Tallies, Tally{Name: text(e.name), Count: e.count, Minutes: e.minutes})
	}
	slices.SortFunc(top.Tallies, byCount)
	return top
}

func byCount(a, b Tally) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Name, b.Name))
}

// leaders returns the TopSize names with the highest counts, highest first.
func leaders(counts map[string]int64) []Tally {
	var tallies []Tally
	for name, count := range counts {
		tallies = append(tallies, Tally{Name: name, Count: count})
	}
	slices.SortFunc(tallies, byCount)
	return tallies[:min(len(tallies), TopSize)]
}

func clip(name string) string { return name[:min(len(name), maxNameBytes)] }
