package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// Table is testdata/scenarios.json, which the TypeScript client's tests read too.
type Table struct {
	Answers map[string]struct {
		Status       int
		Headers      map[string]string
		Body         json.RawMessage
		Lost, Silent bool
	}
	Scenarios []scenario
	Bursts    []Burst
}

type scenario struct {
	Name string
	Call struct {
		Method, Key, ID    string
		Deadline, Attempts int
		Random             *float64
		Repeatable, Stream bool
	}
	Steps []struct {
		At      int64
		Ask     bool
		Answer  string
		Headers map[string]string
	}
	Want ending
}

type ending struct {
	Outcome        Outcome
	Code           string
	Status         int
	At, RetryAfter int64
}

// Burst is many calls at once, which must end within so many milliseconds and refusals.
type Burst struct {
	Name  string
	Limit struct {
		Rate, Seconds, Burst, Slots int
		Window                      bool
	}
	Calls, Clients, Weight, Latency, Refusals, Within int
	Names                                             bool
}

func ReadTable(t *testing.T) (table Table) {
	data, err := os.ReadFile("testdata/scenarios.json")
	if err := errors.Join(err, json.Unmarshal(data, &table)); err != nil {
		t.Fatal(err)
	}
	return table
}

// Trip is a function as an http.RoundTripper.
type Trip func(*http.Request) (*http.Response, error)

func (f Trip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestScenarios(t *testing.T) {
	table := ReadTable(t)
	for _, s := range table.Scenarios {
		t.Run(s.Name, func(t *testing.T) {
			synctest.Test(t, (&play{scenario: s, table: &table, id: s.Call.ID}).run)
		})
	}
}

type play struct {
	scenario
	table       *Table
	t           *testing.T
	began       time.Time
	id, body    string
	taken, open int
}

func (p *play) run(t *testing.T) {
	p.t, p.began = t, time.Now()
	var body io.Reader
	if p.Call.Method != "GET" {
		if p.body, body = "مرحبًا", strings.NewReader("مرحبًا"); p.Call.Stream {
			body = io.MultiReader(body)
		}
	}
	request, _ := http.NewRequest(p.Call.Method, "http://127.0.0.1/v1/a%2Fb?secret=1", body)
	if request.Header.Set("X-API-Key", "key"); p.Call.Key != "" {
		request.Header.Set(keyHeader, p.Call.Key)
	}
	response, err := (&Transport{
		Base: p, Attempts: p.Call.Attempts, Deadline: time.Duration(p.Call.Deadline) * time.Millisecond,
		Repeatable: func(*http.Request) bool { return p.Call.Repeatable },
		random:     func() float64 { return *cmp.Or(p.Call.Random, new(0.5)) },
	}).RoundTrip(request)

	got, want := ending{At: time.Since(p.began).Milliseconds()}, p.Want
	want.At = cmp.Or(want.At, p.Steps[len(p.Steps)-1].At)
	if failure, is := errors.AsType[*Error](err); is {
		got.Outcome, got.Code, got.RetryAfter, response = failure.Outcome, failure.Code, failure.RetryAfter.Milliseconds(), failure.Response
		if failure.OperationID != p.id {
			t.Errorf("the error names the operation %q, want %q", failure.OperationID, p.id)
		}
	}
	if response != nil {
		got.Status = response.StatusCode
		response.Body.Close()
	}
	if got != want || p.taken != len(p.Steps) || p.open != 0 {
		t.Errorf("got %+v (%v) after %d steps with %d bodies open, want %+v", got, err, p.taken, p.open, want)
	}
	if request.Header.Get(keyHeader) != p.Call.Key {
		t.Error("the caller's request was changed")
	}
}

func (p *play) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.taken == len(p.Steps) {
		p.t.Fatalf("one request too many: %s %s", r.Method, r.URL)
	}
	step := p.Steps[p.taken]
	if p.taken++; time.Since(p.began).Milliseconds() != step.At || r.Header.Get("X-API-Key") != "key" {
		p.t.Errorf("step %d came at %s with %v", p.taken, time.Since(p.began), r.Header)
	}
	if step.Ask {
		want := "/.falaj/operations/" + url.PathEscape(p.id) + "?method=" + p.Call.Method + "&path=%2Fv1%2Fa%252Fb"
		if r.Method != "GET" || r.URL.RequestURI() != want {
			p.t.Errorf("step %d is %s %s, want GET %s", p.taken, r.Method, r.URL, want)
		}
	} else {
		p.checkAttempt(r)
	}
	answer := p.table.Answers[step.Answer]
	switch {
	case answer.Lost:
		return nil, io.ErrUnexpectedEOF
	case answer.Silent:
		<-r.Context().Done()
		return nil, context.Cause(r.Context())
	}
	id, _ := json.Marshal(p.id)
	response := &http.Response{StatusCode: answer.Status, Header: http.Header{}}
	response.Body = countedBody{strings.NewReader(strings.ReplaceAll(string(answer.Body), `"$id"`, string(id))), &p.open}
	for _, headers := range []map[string]string{answer.Headers, step.Headers} {
		for name, value := range headers {
			response.Header.Set(name, strings.ReplaceAll(value, "$id", p.id))
		}
	}
	p.open++
	return response, nil
}

func (p *play) checkAttempt(r *http.Request) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	key := strings.Join(r.Header[strings.ToLower(keyHeader)], ",")
	if p.taken == 1 && p.id == "" {
		p.id = key
	}
	isWrite := p.Call.Method != "GET" || p.Call.Key != ""
	if r.Method != p.Call.Method || string(body) != p.body || key != cmp.Or(p.Call.Key, p.id) || isWrite != (key != "") {
		p.t.Errorf("step %d is %s %s with the key %q and the body %q", p.taken, r.Method, r.URL, key, body)
	}
}

type countedBody struct {
	io.Reader
	open *int
}

func (b countedBody) Close() error {
	*b.open--
	return nil
}
