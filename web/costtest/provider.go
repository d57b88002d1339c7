// Package costtest is a model provider for tests. It speaks OpenAI's chat completions, responses and
// embeddings and Anthropic's messages, at any path that ends as theirs do.
//
// Invariants:
//   - Every request counts as a call, even one that is refused or cut.
//   - A Reply costs the same in each API, although they count cached tokens differently.
//   - A chat stream reports usage only if its request asks.
package costtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"sync"
)

// Reply is how a Provider answers.
type Reply struct {
	// Text is sent a word at a time in a stream. Model is the request's unless it is set.
	Text, Model string
	// Input is the tokens that were neither read from the cache nor written to it.
	Input, CacheRead, CacheWrite, Output int64
	// BeforeUsage, if set, is called once the text has been sent, and may wait.
	BeforeUsage func()
	// Cut breaks the connection before the final usage.
	Cut bool
}

// Provider is an http.Handler. It is safe for concurrent use.
type Provider struct {
	mu    sync.Mutex
	reply Reply
	calls int
}

// NewProvider answers every call with the reply.
func NewProvider(reply Reply) *Provider { return &Provider{reply: reply} }

// SetReply changes the reply to later calls.
func (p *Provider) SetReply(reply Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reply = reply
}

// Calls is how many requests have come.
func (p *Provider) Calls() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls
}

type object = map[string]any

// call is one request and its answer.
type call struct {
	Reply
	w       http.ResponseWriter
	number  int
	events  int
	request struct {
		Model         string `json:"model"`
		Stream        bool   `json:"stream"`
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
}

var endpoints = map[string]func(*call){
	"completions": (*call).chat, "responses": (*call).response, "embeddings": (*call).embedding, "messages": (*call).message,
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.calls++
	c := &call{Reply: p.reply, w: w, number: p.calls}
	p.mu.Unlock()
	answer := endpoints[path.Base(r.URL.Path)]
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	if err := json.NewDecoder(r.Body).Decode(&c.request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.Model, c.Text = cmp.Or(c.Model, c.request.Model), cmp.Or(c.Text, "Hello there.")
	if w.Header().Set("Content-Type", "application/json"); c.request.Stream {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	}
	answer(c)
}

func (c *call) id(prefix string) string { return fmt.Sprintf("%s%06d", prefix, c.number) }

func (c *call) send(format string, arguments ...any) {
	fmt.Fprintf(c.w, format, arguments...)
	_ = http.NewResponseController(c.w).Flush()
}

func encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

// plain sends an answer with its usage last.
func (c *call) plain(answer, usage object) {
	text := encode(answer)
	if c.Cut || c.BeforeUsage != nil {
		c.send("%s", text[:len(text)-1])
		c.reachUsage()
	} else { // Unflushed, the answer has a Content-Length.
		fmt.Fprintf(c.w, "%s", text[:len(text)-1])
	}
	fmt.Fprintf(c.w, `,"usage":%s}`, encode(usage))
}

func (c *call) event(kind string, data object) {
	data["type"] = kind
	c.events++
	c.send("event: %s\ndata: %s\n\n", kind, encode(data))
}

func (c *call) reachUsage() {
	if c.BeforeUsage != nil {
		c.BeforeUsage()
	}
	if c.Cut {
		panic(http.ErrAbortHandler)
	}
}
