package history

import (
	"cmp"
	"context"
	"errors"
	"strconv"
)

// The sizes of a page of rejections.
const (
	DefaultPageSize = 50
	MaxPageSize     = 1000
)

// ErrBadCursor means that a cursor is not the Next of a page.
var ErrBadCursor = errors.New("the cursor is not one that a page gave: start again without it")

// Rejection is an episode as a filter sees it.
type Rejection struct {
	*Episode
	// Matched is how many of the episode's requests the filter selects. Unless Exact, it is a lower
	// bound, which can happen only with a user, key or address.
	Matched int64
	Exact   bool
}

// Page is a part of a list of rejections.
type Page struct {
	Items []Rejection
	// Next is the cursor of the following page; empty on the last.
	Next string
	// Incomplete says that the filter names a user, key or address, and that some episode in the
	// range refused more of those than it lists.
	Incomplete bool
	// Gaps are the times in the range of which some is missing.
	Gaps []Event
}

// Rejections lists episodes, the latest to open first. A limit of zero means DefaultPageSize.
// Where several replicas' episodes of one flood fall on one page, they are listed as one.
func (r *Recorder) Rejections(ctx context.Context, filter Filter, cursor string, limit int) (Page, error) {
	before := anyEpisode
	if cursor != "" {
		id, err := strconv.ParseUint(cursor, 36, 64)
		if err != nil {
			return Page{}, ErrBadCursor
		}
		before = EpisodeID(id)
	}
	limit = min(cmp.Or(max(limit, 0), DefaultPageSize), MaxPageSize)
	return query(ctx, r, drainCounts, func(v *view) (page Page, err error) {
		filter.Range = v.resolve(filter.Range)
		most := limit
		if r.shared() {
			most *= min(max(len(v.stored.Running), 1), mostJoined)
		}
		episodes, err := v.episodes(&filter, before, most+1)
		if err != nil {
			return Page{}, err
		}
		rows := pageRows{joins: r.shared(), limit: limit}
		for i, e := range episodes {
			if i == most || !rows.add(filter.see(e)) {
				page.Next = strconv.FormatUint(uint64(episodes[i-1].ID), 36)
				break
			}
		}
		page.Items = rows.items
		if page.Incomplete, err = v.crowded(filter); err != nil {
			return Page{}, err
		}
		page.Gaps, err = v.gaps(filter.Range)
		return page, err
	})
}

// see counts the requests that the filter selects in an episode that it matches.
func (f *Filter) see(e *Episode) Rejection {
	minutes := f.MinutesOf(e.ID.Hour())
	all := e.countIn(minutes)
	seen := Rejection{Episode: e, Matched: all, Exact: true}
	names := f.names()
	for role, top := range e.tops() {
		if names[role] == "" {
			continue
		}
		// Two lists do not say which requests they share: only as many as cannot be apart are sure.
		count, exact := e.countOf(top, top.find(names[role]), minutes)
		seen.Exact = seen.Exact && exact && (count == all || seen.Matched == all)
		seen.Matched = max(seen.Matched+count-all, 0)
	}
	return seen
}

// crowded reports whether a list may have dropped someone whom the filter names.
func (v *view) crowded(filter Filter) (bool, error) {
	for role, name := range filter.names() {
		if name != "" {
			filter.crowded = append(filter.crowded, roles[role])
		}
	}
	if filter.crowded == nil {
		return false, nil
	}
	filter.Subject = Subject{Tenant: filter.Tenant, Unverified: filter.Unverified}
	found, err := v.episodes(&filter, anyEpisode, 1)
	return len(found) > 0, err
}
