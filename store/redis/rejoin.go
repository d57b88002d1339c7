package redis

import (
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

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
	err := l.mirror.Each(nil, l.has, func(entries []limit.Entry) (err error) {
		for i := range entries {
			if !entries[i].IdleAt(at) {
				ops = append(ops, raiseOp(0, &entries[i]))
			}
		}
		if len(ops) >= maxBatch {
			err, ops = l.push(stageJoined, ops), ops[:0]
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
