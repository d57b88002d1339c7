package records

import "strings"

// Page sizes. A larger request is cut to MaxPageSize.
const (
	DefaultPageSize = 50
	MaxPageSize     = 1000
)

// PageRequest asks for a part of a list. Its zero value asks for the first page.
type PageRequest struct {
	// Cursor is the Next of the page before.
	Cursor string
	Limit  int
}

// Size is the most items that the page may hold.
func (p PageRequest) Size() int {
	if p.Limit <= 0 {
		return DefaultPageSize
	}
	return min(p.Limit, MaxPageSize)
}

// Page is a part of a list.
type Page[T any] struct {
	Items []T
	// Next is empty on the last page.
	Next string
}

// List reads one page of the span, whose After it takes from the request.
func List[T any](r Reader, span Span, request PageRequest, decode func(key string, value []byte) (T, error)) (Page[T], error) {
	if request.Cursor != "" {
		span.After = span.Prefix + request.Cursor
	}
	var page Page[T]
	var last string
	err := r.Scan(span, func(key string, value []byte) (bool, error) {
		if len(page.Items) == request.Size() {
			page.Next = strings.TrimPrefix(last, span.Prefix)
			return false, nil
		}
		item, err := decode(key, value)
		page.Items, last = append(page.Items, item), key
		return true, err
	})
	if err != nil {
		return Page[T]{}, err
	}
	return page, nil
}

// ListIndexed is List over an index, whose every entry stands for the JSON record under the key
// that target gives. It reads those records together.
func ListIndexed[T any](r Reader, span Span, request PageRequest, target func(key string, value []byte) string) (Page[T], error) {
	keys, err := List(r, span, request, func(key string, value []byte) (string, error) { return target(key, value), nil })
	if err == nil {
		err = Prefetch(r, keys.Items)
	}
	if err != nil {
		return Page[T]{}, err
	}
	page := Page[T]{Next: keys.Next}
	for _, key := range keys.Items {
		item, found, err := Get[T](r, key)
		if err == nil && !found {
			err = Unreadable(key, ErrNotFound)
		}
		if err != nil {
			return Page[T]{}, err
		}
		page.Items = append(page.Items, item)
	}
	return page, nil
}
