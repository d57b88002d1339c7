package delivery

import (
	"context"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// pollEvery is how often an instance that shares its store asks whether it leads, and if it
	// does, looks for what others have accepted.
	pollEvery = 250 * time.Millisecond
	// storeRest is the wait after the store has failed.
	storeRest = time.Second
	// tidyEvery is the least time from one tidying to the next.
	tidyEvery = time.Minute
	// lastCall is how long the attempts in flight have to end when sending stops. It is real time.
	lastCall = time.Second
)

func (q *Queue) sendWhileLeading(ctx context.Context) {
	var poll <-chan time.Time
	leads := func() bool { return true }
	if q.options.Leads != nil {
		ticker := q.options.Clock.NewTicker(pollEvery)
		defer ticker.Stop()
		poll, leads = ticker.Chan(), q.options.Leads
	}
	for ctx.Err() == nil {
		if leads() {
			q.dispatch(ctx, leads, poll)
		}
		select {
		case <-ctx.Done():
		case <-poll:
		}
	}
}

// dispatcher decides what is sent when, for one spell as the leader. Its fields belong to one
// goroutine, which leaves the slow work to others.
type dispatcher struct {
	*Queue
	// ctx outlives the spell by lastCall.
	ctx     context.Context
	helpers sync.WaitGroup
	results chan func(now time.Time)

	lanes  map[string]*lane
	alarms alarms
	// An attempt takes a slot of the pool that its destination has earned.
	prompt, untried, slow *pool
	toRead                []*lane
	readers               int

	// lastCallSeen is the key under callPrefix that was read last.
	lastCallSeen string
	// These are zero when there is nothing to do.
	noticeAt, tidyAt time.Time
	tidying          bool
	quietUntil       time.Time
}

func (q *Queue) dispatch(spell context.Context, leads func() bool, poll <-chan time.Time) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(spell))
	clock, slots := q.options.Clock, q.options.Bounds.InFlight
	d := &dispatcher{
		Queue: q, ctx: ctx, results: make(chan func(time.Time), 2*slots), lanes: map[string]*lane{},
		prompt: newPool(slots), untried: newPool(slots), slow: newPool(slots), noticeAt: clock.Now(), tidyAt: clock.Now(),
	}
	defer d.end(cancel)
	timer := clock.NewTimer(time.Hour)
	defer timer.Stop()
	for leads() {
		if next := d.advance(clock.Now()); next.IsZero() {
			timer.Stop()
		} else {
			timer.Reset(clock.Until(next))
		}
		select {
		case <-spell.Done():
			return
		case <-timer.Chan():
		case <-poll:
			d.noticeAt = clock.Now()
		case <-q.woken:
			d.noticeAt = clock.Now()
		case result := <-d.results:
			now := clock.Now()
			result(now)
			for range len(d.results) {
				(<-d.results)(now)
			}
		}
	}
}

// end waits for the helpers, and drops their results.
func (d *dispatcher) end(cancel context.CancelFunc) {
	go func() {
		d.helpers.Wait()
		close(d.results)
	}()
	timer := time.AfterFunc(lastCall, cancel)
	for range d.results {
		continue
	}
	timer.Stop()
	cancel()
}

// help runs work beside the dispatcher, which then runs what work returns.
func (d *dispatcher) help(work func() (result func(now time.Time))) {
	d.helpers.Go(func() { d.results <- work() })
}

func reached(at, now time.Time) bool { return !at.IsZero() && !now.Before(at) }

// advance starts all that can start, and returns when more could, or zero if only news can tell.
func (d *dispatcher) advance(now time.Time) time.Time {
	if reached(d.noticeAt, now) {
		d.notice(now)
	}
	for reached(d.alarms.next(), now) {
		d.consider(d.alarms[0], now)
	}
	for d.fill(d.prompt, now)+d.fill(d.untried, now)+d.fill(d.slow, now) > 0 { // A lane may pass from one line to another.
		continue
	}
	d.startReads(now)
	next := sooner(sooner(d.alarms.next(), d.noticeAt), sooner(d.prompt.makeRoom(now), d.untried.makeRoom(now)))
	if !d.tidying && reached(d.tidyAt, now) {
		d.startTidying(now)
	}
	if !d.tidying {
		next = sooner(next, d.tidyAt)
	}
	return next
}

// notice looks at the destinations that were called or changed since it last did.
func (d *dispatcher) notice(now time.Time) {
	look := d.known.takeChanged()
	if look == nil {
		look = map[string]struct{}{}
	}
	err := d.options.Store.View(d.ctx, func(r records.Reader) error {
		return r.Scan(records.Span{Prefix: callPrefix, After: d.lastCallSeen}, func(key string, id []byte) (bool, error) {
			d.lastCallSeen, look[string(id)] = key, struct{}{}
			return true, nil
		})
	})
	if d.noticeAt = (time.Time{}); err != nil {
		d.noticeAt = d.storeFailed(err, now)
	}
	for id := range look {
		if d.lanes[id] == nil {
			d.lanes[id] = &lane{id: id}
		}
		d.lanes[id].readAt = now
		d.consider(d.lanes[id], now)
	}
}

// storeFailed logs at most once a minute, and returns when to try again.
func (d *dispatcher) storeFailed(err error, now time.Time) time.Time {
	if !now.Before(d.quietUntil) {
		d.quietUntil = now.Add(time.Minute)
		d.options.Log.Error("deliveries are held up by their store", "cause", err)
	}
	return now.Add(storeRest)
}

// consider puts a lane in line, sets its alarm, or forgets it. A lane that does none of these is
// considered again when one of its flights lands.
func (d *dispatcher) consider(l *lane, now time.Time) {
	if l.busy {
		return
	}
	d.alarms.set(l, time.Time{})
	to := d.known.find(l.id)
	switch {
	case to == nil && now.Before(l.restUntil):
		d.alarms.set(l, l.restUntil)
	case to == nil && !l.readAt.IsZero():
		d.startPurge(l)
	case to == nil || to.Disabled || len(l.due) == 0 && l.readAt.IsZero():
		if len(l.flights) == 0 {
			delete(d.lanes, l.id)
		}
	case len(l.due) == 0:
		if at := later(l.readAt, l.restUntil); now.Before(at) {
			d.alarms.set(l, at)
		} else {
			l.busy, d.toRead = true, append(d.toRead, l)
		}
	case l.full():
	case now.Before(l.readyAt(to, now)):
		d.alarms.set(l, l.readyAt(to, now))
	default:
		l.busy = true
		d.poolOf(l, now).join(to.Tenant, l)
	}
}

func (d *dispatcher) poolOf(l *lane, now time.Time) *pool {
	switch {
	case l.slow(now):
		return d.slow
	case l.last.At.IsZero():
		return d.untried
	}
	return d.prompt
}

// fill gives a pool's free slots to the lanes in line, and returns how many it took from the line.
func (d *dispatcher) fill(p *pool, now time.Time) (taken int) {
	for l := p.next(); l != nil; l = p.next() {
		taken, l.busy = taken+1, false
		// Any of these may have changed while it was in line.
		if to := d.known.find(l.id); to != nil && !to.Disabled && !now.Before(l.readyAt(to, now)) && d.poolOf(l, now) == p {
			d.launch(p, l, to, now)
		}
		d.consider(l, now)
	}
	return taken
}

func (d *dispatcher) launch(p *pool, l *lane, to *Destination, now time.Time) {
	ctx, cancel := context.WithCancelCause(d.ctx)
	f := &flight{entry: l.take(to, now), to: to, started: now, cancel: cancel}
	p.occupy(f)
	l.flights = append(l.flights, f)
	d.help(func() func(time.Time) {
		defer cancel(nil)
		landed := d.fly(d.ctx, ctx, f.entry, to, now)
		return func(now time.Time) {
			p.release(f)
			l.land(f)
			if !landed.tried.At.IsZero() {
				l.last, l.restUntil = landed.tried, later(l.restUntil, landed.tried.pausedUntil())
				d.tidyAt = sooner(d.tidyAt, now.Add(tidyEvery))
			}
			if landed.err != nil {
				l.restUntil = later(l.restUntil, d.storeFailed(landed.err, now))
			}
			l.readAt = sooner(l.readAt, landed.again)
			d.consider(l, now)
		}
	})
}

func (d *dispatcher) startPurge(l *lane) {
	l.busy, l.due, l.readAt = true, nil, time.Time{}
	d.help(func() func(time.Time) {
		removed, err := d.purge(d.ctx, l.id)
		return func(now time.Time) {
			if err != nil {
				l.restUntil = d.storeFailed(err, now)
			}
			if l.busy = false; err != nil || !removed {
				l.readAt = now
			}
			d.consider(l, now)
		}
	})
}

func (d *dispatcher) startTidying(now time.Time) {
	d.tidying, d.tidyAt = true, time.Time{}
	d.help(func() func(time.Time) {
		next, err := d.tidy(d.ctx, now)
		return func(now time.Time) {
			if err != nil {
				next = d.storeFailed(err, now)
			}
			if d.tidying = false; !next.IsZero() {
				d.tidyAt = sooner(d.tidyAt, later(next, now.Add(tidyEvery)))
			}
		}
	})
}
