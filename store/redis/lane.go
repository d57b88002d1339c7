package redis

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/limit"
)

// lane is one hash in Redis, and the goroutine that talks to it. It has one call under way at a
// time, so whatever arrives meanwhile forms the next batch, and Redis sees its ops in order.
type lane struct {
	*Counters
	keys      []string
	poolSizes limit.PoolSizes
	wake      background.Signal
	// asks is nil for all but the first lane.
	asks chan *binding
	// downSince is nil while the lane is up. It is written under the mirror's lock.
	downSince atomic.Pointer[time.Time]

	// The mirror's lock guards these.
	queue []op
	// backlog is what may wait: for room in a batch, or for the end of an outage.
	backlog []op
	// flying is the batch that has been sent and not answered.
	flying   *batch
	watchdog *time.Timer
	watching bool
	// clock is Redis's time as of clockRead, and floor the latest moment that it has counted at.
	clock, floor int64
	clockRead    time.Time
	// warm is set once the mirror has seen every counter of the hash.
	warm bool

	// standing is guarded by the lock too while the lane is up, when upkeep runs.
	standing
	// cursor is where the tour has come to.
	cursor uint64
	// carried is the resets that were pending when its lap began, unless an outage has cut in.
	carried resets

	// The rest belongs to the lane's goroutine, but for decoder and entry, which the lock guards.
	batch     *batch
	ruleTexts map[limit.Rule]string
	decoder   decoder
	found     []limit.Found
	entry     limit.Entry
}

// waiter is a caller who is blocked until its op is answered or given up.
type waiter struct {
	done     chan error
	deadline time.Time
}

// Bounds on what waits for Redis. At maxQueue an outage begins. Beyond
// maxBacklog a correction is dropped, and the log says so.
const (
	maxQueue   = 1 << 17
	maxBacklog = 1 << 20
)

var (
	errSilent = errors.New("no answer came within the store timeout")
	errRejoin = errors.New("it has lost data, or this replica's lease")
	errBehind = errors.New("more claims were waiting than it could decide")
	errClosed = errors.New("the store is closed")
)

func (l *lane) up() bool { return l.downSince.Load() == nil }

func (l *lane) has(key limit.Key) bool { return l.laneOf(key.Owner) == l }

// nowLocked estimates the moment that Redis would count at, given a caller's time and the real one.
// The replica's wall clock has no part in it, unless Redis has never answered.
func (l *lane) nowLocked(callers int64, real time.Time) int64 {
	switch {
	case l.options.TestClock:
		return max(l.floor, callers)
	case l.clockRead.IsZero():
		return l.options.Clock.Now().UnixMicro()
	}
	return max(l.floor, l.clock+real.Sub(l.clockRead).Microseconds())
}

func (l *lane) enqueueLocked(o *op) {
	if l.queue = append(l.queue, *o); len(l.queue) == 1 {
		l.wake.Raise()
	}
}

// awaitLocked queues an op, releases the lock, and waits for no longer than the store timeout.
func (l *lane) awaitLocked(o *op, real time.Time) error {
	w := l.waiters.Get().(*waiter)
	o.waiter, w.deadline = w, real.Add(l.options.Timeout)
	if l.enqueueLocked(o); !l.watching {
		l.watching = true
		l.watchdog.Reset(l.options.Timeout)
	}
	l.mirror.Unlock()
	err := <-w.done
	l.waiters.Put(w)
	return err
}

// postLocked sends a correction with the next batch, or after the others that are waiting.
func (l *lane) postLocked(o *op) {
	switch {
	case l.up() && len(l.backlog) == 0 && len(l.queue) < maxBatch:
		l.enqueueLocked(o)
	case len(l.backlog) < maxBacklog:
		l.backlog = append(l.backlog, *o)
		l.wake.Raise()
	default:
		l.dropped++
	}
}

// deadlineOf is that of the first of some ops that has a waiter.
func deadlineOf(ops []op) (deadline time.Time, any bool) {
	for i := range ops {
		if w := ops[i].waiter; w != nil {
			return w.deadline, true
		}
	}
	return time.Time{}, false
}

// watch ends the wait of every caller once the oldest has waited too long. One timer serves them
// all, and does not depend on the client library keeping to a deadline.
func (l *lane) watch() {
	l.mirror.Lock()
	defer l.mirror.Unlock()
	deadline, any := deadlineOf(l.queue)
	if l.flying != nil {
		if earlier, waits := deadlineOf(l.flying.ops); waits {
			deadline, any = earlier, true
		}
	}
	if left := time.Until(deadline); any && left > 0 {
		l.watchdog.Reset(left)
		return
	}
	if l.watching = false; any {
		l.failLocked(errSilent)
	}
}

// failLocked begins an outage, unless one is under way, and ends every wait.
func (l *lane) failLocked(cause error) {
	l.markLocked(l, cause)
	if l.flying != nil {
		for i := range l.flying.ops {
			o := &l.flying.ops[i]
			if o.waiter != nil && o.claim != nil { // Redis may yet grant it, and then the copy is given back.
				copied := *o.claim
				copied.Checks = slices.Clone(copied.Checks)
				o.claim = &copied
			}
			o.answer(limit.ErrUnavailable)
		}
	}
	l.shelveLocked(l.queue)
	l.queue = nil
	l.wake.Raise()
}

func (o *op) answer(err error) {
	if o.waiter != nil {
		o.waiter.done <- err
		o.waiter = nil
	}
}

// shelveLocked keeps for later what should be kept of ops that have not run.
func (l *lane) shelveLocked(ops []op) {
	for i := range ops {
		if ops[i].answer(limit.ErrUnavailable); ops[i].outlivesOutage() {
			l.postLocked(&ops[i])
		}
	}
}

func (l *lane) fail(cause error) {
	l.mirror.Lock()
	defer l.mirror.Unlock()
	l.failLocked(cause)
}

// serve sends batches until the lane goes down or the store is closed.
func (l *lane) serve() {
	done := make(chan struct{})
	var upkeep sync.WaitGroup
	upkeep.Go(func() { l.upkeep(done) })
	defer upkeep.Wait()
	defer close(done)
	for l.up() {
		select {
		case <-l.closing:
			return
		case <-l.wake:
			runtime.Gosched() // Requests that are about to ask join this batch instead of making another.
			l.flush()
		}
	}
}

// upkeep renews the lease and goes on with the tour, on a connection that no claim waits for.
func (l *lane) upkeep(done <-chan struct{}) {
	beat := time.NewTicker(beatEvery)
	defer beat.Stop()
	l.carried = nil // What the lap had queued for them may be lost.
	err := l.visitAll(beatEvery)
	for err == nil {
		select {
		case <-done:
			return
		case asked := <-l.asks:
			err = l.lease(actionRenew, stageCharged, asked)
			close(asked.done)
		case <-beat.C:
			if err = l.renew(stageCharged); err == nil {
				err = l.visitAll(beatEvery / 2)
			}
		}
	}
	l.fail(err)
}

// flush sends one batch, and says whether there was one and it ran.
func (l *lane) flush() (sent bool) {
	l.mirror.Lock()
	b := l.batch
	b.reset()
	l.queue = l.fill(l.queue, maxBatch)
	if len(l.queue) == 0 {
		l.backlog = l.fill(l.backlog, maxBatch/4)
	}
	if len(l.queue)+len(l.backlog) > 0 {
		l.wake.Raise()
	}
	if len(b.ops) == 0 {
		l.mirror.Unlock()
		return false
	}
	return l.sendLocked(b) == nil
}

// fill moves ops into the lane's batch until it has no more room, and returns the rest.
func (l *lane) fill(ops []op, room int) []op {
	b, taken := l.batch, 0
	for ; taken < len(ops) && room > 0; taken++ {
		o := &ops[taken]
		if l.options.TestClock && len(b.ops) > 0 && o.at != b.ops[0].at { // A batch runs at one moment.
			break
		}
		b.add(o, l.ruleTexts)
		room -= o.size()
	}
	clear(ops[:taken])
	switch {
	case taken < len(ops):
		return ops[taken:]
	case cap(ops) > 4*maxBatch:
		return nil
	}
	return ops[:0]
}

// sendLocked runs a batch and releases the lock. If it cannot tell whether the batch ran, that
// stays in l.flying until the next join does.
func (l *lane) sendLocked(b *batch) error {
	l.flying = b
	sent, callers := time.Now(), b.ops[0].at
	deadline, waited := deadlineOf(b.ops)
	if !waited {
		deadline = sent.Add(l.patience)
	}
	for {
		expected := l.nowLocked(callers, sent)
		floor := l.floor
		if l.options.TestClock {
			floor = expected
		}
		// The estimate of Redis's clock lags, so the script gives up no later than its callers do.
		arguments := b.encode(l, l.clock+deadline.Sub(l.clockRead).Microseconds(), expected, floor)
		l.mirror.Unlock()
		a, err := l.run(l.client, l.scripts.decide, arguments)
		l.mirror.Lock()
		if err != nil {
			l.batch = newBatch()
			l.failLocked(err)
			l.mirror.Unlock()
			return err
		}
		status, at := l.readHeadLocked(&a, sent)
		if sent = l.clockRead; status == statusLate && sent.Before(deadline) {
			continue // Nothing was done, and the estimate that was wrong is now mended.
		}
		err = l.landLocked(b, &a, status, at)
		l.mirror.Unlock()
		return err
	}
}

func (l *lane) readHeadLocked(a *answer, sent time.Time) (status, at int64) {
	status, l.clock, at = a.number(), a.number(), a.number()
	l.clockRead, l.floor = time.Now(), max(l.floor, at)
	l.status.RoundTrip = l.clockRead.Sub(sent)
	return status, at
}

// landLocked ends the flight of a batch whose outcome is known.
func (l *lane) landLocked(b *batch, a *answer, status, at int64) error {
	if status != statusDone {
		cause := errSilent
		if status == statusRejoin {
			cause = errRejoin
		}
		l.failLocked(cause)
		l.flying = nil
		l.shelveLocked(b.ops)
		return cause
	}
	clock := min(at, l.clock)
	if l.options.TestClock {
		clock = cmp.Or(b.ops[0].at, at)
	}
	l.turns = a.number()
	err := l.settle(b, a, at, clock)
	if err != nil {
		err = fmt.Errorf("reading its answer: %w", err)
		l.failLocked(err)
	}
	l.flying = nil
	for i := range b.ops {
		b.ops[i].answer(nil)
	}
	return err
}
