package forward

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// countingListener counts the writes to its connections.
type countingListener struct {
	net.Listener
	writes *atomic.Int32
}

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return countingConn{conn, l.writes}, err
}

type countingConn struct {
	net.Conn
	writes *atomic.Int32
}

func (c countingConn) Write(p []byte) (int, error) {
	c.writes.Add(1)
	return c.Conn.Write(p)
}

func TestSmallMessagesTakeOneWriteEachWay(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{okAnswer, "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n1\no\n1\nk\n0\n\n"} {
		g := newRig(t, h1, scripted(t, h1, func(w wire, _ int) {
			for w.hear() != nil {
				w.say(reply)
			}
		}))
		t.Cleanup(g.Close)
		var up, down atomic.Int32
		gateway := httptest.NewUnstartedServer(http.HandlerFunc(g.handle))
		gateway.Listener = countingListener{gateway.Listener, &down}
		gateway.Start()
		t.Cleanup(gateway.Close)
		g.gateway = func() *server { return &server{Server: gateway} }

		g.expect(g.request("GET", "/", nil), 200, "ok")
		g.keepRecent()
		for c := range g.pool.open {
			c.stream = countingConn{c.stream, &up}
		}
		down.Store(0)
		g.expect(g.request("POST", "/", strings.NewReader(strings.Repeat("x", 10_000))), 200, "ok")
		equal(t, "writes to the upstream", up.Load(), 1)
		equal(t, "writes to the caller", down.Load(), 1)
	}
}

// BenchmarkProxy runs the caller, the proxy and the upstream in one process, so
// a proxy's own cost is its row less the "none" row.
func BenchmarkProxy(b *testing.B) {
	for _, load := range []struct {
		name, method string
		sent, reply  int
	}{
		{"GET", "GET", 0, 200},
		{"POST 2KB", "POST", 2000, 200},
		{"GET 100KB", "GET", 0, 100_000},
	} {
		reply := make([]byte, load.reply)
		upstream := serve(b, h1, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(reply)
		})
		target := must(url.Parse(upstream.URL))

		f := New(Options{})
		b.Cleanup(f.Close)
		forwarder := serve(b, h1, func(w http.ResponseWriter, r *http.Request) {
			f.ServeHTTP(&exchange{ResponseWriter: w, upstream: target, timeout: patience}, r)
		})
		transport := &http.Transport{MaxIdleConnsPerHost: maxIdle, DisableCompression: true}
		b.Cleanup(transport.CloseIdleConnections)
		standard := serve(b, h1, (&httputil.ReverseProxy{
			Rewrite:    func(r *httputil.ProxyRequest) { r.SetURL(target) },
			Transport:  transport,
			BufferPool: proxyBuffers{},
		}).ServeHTTP)

		var request bytes.Buffer
		_ = must(http.NewRequest(load.method, "http://api.example/v1/orders?page=2", bytes.NewReader(make([]byte, load.sent)))).Write(&request)
		b.Run(load.name+"/none", func(b *testing.B) { drive(b, upstream, request.Bytes()) })
		b.Run(load.name+"/forward", func(b *testing.B) { drive(b, forwarder, request.Bytes()) })
		b.Run(load.name+"/ReverseProxy", func(b *testing.B) { drive(b, standard, request.Bytes()) })
	}
}

type proxyBuffers struct{}

func (proxyBuffers) Get() []byte  { return buffers.Get().(*[bufferBytes]byte)[:] }
func (proxyBuffers) Put(b []byte) { buffers.Put((*[bufferBytes]byte)(b)) }

func drive(b *testing.B, s *server, request []byte) {
	b.ReportAllocs()
	b.SetParallelism(32)
	b.RunParallel(func(pb *testing.PB) {
		w := newWire(must(net.Dial("tcp", s.Listener.Addr().String())))
		defer func() { _ = w.Close() }()
		for pb.Next() {
			must(w.Write(request))
			res := must(http.ReadResponse(w.in, nil))
			must(io.Copy(io.Discard, res.Body))
			if err := res.Body.Close(); err != nil || res.StatusCode != http.StatusOK {
				b.Errorf("status %d, %v", res.StatusCode, err)
				return
			}
		}
	})
}
