package delivery

import (
	"container/heap"
	"slices"
	"time"
)

const (
	// patience is how long an attempt may take before its destination counts as slow.
	patience = 2 * time.Second
	// laneInFlight bounds the attempts to one destination, and is how many are read ahead for it.
	laneInFlight = 32
	// catchUp is how late an attempt may start and still keep its place in the rhythm. Without it,
	// every late timer would slow the pace.
	catchUp = 20 * time.Millisecond
)

// lane is what the dispatcher knows of a destination with deliveries waiting.
type lane struct {
	id string
	// due are the first of its deliveries that are due, and not in flight.
	due []entry
	// readAt is when there will be more to read than due holds, and zero if there is no more.
	readAt time.Time
	// flights are its attempts whose outcomes are not yet committed, oldest first.
	flights []*flight
	// started is when its last attempt did, and nothing is read or sent before restUntil.
	started, restUntil time.Time
	// last is the attempt that ended last.
	last Tried

	// busy says that it is in line for a read or a slot, or is being read.
	busy bool
	// alarm is when the dispatcher is to look at it again, and index its place in the alarms while
	// that is not zero.
	alarm time.Time
	index int
}

func (l *lane) slow(now time.Time) bool {
	return l.last.Took >= patience || len(l.flights) > 0 && now.Sub(l.flights[0].started) >= patience
}

// full lets a destination that has not answered hold one slot only.
func (l *lane) full() bool {
	return len(l.flights) >= laneInFlight || len(l.flights) > 0 && l.last.Status == 0
}

// readyAt is when the pace, and any pause, next let an attempt start.
func (l *lane) readyAt(to *Destination, now time.Time) time.Time {
	if l.started.After(now) { // The clock stepped back, or another leader's was ahead.
		l.started = now
	}
	return later(l.started.Add(to.interval()), l.restUntil)
}

func (l *lane) take(to *Destination, now time.Time) entry {
	if l.started = l.readyAt(to, now); now.Sub(l.started) > catchUp {
		l.started = now
	}
	first := l.due[0]
	l.due = l.due[1:]
	return first
}

func (l *lane) land(f *flight) {
	l.flights = slices.DeleteFunc(l.flights, func(other *flight) bool { return other == f })
}

// alarms is a heap of lanes, the soonest first.
type alarms []*lane

func (a alarms) Len() int           { return len(a) }
func (a alarms) Less(i, j int) bool { return a[i].alarm.Before(a[j].alarm) }

func (a alarms) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].index, a[j].index = i, j
}

func (a *alarms) Push(l any) {
	l.(*lane).index = len(*a)
	*a = append(*a, l.(*lane))
}

func (a *alarms) Pop() any {
	last := len(*a) - 1
	l := (*a)[last]
	(*a)[last], *a = nil, (*a)[:last]
	return l
}

// set replaces a lane's alarm. Zero clears it.
func (a *alarms) set(l *lane, at time.Time) {
	if !l.alarm.IsZero() {
		heap.Remove(a, l.index)
	}
	if l.alarm = at; !at.IsZero() {
		heap.Push(a, l)
	}
}

func (a alarms) next() time.Time {
	if len(a) == 0 {
		return time.Time{}
	}
	return a[0].alarm
}
