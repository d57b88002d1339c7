package socket

import (
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// Conn is a TCP connection.
type Conn struct {
	tcp     *net.TCPConn
	in, out direction
	// turns is nil for a connection whose user decides when to give way.
	turns *Turns
	// watches and nudged are nil unless a server reads the connection.
	watches *watches
	nudged  chan struct{}
	putOff  putOffWatch
	// readsBytes is set once a read of one byte has found it, and so may have been no watch.
	readsBytes atomic.Bool
	// spoke is set from a write until the next read begins.
	spoke atomic.Bool
}

// Wrap takes over a connection.
func Wrap(tcp *net.TCPConn) *Conn {
	c, opened := &Conn{tcp: tcp}, time.Now()
	c.in.opened, c.in.arm, c.in.transfer = opened, tcp.SetReadDeadline, reader(tcp)
	c.out.opened, c.out.arm, c.out.transfer = opened, tcp.SetWriteDeadline, writer(tcp)
	return c
}

func (c *Conn) Read(p []byte) (int, error) {
	if len(p) == 1 && c.watches != nil && !c.readsBytes.Load() {
		return c.watch(p)
	}
	// The peer has had no time to answer, so a read made at once would find nothing.
	if c.spoke.Load() {
		c.spoke.Store(false)
		c.turns.GiveWay()
	}
	return c.in.run(p)
}

func (c *Conn) Write(p []byte) (int, error) {
	if c.turns != nil {
		c.turns.GiveWay()
		c.spoke.Store(true)
	}
	return c.out.run(p)
}

// SetReadDeadline implements net.Conn.
func (c *Conn) SetReadDeadline(t time.Time) error {
	err := c.in.setDeadline(t)
	if c.in.interrupts(t) {
		c.nudge()
	}
	return err
}

// SetWriteDeadline implements net.Conn.
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.out.setDeadline(t) }

// SetDeadline implements net.Conn.
func (c *Conn) SetDeadline(t time.Time) error {
	if err := c.SetReadDeadline(t); err != nil {
		return err
	}
	return c.SetWriteDeadline(t)
}

// Awaited says whether the peer is being waited for: to take a write, or to send by a deadline.
// A watch for its hang-up has none.
func (c *Conn) Awaited() bool {
	reading, timed := c.in.state()
	writing, _ := c.out.state()
	return reading && timed || writing
}

// Close implements net.Conn.
func (c *Conn) Close() error { return c.tcp.Close() }

// LocalAddr implements net.Conn.
func (c *Conn) LocalAddr() net.Addr { return c.tcp.LocalAddr() }

// RemoteAddr implements net.Conn.
func (c *Conn) RemoteAddr() net.Addr { return c.tcp.RemoteAddr() }

// CloseWrite is that of net.TCPConn.
func (c *Conn) CloseWrite() error { return c.tcp.CloseWrite() }

// SetLinger is that of net.TCPConn.
func (c *Conn) SetLinger(seconds int) error { return c.tcp.SetLinger(seconds) }

// SyscallConn is that of net.TCPConn. What it returns keeps no deadline that was set on c.
func (c *Conn) SyscallConn() (syscall.RawConn, error) { return c.tcp.SyscallConn() }

type listener struct {
	*net.TCPListener
	turns   Turns
	watches watches
}

// Accepting returns a listener whose connections are Conns that take turns with each other.
func Accepting(port *net.TCPListener) net.Listener { return &listener{TCPListener: port} }

func (l *listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	c := Wrap(tcp)
	c.turns, c.watches, c.nudged = &l.turns, &l.watches, make(chan struct{}, 1)
	return c, nil
}
