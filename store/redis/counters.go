package redis

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/limit"
)

// Counters is limit.Counters and limit.Balances on Redis.
type Counters struct {
	options Options
	scripts scripts
	// id names this process in Redis, and turnField is the field of its standing.
	id        int64
	turnField string
	// patience is how long a call that no request waits for may take.
	patience time.Duration
	opened   time.Time
	waiters  sync.Pool

	// apart is set unless all counters are known to be in one hash. split then takes a claim's
	// shared checks apart from its owner's.
	apart atomic.Bool
	// doubted is set while Options.Vet has yet to pass this Redis.
	doubted atomic.Bool
	split   limit.Split
	// outage is when the first of the lanes that are down went down.
	outage atomic.Pointer[time.Time]
	// told is what Options.Replicas last said.
	told atomic.Int64

	closing chan struct{}
	close   sync.Once
	running sync.WaitGroup
	unsaved atomic.Bool
	// news wakes Open, and then the goroutine that announces outages.
	news background.Signal
	// bindings carries calls of Bind to the first lane.
	bindings chan *binding

	// The mirror's lock guards the rest, and much of each lane.
	mirror *limit.Mirror
	// client carries the batches, and aside all else. Both are set once, before any lane runs.
	client, aside rueidis.Client
	// lanes has first the deployment's own, which on a single server is the only one.
	lanes     []*lane
	status    Status
	peerCount int
	identity  string
	mark      string
	// changes is what has not been announced yet, and dropped the corrections not yet logged.
	changes []change
	// announced is whether the last change was to down.
	announced bool
	dropped   int
	// failure is the cause of the latest outage.
	failure error
}

// laneOf never changes its answer for a cluster, since stored counters depend on it.
func (c *Counters) laneOf(owner uint64) *lane {
	if owner == 0 || len(c.lanes) == 1 {
		return c.lanes[0]
	}
	const golden = 0x9e3779b97f4a7c15
	return c.lanes[1+(owner*golden>>32)%uint64(len(c.lanes)-1)]
}

// Take implements limit.Counters.
func (c *Counters) Take(ctx context.Context, now time.Time, claim *limit.Claim) error {
	if c.apart.Load() {
		return c.split.Take(ctx, now, claim)
	}
	return c.decide(now, claim, false)
}

// Peek implements limit.Counters. It answers from this replica's share during an outage.
func (c *Counters) Peek(ctx context.Context, now time.Time, claim *limit.Claim) error {
	if c.apart.Load() {
		return c.split.Peek(ctx, now, claim)
	}
	return c.decide(now, claim, true)
}

// oneLane decides claims whose checks are all in one hash.
type oneLane struct {
	*Counters
	shared bool
}

func (o oneLane) Take(_ context.Context, now time.Time, claim *limit.Claim) error {
	return o.decide(now, claim, false)
}

func (o oneLane) Peek(_ context.Context, now time.Time, claim *limit.Claim) error {
	return o.decide(now, claim, true)
}

// Outage is that of the deployment's own hash, for the part that is known to be in it.
func (o oneLane) Outage() (since time.Time, down bool) {
	if o.shared && o.outage.Load() != nil {
		o.mirror.Lock()
		defer o.mirror.Unlock()
		return timeOf(o.lanes[0].downSince.Load())
	}
	return time.Time{}, false
}

func timeOf(moment *time.Time) (time.Time, bool) {
	if moment == nil {
		return time.Time{}, false
	}
	return *moment, true
}

func (c *Counters) decide(now time.Time, claim *limit.Claim, peek bool) error {
	real, callers, owner := time.Now(), now.UnixMicro(), claim.Owner
	if len(claim.Checks) > 0 && claim.Checks[0].Shared {
		owner = 0
	}
	c.mirror.Lock()
	l := c.laneOf(owner)
	if len(l.queue) >= maxQueue {
		l.failLocked(errBehind)
	}
	for l.up() {
		at := l.nowLocked(callers, real)
		if len(claim.Checks) == 0 || peek && claim.Local {
			c.mirror.Recall(at, claim)
			c.mirror.Unlock()
			return nil
		}
		if c.mirror.Refuses(at, claim) {
			c.mirror.Unlock()
			return nil
		}
		err := l.awaitLocked(&op{kind: opTake, at: callers, claim: claim, peek: peek}, real)
		if err == nil || !peek && !claim.Local {
			return err
		}
		real = time.Now()
		c.mirror.Lock()
	}
	defer c.mirror.Unlock()
	alone := limit.Alone{Replicas: int64(c.replicasLocked()), Blind: !l.warm, BlindMicros: real.Sub(c.opened).Microseconds()}
	at := l.nowLocked(callers, real)
	if l.options.TestClock { // That clock moves only with callers, and debts are charged by it.
		l.floor = at
	}
	switch {
	case peek:
		c.mirror.PeekAlone(at, claim, alone)
	case claim.Local:
		c.mirror.TakeAlone(at, claim, alone)
	default:
		return limit.ErrUnavailable
	}
	return nil
}

func (c *Counters) replicasLocked() int { return max(c.peerCount+1, int(c.told.Load())) }

// Release implements limit.Counters. It does not wait.
func (c *Counters) Release(claim *limit.Claim) {
	for i := range claim.Checks {
		if claim.Checks[i].HasSlots {
			c.mirror.Lock()
			c.releaseLocked(claim)
			c.mirror.Unlock()
			return
		}
	}
}

func (c *Counters) releaseLocked(claim *limit.Claim) {
	c.mirror.Release(claim, func(key limit.Key) {
		if l := c.laneOf(key.Owner); l.up() { // Otherwise its slots are written afresh when it is.
			l.enqueueLocked(&op{kind: opHold, field: fieldOf(slotsKind, key), numbers: [4]int64{-1}})
		}
	})
}

// Refund implements limit.Counters. It does not wait.
func (c *Counters) Refund(now time.Time, claim *limit.Claim) {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	c.refundLocked(now.UnixMicro(), claim)
}

func (c *Counters) refundLocked(callers int64, claim *limit.Claim) {
	c.mirror.Refund(c.laneOf(claim.Owner).nowLocked(callers, time.Now()), claim, func(receipt limit.Entry, units int64) {
		balance := &receipt.Balance
		c.laneOf(receipt.Key.Owner).postLocked(&op{
			kind: opRefund, at: callers, field: fieldOf(receipt.Pool, receipt.Key), rule: receipt.Rule,
			numbers: [4]int64{units, balance.At, balance.Used, balance.Part},
		})
	})
}

// Retune implements limit.Counters. It does not wait, and reads nothing from Redis: each replica
// moves the counters that it has seen, and the next claim moves any other.
func (c *Counters) Retune(now time.Time, owners []uint64, current limit.CurrentRule) {
	c.mirror.Retune(owners, current, func(key limit.Key, pool limit.Pool, rule *limit.Rule) {
		c.laneOf(key.Owner).postLocked(&op{kind: opTune, at: now.UnixMicro(), field: fieldOf(pool, key), rule: rule})
	})
}

// Amend implements limit.Counters.
func (c *Counters) Amend(now time.Time, amendments []limit.Amendment) {
	for _, amendment := range amendments {
		c.mirror.Lock()
		l := c.laneOf(amendment.Key.Owner)
		if rest := c.mirror.Amend(l.nowLocked(now.UnixMicro(), time.Now()), amendment); rest.Returned != 0 || rest.AtLeast != 0 {
			l.postLocked(&op{
				kind: opAmend, at: now.UnixMicro(), field: fieldOf(limit.Verified, rest.Key), rule: rest.Rule,
				numbers: [4]int64{rest.Rule.WindowEnd(rest.At.UnixMicro()), rest.Returned, rest.AtLeast},
			})
		}
		c.mirror.Unlock()
	}
}

func (c *Counters) lockedLaneOf(owner uint64) *lane {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	return c.laneOf(owner)
}

// do runs ops after all that is queued, and waits for them.
func (l *lane) do(now time.Time, ops []op) error {
	for {
		chunk := ops[:min(len(ops), maxBatch/2)]
		l.mirror.Lock()
		if !l.up() {
			l.mirror.Unlock()
			return limit.ErrUnavailable
		}
		for i := range chunk {
			l.enqueueLocked(&chunk[i])
		}
		err := l.awaitLocked(&op{kind: opWait, at: now.UnixMicro()}, time.Now())
		if ops = ops[len(chunk):]; err != nil || len(ops) == 0 {
			return err
		}
	}
}

// Dump implements limit.Balances.
func (c *Counters) Dump(ctx context.Context, now time.Time, visit func(*limit.Entry) error) error {
	c.mirror.Lock()
	lanes := c.lanes
	c.mirror.Unlock()
	for _, l := range lanes {
		if err := l.do(now, nil); err != nil {
			return err
		}
		pending, err := l.pendingResets(ctx)
		if err != nil {
			return unavailable(err)
		}
		c.mirror.Lock()
		at := l.nowLocked(now.UnixMicro(), time.Now())
		c.mirror.Unlock()
		err = l.scan(ctx, anyCounter, func(entry *limit.Entry) error {
			if entry.IdleAt(at) || pending.covers(entry) {
				return nil
			}
			return visit(entry)
		})
		if err == nil { // A loss during the scan would have left it short.
			err = l.do(now, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Load implements limit.Balances.
func (c *Counters) Load(ctx context.Context, now time.Time, entries []limit.Entry) error {
	ops := map[*lane][]op{}
	for i := range entries {
		l := c.lockedLaneOf(entries[i].Key.Owner)
		ops[l] = append(ops[l], raiseOp(now.UnixMicro(), &entries[i]))
	}
	for l, each := range ops {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := l.do(now, each); err != nil {
			return err
		}
	}
	return nil
}

// Outage implements limit.Counters. In a cluster it is that of any part.
func (c *Counters) Outage() (since time.Time, down bool) { return timeOf(c.outage.Load()) }

// Len is the number of counters that this replica remembers.
func (c *Counters) Len() int64 { return c.mirror.Len() }

func unavailable(cause error) error { return fmt.Errorf("%w: %w", limit.ErrUnavailable, cause) }
