package accept

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
)

// lastYear is well inside what counters can hold as microseconds.
const lastYear = 2200

// clock stands still until it is set. Its timers never fire, so a leap of a month costs nothing,
// and no upkeep, poll or adaptation runs.
type clock struct {
	clockwork.Clock
	micros atomic.Int64

	mu sync.Mutex
	// longest is the longest wait that a request was given, since it was last taken.
	longest time.Duration
}

// newClock starts in the future, since Redis lets a key expire by its own time.
func newClock(real time.Time) *clock {
	c := &clock{Clock: clockwork.NewFakeClock()}
	c.set(time.Date(real.Year()+1, time.January, 10, 9, 0, 0, 0, time.UTC))
	return c
}

func (c *clock) Now() time.Time                  { return time.UnixMicro(c.micros.Load()).UTC() }
func (c *clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

// set never goes back.
func (c *clock) set(to time.Time) { c.micros.Store(max(c.micros.Load(), to.UnixMicro())) }

func (c *clock) takeLongestWait() (longest time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	longest, c.longest = c.longest, 0
	return longest
}

// requestClock is the clock as requests meet it. A wait, for a leaky bucket's turn or for a slot, is
// noted and is over at once.
type requestClock struct{ *clock }

func (c requestClock) NewTimer(wait time.Duration) clockwork.Timer {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.longest = max(c.longest, wait)
	return c.clock.NewTimer(0)
}
