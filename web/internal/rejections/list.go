package rejections

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// Row is the part of an episode that lies in a range. Its own fields hide the whole episode's.
type Row struct {
	*history.Episode
	Count int64
	// First and Last are to the minute where the range cuts the episode.
	First, Last time.Time
}

// Page is a part of a list, the latest episode to open first.
type Page struct {
	Rows []Row
	// Next is empty on the last page.
	Next string
	// Gaps are the times in the range of which some is missing.
	Gaps []history.Event
}

// List returns one page of the episodes that a selection matches.
func List(ctx context.Context, recorder *history.Recorder, s history.Selection, request records.PageRequest) (Page, error) {
	filter := history.Filter{
		Subject: history.Subject{Tenant: s.Tenant, Unverified: s.Unverified}, Class: s.Class, Code: s.Code, Kind: s.Kind, Range: s.Range,
	}
	found, err := recorder.Rejections(ctx, filter, request.Cursor, request.Limit)
	if errors.Is(err, history.ErrBadCursor) {
		return Page{}, records.Invalid("rejections_cursor", nil)
	}
	page := Page{Next: found.Next, Gaps: found.Gaps}
	for _, item := range found.Items {
		page.Rows = append(page.Rows, within(s.Range, item))
	}
	return page, err
}

func within(span history.Range, item history.Rejection) Row {
	row := Row{Episode: item.Episode, Count: item.Matched, First: item.First, Last: item.Last}
	for minute, count := range item.PerMinute {
		if count == 0 {
			continue
		}
		start := item.ID.Hour().Add(time.Duration(minute) * time.Minute)
		if start.Before(span.From) || !span.To.IsZero() && !start.Before(span.To) {
			continue
		}
		if row.First.Before(span.From) {
			row.First = start
		}
		if !span.To.IsZero() && !item.Last.Before(span.To) {
			row.Last = start.Add(time.Minute - time.Millisecond)
		}
	}
	return row
}
