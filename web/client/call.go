package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 8 * time.Second
	// longestSpread bounds the jitter that is added to a Retry-After.
	longestSpread = 5 * time.Second
)

// step is what a call does next.
type step int

const (
	giveUp step = iota
	deliver
	// send and ask come after a wait, and only while attempts remain.
	send
	ask
	// poll is ask with no attempt needed, and collect is send with no wait.
	poll
	collect
)

// call is one request through all its attempts.
type call struct {
	ctx       context.Context
	transport *Transport
	request   *http.Request
	deadline  time.Time

	// key is empty for a read.
	key        string
	repeatable bool
	bodyTaken  bool
	// mayHaveRun is set by an unknown outcome, and protected by the gateway's word on the key.
	mayHaveRun, protected, completed bool
	waits                            int
	last                             Error
}

func newCall(ctx context.Context, t *Transport, request *http.Request, deadline time.Time) *call {
	c := &call{ctx: ctx, transport: t, request: request, deadline: deadline}
	for name, values := range request.Header {
		if strings.EqualFold(name, keyHeader) && len(values) > 0 {
			c.key = strings.TrimSpace(values[0])
		}
	}
	if c.key == "" && !reads(request.Method) {
		c.key = rand.Text()
	}
	c.repeatable = c.key == "" || t.Repeatable != nil && t.Repeatable(request)
	// The caller takes a redirected call's outcome for that of its own write.
	for from := request.Response; from != nil && from.Request != nil; from = from.Request.Response {
		c.mayHaveRun = c.mayHaveRun || !reads(from.Request.Method) && from.StatusCode < http.StatusTemporaryRedirect
	}
	return c
}

func reads(method string) bool {
	return slices.Contains([]string{"", "GET", "HEAD", "OPTIONS", "TRACE"}, method)
}

// run returns nil if the call gives up.
func (c *call) run() *http.Response {
	for next := c.send(); ; {
		sends := next == send || next == collect
		switch {
		case next == deliver:
			return c.last.Response
		case next == giveUp,
			next != poll && c.last.Attempts >= cmp.Or(c.transport.Attempts, 3),
			sends && c.hasBody() && c.request.GetBody == nil,
			next != collect && !c.wait():
			return nil
		case sends:
			next = c.send()
		default:
			next = c.ask()
		}
	}
}

func (c *call) hasBody() bool { return c.request.Body != nil && c.request.Body != http.NoBody }

func (c *call) failure() *Error {
	e := c.last
	switch e.OperationID = unquoted(c.key); {
	case c.completed:
		e.Outcome = Completed
	case !c.mayHaveRun:
		e.Outcome = Failed
	case c.protected:
		e.Outcome = Pending
	default:
		e.Outcome = Unknown
	}
	return &e
}

// wait returns false, at once, if the wait would pass the deadline.
func (c *call) wait() bool {
	random := mathrand.Float64
	if c.transport.random != nil {
		random = c.transport.random
	}
	least, left := c.last.RetryAfter, time.Until(c.deadline)
	spread := min(least/5, longestSpread)
	if least == 0 {
		least = min(firstBackoff<<min(c.waits, 10), longestBackoff) / 2
		spread = least
	}
	if c.waits++; least >= left {
		return false
	}
	timer := time.NewTimer(least + time.Duration(random()*float64(min(spread, (left-least)/2))))
	defer timer.Stop()
	select {
	case <-timer.C:
		c.last.RetryAfter = 0
		return true
	case <-c.ctx.Done():
		c.last.Err = context.Cause(c.ctx)
		return false
	}
}

func (c *call) send() step {
	turn, refusal := c.transport.pacer.await(c.ctx, c.request, c.deadline, cmp.Or(c.transport.MaxQueue, 10_000))
	if refusal != nil {
		c.last.Code, c.last.RetryAfter, c.last.Err = cmp.Or(refusal.Code, c.last.Code), refusal.RetryAfter, refusal.Err
		return giveUp
	}
	if turn.paid && c.key == "" { // Each attempt of a paid read would be charged.
		c.key, c.repeatable = rand.Text(), false
	}
	attempt, err := c.nextAttempt()
	if err != nil {
		turn.end()
		c.last.Err = err
		return giveUp
	}
	response, err := c.transport.base().RoundTrip(attempt)
	c.last = Error{Attempts: c.last.Attempts + 1, Err: err}
	if err != nil {
		turn.end()
		if failed, is := errors.AsType[*net.OpError](err); is && failed.Op == "dial" {
			return send
		}
		return c.lost()
	}
	turn.answered(response)
	afterBody(response, turn.end)
	c.last.Response, c.last.Code = response, response.Header.Get(reasonHeader)
	c.last.RetryAfter = retryAfter(response.Header, time.Now())
	next := c.judge(response.StatusCode, response.Header)
	if next != deliver {
		keep(response)
	}
	return next
}

func (c *call) nextAttempt() (attempt *http.Request, err error) {
	attempt = c.request.Clone(c.ctx)
	if c.bodyTaken && c.hasBody() {
		if attempt.Body, err = c.request.GetBody(); err != nil {
			return nil, err
		}
	}
	if c.bodyTaken = true; c.key == "" {
		return attempt, nil
	}
	// When a reused connection breaks, http.Transport silently resends a request that has either
	// header under its canonical name. Over HTTP/2 it may resend any body that it can get again.
	attempt.GetBody, attempt.Header = nil, http.Header{strings.ToLower(keyHeader): {c.key}}
	for name, values := range c.request.Header {
		if name == "X-"+keyHeader {
			name = strings.ToLower(name)
		}
		if !strings.EqualFold(name, keyHeader) {
			attempt.Header[name] = slices.Clone(values)
		}
	}
	return attempt, nil
}

// lost follows an attempt whose outcome is not known.
func (c *call) lost() step {
	if c.repeatable {
		c.mayHaveRun = c.mayHaveRun || c.key != ""
		return send
	}
	if c.mayHaveRun = true; c.key == "" {
		return giveUp
	}
	return poll
}

func (c *call) judge(status int, header http.Header) step {
	code, advice := c.last.Code, header.Get("X-Should-Retry")
	if header.Get(operationHeader) != "" {
		c.repeatable, c.protected = false, c.key != ""
	}
	unanswered := status == http.StatusBadGateway || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout
	switch {
	case status < http.StatusBadRequest:
		return deliver
	case code == "operation_completed":
		c.completed = true
		return giveUp
	case code == "operation_uncertain", code == "operation_in_progress":
		if c.mayHaveRun, c.protected = true, true; code == "operation_uncertain" {
			return giveUp
		}
		return poll
	case code != "" && (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable):
		// The gateway sent nothing on. A rate that names no wait will never have room.
		if advice == "false" || code == "rate_limited" && header.Get("Retry-After") == "" {
			return giveUp
		}
		return send
	case code == "response_too_large":
		c.mayHaveRun = c.key != "" || !c.repeatable
		return giveUp
	case unanswered && (code != "" || !c.repeatable && header.Get("Falaj-Request-Id") == ""):
		// The gateway, or a proxy before it, speaks in the API's place.
		if next := c.lost(); advice != "false" {
			return next
		}
		return giveUp
	case code != "" && c.mayHaveRun: // This refusal says nothing of the earlier attempt.
		return giveUp
	case code != "", !c.repeatable, advice == "false":
		return deliver
	case advice == "true", unanswered, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests,
		status == http.StatusInternalServerError:
		if status >= http.StatusInternalServerError {
			return c.lost()
		}
		return send
	}
	return deliver
}

// ask finds out what became of a write.
func (c *call) ask() step {
	response, err := c.transport.base().RoundTrip(c.question())
	if err != nil {
		c.last.Attempts, c.last.Err = c.last.Attempts+1, err
		return ask
	}
	body, status := keep(response), response.StatusCode
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		c.last.Attempts, c.last.RetryAfter = c.last.Attempts+1, retryAfter(response.Header, time.Now())
		return ask
	}
	var found struct {
		ID, State  string
		Protected  bool
		MayResend  bool `json:"may_resend"`
		AnswerKept bool `json:"answer_kept"`
	}
	_ = json.Unmarshal(body, &found) // What cannot be read is no evidence.
	known := status == http.StatusOK && found.ID == unquoted(c.key)
	if known || response.Header.Get(reasonHeader) == "operation_not_found" {
		c.protected = found.Protected
	}
	switch {
	case !c.protected:
		return giveUp
	case !known, found.AnswerKept:
		return collect
	case found.MayResend:
		c.mayHaveRun = false
		return collect
	case found.State == "reserved":
		c.last.Code = "operation_in_progress"
		return poll
	case found.State == "settled", found.State == "released":
		c.last.Code, c.completed = "operation_completed", true
	default:
		c.last.Code = "operation_uncertain"
	}
	return giveUp
}

func (c *call) question() *http.Request {
	const route = "/.falaj/operations/"
	to, id := c.request.URL, unquoted(c.key)
	about := url.Values{"method": {cmp.Or(c.request.Method, "GET")}, "path": {cmp.Or(to.EscapedPath(), "/")}}
	question := &http.Request{Method: http.MethodGet, Host: c.request.Host, Header: http.Header{}, URL: &url.URL{
		Scheme: to.Scheme, Host: to.Host, Path: route + id, RawPath: route + url.PathEscape(id), RawQuery: about.Encode(),
	}}
	for name, values := range c.request.Header {
		if slices.Contains(credentialHeaders, http.CanonicalHeaderKey(name)) {
			question.Header[name] = slices.Clone(values)
		}
	}
	return question.WithContext(c.ctx)
}
