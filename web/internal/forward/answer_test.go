package forward

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestAnswerIsNotAltered(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Content-Type"] = nil
			w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
			w.Header().Set("Location", "/elsewhere")
			if r.URL.Path == "/packed" {
				w.Header().Set("Content-Encoding", "gzip")
			}
			w.WriteHeader(http.StatusFound)
			write(w, "<html>")
		})
		g.before = func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Set-Cookie", "ours=0") }
		res := g.expect(g.request("GET", "/", nil), 302, "<html>")
		res.Header.Del("Date")
		equal(t, "headers", fmt.Sprint(res.Header), "map[Content-Length:[6] Location:[/elsewhere] Set-Cookie:[ours=0 a=1 b=2]]")
		res = g.expect(g.request("GET", "/packed", nil), 302, "<html>")
		equal(t, "encoding", res.Header.Get("Content-Encoding"), "gzip")
	})
}

func TestHopByHopAnswerHeadersAreRemoved(t *testing.T) {
	t.Parallel()
	for _, connection := range []string{"x-hop", "close, X-Hop"} {
		g := newRig(t, h1, saying(t, h1, "HTTP/1.1 103 Hints\n\nHTTP/1.1 200 OK\nConnection: "+connection+
			"\nX-Hop: 1\nKeep-Alive: timeout=5\nUpgrade: h2\nProxy-Authenticate: Basic\nDate: today\nContent-Length: 2\n\nok"))
		res := g.expect(g.request("GET", "/", nil), 200, "ok")
		equal(t, connection, fmt.Sprint(res.Header, res.Close), "map[Content-Length:[2] Date:[today]] false")
	}
}

func TestAnswersWithoutABody(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		upstream := serve(t, r.back, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/204" {
				w.WriteHeader(http.StatusNoContent)
				return
			}
			w.Header().Set("Content-Length", "1234")
			if r.URL.Path == "/304" {
				w.WriteHeader(http.StatusNotModified)
			}
		})
		g := newRig(t, r.front, upstream.URL)
		equal(t, "length of HEAD", g.expect(g.request("HEAD", "/", nil), 200, "").ContentLength, 1234)
		g.expect(g.request("GET", "/204", nil), 204, "")
		equal(t, "status", g.send(g.request("GET", "/304", nil)).StatusCode, 304)
		g.expectEnd(false)
		equal(t, "connections", upstream.opened.Load(), 1)
	})
}

func TestCloseDelimitedBody(t *testing.T) {
	onRoutes(t, toHTTP1, func(t *testing.T, r route) {
		body := strings.Repeat("x", 3*bufferBytes)
		g := newRig(t, r.front, saying(t, r.back, "HTTP/1.0 200 OK\n\n"+body))
		g.expect(g.request("POST", "/", nil), 200, body)
		g.expect(g.request("POST", "/", nil), 200, body)
	})
}

func TestEventsAreNotDelayedOrTimedOut(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		events := make(chan string)
		defer close(events)
		g := rigFor(t, r, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			flush(w, "")
			for event := range events {
				flush(w, event)
			}
		})
		g.timeout, g.stall = time.Second, time.Second
		res := g.send(g.request("GET", "/", nil)) // the headers come before any event
		events <- "data: 1\n\n"
		expectText(t, res.Body, "data: 1\n\n")
		time.Sleep(g.timeout + brief) // a silence longer than every bound
		events <- "data: 2\n\n"
		expectText(t, res.Body, "data: 2\n\n")
	})
}

func TestAnswerTrailers(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/declared" {
				w.Header().Set("Trailer", "Early")
				defer w.Header().Set("Early", "1")
			}
			w.Header().Set(http.TrailerPrefix+"Late", "2")
			if r.ProtoMajor == 2 && r.URL.Path == "/undeclared" {
				flush(w, "") // so that the answer has no length
			}
			write(w, "ok")
		})
		res := g.send(g.request("GET", "/declared", nil))
		equal(t, "announced", fmt.Sprint(res.Trailer["Early"], len(res.Trailer) > 0), "[] true")
		equal(t, "body", string(must(io.ReadAll(res.Body))), "ok")
		equal(t, "trailers", fmt.Sprint(res.Trailer), "map[Early:[1] Late:[2]]")
		g.expectEnd(false)
		equal(t, "trailers", fmt.Sprint(g.expect(g.request("GET", "/undeclared", nil), 200, "ok").Trailer), "map[Late:[2]]")
	})
}

func TestInterimAnswersCarryOnlyTheirOwnHeaders(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		hinted := make(chan struct{})
		g := rigFor(t, r, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "</a.css>")
			w.WriteHeader(http.StatusEarlyHints)
			await(t, hinted)
			w.Header().Del("Link")
			w.WriteHeader(http.StatusCreated)
		})
		g.before = func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Ours", "kept") }
		req := g.request("GET", "/", nil)
		res := g.expect(req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
			Got1xxResponse: func(status int, header textproto.MIMEHeader) error {
				equal(t, "interim answer", fmt.Sprint(status, header), "103 map[Link:[</a.css>]]")
				close(hinted)
				return nil
			},
		})), 201, "")
		equal(t, "final headers", res.Header.Get("Ours")+res.Header.Get("Link"), "kept")
	})
}

func TestAnswerHeadersAreBounded(t *testing.T) {
	onRoutes(t, everyUpstream, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			var interim, kibibytes int
			_, _ = fmt.Sscanf(r.URL.Path, "/%d/%d", &interim, &kibibytes)
			for range interim {
				w.WriteHeader(http.StatusProcessing)
			}
			for range kibibytes {
				w.Header().Add("Padding", strings.Repeat("x", 1<<10))
			}
		})
		g.expect(g.request("GET", fmt.Sprintf("/%d/200", maxInterim), nil), 200, "")
		for _, target := range []string{fmt.Sprintf("/%d/0", maxInterim+1), "/100/0", "/0/300"} {
			g.send(g.request("POST", target, nil))
			g.expectFailure(Broken, true)
		}
	})
}

func TestMalformedAnswers(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"",
		"SSH-2.0-OpenSSH\n",
		"HTTP/1.1 200 OK\nContent-Le",
		"HTTP/1.1 099 Low\n\n",
		"HTTP/1.1 200 OK\nContent-Length: 1\nContent-Length: 2\n\nok",
		"HTTP/1.1 101 Switching Protocols\nConnection: Upgrade\nUpgrade: websocket\n\n",
		"HTTP/1.1 101 Switching Protocols\n\n",
	} {
		g := newRig(t, h1, saying(t, h1, text))
		equal(t, text, g.send(g.request("GET", "/", nil)).StatusCode, 502)
		g.expectFailure(Broken, true)
	}
}

func TestTruncatedAnswerNeverLooksComplete(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		cut := make(chan struct{})
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/sized" {
				w.Header().Set("Content-Length", "100")
			}
			flush(w, "half")
			await(t, cut)
			panic(http.ErrAbortHandler)
		})
		var logged strings.Builder
		g.log = slog.New(slog.NewTextHandler(&logged, nil))
		for _, target := range []string{"/sized", "/chunked?key=secret"} {
			res := g.send(g.request("GET", target, nil))
			expectText(t, res.Body, "half")
			cut <- struct{}{}
			if _, err := io.ReadAll(res.Body); err == nil {
				t.Errorf("%s looked complete", target)
			}
			g.expectEnd(true)
		}
		equal(t, "warnings", strings.Count(logged.String(), "broke off"), 2)
		equal(t, "the query is logged", strings.Contains(logged.String(), "secret"), false)
	})
}

func TestTruncatedAnswerResetsAnHTTP10Caller(t *testing.T) {
	onRoutes(t, toHTTP1[:2], func(t *testing.T, r route) {
		caller := newRig(t, r.front, saying(t, r.back, "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n4\nhalf\n")).dial()
		caller.say("GET / HTTP/1.0\n\n")
		if text, err := io.ReadAll(caller); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%q looked complete", text)
		}
	})
}

// Not parallel: it reads the process's allocation count.
func TestLargeTransfersUseConstantMemory(t *testing.T) {
	const size = 64 << 20
	g := rigFor(t, plain, func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Length", fmt.Sprint(n))
		_, _ = io.CopyN(w, endless{}, n)
	})
	req := g.request("PUT", "/", io.LimitReader(endless{}, size))
	req.ContentLength = size
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	equal(t, "bytes", must(io.Copy(io.Discard, g.send(req).Body)), size)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/16 {
		t.Errorf("allocated %d bytes to relay %d each way", allocated, size)
	}
}
