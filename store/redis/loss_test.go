package redis

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/store/servertest"
)

// survivesLoss has one replica use counters that the other has no time to see, and then asks the
// other first. save runs when half is used.
func survivesLoss(t *testing.T, url string, save, lose func()) {
	both := pair(t, Options{URL: url})
	const tenants = 700
	each := func(visit func(owner uint64)) {
		var callers sync.WaitGroup
		for owner := range uint64(tenants) {
			callers.Go(func() { visit(1 + owner) })
		}
		callers.Wait()
	}
	use := func(owner uint64) { both[0].admits(1, owner, perMonth(5)) }
	each(use)
	save()
	each(use)
	both[0].take(1, slots(1))
	lose()
	expect(t, "left at the first answer", both[1].stored(tenants, perMonth(5)).Remaining, 3)
	each(func(owner uint64) { expect(t, "left", both[1].stored(owner, perMonth(5)).Remaining, 3) })
	expect(t, "slots held", both[1].stored(1, slots(1)).Busy, 1)
	if both[1].Status().LastLoss.IsZero() {
		t.Error("the loss is not in the status")
	}
}

func TestLostCountersAreWrittenBack(t *testing.T) {
	t.Parallel()
	t.Run("flush", func(t *testing.T) {
		server := servertest.StartRedis(t)
		survivesLoss(t, server.URL, func() {}, server.Flush)
	})
	t.Run("empty restart", func(t *testing.T) {
		server := servertest.StartRedis(t)
		survivesLoss(t, server.URL, func() {}, server.Restart)
	})
	t.Run("old snapshot", func(t *testing.T) {
		server := servertest.StartRedis(t)
		survivesLoss(t, server.URL, func() { server.Do("SAVE") }, server.Restart)
	})
}

func TestSentinelFailoverThatLosesWrites(t *testing.T) {
	t.Parallel()
	s := servertest.StartRedisSentinel(t)
	survivesLoss(t, s.URL, func() {
		// The replica keeps its primary, but can no longer log in to it.
		s.Replica.Do("CONFIG", "SET", "masterauth", "wrong")
		s.Primary.Do("CLIENT", "KILL", "TYPE", "replica")
	}, func() {
		s.Primary.Kill()
		s.Replica.Await("role:master", "INFO", "replication")
	})
	expect(t, "topology", openUp(t, Options{URL: s.URL}).Status().Topology, Sentinel)
	refusedAtStart(t, s.Sentinel.URL, "master_set")
}

func TestNoFailureUnderLoadGivesAllowance(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	both := pair(t, Options{URL: server.URL, Timeout: brief})
	const tenants, units = 4, 1_000_000
	var admitted [tenants]atomic.Int64
	var stop atomic.Bool
	var callers sync.WaitGroup
	for i := range 2 * tenants {
		callers.Go(func() {
			r, tenant := both[i%2], i/2
			for ; !stop.Load(); time.Sleep(time.Millisecond) {
				// Half of the tenants fall back, and half reject.
				if claim, err := r.try(uint64(1+tenant), tenant%2 == 0, perMonth(units), slots(10)); err == nil && claim.Granted {
					admitted[tenant].Add(1)
					r.Release(claim)
				}
			}
		})
	}
	progress := func() {
		for _, r := range both {
			r.stored(1, slots(1))
		}
		before := admitted[1].Load()
		eventually(t, "more were admitted", func() bool { return admitted[1].Load() > before+100 })
	}
	awaitBothDown := func() { both[0].awaitDown(); both[1].awaitDown() }
	for _, fail := range []func(){
		server.Flush,
		func() { server.Pause(); awaitBothDown(); server.Resume() },
		func() { server.Do("SAVE"); progress(); server.Kill(); awaitBothDown(); server.Start() },
		func() { server.Do("CLIENT", "KILL", "TYPE", "normal") },
		func() { server.Flush(); server.Restart() },
	} {
		progress()
		fail()
	}
	progress()
	stop.Store(true)
	callers.Wait()
	for tenant := range tenants {
		both[0].stored(1, slots(1))
		// A loss can leave charged a claim whose answer never came: one for each caller and loss.
		used, want := units-both[1].stored(uint64(1+tenant), perMonth(units)).Remaining, admitted[tenant].Load()
		if used < want || used > want+6 {
			t.Errorf("tenant %d was admitted %d times and charged %d", tenant, want, used)
		}
		expect(t, "slots held", both[1].stored(uint64(1+tenant), slots(10)).Busy, 0)
	}
}
