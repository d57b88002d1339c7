package crowd

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"
)

// site is a server on a Port. Its path /hold waits until the test ends, and every path reads its body.
type site struct {
	*Port
	t     *testing.T
	began chan struct{}
}

func newSite(t *testing.T, connections int, headBytes int64, streams *Shares) site {
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	s := site{NewPort(tcp, Bounds{Connections: connections, HeadBytes: headBytes, Closed: func(int) {}}), t, make(chan struct{}, 1000)}
	server := &http.Server{ConnState: Track, Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	server.Handler = Streams(streams, time.Hour, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hold" {
			s.began <- struct{}{}
			<-t.Context().Done()
		}
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Hour))
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "ok")
	}))
	go func() { _ = server.Serve(s.Port) }()
	t.Cleanup(func() { _ = server.Close() })
	return s
}

func (s site) dial(text string) net.Conn {
	s.t.Helper()
	c, err := net.Dial("tcp", s.Addr().String())
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = c.Close() })
	_ = c.SetDeadline(time.Now().Add(time.Minute))
	_, _ = io.WriteString(c, text) // It may have been closed already.
	return c
}

func (s site) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("timed out waiting until ", what)
		}
	}
}

const get = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"

// outcome is an answer's status, reason and body, or else "closed".
func outcome(c net.Conn) string {
	answer, err := http.ReadResponse(bufio.NewReader(c), nil)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return "silent"
	} else if err != nil {
		return "closed"
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	if err != nil {
		return err.Error()
	}
	return strings.Join(strings.Fields(answer.Status[:3]+" "+answer.Header.Get(reasonHeader)+" "+string(body)), " ")
}

func TestAFullPortClosesTheConnectionsThatWaitLongest(t *testing.T) {
	const most = 32
	for name, sent := range map[string]string{
		"silent":       "",
		"slow headers": "GET / HTTP/1.1\r\nHost:",
		"slow body":    "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nabc",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, most, 1<<20, nil)
			working := s.dial("GET /hold HTTP/1.1\r\nHost: a\r\n\r\n")
			<-s.began
			first := s.dial(sent)
			for i := range int64(3 * most) {
				s.dial(sent)
				s.await("each connection waits for its caller", func() bool {
					waits := func(c *conn) bool { return name != "slow body" || c.busy.Load() && c.Awaited() }
					return s.arrivals.Load() == i+3 && len(s.candidates(waits)) >= s.Open()-1
				})
				if s.Open() > most {
					t.Fatalf("%d connections are open", s.Open())
				}
			}
			if got := outcome(s.dial(get)); got != "200 ok" {
				t.Errorf("a new caller got %s", got)
			}
			if got := outcome(first); got != "closed" {
				t.Errorf("the oldest connection got %s", got)
			}
			isWorking := func(c *conn) bool { return c.RemoteAddr().String() == working.LocalAddr().String() }
			if len(s.candidates(isWorking)) != 1 {
				t.Error("a request that waited for its handler was closed")
			}
		})
	}
}

func TestAPortWhoseConnectionsAllWorkRefusesTheNext(t *testing.T) {
	s := newSite(t, 4, 1<<20, nil)
	for range 4 {
		s.dial("GET /hold HTTP/1.1\r\nHost: a\r\n\r\n")
		<-s.began
	}
	if got := outcome(s.dial("")); got != "503 capacity_exhausted Every connection to this server is busy." {
		t.Errorf("got %s", got)
	}
}

func TestAFloodFromOneAddressClosesOnlyItsOwn(t *testing.T) {
	quiet, flood := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")
	found := []candidate{{conn: &conn{peer: quiet}}}
	for since := range int64(10) {
		found = append(found, candidate{conn: &conn{peer: flood}, since: since + 1})
	}
	for i, c := range byCrowding(found)[:9] {
		if c.peer != flood || c.since != int64(i+1) {
			t.Errorf("number %d to be closed is connection %d, of %s", i, c.since, c.peer)
		}
	}
}

func TestUnfinishedHeadersAreBoundedTogether(t *testing.T) {
	const begun = "GET / HTTP/1.1\r\nHost: a\r\n"
	s := newSite(t, 100, 50_000, nil)
	short := s.dial(begun)
	var long []net.Conn
	for range 10 {
		long = append(long, s.dial(begun+"Long: "+strings.Repeat("a", 20_000)))
	}
	s.await("only two long heads are left", func() bool { return s.arrivals.Load() == 11 && s.Open() <= 3 })
	_, _ = io.WriteString(short, "\r\n")
	if got := outcome(short); got != "200 ok" {
		t.Errorf("a short head in two pieces got %s", got)
	}
	for _, c := range append(long, short) {
		_ = c.Close()
	}
	s.await("nothing is counted", func() bool { return s.Open() == 0 && s.headBytes.Load() == 0 })
}

func TestAnUnfinishedHeadOfManyShortFieldsCountsAsWhatItTakes(t *testing.T) {
	s := newSite(t, 100, 50_000, nil)
	if got := outcome(s.dial("GET / HTTP/1.1\r\n" + strings.Repeat("a:\r\n", 2000))); got != "closed" {
		t.Errorf("8 kB in 2,000 fields got %s", got)
	}
	s.await("nothing is counted", func() bool { return s.Open() == 0 && s.headBytes.Load() == 0 })
}

func TestStreamsAreBoundedWhateverTheirConnections(t *testing.T) {
	places := NewShares(16)
	s := newSite(t, 100, 1<<20, places)
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	ask := func(path string) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+s.Addr().String()+path, nil)
		answer, err := transport.RoundTrip(request)
		if err != nil {
			return err.Error()
		}
		defer answer.Body.Close()
		body, _ := io.ReadAll(answer.Body)
		return answer.Status[:4] + answer.Header.Get(reasonHeader) + string(body)
	}
	if got := ask("/"); got != "200 ok" {
		t.Fatalf("got %s", got)
	}
	s.await("the stream has left its place", func() bool { return places.Taken() == 0 })
	for range 12 {
		go ask("/hold")
		<-s.began
	}
	if got := ask("/"); got != "503 capacity_exhausted" || s.Open() != 1 {
		t.Errorf("got %s, on one of %d connections", got, s.Open())
	}
}
