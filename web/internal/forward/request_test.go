package forward

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestTargetAndHostArriveAsSent(t *testing.T) {
	onRoutes(t, everyUpstream, func(t *testing.T, r route) {
		upstream := serve(t, r.back, func(w http.ResponseWriter, r *http.Request) { write(w, r.Host+" "+r.RequestURI) })
		for base, prefix := range map[string]string{"": "", "/": "", "/v%2F1/": "/v%2F1"} {
			caller := newRig(t, h1, upstream.URL+base).dial()
			for sent, want := range map[string]string{
				"/":                           "/",
				"//a/./b//":                   "//a/./b//",
				`/a%2fb%41"|;x=1?q=%zz;b&&=`:  `/a%2fb%41"|;x=1?q=%zz;b&&=`,
				"/تقارير?":                    "/تقارير?",
				"/go?to=http://other/":        "/go?to=http://other/",
				`http://api.example/a%2Fb"?q`: `/a%2Fb"?q`,
				"http://api.example?q":        "/?q",
				"http://api.example":          "/",
			} {
				caller.say("GET " + sent + " HTTP/1.1\nHost: api.example\n\n")
				equal(t, sent, string(must(io.ReadAll(caller.answer(t).Body))), "api.example "+prefix+want)
			}
		}
	})
}

func TestOnlyEndToEndHeadersArrive(t *testing.T) {
	onRoutes(t, everyUpstream, func(t *testing.T, r route) {
		seen := make(chan http.Header, 1)
		g := rigFor(t, r, func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header })
		g.before = func(_ http.ResponseWriter, r *http.Request) {
			r.Header.Set("Falaj-Tenant", "acme")
			r.Header.Set("X-Forwarded-For", "192.0.2.1")
		}
		g.dial().say("GET / HTTP/1.1\nHost: a\nConnection: x-hop, falaj-tenant\nConnection: X-Forwarded-For\n" +
			"X-Hop: 1\nKeep-Alive: 5\nProxy-Authorization: secret\nProxy-Connection: close\nTE: gzip\nUpgrade: websocket\n" +
			"Authorization: Bearer t\nX-Twice: 1\nX-Twice: 2\nX-Empty:\n\n")
		want := http.Header{
			"Falaj-Tenant": {"acme"}, "X-Forwarded-For": {"192.0.2.1"},
			"Authorization": {"Bearer t"}, "X-Twice": {"1", "2"}, "X-Empty": {""},
		}
		if got := receive(t, seen); !maps.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestBodiesArriveByteForByte(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		upstream := serve(t, r.back, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("Seen", fmt.Sprint(r.ProtoMajor == 2, r.ContentLength))
			_, _ = w.Write(body)
		})
		g := newRig(t, r.front, upstream.URL)
		for _, size := range []int{0, 1, bufferBytes - 1, bufferBytes, bufferBytes + 1, 2 * bufferBytes, len(data)} {
			want := string(data[:size])
			res := g.expect(g.request("POST", "/", bytes.NewReader(data[:size])), 200, want)
			equal(t, "protocol and length", res.Header.Get("Seen"), fmt.Sprint(r.back == h2, size))
			g.expect(g.request("POST", "/", io.MultiReader(bytes.NewReader(data[:size]))), 200, want)
		}
	})
}

func TestRequestTrailers(t *testing.T) {
	onRoutes(t, everyRoute, func(t *testing.T, r route) {
		g := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			write(w, fmt.Sprint(string(body), r.Trailer, r.Header["Te"]))
		})
		req := g.request("POST", "/", strings.NewReader("data"))
		if r.front == h1 || r.front == h1TLS {
			req.ContentLength = -1
		}
		req.Header.Set("TE", "trailers")
		req.Trailer = http.Header{"Checksum": {"abc"}, "Falaj-Tenant": {"x"}, "Falaj_user": {"x"}, "X-Forwarded-For": {"x"}}
		g.expect(req, 200, "datamap[Checksum:[abc]] [trailers]")
	})
}

func TestUndeclaredRequestTrailers(t *testing.T) {
	onRoutes(t, toHTTP1[:2], func(t *testing.T, r route) {
		caller := rigFor(t, r, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			write(w, fmt.Sprint(r.Trailer))
		}).dial()
		caller.say("POST / HTTP/1.1\nHost: a\nTransfer-Encoding: chunked\n\n1\nx\n0\nLate: 1\nfalaj-class: free\nAuthorization: b\n\n")
		expectText(t, caller.answer(t).Body, "map[Late:[1]]")
	})
}

func TestHTTP10CallerWithoutHost(t *testing.T) {
	t.Parallel()
	g := rigFor(t, plain, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		flush(w, r.Host)
	})
	caller := g.dial()
	caller.say("GET / HTTP/1.0\n\n")
	res := caller.answer(t)
	equal(t, "status", res.StatusCode, 200)
	equal(t, "host", string(must(io.ReadAll(res.Body))), g.upstream.Host)
}

func TestUnforwardableRequestsAreNotSent(t *testing.T) {
	t.Parallel()
	upstream := serve(t, h1, func(http.ResponseWriter, *http.Request) {})
	f := New(Options{})
	defer f.Close()
	for name, spoil := range map[string]func(*http.Request){
		"CONNECT":                func(r *http.Request) { r.Method = "CONNECT" },
		"space in the method":    func(r *http.Request) { r.Method = "GET /admin" },
		"space in the path":      func(r *http.Request) { r.RequestURI = "/a b" },
		"line feed in the query": func(r *http.Request) { r.RequestURI = "/a?\nb" },
		"opaque target":          func(r *http.Request) { r.RequestURI = "mailto:a" },
		"space in the host":      func(r *http.Request) { r.Host = "a b" },
		"line feed in a value":   func(r *http.Request) { r.Header.Set("Falaj-User", "a\r\nFalaj-Tenant: b") },
		"colon in a name":        func(r *http.Request) { r.Header["A: b"] = []string{"c"} },
		"leaves the base":        func(r *http.Request) { *r = *httptest.NewRequest("GET", "/a/%2e%2E/../x", nil) },
		"leaves it on Tomcat":    func(r *http.Request) { *r = *httptest.NewRequest("GET", "/..;/x", nil) },
	} {
		req := httptest.NewRequest("GET", "/", nil)
		spoil(req)
		x := &exchange{ResponseWriter: httptest.NewRecorder(), upstream: must(url.Parse(upstream.URL + "/base")), timeout: patience}
		f.ServeHTTP(x, req)
		if x.failure == nil || x.failure.Kind != Unforwardable || x.failure.Sent {
			t.Errorf("%s: got %v", name, x.failure)
		}
	}
	equal(t, "connections", upstream.opened.Load(), 0)
}

func TestConnectionRemovesNothingThatAdmissionWentBy(t *testing.T) {
	onRoutes(t, everyUpstream, func(t *testing.T, r route) {
		seen := make(chan http.Header, 1)
		g := rigFor(t, r, func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header })
		names := []string{"Content-Type", "Content-Encoding", "Authorization", "X-Api-Key", "Cookie", "Idempotency-Key", "Accept-Encoding", "Cdn-Loop"}
		g.dial().say("GET / HTTP/1.1\nHost: a\nConnection: " + strings.Join(names, ", ") + "\n" + strings.Join(names, ": v\n") + ": v\n\n")
		got := receive(t, seen)
		for _, name := range names {
			equal(t, name, got.Get(name), "v")
		}
	})
}
