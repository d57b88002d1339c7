package crowd

import (
	"cmp"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/falaj-gateway/falaj/web/internal/socket"
)

const (
	reasonHeader, reason = "Falaj-Reason", "capacity_exhausted"

	refusal = "HTTP/1.1 503 Service Unavailable\r\n" + reasonHeader + ": " + reason + "\r\nConnection: close\r\n" +
		"Content-Type: text/plain\r\nContent-Length: 41\r\n\r\nEvery connection to this server is busy.\n"
)

// Bounds is what a Port holds at most.
type Bounds struct {
	Connections int
	// HeadBytes is for the unfinished headers of all connections together. Under TLS their lines
	// cannot be counted, so parsed they may take twenty times as much. It leaves out an HTTP/2
	// connection with a stream at work, whose one unfinished head has only the server's own bound.
	HeadBytes int64
	// Secure leaves out the refusal's words, which a TLS client could not read.
	Secure bool
	// Closed is told of connections that were closed at a bound.
	Closed func(count int)
}

// Port is a listener that makes room for a new connection by closing ones that are doing nothing.
type Port struct {
	net.Listener
	bounds              Bounds
	arrivals, headBytes atomic.Int64

	// choosing is held to choose connections and close them, during which none is accepted.
	choosing sync.Mutex
	// hopeless counts down the arrivals that are refused without another search for room.
	hopeless int

	mu   sync.Mutex
	open map[*conn]struct{}
}

// NewPort takes over a listener. Its server's ConnState must be Track.
func NewPort(port *net.TCPListener, bounds Bounds) *Port {
	return &Port{Listener: socket.Accepting(port), bounds: bounds, open: map[*conn]struct{}{}}
}

// Open counts the connections.
func (p *Port) Open() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open)
}

// Accept implements net.Listener, for one goroutine.
func (p *Port) Accept() (net.Conn, error) {
	for {
		accepted, err := p.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if !p.makeRoom() {
			p.refuse(accepted)
			continue
		}
		c := &conn{Conn: accepted.(*socket.Conn), port: p, peer: Network(accepted.RemoteAddr().(*net.TCPAddr).AddrPort().Addr())}
		c.since.Store(p.arrivals.Add(1))
		p.mu.Lock()
		p.open[c] = struct{}{}
		p.mu.Unlock()
		return c, nil
	}
}

func (p *Port) refuse(accepted net.Conn) {
	p.bounds.Closed(1)
	if !p.bounds.Secure {
		_, _ = io.WriteString(accepted, refusal) // A new socket always has room for it.
	}
	_ = accepted.Close()
}

func (p *Port) forget(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.open, c)
}

// candidate is a connection that may be closed. Those with most weight go first, then the oldest.
type candidate struct {
	*conn
	weight, since int64
}

func (p *Port) candidates(mayClose func(*conn) bool) (found []candidate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for c := range p.open {
		if mayClose(c) {
			found = append(found, candidate{c, c.charged.Load(), c.since.Load()})
		}
	}
	return found
}

func heaviestFirst(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.since, b.since))
}

// byCrowding weighs each connection by how many newer ones its peer has, so that a flood from one
// address closes only its own.
func byCrowding(found []candidate) []candidate {
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Compare(b.since, a.since) })
	newer := map[netip.Addr]int64{}
	for i := range found {
		found[i].weight = newer[found[i].peer]
		newer[found[i].peer]++
	}
	slices.SortFunc(found, heaviestFirst)
	return found
}

// makeRoom closes many at a time, so that the search costs each arrival little. Requests that have
// stalled go before the last of the idle connections, among which are those just opened.
func (p *Port) makeRoom() bool {
	p.choosing.Lock()
	defer p.choosing.Unlock()
	if p.Open() < p.bounds.Connections {
		return true
	}
	if p.hopeless > 0 {
		p.hopeless--
		return false
	}
	most := p.bounds.Connections
	idle := byCrowding(p.candidates(func(c *conn) bool { return !c.busy.Load() }))
	stalled := byCrowding(p.candidates(func(c *conn) bool { return c.busy.Load() && c.Awaited() }))
	spare := max(0, len(idle)-most/8)
	chosen := slices.Concat(idle[:spare], stalled, idle[spare:])
	chosen = chosen[:min(len(chosen), most/32+1)]
	if len(chosen) == 0 {
		p.hopeless = most / 256
	}
	p.close(chosen)
	return len(chosen) > 0
}

// longHeadBytes is more than a TLS handshake and most heads take.
const longHeadBytes = 4096

// charge closes the longest unfinished heads once they are too much together. It never waits for
// another's choice, since a connection that was closed meanwhile would keep what it has parsed.
func (p *Port) charge(to *conn, bytes int64) {
	if to.charged.Add(bytes); p.headBytes.Add(bytes) <= p.bounds.HeadBytes {
		return
	}
	if !p.choosing.TryLock() {
		if to.charged.Load() >= longHeadBytes {
			p.bounds.Closed(1)
			_ = to.Close()
		}
		return
	}
	defer p.choosing.Unlock()
	excess := p.headBytes.Load() - p.bounds.HeadBytes
	if excess <= 0 {
		return
	}
	found, count := p.candidates(func(c *conn) bool { return !c.busy.Load() && c.charged.Load() > 0 }), 0
	slices.SortFunc(found, heaviestFirst)
	for excess += p.bounds.HeadBytes / 8; excess > 0 && count < len(found); count++ {
		excess -= found[count].weight
	}
	p.close(found[:count])
}

func (p *Port) close(chosen []candidate) {
	if len(chosen) > 0 {
		p.bounds.Closed(len(chosen))
	}
	// Each Close waits for the connection's reader to be scheduled, which on a busy machine is too slow to do in turn.
	var closing sync.WaitGroup
	for _, c := range chosen {
		closing.Go(func() { _ = c.Close() })
	}
	closing.Wait()
}
