package redis

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/store/storetest"
)

func redisCPU(servers []*servertest.Redis) (seconds float64) {
	for _, server := range servers {
		for line := range strings.Lines(server.Do("INFO", "cpu")) {
			if name, value, _ := strings.Cut(strings.TrimSpace(line), ":"); name == "used_cpu_sys" || name == "used_cpu_user" {
				part, _ := strconv.ParseFloat(value, 64)
				seconds += part
			}
		}
	}
	return seconds
}

func ownCPU(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// measure has 64 callers make b.N decisions, and reports what each cost both sides.
func measure(b *testing.B, servers []*servertest.Redis, tenants uint64, newCaller func() func(tenant uint64)) {
	var next atomic.Uint64
	var callers sync.WaitGroup
	theirs, ours := redisCPU(servers), ownCPU(b)
	b.ReportAllocs()
	b.ResetTimer()
	for range 64 {
		callers.Go(func() {
			decide := newCaller()
			for i := next.Add(1); i <= uint64(b.N); i = next.Add(1) {
				decide(1 + i*7919%tenants)
			}
		})
	}
	callers.Wait()
	b.StopTimer()
	b.ReportMetric((ownCPU(b)-ours)*1e6/float64(b.N), "own-µs/op")
	b.ReportMetric((redisCPU(servers)-theirs)*1e6/float64(b.N), "redis-µs/op")
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "decisions/s")
}

func BenchmarkDecision(b *testing.B) {
	rate := func(algorithm limit.Algorithm, units int64) limit.Check {
		return limit.Check{Item: 1, Rule: storetest.CounterRule(algorithm, units, time.Hour), Cost: 1}
	}
	bucket, shared := rate(limit.TokenBucket, 100_000_000), rate(limit.TokenBucket, 1_000_000_000)
	shared.Item, shared.Shared = 3, true
	for _, c := range []struct {
		name    string
		tenants uint64
		checks  []limit.Check
	}{
		{"tenants", 10_000, []limit.Check{bucket}},
		{"hot", 1, []limit.Check{bucket}},
		{"fixed", 10_000, []limit.Check{rate(limit.FixedWindow, 100_000_000)}},
		{"sliding", 10_000, []limit.Check{rate(limit.SlidingWindow, 100_000_000)}},
		{"nested", 10_000, []limit.Check{bucket, slots(100), shared}},
		{"flood", 1, []limit.Check{rate(limit.TokenBucket, 10)}},
		{"cluster", 10_000, []limit.Check{bucket}},
	} {
		b.Run(c.name, func(b *testing.B) {
			servers := []*servertest.Redis{servertest.StartRedis(b)}
			if c.name == "cluster" {
				servers = servertest.StartRedisCluster(b)
			}
			r, now, ctx := openUp(b, Options{URL: servers[0].URL}), time.Now(), b.Context()
			measure(b, servers, c.tenants, func() func(uint64) {
				claim := &limit.Claim{Checks: append([]limit.Check(nil), c.checks...)}
				return func(tenant uint64) {
					claim.Owner = tenant
					if err := r.Take(ctx, now, claim); err != nil || !claim.Granted && c.name != "flood" {
						b.Error("a claim was not granted: ", err)
					}
					r.Release(claim)
				}
			})
		})
	}
}

// BenchmarkScriptPerRequest is the baseline for one hot tenant: a script called once for each request,
// through rueidis with its usual pipelining.
func BenchmarkScriptPerRequest(b *testing.B) {
	b.Run("bucket", func(b *testing.B) {
		scriptPerRequest(b, `local time = redis.call('TIME')
			local now = time[1] * 1e6 + time[2]
			local full = math.max(now, tonumber(redis.call('GET', KEYS[1])) or 0) + 36
			if full - now > 3600e6 then return 0 end
			redis.call('SET', KEYS[1], string.format('%.0f', full), 'PX', '3600000')
			return 1`)
	})
	b.Run("increment", func(b *testing.B) {
		scriptPerRequest(b, "local used = redis.call('INCR', KEYS[1]); if used == 1 then redis.call('EXPIRE', KEYS[1], 3600) end; return used")
	})
}

func scriptPerRequest(b *testing.B, lua string) {
	server := servertest.StartRedis(b)
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{server.Address()}, DisableCache: true})
	if err != nil {
		b.Fatal(err)
	}
	defer client.Close()
	script := rueidis.NewLuaScript(lua)
	ctx, keys := context.Background(), []string{"hot"}
	measure(b, []*servertest.Redis{server}, 1, func() func(uint64) {
		return func(uint64) {
			if err := script.Exec(ctx, client, keys, nil).Error(); err != nil {
				b.Error(err)
			}
		}
	})
}
