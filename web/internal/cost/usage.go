package cost

import "github.com/falaj-gateway/falaj/policyrecord"

// maxIterations bounds the entries of usage.iterations that are kept. More are unreadable.
const maxIterations = 256

// counter is one of the numbers in a usage object.
type counter uint8

const (
	promptTokens counter = iota
	inputTokens
	completionTokens
	outputTokens
	// cachedPart and writtenPart are OpenAI's, and part of the input.
	cachedPart
	writtenPart
	// The rest are Anthropic's, and come on top of the input. The last two divide cacheWrites.
	cacheReads
	cacheWrites
	cacheWritesShort
	cacheWritesHour
	counters
)

// counts is the numbers of a usage object, or of one of its iterations.
type counts struct {
	n      [counters]int64
	stated [counters]bool
}

// overwrite takes the numbers that a later event states, since they are totals so far.
func (c *counts) overwrite(later *counts) {
	for i, stated := range later.stated {
		if stated {
			c.n[i], c.stated[i] = later.n[i], true
		}
	}
}

func (c *counts) hasInput() bool  { return c.stated[promptTokens] || c.stated[inputTokens] }
func (c *counts) hasOutput() bool { return c.stated[completionTokens] || c.stated[outputTokens] }

// bill also reads the mixtures of both vendors' names that proxies send.
func (c *counts) bill(price *policyrecord.ModelPrice) (b bill) {
	n := &c.n
	input, hour := max(n[promptTokens], n[inputTokens]), n[cacheWritesHour]
	read := max(n[cachedPart], n[cacheReads])
	written := max(n[writtenPart], n[cacheWrites], n[cacheWritesShort]+hour)
	if c.stated[promptTokens] || !c.stated[cacheReads] && !c.stated[cacheWrites] && n[cacheWritesShort]+hour == 0 {
		input = max(0, input-read-written)
	}
	b.add(input, price.Input)
	b.add(read, price.CacheRead)
	b.add(written-hour, price.CacheWrite)
	b.add(hour, price.CacheWriteHour)
	b.add(max(n[completionTokens], n[outputTokens]), price.Output)
	return b
}

// iteration is one run of a model, of several that Anthropic made for one answer.
type iteration struct {
	counts
	model        string
	isCompaction bool
}

// usage is the tokens that an answer reports.
type usage struct {
	counts
	iterations []iteration
	// present is set by any member of a usage object; unreadable, by anything that is no count.
	present, unreadable bool
}

func (u *usage) overwrite(later *usage) {
	u.counts.overwrite(&later.counts)
	if len(later.iterations) > 0 {
		u.iterations = later.iterations
	}
	u.present, u.unreadable = true, u.unreadable || later.unreadable
}

// cost adds compactions to the counts at the top, which leave them out. The other iterations
// repeat those counts, and stand in for them if they come to more.
func (u *usage) cost(spend *policyrecord.Spend, price *policyrecord.ModelPrice) (amount policyrecord.Money, readable bool) {
	if u.unreadable || !u.hasInput() || price == nil {
		return 0, false
	}
	var compactions, others bill
	for i := range u.iterations {
		run := &u.iterations[i]
		if b := run.bill(priceOf(spend, run.model, price)); run.isCompaction {
			compactions.include(b)
		} else {
			others.include(b)
		}
	}
	all := u.bill(price)
	if others.exceeds(all) {
		all = others
	}
	all.include(compactions)
	return all.total()
}

// priceOf is otherwise for no model, even if the table has a row for "*".
func priceOf(spend *policyrecord.Spend, model string, otherwise *policyrecord.ModelPrice) *policyrecord.ModelPrice {
	if price := spend.Price(model); price != nil && model != "" {
		return price
	}
	return otherwise
}
