package probe

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// maxInFlight bounds the connections and goroutines. A step that needs more has lagged.
	maxInFlight = 4000
	// patience is how long past the objective a request may take, its body included.
	patience = 10 * time.Second
)

// sender uses the real clock, since it measures real time.
type sender struct {
	// transport is used with no client, so nothing follows a redirect.
	transport *http.Transport
	request   *http.Request
	body      []byte
	objective time.Duration
}

func newSender(request *http.Request, body []byte, objective time.Duration) *sender {
	transport := &http.Transport{MaxIdleConnsPerHost: maxInFlight, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 64 << 10}
	return &sender{transport, request, body, objective}
}

// send makes one step, and waits for its answers.
func (s *sender) send(ctx context.Context, perSecond int64, length time.Duration) *tally {
	t := newTally(perSecond, length, s.objective)
	var running sync.WaitGroup
	slots, began := make(chan struct{}, maxInFlight), time.Now()
	for i := range t.planned {
		sleep(ctx, time.Until(began.Add(time.Duration(i)*time.Second/time.Duration(perSecond))))
		left := time.Since(began)
		if ctx.Err() != nil || t.lost() || t.tooLate(left) || len(slots) == maxInFlight {
			break
		}
		slots <- struct{}{}
		t.sendingTook = left
		running.Go(func() {
			answered, cause := s.once(ctx)
			t.add(left, answered.Sub(began), cause)
			<-slots
		})
	}
	if running.Wait(); !t.lost() {
		sleep(ctx, time.Until(began.Add(length))) // The next step must not begin within this one.
	}
	return t
}

func sleep(ctx context.Context, d time.Duration) {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
}

// once returns when the answer began, and why the request was not served if it was not.
func (s *sender) once(ctx context.Context) (answered time.Time, cause string) {
	ctx, cancel := context.WithTimeout(ctx, s.objective+patience)
	defer cancel()
	request := s.request.WithContext(ctx)
	if len(s.body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(s.body))
	}
	response, err := s.transport.RoundTrip(request)
	if answered = time.Now(); err != nil {
		return answered, causeOf(err)
	}
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(io.Discard, response.Body)
	switch {
	case response.StatusCode/100 != 2:
		return answered, "status " + strconv.Itoa(response.StatusCode)
	case err != nil:
		return answered, causeOf(err)
	}
	return answered, ""
}

func causeOf(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "timeout"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	// The text may quote what the server sent, and goes to a terminal.
	quoted := strconv.QuoteToASCII(err.Error())
	return quoted[1:min(len(quoted)-1, 200)]
}
