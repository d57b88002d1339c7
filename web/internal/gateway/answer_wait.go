package gateway

import (
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

// answerWait is bounds.timeout for a service's own handler, which no forwarder times. As there, it
// counts from the upload's last progress, and not while the caller's body is waited for. A nil one
// never expires.
type answerWait struct {
	clock   clockwork.Clock
	timeout time.Duration

	mu    sync.Mutex
	timer clockwork.Timer
	// due is zero during a read of the body, and once the wait has ended.
	due            time.Time
	ended, expired bool
}

func newAnswerWait(clock clockwork.Clock, timeout time.Duration, onExpiry func()) *answerWait {
	w := &answerWait{clock: clock, timeout: timeout, due: clock.Now().Add(timeout)}
	w.timer = clock.AfterFunc(timeout, func() {
		w.mu.Lock()
		w.expired = w.expired || !w.due.IsZero() && !clock.Now().Before(w.due)
		expired := w.expired
		if w.mu.Unlock(); expired {
			onExpiry()
		}
	})
	return w
}

func (w *answerWait) change(locked func()) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		locked()
	}
}

func (w *answerWait) pause() { w.change(func() { w.due = time.Time{} }) }

func (w *answerWait) restart() {
	w.change(func() {
		if !w.ended {
			w.due = w.clock.Now().Add(w.timeout)
			w.timer.Reset(w.timeout)
		}
	})
}

func (w *answerWait) end() {
	w.change(func() {
		w.due, w.ended = time.Time{}, true
		w.timer.Stop()
	})
}

func (w *answerWait) hasExpired() (expired bool) {
	w.change(func() { expired = w.expired })
	return expired
}
