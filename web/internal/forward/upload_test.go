package forward

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestFullDuplex(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).EnableFullDuplex()
			flush(w, "")
			for word := make([]byte, 4); ; flush(w, string(word)) {
				if _, err := io.ReadFull(r.Body, word); err != nil {
					return
				}
			}
		})
		body, sender := openBody(t)
		res := g.send(g.request("POST", "/", body))
		for _, word := range []string{"ping", "pong"} {
			write(sender, word)
			expectText(t, res.Body, word)
		}
		_ = sender.Close()
		equal(t, "the rest", string(must(io.ReadAll(res.Body))), "")
		g.expectEnd(false)
	})
}

func refuseTooLarge(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Connection", "close")
	http.Error(w, "too large", http.StatusRequestEntityTooLarge)
}

func TestEarlyAnswerReachesACallerWhoIsStillSending(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, refuseTooLarge)
		g.before = func(w http.ResponseWriter, r *http.Request) { r.Body = http.MaxBytesReader(w, r.Body, 1<<40) }
		for _, length := range []int64{1 << 30, -1} {
			req := g.request("PUT", "/", io.LimitReader(endless{}, 1<<30))
			req.ContentLength = length
			g.expect(req, 413, "too large\n")
		}
	})
}

func TestEarlyAnswerDoesNotWaitForASilentCaller(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, refuseTooLarge)
		body, _ := openBody(t)
		g.expect(g.request("PUT", "/", body), 413, "too large\n")
	})
}

func TestUnreadBodyIsNeverTakenForARequest(t *testing.T) {
	t.Parallel()
	g := rigFor(t, plain, refuseTooLarge)
	caller := g.dial()
	caller.say(fmt.Sprintf("PUT / HTTP/1.1\nHost: a\nContent-Length: %d\n\n", 2*bufferBytes))
	equal(t, "the connection closes", caller.answer(t).Close, true)
	g.expectEnd(false)
	caller.say("GET / HTTP/1.1\nHost: a\n\n")
	equal(t, "closed", caller.awaitClose(), true)
	equal(t, "further requests", len(g.outcomes), 0)
}

func TestExpectContinue(t *testing.T) {
	const head = " HTTP/1.1\nHost: a\nExpect: 100-continue\nContent-Length: 4\n\n"
	onRoutes(t, fromHTTP1, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/refused" {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			_, _ = w.Write(must(io.ReadAll(r.Body)))
		})
		caller := g.dial()
		caller.say("PUT /" + head)
		equal(t, "first status", caller.answer(t).StatusCode, 100)
		caller.say("data")
		expectText(t, caller.answer(t).Body, "data")

		caller.say("PUT /refused" + head)
		equal(t, "first status", caller.answer(t).StatusCode, 403)
	})
}

func TestExpectContinueWithAnUpstreamThatIgnoresIt(t *testing.T) {
	onRoutes(t, toHTTP1, func(t *testing.T, r route) {
		g := newRig(t, r.front, saying(t, r.back, okAnswer))
		req := g.request("PUT", "/", strings.NewReader("data"))
		req.Header.Set("Expect", "100-continue")
		g.expect(req, 200, "ok")
	})
}

func TestSlowUploadOutlastsTheTimeout(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(must(io.ReadAll(r.Body))) })
		g.timeout = time.Second
		body, sender := openBody(t)
		go func() {
			write(sender, "slow")
			time.Sleep(g.timeout + 5*brief)
			write(sender, "ly")
			_ = sender.Close()
		}()
		g.expect(g.request("PUT", "/", body), 200, "slowly")
	})
}

// brokenUpload is an upstream that reports how reading a body ended, and then works until told.
type brokenUpload struct {
	began    chan struct{}
	ended    chan error
	finished chan struct{}
}

func rigForBrokenUpload(t *testing.T, r route) (*rig, brokenUpload) {
	u := brokenUpload{make(chan struct{}, 1), make(chan error, 1), make(chan struct{}, 1)}
	return rigFor(t, r, func(_ http.ResponseWriter, r *http.Request) {
		u.began <- struct{}{}
		_, err := io.Copy(io.Discard, r.Body)
		u.ended <- err
		await(t, u.finished)
	}), u
}

func (u brokenUpload) expect(g *rig, r route, kind Kind) outcome {
	g.t.Helper()
	if receive(g.t, u.ended) == nil {
		g.t.Error("the upstream saw a complete request")
	}
	if r.back != h2 { // HTTP/2 has no half-close
		g.expectHeld()
	}
	u.finished <- struct{}{}
	return g.expectFailure(kind, true)
}

func TestCallerDiesDuringUpload(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g, upstream := rigForBrokenUpload(t, r)
		body, sender := openBody(t)
		hangUp := g.sendAndLeave(g.request("PUT", "/", body))
		write(sender, "half")
		receive(t, upstream.began)
		hangUp()
		sender.CloseWithError(io.ErrClosedPipe)
		upstream.expect(g, r, CallerGone)
	})
}

func TestBodyThatFailsAfterItsLastByteIsNotCompleted(t *testing.T) {
	errRejected := errors.New("rejected")
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g, upstream := rigForBrokenUpload(t, r)
		g.before = func(_ http.ResponseWriter, r *http.Request) {
			r.Body = io.NopCloser(io.MultiReader(r.Body, iotest.ErrReader(errRejected)))
		}
		g.sendAndLeave(g.request("PUT", "/", strings.NewReader(strings.Repeat("x", 2*bufferBytes))))
		equal(t, "the cause is kept", errors.Is(upstream.expect(g, r, BodyFailed).failure, errRejected), true)
	})
}

func TestSmallBodyThatFailsIsNotSent(t *testing.T) {
	t.Parallel()
	upstream := serve(t, h1, func(http.ResponseWriter, *http.Request) {})
	for _, body := range []io.Reader{strings.NewReader("shy"), strings.NewReader("too long"), iotest.ErrReader(io.ErrClosedPipe)} {
		g := newRig(t, h1, upstream.URL)
		g.before = func(_ http.ResponseWriter, r *http.Request) { r.Body = io.NopCloser(body) }
		g.send(g.request("PUT", "/", strings.NewReader("data")))
		g.expectFailure(BodyFailed, false)
	}
	equal(t, "connections", upstream.opened.Load(), 0)
}

func TestStalledUploadIsDropped(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g, upstream := rigForBrokenUpload(t, r)
		g.stall = 5 * brief
		body, _ := openBody(t)
		g.sendAndLeave(g.request("PUT", "/", body))
		equal(t, "a deadline is the cause", errors.Is(upstream.expect(g, r, BodyFailed).failure, os.ErrDeadlineExceeded), true)
	})
}

func TestStalledSmallUploadIsDropped(t *testing.T) {
	t.Parallel()
	g := rigFor(t, plain, func(http.ResponseWriter, *http.Request) {})
	g.stall = brief
	caller := g.dial()
	caller.say("PUT / HTTP/1.1\nHost: a\nContent-Length: 10\n\nhalf")
	g.expectFailure(BodyFailed, false)
	equal(t, "the connection closes", caller.answer(t).Close, true)
}

func TestUploadStalledAfterTheAnswerBeganIsDropped(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).EnableFullDuplex()
			flush(w, "")
			_, _ = io.Copy(io.Discard, r.Body)
		})
		g.stall = time.Second
		body, _ := openBody(t)
		g.send(g.request("PUT", "/", body))
		g.expectEnd(true)
	})
}
