package socket

import (
	"slices"
	"sync"
	"time"
)

// watchDelay is the longest that a hang-up goes unnoticed.
const watchDelay = 20 * time.Millisecond

// watches puts off the read of one byte by which net/http watches each request's caller for a
// hang-up. Most requests end sooner, and are spared a system call and two moves of a deadline.
type watches struct {
	mu sync.Mutex
	// round counts halves of watchDelay. A watch begins at the end of the round after its own.
	round   uint64
	waiting []*Conn
}

// putOffWatch is a connection's latest watch. The lock of watches guards it.
type putOffWatch struct {
	round  uint64
	listed bool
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
	if !c.putOff.listed {
		if w.waiting = append(w.waiting, c); len(w.waiting) == 1 {
			time.AfterFunc(watchDelay/2, w.endRound)
		}
	}
	c.putOff = putOffWatch{round: w.round, listed: true}
	w.mu.Unlock()
	<-c.nudged
}

func (w *watches) endRound() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = slices.DeleteFunc(w.waiting, func(c *Conn) bool {
		if c.putOff.listed = c.putOff.round == w.round; !c.putOff.listed {
			c.nudge()
		}
		return !c.putOff.listed
	})
	if w.round++; len(w.waiting) > 0 {
		time.AfterFunc(watchDelay/2, w.endRound)
	}
}

func (c *Conn) nudge() {
	select {
	case c.nudged <- struct{}{}:
	default:
	}
}
