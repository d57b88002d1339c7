package tenant

import (
	"time"

	"github.com/jonboulle/clockwork"
)

// maxAlarmWait bounds how late a plan change is after the clock is set forward or the machine has
// slept, since a timer counts neither.
const maxAlarmWait = time.Minute

// alarm rings for the earliest pending plan change. Directory.writing guards it.
type alarm struct {
	// at is zero while no change is pending. A change that was cancelled may leave it early.
	at    time.Time
	timer clockwork.Timer
}

// watchLocked makes sure that the alarm rings for the pending changes of these tenants.
func (d *Directory) watchLocked(tenants []*Tenant) {
	earliest := d.alarm.at
	for _, t := range tenants {
		if t.Pending != nil && (earliest.IsZero() || t.Pending.At.Before(earliest)) {
			earliest = t.Pending.At
		}
	}
	if !earliest.Equal(d.alarm.at) {
		d.alarm.at = earliest
		d.windLocked()
	}
}

func (d *Directory) windLocked() {
	stop(d.alarm.timer)
	if !d.closed {
		d.alarm.timer = d.clock.AfterFunc(min(d.clock.Until(d.alarm.at), maxAlarmWait), d.ring)
	}
}

func (d *Directory) ring() {
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.closed || d.alarm.at.IsZero() {
		return
	}
	if d.clock.Now().Before(d.alarm.at) {
		d.windLocked()
		return
	}
	var pending []*Tenant
	for t := range d.held.Load().tenants.all() { // None that waits is packed.
		if t.Pending != nil {
			pending = append(pending, t)
		}
	}
	d.alarm.at = time.Time{}
	d.installLocked(pending)
}

func stop(timer clockwork.Timer) {
	if timer != nil {
		timer.Stop()
	}
}
