package socket

import (
	"errors"
	"os"
	"sync"
	"time"
)

// direction is the reading or the writing half of a connection. net/http moves a deadline eight
// times a request, and each move is a change to the runtime's timers. So the runtime is told only
// when its own deadline would come too late, or has come too soon.
type direction struct {
	opened   time.Time
	arm      func(time.Time) error
	transfer func([]byte) (int, error)

	// running admits one transfer at a time.
	running sync.Mutex

	mu sync.Mutex
	// wanted is the deadline that was set, and armed the runtime's. While busy, armed is no later.
	wanted, armed time.Time
	busy          bool
	// spent is set once armed is known to have passed.
	spent bool
}

func (d *direction) setDeadline(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wanted = t; d.busy && d.lateLocked() {
		return d.armLocked()
	}
	return nil
}

// interrupts recognises, without reading the clock, a deadline that is set to stop a transfer at once.
func (d *direction) interrupts(t time.Time) bool { return !t.IsZero() && t.Before(d.opened) }

func (d *direction) interrupted() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.interrupts(d.wanted)
}

func (d *direction) state() (busy, timed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.busy, !d.wanted.IsZero()
}

func (d *direction) lateLocked() bool {
	return !d.wanted.IsZero() && (d.armed.IsZero() || d.wanted.Before(d.armed))
}

func (d *direction) armLocked() error {
	d.armed, d.spent = d.wanted, false
	return d.arm(d.armed)
}

func (d *direction) run(p []byte) (done int, err error) {
	d.running.Lock()
	defer d.running.Unlock()
	for again := true; again; {
		if err = d.begin(); err != nil {
			break
		}
		var n int
		n, err = d.transfer(p[done:])
		done += n
		again = d.end(err)
	}
	return done, err
}

func (d *direction) begin() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.interrupts(d.wanted):
		return os.ErrDeadlineExceeded
	case d.spent || d.lateLocked():
		err = d.armLocked()
	}
	d.busy = err == nil
	return err
}

// end says whether the transfer was stopped by a deadline that has since been put off.
func (d *direction) end(err error) (tooSoon bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.busy = false; err == nil || !errors.Is(err, os.ErrDeadlineExceeded) {
		return false
	}
	d.spent = true
	return !d.wanted.Equal(d.armed) || !d.wanted.Before(d.opened) && time.Until(d.wanted) > 0
}
