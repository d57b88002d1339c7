package forward

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestHangUpBeforeTheAnswerCancelsNothing(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		working, finished := make(chan context.Context, 1), make(chan struct{})
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			working <- r.Context()
			await(t, finished)
			w.WriteHeader(http.StatusEarlyHints) // nobody can be told, which must not matter
			await(t, finished)
		})
		calling := make(chan context.Context, 1)
		g.before = func(_ http.ResponseWriter, r *http.Request) { calling <- r.Context() }
		for _, size := range []int{0, 10, 2 * bufferBytes} {
			hangUp := g.sendAndLeave(g.request("POST", "/", strings.NewReader(strings.Repeat("x", size))))
			work := receive(t, working)
			hangUp()
			receive(t, receive(t, calling).Done())
			finished <- struct{}{}
			g.expectHeld()
			equal(t, "the upstream's context", work.Err(), nil)
			finished <- struct{}{}
			equal(t, "failure", receive(t, g.outcomes).failure, nil)
		}
	})
}

func TestHangUpAfterTheHeadersClosesASilentUpstream(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		cancelled := make(chan struct{})
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			flush(w, "")
			await(t, r.Context().Done())
			close(cancelled)
		})
		_ = g.send(g.request("GET", "/", nil)).Body.Close()
		g.expectEnd(true)
		receive(t, cancelled)
	})
}

func TestTimeout(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
		g.timeout = time.Second
		// The last is an upload that the upstream never reads.
		for _, body := range []io.Reader{nil, strings.NewReader("small"), endless{}} {
			g.sendAndLeave(g.request("PUT", "/", body))
		}
		for range 3 {
			g.expectFailure(TimedOut, true)
		}
	})
}

func TestInterimAnswersAndSlowHeadersDoNotExtendTheTimeout(t *testing.T) {
	t.Parallel()
	g := newRig(t, h1, scripted(t, h1, func(w wire, _ int) {
		w.hear()
		w.say("HTTP/1.1 102 Processing\n\nHTTP/1.1 200 OK\nSlow: ")
		for t.Context().Err() == nil {
			w.say("x")
			time.Sleep(brief)
		}
	}))
	g.timeout = time.Second
	equal(t, "status", g.send(g.request("GET", "/", nil)).StatusCode, 502)
	g.expectFailure(TimedOut, true)
}

func TestCallerWhoStopsReadingIsDropped(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		cut := make(chan struct{})
		g := rigFor(t, r, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.Copy(w, endless{})
			close(cut)
		})
		g.stall = time.Second
		g.client.HTTP2 = &http.HTTP2Config{MaxReceiveBufferPerStream: 1 << 16}
		g.send(g.request("GET", "/", nil))
		g.expectEnd(true)
		receive(t, cut)
	})
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	secure := serve(t, h2, func(http.ResponseWriter, *http.Request) {})
	// A connected socket's own port stays ours, and nothing listens on it.
	held := must(net.Dial("tcp", secure.Listener.Addr().String()))
	t.Cleanup(func() { _ = held.Close() })

	for name, spoil := range map[string]func(*rig){
		"refused":               func(g *rig) { g.upstream.Host = held.LocalAddr().String() },
		"untrusted certificate": func(g *rig) { g.Forwarder = New(Options{}) },
		"another name":          func(g *rig) { g.upstream.Host = "localhost:" + g.upstream.Port() },
		"closed forwarder":      func(g *rig) { g.Close() },
		"silent handshake": func(g *rig) {
			g.upstream.Host = strings.TrimPrefix(scripted(g.t, h1, func(w wire, _ int) { w.awaitClose() }), "http://")
			g.timeout = brief
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, h1, secure.URL)
			spoil(g)
			req := g.request("POST", "/", strings.NewReader("data"))
			req.Host = "example.com" // which the certificate names, and which must not count
			g.send(req)
			g.expectFailure(Unreachable, false)
		})
	}
}

func TestCloseFailsRequestsInFlight(t *testing.T) {
	onRoutes(t, everyUpstream, func(t *testing.T, r route) {
		working := make(chan struct{})
		g := rigFor(t, r, func(_ http.ResponseWriter, r *http.Request) {
			close(working)
			await(t, r.Context().Done())
		})
		g.sendAndLeave(g.request("GET", "/", nil))
		receive(t, working)
		g.Close()
		g.expectFailure(Broken, true)
	})
}
