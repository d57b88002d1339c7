package ledger

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
)

const (
	// mendEvery is the real time between tries of a store that is failing.
	mendEvery = 100 * time.Millisecond
	// maxUnwritten bounds the outcomes that wait for the store. Nothing is reserved meanwhile, so
	// they are those that were in flight. One beyond it is dropped, and its operation ends up uncertain.
	maxUnwritten = 1 << 16
	// maxUnwrittenBytes bounds their answers. Beyond it an outcome waits without its answer.
	maxUnwrittenBytes = 64 << 20
	// maxFaults is how often an outcome is tried that fails by itself, as over a damaged record.
	maxFaults = 20
)

var errTimeout = errors.New("a commit took longer than the store timeout")

// outage is what the ledger knows of its store's health, and what it still owes the store.
type outage struct {
	// since is nil while the store is up.
	since atomic.Pointer[time.Time]
	// trouble wakes mend.
	trouble background.Signal

	mu             sync.Mutex
	unwritten      []*conclusion
	unwrittenBytes int
}

// Outage reports whether paid work is being refused for want of the store, and since when.
func (l *Ledger) Outage() (since time.Time, down bool) {
	if at := l.outage.since.Load(); at != nil {
		return *at, true
	}
	return time.Time{}, false
}

// observe learns from a job's end. Only a write shows that the store is up: a full disk still reads.
func (l *Ledger) observe(j *job, err error) {
	if err == nil {
		if j.wrote && l.outage.since.Swap(nil) != nil {
			l.options.Log.Info("the ledger's store is back")
		}
	} else if _, own := errors.AsType[jobError](err); own {
		l.options.Log.Error("a change to the ledger failed", "cause", err)
		l.outage.trouble.Raise()
	} else {
		l.markDown(err)
	}
}

func (l *Ledger) markDown(cause error) {
	if now := l.options.Clock.Now(); l.outage.since.CompareAndSwap(nil, &now) {
		l.options.Log.Error("the ledger's store is down, so paid work is refused", "cause", cause)
	}
	l.outage.trouble.Raise()
}

// mend tries the store after each sign of trouble. A try that fails is the next sign.
func (l *Ledger) mend(ctx context.Context) {
	for {
		select {
		case <-l.outage.trouble:
		case <-ctx.Done():
			return
		}
		l.retry()
		if err := l.do(ctx, &job{apply: func(d *draft) error { d.wrote = true; return nil }}); err != nil {
			l.outage.trouble.Raise()
			_ = background.Sleep(ctx, mendEvery) // A stop is seen above.
		}
	}
}

func (l *Ledger) retry() {
	for _, c := range l.outage.takeUnwritten() {
		l.write(c, nil)
	}
}

// owe keeps an outcome that could not be written, for mend.
func (l *Ledger) owe(c *conclusion, cause error) {
	o := &l.outage
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, own := errors.AsType[jobError](cause); own {
		c.faults++
	}
	if len(o.unwritten) >= maxUnwritten || c.faults >= maxFaults {
		l.options.Log.Error("an operation's outcome is lost, so it will become uncertain",
			"tenant", c.tenant, "request_id", c.RequestID, "state", c.State, "cost", c.Cost, "cause", cause)
		return
	}
	if o.unwrittenBytes+len(c.answer) > maxUnwrittenBytes {
		c.answer = nil
	}
	o.unwritten, o.unwrittenBytes = append(o.unwritten, c), o.unwrittenBytes+len(c.answer)
	o.trouble.Raise()
}

func (o *outage) takeUnwritten() []*conclusion {
	o.mu.Lock()
	defer o.mu.Unlock()
	unwritten := o.unwritten
	o.unwritten, o.unwrittenBytes = nil, 0
	return unwritten
}
