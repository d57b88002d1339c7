package redis

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"time"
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

// leave sends what is still queued, and frees this replica's slots at once.
func (l *lane) leave() {
	for l.up() && l.flush() {
	}
	up := l.up()
	if l.fail(errClosed); !up || l.lease(actionLeave, stageJoined, &binding{}) != nil {
		l.unsaved.Store(true)
	}
}
