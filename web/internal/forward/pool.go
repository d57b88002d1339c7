package forward

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/web/internal/socket"
)

var errClosed = errors.New("the gateway is shutting down")

// origin is what connections are pooled by.
type origin struct {
	secure bool
	host   string // with the port, if the URL has one
}

// need says which connections will do for a request.
type need struct {
	origin origin
	http1  bool // not HTTP/2
	recent bool // if HTTP/1.1, not idle for longer than recentlyUsed
	fresh  bool // not from the pool
}

// pool owns every upstream connection. An origin that is no longer asked for
// needs no farewell: its connections expire, and its entries go with them.
type pool struct {
	dialer
	life     context.Context // ends at close
	end      context.CancelFunc
	idleTime time.Duration
	maxIdle  int
	turns    socket.Turns

	mu      sync.Mutex
	open    map[*http1Conn]struct{}
	idle    map[origin][]*http1Conn // oldest first
	shared  map[origin][]*http.ClientConn
	sweeper *time.Timer // nil while there is nothing to sweep
}

func newPool(base *tls.Config) *pool {
	p := &pool{
		dialer:   newDialer(base),
		idleTime: idleTimeout,
		maxIdle:  maxIdle,
		open:     map[*http1Conn]struct{}{},
		idle:     map[origin][]*http1Conn{},
		shared:   map[origin][]*http.ClientConn{},
	}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// get returns a leg, which must be released.
func (p *pool) get(n need, timeout time.Duration) (leg, error) {
	if !n.fresh {
		if leg := p.reuse(n); leg != nil {
			return leg, nil
		}
	}
	ctx, cancel := context.WithTimeout(p.life, min(timeout, connectTimeout))
	defer cancel()
	tcp, stream, shared, err := p.dial(ctx, n)

	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.life.Err() != nil:
		if err == nil {
			_ = tcp.Close()
		}
		return nil, errClosed
	case err != nil:
		return nil, err
	case shared != nil:
		p.shared[n.origin] = append(p.shared[n.origin], shared)
		p.sweepLaterLocked()
		return newHTTP2Stream(shared, false), nil
	}
	c := newHTTP1Conn(p, n.origin, tcp, stream)
	p.open[c] = struct{}{}
	return c, nil
}

func (p *pool) reuse(n need) leg {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n.origin.secure && !n.http1 {
		for _, conn := range p.shared[n.origin] {
			if conn.Reserve() == nil {
				return newHTTP2Stream(conn, true)
			}
		}
	}
	idle := p.idle[n.origin]
	if len(idle) == 0 {
		return nil
	}
	last := len(idle) - 1
	c := idle[last]
	p.idle[n.origin] = slices.Delete(idle, last, last+1)
	if n.recent && time.Since(c.idleSince) > recentlyUsed {
		p.discardLocked(c) // the new connection takes its place
		return nil
	}
	return c
}

func (p *pool) put(c *http1Conn) {
	c.idleSince = time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[c.origin]
	if len(idle) >= p.maxIdle || p.life.Err() != nil {
		p.discardLocked(c)
		return
	}
	p.idle[c.origin] = append(idle, c)
	p.sweepLaterLocked()
}

func (p *pool) discard(c *http1Conn) {
	c.abort()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.open, c)
}

func (p *pool) discardLocked(c *http1Conn) {
	c.abort()
	delete(p.open, c)
}

func (p *pool) sweepLaterLocked() {
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(p.idleTime/10, p.sweep)
	}
}

// sweep closes HTTP/1.1 connections that have been idle too long, and forgets
// HTTP/2 connections that have closed, which they do by themselves when idle.
func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	prune(p.idle, func(c *http1Conn) bool {
		expired := time.Since(c.idleSince) >= p.idleTime
		if expired {
			p.discardLocked(c)
		}
		return expired
	})
	prune(p.shared, func(conn *http.ClientConn) bool { return conn.Err() != nil })
	p.sweeper = nil
	if len(p.idle)+len(p.shared) > 0 {
		p.sweepLaterLocked()
	}
}

func prune[Conn any](conns map[origin][]Conn, gone func(Conn) bool) {
	for o := range conns {
		if conns[o] = slices.DeleteFunc(conns[o], gone); len(conns[o]) == 0 {
			delete(conns, o)
		}
	}
}

func (p *pool) close() {
	p.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	for c := range p.open {
		p.discardLocked(c)
	}
	for _, conns := range p.shared {
		for _, conn := range conns {
			_ = conn.Close()
		}
	}
	clear(p.idle)
	clear(p.shared)
	if p.sweeper != nil {
		p.sweeper.Stop()
	}
}
