package crowd

import (
	"bytes"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"

	"github.com/falaj-gateway/falaj/web/internal/socket"
)

// fieldBytes is what a line of a head counts for beside its text: about its place in the parsed header.
const fieldBytes = 64

// conn is a connection that a Port counts.
type conn struct {
	*socket.Conn
	port *Port
	peer netip.Addr
	// since is the port's count of arrivals when the connection opened, or last finished a request.
	since atomic.Int64
	// busy is set while it has a request whose headers are whole.
	busy atomic.Bool
	// heard is what has been read since it was last busy. It is charged to the port only when more
	// is asked for, which a head that arrives in one piece never does.
	heard, charged atomic.Int64
}

// Track must be the ConnState of the server on a Port.
func Track(changed net.Conn, state http.ConnState) {
	if secure, is := changed.(*tls.Conn); is {
		changed = secure.NetConn()
	}
	switch c := changed.(*conn); state {
	case http.StateActive:
		c.busy.Store(true)
		c.discharge()
	case http.StateIdle:
		if now := c.port.arrivals.Load(); now != c.since.Load() {
			c.since.Store(now)
		}
		c.busy.Store(false)
	default:
	}
}

func (c *conn) Read(p []byte) (int, error) {
	if c.heard.Load() != 0 {
		if heard := c.heard.Swap(0); !c.busy.Load() {
			if c.port.charge(c, heard); c.busy.Load() { // It has begun a request meanwhile, or been closed.
				c.discharge()
			}
		}
	}
	n, err := c.Conn.Read(p)
	if !c.busy.Load() {
		c.heard.Store(int64(n + fieldBytes*bytes.Count(p[:n], []byte{'\n'})))
	}
	return n, err
}

func (c *conn) discharge() {
	if c.charged.Load() != 0 {
		c.port.headBytes.Add(-c.charged.Swap(0))
	}
}

func (c *conn) Close() error {
	err := c.Conn.Close()
	c.busy.Store(true) // A read that is still to fail must charge nothing.
	c.discharge()
	c.port.forget(c)
	return err
}
