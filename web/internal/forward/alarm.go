package forward

import (
	"sync"
	"time"
)

// alarm is a reusable timer that never rings once stop has returned. Alarms
// stand in for socket deadlines: they mean the same on both protocols, and
// setting one neither allocates nor wakes an HTTP/2 connection's goroutine.
type alarm struct {
	mu    sync.Mutex // held while ringing
	timer *time.Timer
	ring  func(*trip)
	trip  *trip // nil when stopped
	due   time.Time
}

func (a *alarm) set(t *trip, after time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.trip, a.due = t, time.Now().Add(after)
	if a.timer == nil {
		a.timer = time.AfterFunc(after, a.fire)
	} else {
		a.timer.Reset(after)
	}
}

func (a *alarm) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.trip != nil {
		a.trip = nil
		a.timer.Stop()
	}
}

func (a *alarm) fire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	// The alarm may have been stopped or set again since the timer expired.
	if a.trip != nil && time.Until(a.due) <= 0 {
		a.ring(a.trip)
	}
}

// alarms are the three things that a trip waits for.
type alarms struct{ answer, upload, download alarm }

var alarmSets = sync.Pool{New: func() any {
	return &alarms{
		answer:   alarm{ring: (*trip).answerOverdue},
		upload:   alarm{ring: (*trip).uploadStalled},
		download: alarm{ring: (*trip).downloadStalled},
	}
}}

func (a *alarms) recycle() {
	a.answer.stop()
	a.upload.stop()
	a.download.stop()
	alarmSets.Put(a)
}
