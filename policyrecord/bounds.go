package policyrecord

import "time"

// Bounds limit the work inside one request. A nil field is unbounded.
type Bounds struct {
	// Timeout is how long the upstream may take to begin its answer.
	Timeout time.Duration
	// TimeoutStated is false for the default, which only the gateway's own forwarding keeps.
	TimeoutStated bool
	// Duration is how long the whole exchange may take, a streamed answer included.
	Duration *time.Duration
	// BodyBytes bounds a request's body, both as sent and once decompressed.
	BodyBytes *int64
	Records   *RecordsBound
	// Files bounds the number of uploaded files, and FileBytes the size of each.
	Files, FileBytes *int64
	PageSize         *PageSizeBound
	GraphQL          *GraphQLBound
	ResponseBytes    *int64
}

// RecordsBound bounds the elements of a JSON array, or the lines of an NDJSON body.
type RecordsBound struct {
	// Path leads to the array through the names of objects, with dots between; empty for the body itself.
	Path string
	Max  int64
}

// PageSizeBound bounds a paging parameter.
type PageSizeBound struct {
	Param string
	Max   int64
}

// GraphQLBound makes a class read its requests as GraphQL.
type GraphQLBound struct {
	Depth, Complexity int64
}

// Bound names a bound, as the policy file and a refusal's "bound" do.
type Bound string

// The bounds that a request or its answer can break.
const (
	BoundBody       Bound = "body"
	BoundRecords    Bound = "records"
	BoundFiles      Bound = "files"
	BoundFileSize   Bound = "file_size"
	BoundPageSize   Bound = "page_size"
	BoundDepth      Bound = "depth"
	BoundComplexity Bound = "complexity"
	BoundResponse   Bound = "response"
	BoundDuration   Bound = "duration"
)

// Breach is a bound that was broken. Its numbers are counts, bytes or, for a duration, milliseconds.
type Breach struct {
	Bound Bound
	Max   int64
	// Seen is a lower bound, since counting stops early; zero if the value was no number at all.
	Seen int64
}

// Weigh multiplies a route's weight by the request's records or complexity, divided by Per and
// rounded up, and at least by 1. The class bounds whichever it weighs by, so the most is known.
type Weigh struct {
	// By is BoundRecords or BoundComplexity.
	By  Bound
	Per int64
}

// Times is the multiplier for a request with that many records, or that complexity.
func (w *Weigh) Times(work int64) int64 { return max(1, (work+w.Per-1)/w.Per) }

// FieldSource is where the value that a field limit meters is found.
type FieldSource struct {
	// In is "body", "query" or "header". Name is a dotted path for a body, as in "user.phone".
	In, Name string
	// Region is the ISO 3166 code of the country whose phone numbers may be typed without their
	// country code: the stated one, or else that of the deployment's zone; empty if neither gives one.
	Region string
}
