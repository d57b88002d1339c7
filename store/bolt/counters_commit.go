package bolt

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
)

// commitEvery is the pace of commits that no request is waiting for, and of retries in an outage.
const commitEvery = 50 * time.Millisecond

// committer groups changes into commits, and knows from them whether the disk works.
type committer struct {
	journal *journal
	options CounterOptions

	// proven is set for one timeout after each good commit.
	proven    atomic.Bool
	unprove   *time.Timer
	downSince atomic.Pointer[time.Time]

	// pending spares the request path a channel send while a commit is already due.
	pending     atomic.Bool
	due, urgent background.Signal

	// mu orders waiters against the start of commits and outages.
	mu   sync.Mutex
	next *group
	// announcing keeps the news of outages in order.
	announcing sync.Mutex
}

// group is the requests that wait for one commit.
type group struct {
	done   chan struct{}
	once   sync.Once
	stored bool
}

func newGroup() *group { return &group{done: make(chan struct{})} }

func (g *group) end(stored bool) {
	g.once.Do(func() {
		g.stored = stored
		close(g.done)
	})
}

func newCommitter(journal *journal, options CounterOptions) *committer {
	c := &committer{
		journal: journal, options: options, next: newGroup(),
		due: background.NewSignal(), urgent: background.NewSignal(),
	}
	c.unprove = time.AfterFunc(options.Timeout, func() { c.proven.Store(false) })
	return c
}

// soon asks for a commit at the usual pace.
func (c *committer) soon() {
	if !c.pending.Load() && c.pending.CompareAndSwap(false, true) {
		c.due.Raise()
	}
}

// await returns once every change made before the call is on the disk, or the store is down.
func (c *committer) await() (stored bool) {
	c.mu.Lock()
	waiting, down := c.next, c.downSince.Load() != nil
	c.mu.Unlock()
	if down {
		return false
	}
	c.urgent.Raise()
	<-waiting.done
	return waiting.stored
}

func (c *committer) takeGroup() *group {
	taken := c.next
	c.next = newGroup()
	return taken
}

func (c *committer) run(ctx context.Context) {
	pace := time.NewTimer(0)
	defer pace.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.urgent:
		case <-c.due:
			select {
			case <-ctx.Done():
				return
			case <-c.urgent:
			case <-pace.C:
			}
		}
		c.commit()
		pace.Reset(commitEvery)
	}
}

func (c *committer) commit() {
	c.pending.Store(false)
	// An outage piles up changes, so an empty write goes first to keep each retry cheap. It is not
	// timed, or recovery would need a disk twice as fast as running does.
	if c.downSince.Load() != nil && (c.fault() != nil || c.journal.probe() != nil) {
		c.soon()
		return
	}
	c.mu.Lock()
	waiting := c.takeGroup()
	c.mu.Unlock()

	stalled := make(chan struct{})
	watchdog := time.AfterFunc(c.options.Timeout, func() {
		c.goDown(waiting, fmt.Errorf("a write has taken more than %v", c.options.Timeout))
		close(stalled)
	})
	unfinished, err := c.write()
	switch {
	case !watchdog.Stop(): // Even if it was stored, only a timely commit ends an outage.
		<-stalled
		unfinished = true
	case err != nil:
		c.goDown(waiting, err)
		unfinished = true
	default:
		c.unprove.Reset(c.options.Timeout)
		c.proven.Store(true)
		waiting.end(true)
		c.comeUp()
	}
	if unfinished {
		c.soon()
	}
}

func (c *committer) fault() error {
	if c.options.Fault == nil {
		return nil
	}
	return c.options.Fault()
}

func (c *committer) write() (unfinished bool, err error) {
	if err := c.fault(); err != nil {
		return false, err
	}
	return c.journal.write()
}

// markDown fails everyone who waits, and says whether that begins an outage.
func (c *committer) markDown(now time.Time) (began bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.proven.Store(false)
	began = c.downSince.CompareAndSwap(nil, &now)
	c.takeGroup().end(false)
	return began
}

func (c *committer) goDown(waiting *group, cause error) {
	c.announcing.Lock()
	defer c.announcing.Unlock()
	now := c.options.Clock.Now()
	began := c.markDown(now)
	waiting.end(false)
	if !began {
		return
	}
	c.announce(now, true)
	c.options.Log.Error("the counter store is down, and each class now follows its outage policy; "+
		"it recovers by itself once the data folder's disk takes writes again", "cause", cause)
}

func (c *committer) comeUp() {
	c.announcing.Lock()
	defer c.announcing.Unlock()
	since := c.downSince.Swap(nil)
	if since == nil {
		return
	}
	now := c.options.Clock.Now()
	c.announce(now, false)
	c.options.Log.Info("the counter store is back, and what the fallbacks admitted has been charged",
		"outage", now.Sub(*since).Round(time.Millisecond))
}

func (c *committer) announce(now time.Time, down bool) {
	if c.options.OnOutage != nil {
		c.options.OnOutage(now, down)
	}
}

// finish makes the last commits, after run has returned.
func (c *committer) finish() error {
	c.unprove.Stop()
	c.markDown(c.options.Clock.Now())
	c.journal.table.Disarm()
	for {
		if unfinished, err := c.write(); err != nil || !unfinished {
			return err
		}
	}
}
