package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func outcomeOf(err error) Outcome {
	if failure, is := errors.AsType[*Error](err); is {
		return failure.Outcome
	}
	return ""
}

func TestABrokenConnectionResendsNothing(t *testing.T) {
	for _, c := range []struct{ header, body string }{{keyHeader, ""}, {keyHeader, "text"}, {"X-" + keyHeader, ""}} {
		var runs atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && r.Header.Get(c.header) == "k" && runs.Add(1) == 1 {
				panic(http.ErrAbortHandler)
			}
		}))
		api := &http.Client{Transport: &Transport{Base: server.Client().Transport, random: func() float64 { return 0 }}}
		if _, err := api.Get(server.URL); err != nil { // Only a reused connection is resent on.
			t.Fatal(err)
		}
		request, _ := http.NewRequest("POST", server.URL, strings.NewReader(c.body))
		request.Header.Set(c.header, "k")
		if _, err := api.Do(request); outcomeOf(err) != Unknown || runs.Load() != 1 {
			t.Errorf("%+v ran %d times, and ended in %v", c, runs.Load(), err)
		}
		server.Close()
	}
}

func TestARefusalAfterARedirectDoesNotMeanTheWriteFailed(t *testing.T) {
	api := &http.Client{Transport: &Transport{Base: Trip(func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPost {
			return &http.Response{StatusCode: http.StatusSeeOther, Header: http.Header{"Location": {"/done"}}}, nil
		}
		return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{reasonHeader: {"rate_limited"}}}, nil
	})}}
	if _, err := api.Post("http://127.0.0.1/", "text/plain", nil); outcomeOf(err) != Unknown {
		t.Error(err)
	}
}

func TestWhatEndsAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		post := func(ctx context.Context, base Trip) error {
			request, _ := http.NewRequestWithContext(ctx, "POST", "http://127.0.0.1/", nil)
			_, err := (&Transport{Base: base}).RoundTrip(request)
			return err
		}
		dials := 0
		if err := post(t.Context(), func(*http.Request) (*http.Response, error) {
			dials++
			return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
		}); outcomeOf(err) != Failed || dials != 3 {
			t.Errorf("%d failed dials ended in %v", dials, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancelling := func(r *http.Request) (*http.Response, error) {
			cancel()
			return nil, r.Context().Err()
		}
		for _, want := range []Outcome{Unknown, Failed} { // in flight, and then before it is sent
			if err := post(ctx, cancelling); outcomeOf(err) != want || !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestABodyOutlivesTheDeadlineAndHoldsItsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent context.Context
		transport := &Transport{Deadline: time.Minute, Base: Trip(func(r *http.Request) (*http.Response, error) {
			sent = r.Context()
			return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader("text")), Header: http.Header{
				"Ratelimit-Policy": {`"s";q=1;qu="concurrent-requests"`}, "Ratelimit": {`"s";r=0`},
			}}, nil
		})}
		request, _ := http.NewRequest("GET", "http://127.0.0.1/", nil)
		first, _ := transport.RoundTrip(request)
		if _, err := transport.RoundTrip(request); !errors.Is(err, context.DeadlineExceeded) || sent.Err() != nil {
			t.Errorf("the second call ended in %v, and the first one's context in %v", err, sent.Err())
		}
		first.Body.Close()
		if _, err := transport.RoundTrip(request); err != nil {
			t.Error(err)
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	transport := &Transport{Base: Trip(func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: 200, Header: http.Header{
			"Ratelimit-Policy": {fmt.Sprintf("%q;q=9;w=1", r.URL.Path)}, "Ratelimit": {fmt.Sprintf("%q;r=8", r.URL.Path)},
		}}, nil
	})}
	get := func(key, path string) *http.Request {
		request, _ := http.NewRequest("GET", "http://127.0.0.1"+path, nil)
		request.Header.Set("Authorization", key)
		if _, err := transport.RoundTrip(request); err != nil {
			t.Fatal(err)
		}
		return request
	}
	for i := range maxAccounts + 10 {
		get(fmt.Sprint(i), "/")
	}
	for i := range maxLanes / 4 {
		get("one", fmt.Sprintf("/a%d/b%d/c/d/e/f", i/30, i%30))
	}
	one := transport.pacer.accounts[accountName(get("one", "/"))]
	if len(transport.pacer.accounts) != maxAccounts || one.lanes != maxLanes || len(one.allowances) > maxLimits {
		t.Errorf("%d accounts, %d lanes and %d limits", len(transport.pacer.accounts), one.lanes, len(one.allowances))
	}
}

func TestOnlyLimitsWorthWaitingForAreRead(t *testing.T) {
	got := readLimits(http.Header{
		"Ratelimit-Policy": {`"a";q=6;w=60;pk=:YQ==:;falaj-burst=2, "plan.quota";q=5;w=86400, "a.field";q=1;w=9`,
			`"off";q=0;w=1, "bytes";q=9;qu="content-bytes", "bad";q=-1, "unstated";q=1, "a.slots";q=2;qu="concurrent-requests", "`},
		"Ratelimit": {`"a";r=1;t=10, "plan.quota";r=0, "a.field";r=0, "off";r=0, "bytes";r=1, "bad";r=1, "a.slots";r=0`},
	})
	if want := []reading{{"a", false, 6, 60, 2, 1, 10}, {"a.slots", true, 2, 0, 2, 0, 0}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
