package redis

import (
	"context"
	"encoding/binary"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// Nothing lists an owner's counters, and to search a large hash for them takes seconds. There a reset
// is noted as pending instead, in the hash's state. Each batch applies it to the counters that it
// reads, so it is in force at once, and it ends when any replica's tour has made a lap with it.
const (
	// fewCounters are searched in a few milliseconds.
	fewCounters = 5000
	// maxPendingResets bounds what every batch has to read. Beyond it, a reset searches.
	maxPendingResets = 64
	// stateBytes is the state without its resets, and resetBytes one of them.
	stateBytes, resetBytes = 7 * 8, 2 * 8
)

// resets has the moment of each owner's pending reset.
type resets map[uint64]int64

// covers says whether a counter has yet to be emptied.
func (r resets) covers(entry *limit.Entry) bool {
	moment, pending := r[entry.Key.Owner]
	return pending && entry.Balance.At < moment && !entry.Rule.Quota
}

func (l *lane) pendingResets(ctx context.Context) (resets, error) {
	ctx, cancel := context.WithTimeout(ctx, l.patience)
	defer cancel()
	state, err := l.aside.Do(ctx, l.aside.B().Hget().Key(l.keys[0]).Field("state").Build()).ToString()
	if err != nil && !rueidis.IsRedisNil(err) {
		return nil, err
	}
	pending := resets{}
	for at := stateBytes; at+resetBytes <= len(state); at += resetBytes {
		pending[binary.LittleEndian.Uint64([]byte(state[at:at+8]))] = doubleAt(state, at+8)
	}
	return pending, nil
}

// endResetsLocked follows the ops that a lap has queued, so it runs only if they have.
func (l *lane) endResetsLocked() {
	for owner, moment := range l.carried {
		l.enqueueLocked(&op{kind: opEndReset, field: fieldOf(0, limit.Key{Owner: owner}), numbers: [4]int64{moment}})
	}
	l.carried = nil
}

// Reset implements limit.Counters.
func (c *Counters) Reset(ctx context.Context, now time.Time, owner uint64) error {
	l := c.lockedLaneOf(owner)
	if err := l.do(now, nil); err != nil {
		return err
	}
	if c.mirror.Len() > fewCounters {
		pending, err := l.pendingResets(ctx)
		if err != nil {
			return unavailable(err)
		}
		if len(pending) < maxPendingResets {
			return l.resetLazily(now, owner)
		}
	}
	return l.resetBySearch(ctx, now, owner)
}

// resetLazily also reads the owner's counters that this replica remembers, lest it go on refusing from memory.
func (l *lane) resetLazily(now time.Time, owner uint64) error {
	if err := l.do(now, []op{{kind: opReset, at: now.UnixMicro(), field: fieldOf(0, limit.Key{Owner: owner})}}); err != nil {
		return err
	}
	return l.mirror.Each([]uint64{owner}, func(key limit.Key) bool { return key.Owner == owner }, func(entries []limit.Entry) error {
		ops := make([]op, len(entries))
		for i := range entries { // No counter is older than the first microsecond, so the op itself clears none.
			ops[i] = op{kind: opClear, at: now.UnixMicro(), field: fieldOf(entries[i].Pool, entries[i].Key), numbers: [4]int64{1}}
		}
		return l.do(now, ops)
	})
}

func (l *lane) resetBySearch(ctx context.Context, now time.Time, owner uint64) error {
	f, pattern := fieldOf(0, limit.Key{Owner: owner}), []byte{'?'}
	for _, each := range f[1:9] {
		pattern = append(pattern, '\\', each)
	}
	var ops []op
	err := l.scan(ctx, string(pattern)+strings.Repeat("?", 8), func(entry *limit.Entry) error {
		ops = append(ops, op{kind: opClear, at: now.UnixMicro(), field: fieldOf(entry.Pool, entry.Key)})
		return nil
	})
	if err != nil {
		return err
	}
	return l.do(now, ops)
}
