package forward

import (
	"sync"
	"time"
)

// alarm is a reusable timer that never rings once stop has returned. Unlike a
// socket's deadline it means the same on both protocols, and setting it neither
// allocates nor wakes an HTTP/2 connection's goroutine.
type alarm struct {
	mu    sync.Mutex // held while ringing
	ring  func()
	timer *time.Timer
	due   time.Time // zero when stopped
}

func (a *alarm) set(after time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.due = time.Now().Add(after)
	if a.timer == nil {
		a.timer = time.AfterFunc(after, a.fire)
	} else {
		a.timer.Reset(after)
	}
}

func (a *alarm) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.due.IsZero() {
		a.due = time.Time{}
		a.timer.Stop()
	}
}

func (a *alarm) fire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	// The alarm may have been stopped or set again since the timer expired.
	if !a.due.IsZero() && time.Until(a.due) <= 0 {
		a.ring()
	}
}

// alarms are the three things that a trip waits for.
type alarms struct{ answer, upload, download alarm }

func (a *alarms) stop() {
	a.answer.stop()
	a.upload.stop()
	a.download.stop()
}
