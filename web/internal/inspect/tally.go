package inspect

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/cost"
	"github.com/falaj-gateway/falaj/web/internal/graphql"
)

// maxSpellings bounds the work of normalising a field that is repeated.
const maxSpellings = 8

// tally is the worst that any reading of a request has shown, under the bounds of one class.
type tally struct {
	class *policyrecord.Class
	// recordsAt, pageSizeAt and fieldAt are where in a query or body to look.
	recordsAt, pageSizeAt, fieldAt trail

	breach     policyrecord.Breach
	unreadable bool
	// records adds those of the body to inQuery, as frameworks that merge the two do.
	records, inQuery int64
	complexity       int64
	field            string
	spellings        []string
	// undecoded is set while a compressed body is read as it was sent, where most of it is noise.
	undecoded bool
	// estimate is for a class that prices by model. It is Unpriced until a body names one.
	estimate cost.Estimate
}

func newTally(class *policyrecord.Class) *tally {
	t := &tally{class: class, estimate: cost.Estimate{Unpriced: pricesTokens(class)}}
	if records := class.Bounds.Records; records != nil {
		t.recordsAt = trail{true, cmp.Or(records.Path, "_json")} // Rails's name for a top-level array
	}
	if size := class.Bounds.PageSize; size != nil {
		t.pageSizeAt = trail{true, size.Param}
	}
	// Rails, Laravel and Go's FormValue take a parameter from the query or the body, each with its own favourite.
	if class.Field != nil && class.Field.In != "header" {
		t.fieldAt = trail{true, class.Field.Name}
	}
	return t
}

func (t *tally) failed() bool { return t.unreadable || t.breach.Bound != "" }

func (t *tally) hasParameters() bool { return t.recordsAt.on || t.pageSizeAt.on || t.fieldAt.on }

func (t *tally) countsTopLevel() bool { return t.recordsAt.on && t.class.Bounds.Records.Path == "" }

func (t *tally) hasFiles() bool {
	return t.class.Bounds.Files != nil || t.class.Bounds.FileBytes != nil
}

// needsFormat says whether a body in an unknown format could hide what the class counts.
func (t *tally) needsFormat() bool {
	return t.recordsAt.on || t.fieldAt.on && t.class.Field.In == "body"
}

func (t *tally) giveUp() { t.unreadable = t.unreadable || !t.undecoded }

func (t *tally) exceed(bound policyrecord.Bound, most, seen int64) {
	if t.breach.Bound == "" {
		t.breach = policyrecord.Breach{Bound: bound, Max: most, Seen: seen}
	}
}

func (t *tally) check(bound policyrecord.Bound, most *int64, seen int64) {
	if most != nil && seen > *most {
		t.exceed(bound, *most, seen)
	}
}

// countRecords is told one reading's count so far.
func (t *tally) countRecords(n int64) {
	if t.recordsAt.on {
		t.records = max(t.records, t.inQuery+n)
		t.check(policyrecord.BoundRecords, &t.class.Bounds.Records.Max, t.records)
	}
}

func (t *tally) notePageSize(text []byte) {
	most := t.class.Bounds.PageSize.Max
	if seen, within := pageSize(string(text), most); !within || len(text) > maxTextBytes {
		t.exceed(policyrecord.BoundPageSize, most, seen)
	}
}

func (t *tally) noteField(text string) {
	if t.unreadable || slices.Contains(t.spellings, text) {
		return
	}
	if len(t.spellings) == maxSpellings || len(text) > maxTextBytes && t.fieldAt.on {
		t.unreadable = true
		return
	}
	t.spellings = append(t.spellings, text)
	if value := normalise(text, t.class.Field.Region); value != "" {
		t.field, t.unreadable = value, t.field != "" && t.field != value
	}
}

// readHead reads the query and the headers.
func (t *tally) readHead(r *http.Request) {
	if t.hasParameters() && r.URL.RawQuery != "" {
		query := newFormReader(t)
		query.scan([]byte(r.URL.RawQuery))
		query.end()
		t.inQuery = t.records
	}
	if source := t.class.Field; source != nil && source.In == "header" {
		for name, values := range r.Header {
			if sameHeader(name, source.Name) {
				for _, value := range values {
					t.noteField(value)
				}
			}
		}
	}
}

func (t *tally) noteCost(measured graphql.Cost, err error) {
	if err != nil {
		t.giveUp()
		return
	}
	bound := t.class.Bounds.GraphQL
	t.check(policyrecord.BoundDepth, &bound.Depth, measured.Depth)
	t.check(policyrecord.BoundComplexity, &bound.Complexity, measured.Complexity)
	t.complexity = measured.Complexity
}

// work stops at the bound, so that a class in observe mode weighs no more than it could if enforced.
func (t *tally) work() int64 {
	switch bounds, weigh := &t.class.Bounds, t.class.Weigh; {
	case weigh != nil && weigh.By == policyrecord.BoundRecords && bounds.Records != nil:
		return min(t.records, bounds.Records.Max)
	case weigh != nil && weigh.By == policyrecord.BoundComplexity && bounds.GraphQL != nil:
		return min(t.complexity, bounds.GraphQL.Complexity)
	}
	return 0
}
