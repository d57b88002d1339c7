package redis

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

const (
	// beatEvery is the pace of renewals, and so how soon an idle replica notices a loss or an outage.
	// The lease, in lua/lease.lua, is forty times as long.
	beatEvery = 250 * time.Millisecond
	// probeEvery is the pace of attempts to rejoin, and pollEvery of looks at the other replicas.
	probeEvery = 100 * time.Millisecond
	pollEvery  = 20 * time.Millisecond
	// peerGrace is how long a rejoining replica waits for one that is silent, and longestWait for one
	// that is still writing back.
	peerGrace   = 3 * time.Second
	longestWait = 30 * time.Second
)

// The actions of lua/lease.lua.
const (
	actionJoin = iota + 1
	actionRenew
	actionLeave
)

// The stages that a replica goes through when it joins, which the others wait for.
const (
	stageJoined = iota
	// stageRestored has written back what it last saw, and stageCharged also its slots and debts.
	stageRestored
	stageCharged
)

// standing is what a lane and Redis must agree on for a batch to run. If they do not, Redis has
// lost something, and runs nothing until the lane has joined again.
type standing struct {
	// session changes with each join, which shuts out every command sent before it. turns counts
	// the batches that wrote. epoch changes when any replica notices a loss.
	session, turns, epoch int64
	// restored is the epoch that the mirror has been written back to.
	restored int64
	renewed  time.Time
	// peers is the other replicas, as of the last renewal.
	peers map[int64]peer
	// awaited is the peers from before the outage.
	awaited []int64
}

type peer struct{ session, renewed, stage int64 }

// randomID fits a double, and is never zero.
func randomID() (id int64) {
	var bytes [6]byte
	rand.Read(bytes[:])
	for _, each := range bytes {
		id = id<<8 | int64(each)
	}
	return id + 1
}

func (l *lane) renew(stage int64) error { return l.lease(actionRenew, stage, &binding{}) }

// lease joins on the connection of the batches, and renews on the other, so a lane that is up again
// has found both to work.
func (l *lane) lease(action, stage int64, asked *binding) error {
	client := l.aside
	if action == actionJoin {
		client = l.client
	}
	l.mirror.Lock()
	program := appendNumbers(nil, action, l.session, l.turns, l.epoch, l.id, stage)
	for _, text := range []string{l.options.Replica, l.mark, asked.mark, l.identity, rand.Text()} {
		program = appendText(program, text)
	}
	l.mirror.Unlock()
	sent := time.Now()
	a, err := l.run(client, l.scripts.lease, []string{string(program)})
	if err != nil || action == actionLeave {
		return err
	}
	l.mirror.Lock()
	defer l.mirror.Unlock()
	if status, _ := l.readHeadLocked(&a, sent); status != statusDone {
		return errRejoin
	}
	l.renewed, l.epoch = l.clockRead, a.number()
	missed, _ := a.text()
	identity, _ := a.text()
	mark, _ := a.text()
	otherMark, _ := a.text()
	l.peers = map[int64]peer{}
	for a.rest != "" {
		l.peers[a.number()] = peer{session: a.number(), renewed: a.number(), stage: a.number()}
	}
	if l == l.lanes[0] {
		l.identity, l.mark = identity, mark
	}
	asked.existing = cmp.Or(otherMark, mark)
	if l.up() {
		l.awaited, l.peerCount = slices.AppendSeq(l.awaited[:0], maps.Keys(l.peers)), len(l.peers)
	}
	if action == actionJoin && l.flying != nil {
		return cmp.Or(a.err, l.resolveLocked(missed))
	}
	return a.err
}

// resolveLocked ends the doubt over the batch that was under way when the lane went down. missed is
// its answer, if it ran and wrote.
func (l *lane) resolveLocked(missed string) error {
	b := l.flying
	if missed == "" {
		l.flying = nil
		l.shelveLocked(b.ops)
		return nil
	}
	a := newAnswer(missed)
	status, _, at := a.number(), a.number(), a.number()
	return l.landLocked(b, &a, status, at)
}

// keep joins, serves, and joins again after each failure, until the store is closed.
func (l *lane) keep() {
	for {
		if err := l.rejoin(); err == nil {
			began := time.Now()
			if l.serve(); !l.closed() && time.Since(began) > probeEvery {
				continue
			}
		} else {
			l.fail(err)
			if isOutOfMemory(err) {
				_ = l.visitAll(beatEvery) // Forgetting idle counters may be what ends the outage.
			}
		}
		if !l.pause(probeEvery) {
			l.leave()
			return
		}
	}
}

// pause returns false if the store is closed first.
func (l *lane) pause(duration time.Duration) bool {
	select {
	case <-l.closing:
		return false
	case <-time.After(duration):
		return true
	}
}

// rejoin brings Redis up to date with this replica, waits for the others to do the same, and only
// then lets claims through.
func (l *lane) rejoin() error {
	first, absent := l.epoch == 0, time.Since(l.renewed)
	l.session = randomID()
	if err := l.lease(actionJoin, stageJoined, &binding{}); err != nil {
		return err
	}
	if err := l.vet(); err != nil {
		return err
	}
	if first {
		l.restored = l.epoch
	}
	wait := peerWait{joined: l.clock, began: time.Now()}
	lost := l.epoch != l.restored
	if lost {
		if err := l.writeBack(); err != nil {
			return err
		}
	}
	// After a mere hiccup the others have nothing to add. One who is new knows of no others, and
	// gives them their time if a loss was noticed just now.
	if lost || !first && absent > peerGrace {
		wait.peers = l.awaited
	}
	if first && l.epoch > 1 {
		wait.notBefore = l.epoch + peerGrace.Microseconds()
	}
	// Debts come after every write-back, which would otherwise swallow them.
	if err := l.reach(stageRestored, wait); err != nil {
		return err
	}
	l.restored = l.epoch
	written, err := l.charge()
	if err == nil {
		err = l.reach(stageCharged, wait)
	}
	if err != nil {
		return err
	}
	return l.resume(written)
}

// push sends ops while the lane is down, keeping its lease.
func (l *lane) push(stage int64, ops []op) error {
	for len(ops) > 0 {
		if time.Since(l.renewed) > beatEvery {
			if err := l.renew(stage); err != nil {
				l.shelve(ops)
				return err
			}
		}
		l.mirror.Lock()
		l.batch.reset()
		ops = l.fill(ops, maxBatch)
		if err := l.sendLocked(l.batch); err != nil {
			l.shelve(ops)
			return err
		}
	}
	return nil
}

func (l *lane) shelve(ops []op) {
	l.mirror.Lock()
	defer l.mirror.Unlock()
	l.shelveLocked(ops)
}

func raiseOp(at int64, entry *limit.Entry) op {
	return op{kind: opRaise, at: at, field: fieldOf(entry.Pool, entry.Key), rule: entry.Rule, value: encodeValue(entry)}
}

func (l *lane) writeBack() error {
	l.mirror.Lock()
	l.status.LastLoss = l.options.Clock.Now()
	at := l.nowLocked(0, time.Now())
	l.mirror.Unlock()
	l.options.Log.Warn("Redis may have lost counters; writing back the use that this replica last saw", "key", l.keys[0])
	var ops []op
	err := l.mirror.Each(l.has, func(entries []limit.Entry) (err error) {
		for i := range entries {
			if !entries[i].IdleAt(at) {
				ops = append(ops, raiseOp(0, &entries[i]))
			}
		}
		if len(ops) >= maxBatch {
			err, ops = l.push(stageJoined, ops), nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return l.push(stageJoined, ops)
}

// charge sends this replica's backlog, its slots and its debts. It returns the slots that it wrote.
func (l *lane) charge() (written map[limit.Key]bool, err error) {
	written = map[limit.Key]bool{}
	l.mirror.Lock()
	ops := append(l.backlog, l.owedLocked(written)...)
	l.backlog = nil
	l.mirror.Unlock()
	return written, l.push(stageRestored, ops)
}

// owedLocked returns the ops that tell Redis of this replica's debts, and of its slots: those that
// it holds, which it adds to written, and those in written that it has freed.
func (l *lane) owedLocked(written map[limit.Key]bool) (ops []op) {
	held := map[limit.Key]int64{}
	l.mirror.Held(func(key limit.Key, slots int64) {
		if l.has(key) {
			held[key], written[key] = slots, true
		}
	})
	for key := range written {
		ops = append(ops, op{kind: opSetHeld, field: fieldOf(slotsKind, key), numbers: [4]int64{held[key]}})
	}
	l.mirror.Debts(l.nowLocked(0, time.Now()), l.has, func(counter *limit.Entry, units int64) {
		ops = append(ops, op{kind: opCharge, field: fieldOf(counter.Pool, counter.Key), rule: counter.Rule, numbers: [4]int64{units}})
	})
	return ops
}

// peerWait is whom a rejoining replica waits for. joined and notBefore are on Redis's clock.
type peerWait struct {
	peers             []int64
	joined, notBefore int64
	began             time.Time
}

// reach announces a stage, and waits until the other replicas have reached it or fallen silent.
func (l *lane) reach(stage int64, wait peerWait) error {
	for {
		if err := l.renew(stage); err != nil {
			return err
		}
		behind := slices.ContainsFunc(wait.peers, func(id int64) bool {
			p := l.peers[id]
			return (p.renewed < wait.joined || p.stage < stage) && l.clock < max(p.renewed, wait.joined)+peerGrace.Microseconds()
		})
		if !behind && l.clock >= wait.notBefore || time.Since(wait.began) > longestWait {
			return nil
		}
		if !l.pause(pollEvery) {
			return nil // What is owed is still to be sent.
		}
	}
}

// resume ends the outage. What was admitted alone since charge goes ahead of every new claim.
func (l *lane) resume(written map[limit.Key]bool) error {
	l.mirror.Lock()
	defer l.mirror.Unlock()
	if l.status.RoundTrip > l.options.Timeout {
		return errSilent
	}
	l.queue = l.owedLocked(written)
	l.mirror.Rejoin(l.has)
	l.awaited, l.peerCount = slices.Collect(maps.Keys(l.peers)), len(l.peers)
	l.markLocked(l, nil)
	l.wake.Raise()
	return nil
}

// leave sends what is still queued, and frees this replica's slots at once.
func (l *lane) leave() {
	for l.up() && l.flush() {
	}
	up := l.up()
	if l.fail(errClosed); !up || l.lease(actionLeave, stageJoined, &binding{}) != nil {
		l.unsaved.Store(true)
	}
}
