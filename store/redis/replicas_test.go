package redis

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/store/storetest"
)

// pair returns two replicas that know of each other.
func pair(t *testing.T, options Options) [2]*replica {
	t.Helper()
	both := [2]*replica{openUp(t, options), openUp(t, options)}
	eventually(t, "each knew of the other", func() bool { return both[0].Status().Replicas == 2 && both[1].Status().Replicas == 2 })
	return both
}

func admitInParallel(both [2]*replica, owner uint64, checks ...limit.Check) int {
	var granted atomic.Int64
	var callers sync.WaitGroup
	for i := range 200 {
		callers.Go(func() { granted.Add(int64(both[i%2].admits(1, owner, checks...))) })
	}
	callers.Wait()
	return int(granted.Load())
}

func TestTwoReplicasAdmitExactlyForty(t *testing.T) {
	t.Parallel()
	both := pair(t, Options{URL: servertest.StartRedis(t).URL})
	for algorithm := limit.TokenBucket; algorithm <= limit.LeakyBucket; algorithm++ {
		check := perMonth(40)
		check.Rule = storetest.CounterRule(algorithm, 40, 31*24*time.Hour)
		check.Rule.MaxWaitMicros = check.Rule.PeriodMicros
		expect(t, "admitted", admitInParallel(both, uint64(algorithm), check), 40)
	}
	expect(t, "slots given", admitInParallel(both, 9, slots(40)), 40)
}

func TestClusterKeepsRefusalsFreeAndOutagesApart(t *testing.T) {
	t.Parallel()
	nodes := servertest.StartRedisCluster(t)
	both := pair(t, Options{URL: nodes[0].URL + "?addr=" + nodes[1].Address()})
	r := both[0]
	expect(t, "topology", r.Status().Topology, Cluster)
	recordHistory(t, both, false, func() {})

	shared := perMonth(100)
	shared.Shared = true
	expect(t, "admitted under the tenant's limit", admitInParallel(both, 11, perMonth(40), shared), 40)
	expect(t, "admitted under the shared limit", admitInParallel(both, 12, perMonth(500), slots(500), shared), 60)
	eventually(t, "the refused got their units and slots back", func() bool {
		return r.stored(12, perMonth(500)).Remaining == 440 && r.stored(12, slots(500)).Busy == 60
	})

	for _, node := range nodes {
		if keys, _ := strconv.Atoi(node.Do("DBSIZE")); keys < 4 {
			t.Errorf("a node has %d of the 13 hashes", keys)
		}
	}
	const tenants = 30
	for owner := range uint64(tenants) {
		both[owner%2].admits(4, 100+owner, perMonth(10))
	}
	nodes[2].Kill()
	r.awaitDown()
	decided := 0
	for owner := range uint64(tenants) {
		if _, err := r.try(200+owner, false, perMonth(10)); err == nil {
			decided++
		}
	}
	if decided == 0 || decided == tenants {
		t.Errorf("with one node of three dead, %d of %d tenants were decided", decided, tenants)
	}
	nodes[2].Start()
	both[1].awaitUp()
	for owner := range uint64(tenants) {
		expect(t, "left after the node came back empty", r.stored(100+owner, perMonth(10)).Remaining, 6)
	}
	refusedAtStart(t, nodes[0].URL+"/1", "a cluster has only /0")
}

func TestWindowsFollowRedisNotTheReplicasClock(t *testing.T) {
	t.Parallel()
	url := servertest.StartRedis(t).URL
	right := openUp(t, Options{URL: url})
	wrong := openUp(t, Options{URL: url, Clock: clockwork.NewFakeClockAt(time.Now().AddDate(0, 7, 3))})
	check := limit.Check{Item: 1, Rule: storetest.CounterRule(limit.FixedWindow, 3, 31*24*time.Hour), Cost: 1}
	check.Rule.MonthDay = uint8(time.Now().AddDate(0, 0, 10).Day())
	before := time.Now()
	end := time.UnixMicro(check.Rule.WindowEnd(before.UnixMicro()))
	reset := wrong.take(1, check).Checks[0].Reset
	if reset > end.Sub(before)+time.Millisecond || reset < time.Until(end) {
		t.Errorf("the window ends in %v, want %v", reset, time.Until(end))
	}
	expect(t, "admitted after it", right.admits(3, 1, check)+wrong.admits(3, 1, check), 2)
}

func TestReplicasOnTwoVersionsMintNothing(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClockAt(storetest.CountersStart)
	both := pair(t, Options{URL: servertest.StartRedis(t).URL, Clock: clock, TestClock: true})
	// Each allows ten a second. Moving the counter to and fro would collect the refills of both.
	rules := [2]*limit.Rule{storetest.CounterRule(limit.FixedWindow, 10, time.Second), storetest.CounterRule(limit.TokenBucket, 10, time.Second)}
	admitted := 0
	ask := func(i int) { admitted += both[i].admits(11, 1, limit.Check{Item: 1, Rule: rules[i], Cost: 1}) }
	ask(0)
	both[1].Retune(clock.Now(), nil, func(_, _ uint64) *limit.Rule { return rules[1] })
	ask(1)
	for range 4 {
		clock.Advance(999 * time.Millisecond)
		ask(1)
		ask(0)
		clock.Advance(time.Millisecond)
		ask(0)
		ask(1)
	}
	expect(t, "admitted in four seconds", admitted, 50)
}

func scriptCalls(server *servertest.Redis) int {
	_, rest, _ := strings.Cut(server.Do("INFO", "commandstats"), "cmdstat_evalsha:calls=")
	calls, _, _ := strings.Cut(rest, ",")
	count, _ := strconv.Atoi(calls)
	return count
}

func TestFloodIsRefusedWithoutRedisAndHonestly(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	clock := clockwork.NewFakeClockAt(storetest.CountersStart)
	both := pair(t, Options{URL: server.URL, Clock: clock, TestClock: true})
	r, check := both[0], perMonth(2)
	flood := func(checks ...limit.Check) {
		t.Helper()
		before := scriptCalls(server)
		expect(t, "admitted of a flood", r.admits(5000, 1, checks...), 0)
		if calls := scriptCalls(server) - before; calls > 500 {
			t.Errorf("5000 refusals made %d calls", calls)
		}
	}
	r.take(1, check)
	last := r.take(1, check)
	flood(check)
	r.Refund(clock.Now(), last)
	expect(t, "admitted after a refund", r.admits(3, 1, check), 1)
	flood(check)
	check = perMonth(3)
	expect(t, "admitted after a raise", r.admits(3, 1, check), 1)
	for _, through := range both {
		flood(check)
		if err := through.Reset(t.Context(), clock.Now(), 1); err != nil {
			t.Fatal(err)
		}
		if through != r {
			clock.Advance(limit.MaxTrust)
		}
		expect(t, "admitted after a reset", r.admits(5, 1, check), 3)
	}
	held := r.take(1, slots(1))
	flood(slots(1))
	r.Release(held)
	expect(t, "admitted after a release", r.admits(2, 1, slots(1)), 1)
}

func TestIdleCountersExpireAndAFullPoolRefuses(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	clock := clockwork.NewFakeClockAt(storetest.CountersStart)
	r := openUp(t, Options{URL: server.URL, Clock: clock, TestClock: true})
	r.mirror.Lock()
	r.lanes[0].poolSizes[limit.Verified] = 1001
	r.mirror.Unlock()
	brief := limit.Check{Item: 1, Rule: storetest.CounterRule(limit.TokenBucket, 5, time.Second), Cost: 1}
	r.admits(1, 5000, perMonth(5))
	for owner := range uint64(1000) {
		r.take(1+owner, brief)
	}
	if claim := r.take(2000, brief); claim.Granted || !claim.Full {
		t.Errorf("a full pool answered %+v", claim)
	}
	if ttl, _ := strconv.Atoi(server.Do("TTL", r.lanes[0].keys[0])); ttl < 31*24*3600 {
		t.Errorf("the hash expires in %d s, before its counters", ttl)
	}
	clock.Advance(2 * time.Minute)
	r.stored(5000, perMonth(5))
	eventually(t, "only the counter in use was left, beside the six other fields", func() bool { return server.Do("HLEN", r.lanes[0].keys[0]) == "7" })
	expect(t, "granted once there is room", r.take(2000, brief).Granted, true)
	r.mirror.Sweep(clock.Now().UnixMicro())
	expect(t, "counters remembered", r.Len(), 2)
}

// Equal claims that wait together are decided as one run, which must answer as if one by one.
func TestARunOfEqualClaimsAnswersEachInTurn(t *testing.T) {
	t.Parallel()
	now := storetest.CountersStart
	r := openUp(t, Options{URL: servertest.StartRedis(t).URL, TestClock: true})
	model, random := limit.NewTable(limit.DefaultPoolSizes()), rand.New(rand.NewPCG(1, 0))
	for round := range 200 {
		now = now.Add(time.Duration(random.IntN(20)) * time.Second)
		algorithm := limit.Algorithm(1 + round%4)
		rate := limit.Check{Item: 1, Rule: storetest.CounterRule(algorithm, 50, time.Minute), Cost: 1 + random.Int64N(4)}
		rate.Rule.MaxWaitMicros = 20_000_000
		var ops []op
		for range 2 + random.IntN(20) {
			claim := &limit.Claim{Owner: uint64(algorithm), Checks: []limit.Check{rate, slots(15)}}
			ops = append(ops, op{kind: opTake, at: now.UnixMicro(), claim: claim, waiter: &waiter{make(chan error, 1), time.Now().Add(time.Minute)}})
		}
		if err := r.lanes[0].do(now, ops); err != nil {
			t.Fatal(err)
		}
		var wanted []*limit.Claim
		for i, o := range ops {
			want := &limit.Claim{Owner: o.claim.Owner, Checks: []limit.Check{rate, slots(15)}}
			model.Take(now, want)
			wanted = append(wanted, want)
			if got := o.claim; got.Granted != want.Granted || got.Delay != want.Delay ||
				got.Checks[0].Result != want.Checks[0].Result || got.Checks[1].Result != want.Checks[1].Result {
				t.Fatalf("round %d, claim %d: %+v, want %+v", round, i, got, want)
			}
		}
		for i := range ops {
			r.Release(ops[i].claim)
			model.Release(wanted[i])
		}
	}
}
