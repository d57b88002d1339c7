package redis

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/servertest"
)

// wire is the network between one replica and its Redis.
type wire struct {
	url string
	// While requests or answers is locked, bytes in that direction are held back.
	requests, answers sync.Mutex
}

type gated struct {
	io.Writer
	gate *sync.Mutex
}

func (g gated) Write(p []byte) (int, error) {
	g.gate.Lock()
	defer g.gate.Unlock()
	return g.Writer.Write(p)
}

func newWire(t *testing.T, server *servertest.Redis) *wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	w := &wire{url: "redis://" + listener.Addr().String()}
	carry := func(to, from net.Conn, gate *sync.Mutex) {
		_, _ = io.Copy(gated{to, gate}, from) // Either end may hang up.
		to.Close()
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", server.Address()); err == nil {
				go carry(far, near, &w.requests)
				go carry(near, far, &w.answers)
			}
		}
	}()
	return w
}

// brief is a store timeout that a test can wait out.
const brief = time.Second

func TestSilentRedisCostsOneTimeout(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	var told atomic.Int64
	r := openUp(t, Options{URL: server.URL, Timeout: brief, OnOutage: func(_ time.Time, down bool) { told.Store(1 + flag(down)) }})
	server.Pause()
	began := time.Now()
	for range 100 {
		if _, err := r.try(1, false, perMonth(10), slots(1)); !errors.Is(err, limit.ErrUnavailable) {
			t.Fatalf("a paused Redis answered %v", err)
		}
	}
	if took := time.Since(began); took > 10*brief {
		t.Errorf("100 requests took %v, so more than the first waited", took)
	}
	eventually(t, "the outage was announced", func() bool { return told.Load() == 2 })
	if status := r.Status(); status.DownSince.IsZero() || status.Cause == "" {
		t.Errorf("status = %+v", status)
	}
	server.Resume()
	eventually(t, "the recovery was announced", func() bool { return told.Load() == 1 })
	expect(t, "left after the late command", r.stored(1, perMonth(10)).Remaining, 10)
	expect(t, "slots held after it", r.stored(1, slots(1)).Busy, 0)
}

// A batch whose answer is late, or never comes, has run: its grants are given back, its fallback is
// charged once, and its refunds are not repeated.
func TestBatchInDoubtCountsOnce(t *testing.T) {
	t.Parallel()
	for name, held := range map[string]time.Duration{"late": 0, "lost": 2 * brief} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := servertest.StartRedis(t)
			network := newWire(t, server)
			r := openUp(t, Options{URL: network.url, Timeout: brief})
			witness := openUp(t, Options{URL: server.URL})
			expect(t, "admitted", r.admits(4, 1, perMonth(20)), 4)
			cancelled, _ := r.try(1, true, perMonth(20))
			r.stored(1, perMonth(20))

			// The lock keeps the refund and the claim in one batch.
			r.mirror.Lock()
			network.answers.Lock()
			r.refundLocked(0, cancelled)
			claim := &limit.Claim{Owner: 1, Checks: []limit.Check{perMonth(20), slots(2)}}
			claim.Checks[0].Cost = 7
			err := r.lanes[0].awaitLocked(&op{kind: opTake, claim: claim}, time.Now())
			expect(t, "the error", err, limit.ErrUnavailable)
			expect(t, "left after the batch", witness.stored(1, perMonth(20)).Remaining, 9)
			expect(t, "admitted alone", r.admits(2, 1, perMonth(20)), 2)
			time.Sleep(held)
			network.answers.Unlock()
			expect(t, "left", r.stored(1, perMonth(20)).Remaining, 14)
			expect(t, "slots held", witness.stored(1, slots(2)).Busy, 0)
		})
	}
}

func TestFallbackHoldsForTheWholeDeployment(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	both := pair(t, Options{URL: server.URL, Timeout: brief})
	expect(t, "admitted before", both[0].admits(60, 1, perMonth(100)), 60)
	eventually(t, "the other replica saw a counter that it never used", func() bool {
		claim := limit.Claim{Owner: 1, Local: true, Checks: []limit.Check{perMonth(100)}}
		return both[1].Peek(t.Context(), time.Now(), &claim) == nil && claim.Checks[0].Remaining == 40
	})
	freed := both[0].take(3, slots(4))
	server.Pause()
	for _, r := range both {
		r.awaitDown()
		expect(t, "admitted of the 40 left", r.admits(100, 1, perMonth(100)), 20)
		expect(t, "admitted of a tenant never seen", r.admits(100, 2, perMonth(10)), 5)
		r.Release(freed)
		expect(t, "slots given of 4", r.admits(10, 3, slots(4)), 2)
	}
	server.Resume()
	for _, r := range both {
		r.awaitUp()
	}
	expect(t, "left", both[0].stored(1, perMonth(1000)).Remaining, 900)
	expect(t, "left of the new tenant", both[0].stored(2, perMonth(1000)).Remaining, 990)
	expect(t, "slots held", both[0].stored(3, slots(4)).Busy, 4)
}

func TestRefusalsToWriteAreOutages(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct{ begin, end string }{
		"OOM":      {"CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"},
		"READONLY": {"REPLICAOF 127.0.0.1 0", "REPLICAOF NO ONE"},
	} {
		server := servertest.StartRedis(t)
		r := openUp(t, Options{URL: server.URL})
		r.take(1, perMonth(5))
		server.Do(strings.Fields(c.begin)...)
		if _, err := r.try(1, false, perMonth(5)); err == nil || !strings.Contains(r.Status().Cause, want) {
			t.Errorf("%s: the error is %v and the cause %q", want, err, r.Status().Cause)
		}
		open(t, Options{URL: server.URL, Namespace: "late"}).awaitDown()
		expect(t, "admitted alone", r.admits(9, 1, perMonth(5)), 4)
		server.Do(strings.Fields(c.end)...)
		expect(t, "left", r.stored(1, perMonth(10)).Remaining, 5)
	}
}

func TestRedisDownAtStartIsAnOutageAndNoFreshBurst(t *testing.T) {
	t.Parallel()
	for name, servers := range map[string]func() []*servertest.Redis{
		"single":  func() []*servertest.Redis { return []*servertest.Redis{servertest.StartRedis(t)} },
		"cluster": func() []*servertest.Redis { return servertest.StartRedisCluster(t) },
	} {
		server := servers()[0]
		server.Kill()
		r := open(t, Options{URL: server.URL, Replicas: func() int { return 2 }})
		if _, err := r.try(1, false, perMonth(100)); err == nil {
			t.Errorf("%s: a claim was decided", name)
		}
		expect(t, name+": admitted", r.admits(100, 1, perMonth(100), slots(100)), 5)
		quota := limit.Check{Item: 9, Cost: 1, Rule: limit.NewQuotaRule(9, policyrecord.Quota{Units: 100, Per: policyrecord.Monthly}, uint8(time.Now().AddDate(0, 0, 10).Day()), time.UTC)}
		r.Amend(time.Now(), []limit.Amendment{{Key: limit.Key{Owner: 1, Item: 9}, Rule: quota.Rule, At: time.Now(), AtLeast: 90}})
		expect(t, name+": admitted of a quota that the ledger knows", r.admits(100, 1, quota), 5)
		server.Start()
		r.awaitUp()
		expect(t, name+": left of the quota", r.stored(1, quota).Remaining, 5)
		expect(t, name+": left", r.stored(1, perMonth(100)).Remaining, 95)
		expect(t, name+": slots held", r.stored(1, slots(100)).Busy, 5)
	}
}

func TestAChangedPasswordIsExplainedInTheLog(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	r := openUp(t, Options{URL: server.URL})
	server.Do("ACL", "SETUSER", "default", ">hunter2")
	server.Do("-a", "hunter2", "CLIENT", "KILL", "TYPE", "normal")
	eventually(t, "the log named the cause", func() bool { return strings.Contains(r.log.String(), "user and password") })
}

func TestSlotsAreLeases(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	network := newWire(t, server)
	dying, living := openUp(t, Options{URL: network.url, Timeout: brief}), openUp(t, Options{URL: server.URL})
	expect(t, "slots given", living.admits(1, 1, slots(3))+dying.admits(3, 1, slots(3)), 3)
	eventually(t, "Redis had them", func() bool { return living.stored(1, slots(3)).Busy == 3 })
	network.requests.Lock()
	died := time.Now()
	eventually(t, "the slots were freed", func() bool { return living.stored(1, slots(3)).Busy < 3 })
	if took := time.Since(died); took > 15*time.Second {
		t.Errorf("they were freed after %v", took)
	}
	expect(t, "slots held by work that outlasts a lease", living.stored(1, slots(3)).Busy, 1)
	network.requests.Unlock()
	dying.awaitUp()
	expect(t, "slots held once it proves to be alive", living.stored(1, slots(3)).Busy, 3)
	dying.Close()
	expect(t, "slots held after a clean stop", living.stored(1, slots(3)).Busy, 1)
}
