package graphql

import (
	"math"
	"strconv"
	"strings"
)

// sizes is all that counting needs to know of a value, whether a literal or a variable.
type sizes struct {
	// number is the value's own magnitude, and negative its sign.
	number   int64
	negative bool
	// page is the largest page asked for anywhere inside the value.
	page int64
	// amount is the value's own "size" or "count", which is a page only in some places.
	amount int64
}

// sizeOf reads a number, also from a string, since many servers coerce one.
func sizeOf(text string) sizes {
	// The first byte also keeps out names that ParseFloat knows, such as "Nan".
	if text = strings.TrimSpace(text); text == "" || !strings.Contains("0123456789+-.", text[:1]) {
		return sizes{}
	}
	// Text that is no number gives zero, and a number out of range an infinity.
	number, _ := strconv.ParseFloat(text, 64)
	return sizes{number: int64(min(math.Ceil(math.Abs(number)), Unbounded)), negative: number < 0}
}

// or is the worse of two values.
func (s sizes) or(other sizes) sizes {
	return sizes{
		number: max(s.number, other.number), negative: s.negative || other.negative,
		page: max(s.page, other.page), amount: max(s.amount, other.amount),
	}
}

// hold adds an argument, or a member of an input object.
func (s *sizes) hold(name string, value sizes) {
	s.page = max(s.page, value.page)
	if value == (sizes{}) {
		return
	}
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "limit":
		// A negative limit commonly means every row, where a negative "take" only pages backwards.
		if value.negative {
			s.page = Unbounded
		}
		s.page = max(s.page, value.number)
	case "first", "last", "take", "top", "pagesize", "pagelimit", "perpage",
		"itemsperpage", "resultsperpage", "hitsperpage", "maxresults", "maxitems":
		s.page = max(s.page, value.number)
	case "size", "count":
		s.amount = max(s.amount, value.number)
	case "page", "paging", "pagination", "pageable", "pagerequest":
		s.page = max(s.page, value.amount)
	}
}
