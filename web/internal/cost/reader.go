// Package cost estimates what a paid request will cost, and reads what it did cost from its answer.
package cost

import (
	"net/http"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Result is what an answer's body said of its cost. At most one of Found, Missing and Unreadable is
// set; none, if a whole answer reports no cost.
type Result struct {
	// Found is set if the final cost is known, even if the connection broke after it.
	Found bool
	Cost  policyrecord.Money
	// FromUsage is set if Cost was priced from tokens, rather than stated at the class's cost path.
	FromUsage bool
	// Reference is the provider's own id for the work, whatever became of the cost; empty if none.
	Reference string
	// Missing is set if the answer ended before a cost that it owed, or may have been about to give.
	Missing bool
	// Unreadable is set if what stands in the cost's place is no amount or no count of tokens.
	Unreadable bool
}

// Reader reads an answer's body as it passes. It is not safe for concurrent use.
type Reader struct{}

// NewReader returns nil if the class reads nothing from bodies. model and asksUsage are from the
// request's finding, and header is the answer's.
func NewReader(spend *policyrecord.Spend, model string, asksUsage bool, header http.Header) *Reader {
	return nil
}

// Write takes the next piece of the body. It neither keeps nor changes p.
func (r *Reader) Write(p []byte) {}

// Result ends the reading. whole says whether the body was read to its proper end.
func (r *Reader) Result(whole bool) Result { return Result{Missing: !whole} }

// Streams says whether an answer is server-sent events or lines of JSON.
func Streams(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "text/event-stream")
}
