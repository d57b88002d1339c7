package socket

import (
	"sync"
	"time"
)

// watchDelay is the longest that a hang-up goes unnoticed.
const watchDelay = 20 * time.Millisecond

// watches puts off the read of one byte by which net/http watches each request's caller for a
// hang-up. Most requests end sooner, and are spared a system call and two moves of a deadline.
type watches struct {
	mu      sync.Mutex
	waiting []*Conn
}

func (c *Conn) watch(p []byte) (int, error) {
	c.watches.putOff(c)
	n, err := c.in.run(p)
	if n > 0 {
		c.readsBytes.Store(true)
	}
	return n, err
}

// putOff returns within watchDelay, or as soon as the connection's reads are interrupted.
func (w *watches) putOff(c *Conn) {
	select {
	case <-c.nudged: // It was meant for an earlier watch.
	default:
	}
	if c.in.interrupted() {
		return
	}
	w.mu.Lock()
	if w.waiting = append(w.waiting, c); len(w.waiting) == 1 {
		time.AfterFunc(watchDelay, w.begin)
	}
	w.mu.Unlock()
	<-c.nudged
}

func (w *watches) begin() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.waiting {
		c.nudge()
	}
	clear(w.waiting)
	w.waiting = w.waiting[:0]
}

func (c *Conn) nudge() {
	select {
	case c.nudged <- struct{}{}:
	default:
	}
}
