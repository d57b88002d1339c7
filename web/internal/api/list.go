package api

import "github.com/falaj-gateway/falaj/enforce/records"

// Paging is embedded in the input of a call that lists. huma reads only exported embedded structs.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next of the page before."`
	Limit  int    `query:"limit" minimum:"1" doc:"The most items to return: 50 by default, and never over 1000."`
}

func (p Paging) request() records.PageRequest {
	return records.PageRequest{Cursor: p.Cursor, Limit: p.Limit}
}

type list[T any] struct {
	Items []T     `json:"items" nullable:"false"`
	Next  *string `json:"next" doc:"The cursor of the next page; null on the last."`
}

// listOf renders a page. An empty next marks the last.
func listOf[From, To any](items []From, next string, view func(From) To) list[To] {
	page := list[To]{Items: each(items, view)}
	if next != "" {
		page.Next = &next
	}
	return page
}

// each renders items, and never returns nil.
func each[From, To any](items []From, view func(From) To) []To {
	views := make([]To, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}
