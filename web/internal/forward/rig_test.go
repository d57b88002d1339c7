package forward

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/web/internal/socket"
)

const (
	// patience bounds a wait for something that must happen. No passing test spends it.
	patience = 20 * time.Second
	// brief is a timeout that a test means to reach.
	brief = 60 * time.Millisecond
)

// TestMain fails the run if the tests leave a goroutine in the forwarder or on a connection.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "16") // these tests wait on timeouts, not on a processor
	code := m.Run()
	var stacks string
	settled := func() bool {
		buffer := make([]byte, 1<<20)
		_, stacks, _ = strings.Cut(string(buffer[:runtime.Stack(buffer, true)]), "\n\n")
		return !strings.Contains(stacks, "internal/forward") && !strings.Contains(stacks, "net/http")
	}
	if code == 0 && !eventually(settled) {
		fmt.Println("goroutines leaked:\n" + stacks)
		code = 1
	}
	os.Exit(code)
}

// eventually polls for a state that announces itself on no channel.
func eventually(reached func() bool) bool {
	for deadline := time.Now().Add(patience); !reached(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

type protocol string

const (
	h1    protocol = "h1"
	h1TLS protocol = "h1-tls"
	h2    protocol = "h2"
	h2c   protocol = "h2c"
)

// route is how the caller reaches the gateway, and the gateway the upstream.
type route struct{ front, back protocol }

var (
	plain         = route{h1, h1}
	toHTTP1       = []route{plain, {h1TLS, h1TLS}, {h2c, h1}}
	fromHTTP1     = []route{plain, {h1TLS, h1TLS}, {h1, h2}}
	everyRoute    = []route{plain, {h1TLS, h1TLS}, {h2c, h1}, {h1, h2}, {h2, h2}}
	everyUpstream = []route{plain, {h1, h1TLS}, {h1, h2}}
)

func onRoutes(t *testing.T, routes []route, test func(*testing.T, route)) {
	t.Helper()
	t.Parallel()
	for _, r := range routes {
		t.Run(fmt.Sprintf("%s to %s", r.front, r.back), func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// testTLS holds httptest's certificate, which names 127.0.0.1 and example.com.
var testTLS = sync.OnceValue(func() *tls.Config {
	s := httptest.NewTLSServer(nil)
	defer s.Close()
	roots := x509.NewCertPool()
	roots.AddCert(s.Certificate())
	return &tls.Config{RootCAs: roots, Certificates: s.TLS.Certificates, MinVersion: tls.VersionTLS12}
})

func (p protocol) set() *http.Protocols {
	var set http.Protocols
	set.SetHTTP1(p == h1 || p == h1TLS)
	set.SetHTTP2(p == h2)
	set.SetUnencryptedHTTP2(p == h2c)
	return &set
}

type server struct {
	*httptest.Server
	opened, closed atomic.Int32
}

func serve(t testing.TB, p protocol, handler http.HandlerFunc) *server {
	s := &server{Server: httptest.NewUnstartedServer(handler)}
	s.Listener = socket.Accepting(s.Listener.(*net.TCPListener))
	s.Config.Protocols = p.set()
	s.Config.Protocols.SetHTTP1(true)
	s.Config.ErrorLog = log.New(serverLog{t}, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.opened.Add(1)
		}
		if state == http.StateClosed || state == http.StateHijacked {
			s.closed.Add(1)
		}
	}
	s.EnableHTTP2 = p == h2
	if p == h2 {
		s.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12}
	}
	if p == h1TLS || p == h2 {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// serverLog fails a test whose handlers panic or misuse their ResponseWriter.
type serverLog struct{ t testing.TB }

func (l serverLog) Write(line []byte) (int, error) {
	for _, fault := range []string{"panic", "WriteHeader", "response.Write"} {
		if strings.Contains(string(line), fault) {
			l.t.Errorf("a server logged: %s", line)
		}
	}
	return len(line), nil
}

// outcome is how one call of ServeHTTP ended.
type outcome struct {
	failure *Failure
	aborted bool
}

// exchange plays the gateway's part.
type exchange struct {
	http.ResponseWriter
	upstream *url.URL
	timeout  time.Duration
	once     bool
	failure  *Failure
}

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }
func (x *exchange) Upstream() *url.URL          { return x.upstream }
func (x *exchange) Timeout() time.Duration      { return x.timeout }
func (x *exchange) Once() bool                  { return x.once }

func (x *exchange) Fail(f *Failure) {
	x.failure = f
	http.Error(x, f.Error(), http.StatusBadGateway)
}

// rig is a forwarder on a real server. Set its fields before the first request.
type rig struct {
	*Forwarder
	t        *testing.T
	upstream *url.URL
	timeout  time.Duration
	before   http.HandlerFunc // the gateway's work on a request

	front    protocol
	gateway  func() *server
	client   *http.Transport
	outcomes chan outcome
}

func newRig(t *testing.T, front protocol, upstream string) *rig {
	g := &rig{
		Forwarder: New(Options{TLS: testTLS()}),
		t:         t,
		upstream:  must(url.Parse(upstream)),
		timeout:   2 * patience,
		before:    func(http.ResponseWriter, *http.Request) {},
		front:     front,
		outcomes:  make(chan outcome, 4096),
		client: &http.Transport{
			Protocols: front.set(), TLSClientConfig: testTLS().Clone(), DisableCompression: true,
			ExpectContinueTimeout: 2 * patience, MaxIdleConnsPerHost: 64,
		},
	}
	g.gateway = sync.OnceValue(func() *server {
		s := serve(t, front, g.handle)
		t.Cleanup(func() {
			g.client.CloseIdleConnections()
			if !t.Failed() && !eventually(func() bool { return g.connectionsInUse() == 0 }) {
				t.Error("an upstream connection is neither pooled nor closed")
			}
			g.Close()
		})
		return s
	})
	return g
}

// rigFor returns a rig in front of a net/http upstream.
func rigFor(t *testing.T, r route, upstream http.HandlerFunc) *rig {
	return newRig(t, r.front, serve(t, r.back, upstream).URL)
}

func (g *rig) handle(w http.ResponseWriter, r *http.Request) {
	x := &exchange{ResponseWriter: w, upstream: g.upstream, timeout: g.timeout, once: r.Header.Get("Paid") != ""}
	aborted := true
	defer func() { g.outcomes <- outcome{x.failure, aborted} }()
	g.before(x, r)
	g.ServeHTTP(x, r)
	aborted = false
}

func (g *rig) connectionsInUse() int {
	g.pool.mu.Lock()
	defer g.pool.mu.Unlock()
	n := len(g.pool.open)
	for _, idle := range g.pool.idle {
		n -= len(idle)
	}
	for _, shared := range g.pool.shared {
		for _, conn := range shared {
			if conn.Err() == nil {
				n += conn.InFlight()
			}
		}
	}
	return n
}

func (g *rig) request(method, target string, body io.Reader) *http.Request {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	req := must(http.NewRequestWithContext(ctx, method, g.gateway().URL+target, body))
	g.t.Cleanup(cancel)
	return req
}

// answer is a response whose body the rig will close.
type answer struct{ *http.Response }

func (g *rig) send(req *http.Request) answer {
	g.t.Helper()
	res, err := g.client.RoundTrip(req)
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(func() { _ = res.Body.Close() })
	return answer{res}
}

// sendAndLeave sends a request in the background, and returns how to hang up.
func (g *rig) sendAndLeave(req *http.Request) (hangUp func()) {
	ctx, cancel := context.WithCancel(req.Context())
	go func() {
		if res, err := g.client.RoundTrip(req.WithContext(ctx)); err == nil {
			_ = res.Body.Close()
		}
	}()
	return cancel
}

// expect sends a request, checks its whole answer, and waits for ServeHTTP to return.
func (g *rig) expect(req *http.Request, status int, body string) answer {
	g.t.Helper()
	res := g.send(req)
	got, err := io.ReadAll(res.Body)
	if err != nil || res.StatusCode != status || string(got) != body {
		g.t.Fatalf("got %d %.200q, %v; want %d %.200q", res.StatusCode, got, err, status, body)
	}
	g.expectEnd(false)
	return res
}

func (g *rig) expectEnd(aborted bool) {
	g.t.Helper()
	if got := receive(g.t, g.outcomes); got != (outcome{aborted: aborted}) {
		g.t.Fatalf("ServeHTTP ended with failure %v, aborted %v; want none, %v", got.failure, got.aborted, aborted)
	}
}

func (g *rig) expectFailure(kind Kind, sent bool) outcome {
	g.t.Helper()
	got := receive(g.t, g.outcomes).failure
	if got == nil || got.Kind != kind || got.Sent != sent {
		g.t.Fatalf("got failure %#v (%v); want %v, sent %v", got, got, kind, sent)
	}
	return outcome{failure: got}
}

// expectResent sends a request that will meet a mishap, and checks whether it recovers.
func (g *rig) expectResent(req *http.Request, resent bool) {
	g.t.Helper()
	if resent {
		g.expect(req, 200, "")
		return
	}
	g.send(req)
	g.expectFailure(Broken, true)
}

// expectHeld checks that ServeHTTP has not returned. Only time can show an absence.
func (g *rig) expectHeld() {
	g.t.Helper()
	select {
	case got := <-g.outcomes:
		g.t.Fatalf("ServeHTTP returned early: %+v", got)
	case <-time.After(brief):
	}
}

// wire is one end of a connection, for speaking HTTP/1.1 by hand.
type wire struct {
	net.Conn
	in *bufio.Reader
}

func newWire(conn net.Conn) wire {
	_ = conn.SetDeadline(time.Now().Add(patience))
	return wire{conn, bufio.NewReader(conn)}
}

// say writes text in one piece, with CRLF for each line feed.
func (w wire) say(text string) { _, _ = io.WriteString(w, strings.ReplaceAll(text, "\n", "\r\n")) }

// hear reads a whole request, and returns nil if there is none.
func (w wire) hear() *http.Request {
	req, err := http.ReadRequest(w.in)
	if err != nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, req.Body); err != nil {
		return nil
	}
	return req
}

func (w wire) answer(t *testing.T) answer {
	t.Helper()
	res, err := http.ReadResponse(w.in, nil)
	if err != nil {
		t.Fatal(err)
	}
	return answer{res}
}

// awaitClose discards input until the connection closes, and reports whether it did.
func (w wire) awaitClose() bool {
	_, err := io.Copy(io.Discard, w.in)
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

func (g *rig) dial() wire {
	conn := must(net.Dial("tcp", g.gateway().Listener.Addr().String()))
	g.t.Cleanup(func() { _ = conn.Close() })
	if g.front == h1TLS {
		return newWire(tls.Client(conn, &tls.Config{RootCAs: testTLS().RootCAs, ServerName: "example.com", MinVersion: tls.VersionTLS12}))
	}
	return newWire(conn)
}

// scripted returns the URL of an upstream that runs script on each connection,
// numbered from 1, and then closes it.
func scripted(t *testing.T, p protocol, script func(w wire, number int)) string {
	listener, scheme := must(net.Listen("tcp", "127.0.0.1:0")), "http"
	if p != h1 {
		config := testTLS().Clone()
		if p == h2 {
			config.NextProtos = []string{"h2"}
		}
		listener, scheme = tls.NewListener(listener, config), "https"
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for number := 1; ; number++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				script(newWire(conn), number)
				_ = conn.Close()
			}()
		}
	}()
	return scheme + "://" + listener.Addr().String()
}

// saying returns an upstream that answers one request on each connection with text.
func saying(t *testing.T, p protocol, text string) string {
	return scripted(t, p, func(w wire, _ int) {
		w.hear()
		w.say(text)
	})
}

const okAnswer = "HTTP/1.1 200 OK\nContent-Length: 2\n\nok"

func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}

// await is for an upstream's handler, which must not outlive a failed test.
func await(t *testing.T, c <-chan struct{}) {
	select {
	case <-c:
	case <-t.Context().Done():
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func write(w io.Writer, text string) { _, _ = io.WriteString(w, text) }

func flush(w http.ResponseWriter, text string) {
	write(w, text)
	_ = http.NewResponseController(w).Flush()
}

func expectText(t *testing.T, r io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(r, got); err != nil || string(got) != want {
		t.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

// endless is a body of zeros.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// openBody returns a request body that the test writes as it goes.
func openBody(t *testing.T) (io.Reader, *io.PipeWriter) {
	r, w := io.Pipe()
	context.AfterFunc(t.Context(), func() { w.CloseWithError(context.Canceled) })
	return r, w
}
