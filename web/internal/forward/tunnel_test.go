package forward

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"
)

const (
	offer    = "GET / HTTP/1.1\nHost: a\nConnection: keep-alive, Upgrade\nUpgrade: chat\n\n"
	accepted = "HTTP/1.1 101 Switching Protocols\nConnection: upgrade\nUpgrade: Chat\n\n"
)

func TestWebSocket(t *testing.T) {
	onRoutes(t, fromHTTP1, func(t *testing.T, r route) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/socket" {
				return
			}
			socket := must(websocket.Accept(w, r, nil))
			kind, message, _ := socket.Read(ctx)
			_ = socket.Write(ctx, kind, message)
			_ = socket.Close(websocket.StatusGoingAway, "bye")
		})
		g.expect(g.request("GET", "/", nil), 200, "") // leaves an HTTP/2 connection to be passed over

		options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: g.client}}
		socket, _, err := websocket.Dial(ctx, g.gateway().URL+"/socket", options)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "write", socket.Write(ctx, websocket.MessageText, []byte("مرحبا")), nil)
		_, message, _ := socket.Read(ctx)
		equal(t, "echo", string(message), "مرحبا")
		_, _, err = socket.Read(ctx)
		equal(t, "close status", websocket.CloseStatus(err), websocket.StatusGoingAway)
		g.expectEnd(false)
	})
}

func TestTunnelKeepsBufferedBytesAndOutlastsTheTimeout(t *testing.T) {
	onRoutes(t, toHTTP1[:2], func(t *testing.T, r route) {
		g := newRig(t, r.front, scripted(t, r.back, func(w wire, _ int) {
			w.hear()
			w.say(accepted + "hello ")
			_, _ = io.Copy(w, w.in)
		}))
		g.timeout, g.stall = time.Second, time.Second
		caller := g.dial()
		caller.say(offer + "early")
		equal(t, "status", caller.answer(t).StatusCode, 101)
		expectText(t, caller.in, "hello early")
		time.Sleep(g.timeout + brief)
		caller.say("late")
		expectText(t, caller.in, "late")
	})
}

func TestTunnelEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(g *rig, caller, upstream wire){
		"caller hangs up":   func(_ *rig, caller, _ wire) { _ = caller.Close() },
		"upstream hangs up": func(_ *rig, _, upstream wire) { _ = upstream.Close() },
		"forwarder closes":  func(g *rig, _, _ wire) { g.Close() },
		"caller stalls":     func(_ *rig, _, upstream wire) { _, _ = io.Copy(upstream, endless{}) },
		"upstream stalls":   func(_ *rig, caller, _ wire) { _, _ = io.Copy(caller, endless{}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upstreams := make(chan wire, 1)
			g := newRig(t, h1, scripted(t, h1, func(w wire, _ int) {
				w.hear()
				w.say(accepted)
				upstreams <- w
				<-t.Context().Done()
			}))
			g.stall = time.Second
			caller := g.dial()
			caller.say(offer)
			caller.answer(t)
			upstream := receive(t, upstreams)
			g.expectHeld()
			end(g, caller, upstream)
			g.expectEnd(false)
			equal(t, "the caller is disconnected", caller.awaitClose(), true)
			equal(t, "the upstream is disconnected", upstream.awaitClose(), true)
		})
	}
}

func TestDeclinedUpgradeIsAnOrdinaryAnswer(t *testing.T) {
	t.Parallel()
	g := rigFor(t, plain, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	caller := g.dial()
	caller.say(offer + "GET / HTTP/1.1\nHost: a\n\n")
	for range 2 { // the second request passes through the gateway too
		equal(t, "status", caller.answer(t).StatusCode, 403)
		g.expectEnd(false)
	}
}

func TestHTTPIsNeverTunnelled(t *testing.T) {
	t.Parallel()
	for sent, want := range map[string]string{"h2c": "", "H2C, websocket": "websocket", "HTTP/2.0": "", "TLS/1.2, HTTP/1.1": ""} {
		seen := make(chan http.Header, 1)
		g := newRig(t, h1, scripted(t, h1, func(w wire, _ int) {
			seen <- w.hear().Header
			w.say("HTTP/1.1 101 Switching Protocols\nConnection: Upgrade\nUpgrade: h2c\n\n")
		}))
		caller := g.dial()
		caller.say("GET / HTTP/1.1\nHost: a\nConnection: Upgrade, HTTP2-Settings\nHTTP2-Settings: AA\nUpgrade: " + sent + "\n\n")
		header := receive(t, seen)
		equal(t, sent, header.Get("Upgrade")+header.Get("Http2-Settings"), want)
		equal(t, "status", caller.answer(t).StatusCode, 502)
		g.expectFailure(Broken, true)
	}
}
