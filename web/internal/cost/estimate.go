package cost

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

// toolTokens covers the instructions that a provider adds to a request with tools.
const toolTokens = 1000

// Estimate is what to reserve for a request that is priced by its tokens.
type Estimate struct {
	Amount policyrecord.Money
	// Model is empty if the request names none.
	Model string
	// Unpriced is set if the table has no price for the request's model.
	Unpriced bool
	// Unreadable is set if the request is no JSON object, or upstreams might charge for it differently.
	Unreadable bool
	// AsksUsage is set by stream_options.include_usage.
	AsksUsage bool
}

// option is a member of a request that bears on its price.
type option uint8

const (
	noOption option = iota
	model
	maxTokens
	maxCompletionTokens
	maxOutputTokens
	choices
	bestOf
	prompt
	messages
	input
	tools
	streamOptions
	options
)

var optionNames = [options]string{
	model: "model", maxTokens: "max_tokens", maxCompletionTokens: "max_completion_tokens", maxOutputTokens: "max_output_tokens",
	choices: "n", bestOf: "best_of", prompt: "prompt", messages: "messages", input: "input", tools: "tools", streamOptions: "stream_options",
}

// optionNamed also finds the spellings that only some servers take, such as Model and maxTokens.
func optionNamed(name []byte) (found option, exact bool) {
	for o := model; o < options; o++ {
		if string(name) == optionNames[o] {
			return o, true
		}
	}
	var room [32]byte
	loose := room[:0]
	for _, c := range name {
		if c == 0 {
			break
		} else if c != '_' && c != '-' {
			loose = append(loose, c)
		}
	}
	for o := model; o < options; o++ {
		if bytes.EqualFold(loose, looseNames[o]) {
			return o, false
		}
	}
	return noOption, false
}

var looseNames = func() (names [options][]byte) {
	for o, name := range optionNames {
		names[o] = []byte(strings.ReplaceAll(name, "_", ""))
	}
	return names
}()

// Estimator reads the body of a request to a model.
type Estimator struct {
	spend   *policyrecord.Spend
	target  *url.URL
	scanner jsonscan.Scanner
	found   Estimate

	begun bool
	// option is the member that is being read, and member the latest name inside it.
	option  option
	member  member
	stated  [options]bool
	numbers [options]int64
	// prompts counts those of a batch, each of which is answered separately.
	prompts     int64
	inBatch     bool
	cachesLong  bool
	attachments attachments
}

// member is a name that matters beneath the top of a request.
type member uint8

const (
	otherMember member = iota
	includeUsage
	cacheLifetime
)

// NewEstimator is for a class with Models, and a request for that URL.
func NewEstimator(spend *policyrecord.Spend, target *url.URL) *Estimator {
	e := &Estimator{spend: spend, target: target}
	e.scanner.Sink = (*requestSink)(e)
	return e
}

// Write takes the next piece of the body, decompressed and in UTF-8.
func (e *Estimator) Write(p []byte) { e.scanner.Scan(p) }

// Estimate ends the reading.
func (e *Estimator) Estimate() Estimate {
	e.scanner.End()
	if e.found.Unreadable || e.scanner.Broken || e.queryHasOption() {
		return Estimate{Unreadable: true}
	}
	found, price := e.found, priceOf(e.spend, e.found.Model, nil)
	if found.Unpriced = price == nil; found.Unpriced {
		return found
	}
	// OpenAI writes to its cache unasked. Only the hour-long cache takes asking.
	inputPrice := max(price.Input, price.CacheRead, price.CacheWrite)
	if e.cachesLong {
		inputPrice = max(inputPrice, price.CacheWriteHour)
	}
	var b bill
	b.add(e.inputTokens(), inputPrice)
	answers := times(max(1, e.numbers[choices], e.numbers[bestOf]), max(1, e.prompts), tooMany)
	b.add(times(e.outputTokens(price), answers, tooMany), price.Output)
	amount, _ := b.total()
	found.Amount = max(amount, e.spend.Reserve)
	return found
}

// queryHasOption is for the frameworks that let a query's parameters override a body's.
func (e *Estimator) queryHasOption() bool {
	for field := range strings.FieldsFuncSeq(e.target.RawQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		name, _, _ := strings.Cut(field, "=")
		name, _ = url.QueryUnescape(name)
		name, _, _ = strings.Cut(name, "[")
		if found, _ := optionNamed([]byte(name)); found != noOption {
			return true
		}
	}
	return false
}

// inputTokens is one for each byte of UTF-8, which no tokeniser that works on bytes exceeds in any
// script.
func (e *Estimator) inputTokens() int64 {
	tokens, inlineBytes := e.attachments.total()
	if e.stated[tools] {
		tokens += toolTokens
	}
	return tokens + e.scanner.ScannedBytes() - inlineBytes
}

// outputTokens trusts no maximum that belongs to another endpoint, since this one may ignore it.
func (e *Estimator) outputTokens(price *policyrecord.ModelPrice) int64 {
	path := strings.ToLower(strings.TrimRight(e.target.Path, "/"))
	isChat := e.stated[messages] || strings.HasSuffix(path, "/completions")
	if strings.HasSuffix(path, "/embeddings") && !isChat && !e.stated[prompt] && !strings.ContainsAny(path, ";?#\x00") {
		return 0
	}
	forChat, forResponses := max(e.numbers[maxTokens], e.numbers[maxCompletionTokens]), e.numbers[maxOutputTokens]
	if forChat > 0 && !strings.HasSuffix(path, "/responses") || forResponses > 0 && !isChat {
		return max(forChat, forResponses)
	}
	return max(forChat, forResponses, price.MaxOutput)
}

// requestSink keeps a sink's methods out of the Estimator's own.
type requestSink Estimator

func (e *requestSink) Key(depth int, name []byte) {
	e.member = otherMember
	switch {
	case depth == 1:
		var exact bool
		if e.option, exact = optionNamed(name); e.option != noOption {
			e.found.Unreadable = e.found.Unreadable || !exact || e.stated[e.option]
			e.stated[e.option] = true
		}
	case depth == 2 && e.option == streamOptions && string(name) == "include_usage":
		e.member = includeUsage
	case bytes.EqualFold(name, []byte("ttl")):
		e.member = cacheLifetime
	}
	e.attachments.key(depth, name)
}

func (e *requestSink) Value(depth int, first byte) bool {
	opens := first == '{' || first == '['
	isNumber := maxTokens <= e.option && e.option <= bestOf
	switch {
	case depth == 0:
		e.found.Unreadable = e.found.Unreadable || first != '{' || e.begun
		e.begun = true
	case depth == 1 && isNumber && opens:
		e.found.Unreadable = true
	case depth == 1:
		e.inBatch = e.option == prompt && first == '['
	case depth == 2 && e.inBatch && (first == '"' || first == '['):
		e.prompts++
	}
	if opens || first == 'n' {
		e.member = otherMember
	}
	wanted := e.attachments.value(depth, first)
	return opens || first != 'n' && (wanted || e.member != otherMember || depth == 1 && (isNumber || e.option == model))
}

func (e *requestSink) Text(text []byte, quoted bool) {
	switch {
	case e.member == includeUsage:
		e.found.AsksUsage = e.found.AsksUsage || string(text) == "true"
	case e.member == cacheLifetime:
		e.cachesLong = e.cachesLong || string(text) != "5m"
	case e.scanner.Depth() != 1:
		e.attachments.text(text, e.scanner.StringBytes())
	case e.option != model:
		n, ok := parseCount(text, quoted)
		e.numbers[e.option], e.found.Unreadable = n, e.found.Unreadable || !ok
	case quoted:
		e.found.Model = nameOf(text)
	}
	e.member = otherMember
}
