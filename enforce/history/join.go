package history

import "slices"

// mostJoined bounds how many episodes a page reads for each of its rows.
const mostJoined = 16

// pageRows gathers a page. A flood that is spread over replicas opens an episode on each, and
// those become one row.
type pageRows struct {
	joins bool
	limit int
	items []Rejection
	// seats has, for each item, the seats of its episodes.
	seats  [][]uint64
	places map[flood][]int
}

type flood struct {
	Cause
	route string
	hour  int64
}

// add reports false, having added nothing, if the rejection needs a row and the page is full.
func (p *pageRows) add(r Rejection) bool {
	key := flood{r.Cause, r.Route, r.ID.Hour().Unix()}
	for _, place := range p.places[key] {
		row := &p.items[place]
		if !slices.Contains(p.seats[place], r.ID.seat()) && sameLimit(row.limit(), r.limit()) &&
			row.First.Sub(r.Last) <= quietGap && r.First.Sub(row.Last) <= quietGap {
			*row = Rejection{Episode: joined(row.Episode, r.Episode), Matched: row.Matched + r.Matched, Exact: row.Exact && r.Exact}
			p.seats[place] = append(p.seats[place], r.ID.seat())
			return true
		}
	}
	if len(p.items) == p.limit {
		return false
	}
	if p.joins {
		if p.places == nil {
			p.places = map[flood][]int{}
		}
		p.places[key], p.seats = append(p.places[key], len(p.items)), append(p.seats, []uint64{r.ID.seat()})
	}
	p.items = append(p.items, r)
	return true
}

// joined sums two episodes of one hour, under the id and the checks of the one that opened first.
func joined(second, first *Episode) *Episode {
	sum := *first
	sum.Count += second.Count
	sum.First, sum.Last = earlier(first.First, second.First), later(first.Last, second.Last)
	for minute, count := range second.PerMinute {
		sum.PerMinute[minute] += count
	}
	sum.Keys, sum.Users, sum.Addresses = sum.Keys.plus(second.Keys), sum.Users.plus(second.Users), sum.Addresses.plus(second.Addresses)
	return &sum
}

func (t Top) plus(other Top) Top {
	sum := Top{Tallies: slices.Clone(t.Tallies), Dropped: t.Dropped | other.Dropped}
	for _, tally := range other.Tallies {
		if i := slices.IndexFunc(sum.Tallies, func(listed Tally) bool { return listed.Name == tally.Name }); i >= 0 {
			sum.Tallies[i].Count += tally.Count
			sum.Tallies[i].Minutes |= tally.Minutes
		} else {
			sum.Tallies = append(sum.Tallies, tally)
		}
	}
	slices.SortFunc(sum.Tallies, byCount)
	for len(sum.Tallies) > TopSize {
		last := len(sum.Tallies) - 1
		sum.Tallies, sum.Dropped = sum.Tallies[:last], sum.Dropped|sum.Tallies[last].Minutes
	}
	return sum
}
