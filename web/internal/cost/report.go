package cost

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

// report is what one JSON document says: a plain answer, or an event of a stream.
type report struct {
	cost                 policyrecord.Money
	hasCost, costIsFault bool
	// awaitsCost is set while the text of a cost is being read.
	awaitsCost bool
	reference  string

	usage       usage
	model, kind string
	// inResponse is set if the event wraps the answer, as those of OpenAI's responses do.
	inResponse bool
	// hasChoice, finishes and goesOn tell whether more output is to come.
	hasChoice, finishes, goesOn bool
	hasError                    bool
}

// role is what a value means in a model's answer.
type role uint8

const (
	noRole role = iota
	inAnswer
	inMessage
	inResponse
	inChoices
	inChoice
	inDelta
	inUsage
	inDetails
	inCacheCreation
	inIterations
	inIteration
	atKind
	atModel
	atError
	atFinishReason
	atStopReason
	atCount
	atIterationKind
	atIterationModel
)

// trail is what is left of a path at some place in a document.
type trail struct {
	on   bool
	rest string
}

func trailOf(path string) trail { return trail{path != "", path} }

func (t trail) arrived() bool { return t.on && t.rest == "" }

func (t trail) through(name []byte) trail {
	n := len(name)
	if n == 0 || n > len(t.rest) || t.rest[:n] != string(name) || n < len(t.rest) && t.rest[n] != '.' {
		return trail{}
	}
	return trail{true, strings.TrimPrefix(t.rest[n:], ".")}
}

// place is a value in a document.
type place struct {
	role            role
	counter         counter
	cost, reference trail
	// counts is where the numbers in here belong.
	counts *counts
	// elements is how many an open array has had.
	isArray  bool
	elements int64
}

// reportReader is a scanner's sink. It enters only the containers that lead to something.
type reportReader struct {
	report
	scanner jsonscan.Scanner
	root    place
	// streamed documents are events, which have more to say than a plain answer.
	streamed, readsUsage bool
	open                 []place
	here                 place
}

func (r *reportReader) reset() {
	r.report, r.open = report{}, r.open[:0]
	r.scanner.Reset()
}

// stopsInUsage says whether the document so far ends inside a usage object.
func (r *reportReader) stopsInUsage() bool {
	return r.scanner.Depth() > 1 && len(r.open) > 1 && r.open[1].role == inUsage
}

func (r *reportReader) Key(depth int, name []byte) {
	parent := &r.open[depth-1]
	r.open = r.open[:depth]
	r.here = place{cost: parent.cost.through(name), reference: parent.reference.through(name), counts: parent.counts}
	switch here := &r.here; parent.role {
	case inAnswer, inMessage, inResponse:
		here.role = r.roleInAnswer(name, depth == 1)
		// One path then serves a model's plain answer and its stream.
		if here.role == inMessage || here.role == inResponse {
			here.cost, here.reference = either(here.cost, r.root.cost), either(here.reference, r.root.reference)
		}
	case inChoice:
		if string(name) == "finish_reason" {
			here.role = atFinishReason
		}
	case inDelta:
		if string(name) == "stop_reason" {
			here.role = atStopReason
		}
	case inUsage, inIteration, inDetails, inCacheCreation:
		r.usage.present = true
		here.role, here.counter = roleInUsage(parent.role, name)
	}
}

func either(first, second trail) trail {
	if first.on {
		return first
	}
	return second
}

var (
	eventRoles = map[string]role{"type": atKind, "error": atError}
	modelRoles = map[string]role{"message": inMessage, "response": inResponse, "choices": inChoices, "delta": inDelta}
)

func (r *reportReader) roleInAnswer(name []byte, atTop bool) role {
	switch {
	case r.readsUsage && string(name) == "usage":
		return inUsage
	case r.readsUsage && string(name) == "model":
		return atModel
	case !r.streamed || !atTop:
		return noRole
	}
	if found, ok := eventRoles[string(name)]; ok || !r.readsUsage {
		return found
	}
	return modelRoles[string(name)]
}

var (
	usageCounters = map[string]counter{
		"prompt_tokens": promptTokens, "input_tokens": inputTokens, "completion_tokens": completionTokens, "output_tokens": outputTokens,
		"cache_read_input_tokens": cacheReads, "cache_creation_input_tokens": cacheWrites,
	}
	countersIn = map[role]map[string]counter{
		inUsage: usageCounters, inIteration: usageCounters,
		inDetails:       {"cached_tokens": cachedPart, "cache_write_tokens": writtenPart},
		inCacheCreation: {"ephemeral_5m_input_tokens": cacheWritesShort, "ephemeral_1h_input_tokens": cacheWritesHour},
	}
	rolesIn = map[role]map[string]role{
		inUsage: {
			"prompt_tokens_details": inDetails, "input_tokens_details": inDetails, "cache_creation": inCacheCreation, "iterations": inIterations,
		},
		inIteration: {"cache_creation": inCacheCreation, "type": atIterationKind, "model": atIterationModel},
	}
)

func roleInUsage(parent role, name []byte) (role, counter) {
	if found, ok := countersIn[parent][string(name)]; ok {
		return atCount, found
	}
	return rolesIn[parent][string(name)], 0
}

func (r *reportReader) Value(depth int, first byte) bool {
	if depth == 0 {
		r.here = r.root
	} else if parent := &r.open[depth-1]; parent.isArray {
		r.enterElement(parent)
	}
	here := &r.here
	if first == 'n' {
		r.goesOn = r.goesOn || here.role == atStopReason
		return false
	}
	r.begin(first)
	if here.cost.arrived() {
		r.hasCost, r.costIsFault = true, true // until its text proves to be an amount
		r.awaitsCost = first != '{' && first != '['
	}
	wanted := here.role != noRole || here.cost.on || here.reference.on
	if wanted && (first == '{' || first == '[') {
		here.isArray = first == '['
		r.open = append(r.open[:depth], *here)
	}
	return wanted
}

func (r *reportReader) enterElement(array *place) {
	r.here = place{}
	if array.cost.on || array.reference.on {
		var digits [20]byte
		index := strconv.AppendInt(digits[:0], array.elements, 10)
		r.here = place{cost: array.cost.through(index), reference: array.reference.through(index)}
	}
	array.elements++
	switch u := &r.usage; {
	case array.role == inChoices:
		r.here.role, r.hasChoice = inChoice, true
	case array.role != inIterations:
	case len(u.iterations) == maxIterations:
		u.unreadable = true
	default:
		u.iterations = append(u.iterations, iteration{})
		r.here.role, r.here.counts = inIteration, &u.iterations[len(u.iterations)-1].counts
	}
}

// begin notes what a value other than null says by being there, and takes its role away if it is
// of the wrong type.
func (r *reportReader) begin(first byte) {
	here, fits := &r.here, first == '{'
	switch here.role {
	case inUsage:
		r.usage, here.counts = usage{}, &r.usage.counts
	case inResponse:
		r.inResponse = fits
	case inChoices, inIterations:
		fits = first == '['
	case atError:
		r.hasError, fits = first == '{' || first == '"', first == '"'
	case atCount:
		fits = first != '{' && first != '['
	case atKind, atModel, atFinishReason, atIterationKind, atIterationModel:
		fits = first == '"'
	}
	if !fits {
		if here.role >= inUsage && here.role <= inIteration || here.role == atCount {
			r.usage.present, r.usage.unreadable = true, true
		}
		here.role = noRole
	}
}

func (r *reportReader) Text(text []byte, quoted bool) {
	here := &r.here
	if here.cost.arrived() {
		amount, err := policyrecord.ParseMoney(string(bytes.TrimSpace(text)))
		r.cost, r.costIsFault, r.awaitsCost = amount, err != nil || len(text) > jsonscan.MaxTextBytes, false
	}
	if here.reference.arrived() && (quoted || text[0] != 't' && text[0] != 'f') {
		r.reference = nameOf(text)
	}
	switch u := &r.usage; here.role {
	case atKind:
		r.kind = nameOf(text)
	case atModel:
		r.model = nameOf(text)
	case atError:
		r.hasError = len(text) > 0
	case atFinishReason:
		r.finishes = r.finishes || len(text) > 0
	case atCount:
		n, ok := parseCount(text, quoted)
		here.counts.n[here.counter], here.counts.stated[here.counter] = n, true
		u.unreadable = u.unreadable || !ok || n == tooMany
	case atIterationKind:
		u.iterations[len(u.iterations)-1].isCompaction = string(text) == "compaction"
	case atIterationModel:
		u.iterations[len(u.iterations)-1].model = nameOf(text)
	}
}
