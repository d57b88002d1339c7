package cost

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const byteOrderMark = "\ufeff"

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
type Reader struct {
	spend     *policyrecord.Spend
	model     string
	asksUsage bool

	// encoded bodies cannot be read; begun is set by the first byte that is no byte order mark.
	encoded, begun bool
	markBytes      int
	document       reportReader
	// splitter is nil for a plain answer.
	splitter *splitter
}

// NewReader returns nil if the class reads nothing from bodies. model and asksUsage are from the
// request's finding, and header is the answer's.
func NewReader(spend *policyrecord.Spend, model string, asksUsage bool, header http.Header) *Reader {
	if spend == nil || !spend.ReadsAnswers() {
		return nil
	}
	r := &Reader{spend: spend, model: model, asksUsage: asksUsage}
	r.encoded = slices.ContainsFunc(header["Content-Encoding"], func(encoding string) bool {
		return encoding != "" && !strings.EqualFold(encoding, "identity")
	})
	d, referencePath := &r.document, spend.ReferencePath
	if d.readsUsage = len(spend.Models) > 0; d.readsUsage {
		referencePath = cmp.Or(referencePath, "id")
	}
	d.scanner.Sink, d.root = d, place{role: inAnswer, cost: trailOf(spend.CostPath), reference: trailOf(referencePath)}
	if events, lines := framingOf(header); events || lines {
		d.streamed = true
		r.splitter = &splitter{byLine: lines, stream: &stream{event: d, costWord: wordOf(spend.CostPath), referenceWord: wordOf(referencePath)}}
	}
	return r
}

func readsCost(spend *policyrecord.Spend) bool { return spend.CostPath != "" || len(spend.Models) > 0 }

// Streams says whether an answer is server-sent events or lines of JSON.
func Streams(header http.Header) bool {
	events, lines := framingOf(header)
	return events || lines
}

func framingOf(header http.Header) (events, lines bool) {
	mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	switch strings.ToLower(strings.TrimSpace(mediaType)) {
	case "text/event-stream":
		return true, false
	case "application/x-ndjson", "application/ndjson", "application/jsonl", "application/jsonlines", "application/x-jsonlines":
		return false, true
	}
	return false, false
}

// Write takes the next piece of the body. It neither keeps nor changes p.
func (r *Reader) Write(p []byte) {
	for !r.begun && len(p) > 0 {
		if r.begun = r.markBytes == len(byteOrderMark) || p[0] != byteOrderMark[r.markBytes]; !r.begun {
			r.markBytes, p = r.markBytes+1, p[1:]
		}
	}
	switch {
	case r.encoded:
	case r.splitter != nil:
		r.splitter.write(p)
	default:
		r.document.scanner.Scan(p)
	}
}

// Result ends the reading, so nothing may be written after it. whole says whether the body was read
// to its proper end. For a class that reads only a reference, that is all the result holds.
func (r *Reader) Result(whole bool) (result Result) {
	said := &r.document.report
	switch {
	case r.encoded && r.begun:
		result.Unreadable = true
	case r.splitter != nil:
		r.splitter.endEvent(true)
		said, result = &r.splitter.stream.sum, r.streamResult(whole)
	default:
		result = r.plainResult(whole)
	}
	if !readsCost(r.spend) {
		result = Result{}
	}
	result.Reference = said.reference
	return result
}

func (r *Reader) plainResult(whole bool) Result {
	d := &r.document
	stopsShort := !whole || d.scanner.Depth() > 0
	switch {
	case d.scanner.Broken: // An answer that never was JSON, such as a page, reports no cost.
		return Result{Unreadable: d.scanner.Opened, Missing: !d.scanner.Opened && !whole}
	case d.hasCost && !d.awaitsCost:
		return statedResult(&d.report)
	case d.usage.present && !d.stopsInUsage() && !d.awaitsCost:
		return r.usageResult(&d.report)
	}
	return Result{Missing: stopsShort}
}

func (r *Reader) streamResult(whole bool) Result {
	s := r.splitter.stream
	closed := !s.failed && (s.done || whole)
	// A model's events have a last one. Without it, a connection that merely closed would look whole.
	ended := closed && (s.done || r.splitter.byLine || !r.document.readsUsage)
	switch {
	case s.sum.costIsFault:
		return Result{Unreadable: true}
	case s.sum.hasCost:
		// A cost that came more than once, or that more events followed, may be a total so far.
		if s.progress == final || closed && s.progress != promised || s.progress == unreported && s.costs == 1 && s.costIsLast {
			return statedResult(&s.sum)
		}
		return Result{Missing: true}
	case s.sum.usage.unreadable, s.progress == final, s.progress == running && ended:
		return r.usageResult(&s.sum)
	}
	return Result{Missing: !ended || s.progress != unreported || r.asksUsage}
}

func statedResult(said *report) Result {
	if said.costIsFault {
		return Result{Unreadable: true}
	}
	return Result{Found: true, Cost: said.cost}
}

func (r *Reader) usageResult(said *report) Result {
	amount, readable := said.usage.cost(r.spend, priceOf(r.spend, said.model, r.spend.Price(r.model)))
	if !readable {
		return Result{Unreadable: true}
	}
	return Result{Found: true, Cost: amount, FromUsage: true}
}
