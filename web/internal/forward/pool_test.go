package forward

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// ageIdle makes the idle connections look as if they were last used at a given time.
func (g *rig) ageIdle(lastUsed time.Time) {
	g.pool.mu.Lock()
	defer g.pool.mu.Unlock()
	for _, idle := range g.pool.idle {
		for _, c := range idle {
			c.idleSince = lastUsed
		}
	}
}

// keepRecent stops a slow machine from ageing the pool past recentlyUsed.
func (g *rig) keepRecent() { g.ageIdle(time.Now().Add(time.Hour)) }

func TestConnectionsAreReused(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		upstream := serve(t, r.back, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			flush(w, "ok")
		})
		g := newRig(t, r.front, upstream.URL)
		for _, size := range []int{0, 10, 4 * bufferBytes, 10, 0} {
			g.expect(g.request("POST", "/", strings.NewReader(strings.Repeat("x", size))), 200, "ok")
			g.keepRecent()
		}
		equal(t, "upstream connections", upstream.opened.Load(), 1)
		equal(t, "caller's connections", g.gateway().opened.Load(), 1)
	})
}

func TestParallelCallersGetTheirOwnAnswers(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(must(io.ReadAll(r.Body))) })
		var callers sync.WaitGroup
		for caller := range 8 {
			callers.Go(func() {
				for i := range 12 {
					want := strings.Repeat(fmt.Sprintf("%d/%02d ", caller, i), 1+i*1000)
					got := must(io.ReadAll(g.send(g.request("POST", "/", strings.NewReader(want))).Body))
					equal(t, "the answer is the caller's own", string(got) == want, true)
				}
			})
		}
		callers.Wait()
	})
}

func TestIdleConnectionThatClosedOrSpokeIsNotUsed(t *testing.T) {
	onRoutes(t, toHTTP1[:2], func(t *testing.T, r route) {
		for _, farewell := range []string{"", "HTTP/1.1 408 Request Timeout\nContent-Length: 0\n\n"} {
			idle, done := make(chan struct{}), make(chan struct{}, 8)
			g := newRig(t, r.front, scripted(t, r.back, func(w wire, _ int) {
				w.hear()
				w.say(okAnswer)
				await(t, idle)
				if farewell == "" {
					_ = w.Close()
				} else {
					w.say(farewell)
				}
				done <- struct{}{} // loopback has delivered it by now
				w.awaitClose()
			}))
			for _, size := range []int{0, 0, 10, 2 * bufferBytes} {
				g.expect(g.request("POST", "/", strings.NewReader(strings.Repeat("x", size))), 200, "ok")
				idle <- struct{}{}
				receive(t, done)
				g.keepRecent()
			}
		}
	})
}

func TestSurplusAfterAnAnswerReachesNobody(t *testing.T) {
	onRoutes(t, toHTTP1[:2], func(t *testing.T, r route) {
		// The longer body is read around the connection's buffer, leaving the surplus inside TLS.
		for _, size := range []int{2, 60_000} {
			body := strings.Repeat("x", size)
			g := newRig(t, r.front, scripted(t, r.back, func(w wire, _ int) {
				for w.hear() != nil {
					w.say(fmt.Sprintf("HTTP/1.1 200 OK\nContent-Length: %d\n\n%s%s", size, body, okAnswer))
				}
			}))
			g.expect(g.request("GET", "/", nil), 200, body)
			g.expect(g.request("GET", "/", nil), 200, body)
		}
	})
}

func TestOnlyAHarmlessRequestIsSentTwice(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		method, header, body, reply string
		resent                      bool
	}{
		{method: "GET", resent: true},
		{method: "HEAD", resent: true},
		{method: "OPTIONS", resent: true},
		{method: "GET", reply: "H"},
		{method: "GET", body: "data"},
		{method: "GET", header: "Idempotency-Key"},
		{method: "GET", header: "X-Idempotency-Key"},
		{method: "GET", header: "Paid"},
		{method: "POST"},
		{method: "POST", header: "Idempotency-Key"},
		{method: "PUT", body: "data"},
		{method: "DELETE"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			var seen atomic.Int32
			g := newRig(t, h1, scripted(t, h1, func(w wire, number int) {
				if number == 1 {
					w.hear()
					w.say(okAnswer)
				}
				w.hear()
				seen.Add(1)
				if number == 1 {
					w.say(c.reply)
				} else {
					w.say("HTTP/1.1 200 OK\nContent-Length: 0\n\n")
				}
			}))
			g.expect(g.request("GET", "/", nil), 200, "ok")
			g.keepRecent()
			req := g.request(c.method, "/", strings.NewReader(c.body))
			if c.header != "" {
				req.Header.Set(c.header, "1")
			}
			g.expectResent(req, c.resent)
			equal(t, "sent twice", seen.Load() == 2, c.resent)
		})
	}
}

func TestRequestIsResentOnceAtMost(t *testing.T) {
	t.Parallel()
	var warming sync.WaitGroup
	var seen atomic.Int32
	warming.Add(3)
	g := newRig(t, h1, scripted(t, h1, func(w wire, _ int) {
		for req := w.hear(); req != nil; req = w.hear() {
			if req.URL.Path != "/warm" {
				seen.Add(1)
				return
			}
			warming.Done()
			warming.Wait()
			w.say(okAnswer)
		}
	}))
	for range 3 {
		g.sendAndLeave(g.request("GET", "/warm", nil))
	}
	for range 3 {
		g.expectEnd(false)
	}
	g.send(g.request("GET", "/", nil))
	g.expectFailure(Broken, true)
	equal(t, "times sent", seen.Load(), 2)
}

func TestRequestThatCannotBeResentAvoidsAnOldConnection(t *testing.T) {
	t.Parallel()
	upstream := serve(t, h1, func(http.ResponseWriter, *http.Request) {})
	g := newRig(t, h1, upstream.URL)
	for _, step := range []struct {
		method string
		opened int32
	}{{"GET", 1}, {"GET", 1}, {"POST", 2}} {
		g.ageIdle(time.Now().Add(-2 * recentlyUsed))
		g.expect(g.request(step.method, "/", nil), 200, "")
		equal(t, "connections after "+step.method, upstream.opened.Load(), step.opened)
	}
}

func TestReplacedUpstreamsConnectionsExpire(t *testing.T) {
	onRoutes(t, everyUpstream, func(t *testing.T, r route) {
		old := serve(t, r.back, func(w http.ResponseWriter, _ *http.Request) { write(w, "old") })
		current := serve(t, r.back, func(w http.ResponseWriter, _ *http.Request) { write(w, "new") })
		g := newRig(t, r.front, old.URL)
		g.pool.idleTime, g.pool.http2.IdleConnTimeout = 5*brief, 5*brief
		g.before = func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/later" {
				w.(*exchange).upstream = must(url.Parse(current.URL))
			}
		}
		g.expect(g.request("GET", "/", nil), 200, "old")
		g.expect(g.request("GET", "/later", nil), 200, "new")
		equal(t, "all is closed and forgotten", eventually(func() bool {
			g.pool.mu.Lock()
			defer g.pool.mu.Unlock()
			return old.closed.Load() > 0 && len(g.pool.open)+len(g.pool.idle)+len(g.pool.shared) == 0 && g.pool.sweeper == nil
		}), true)
	})
}

func TestIdlePoolIsBounded(t *testing.T) {
	t.Parallel()
	const callers, bound = 5, 2
	var arrived sync.WaitGroup
	arrived.Add(callers)
	upstream := serve(t, h1, func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	})
	g := newRig(t, h1, upstream.URL)
	g.pool.maxIdle = bound
	for range callers {
		g.sendAndLeave(g.request("GET", "/", nil))
	}
	equal(t, "the surplus is closed", eventually(func() bool { return upstream.closed.Load() == callers-bound }), true)
	g.Close()
	equal(t, "Close closes the rest", eventually(func() bool { return upstream.closed.Load() == callers }), true)
}

func TestSNIIsTheUpstreamsName(t *testing.T) {
	t.Parallel()
	names := make(chan string, 1)
	upstream := must(url.Parse(scripted(t, h1, func(w wire, _ int) {
		_ = tls.Server(w, &tls.Config{
			MinVersion: tls.VersionTLS12,
			GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
				names <- hello.ServerName
				return nil, io.EOF
			},
		}).Handshake()
	})))
	g := newRig(t, h1, "https://localhost:"+upstream.Port())
	req := g.request("GET", "/", nil)
	req.Host = "api.example"
	g.send(req)
	equal(t, "server name", receive(t, names), "localhost")
}
