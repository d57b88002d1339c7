//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/store/servertest"
)

const (
	fortyReads = "  reads: {routes: [GET /items], limits: {tenant: {rate: 40/day}}}\n"
	paidSMS    = "  sms: {routes: [POST /sms], billing: none, spend: {reserve: 0.25, budget: 5.00/month}}\n"
)

func TestTwoReplicasAreOneDeployment(t *testing.T) {
	t.Parallel()
	f := newFleet(t, servertest.PostgresURL(t), upstream(t, ok),
		fortyReads+"  local: {routes: [GET /local], limits: {tenant: {rate: 7/day, counted: instance}}}")
	f.admits(40, 200, 0, "/items")
	f.admits(14, 40, 0, "/local")

	id := f.a.call(0, "GET", "/items").header.Get("Falaj-Request-Id")
	eventually(t, "b explains a refusal by a", func() bool {
		said := f.b.api("GET /requests/"+id, "")
		return strings.Contains(said, "rate_limited") && strings.Contains(said, `"t0"`)
	})

	var serving atomic.Pointer[url.URL]
	balancer := upstream(t, (&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(serving.Load())
		r.Out.Host = r.In.Host
	}}).ServeHTTP)
	f.b.client.Jar = must(cookiejar.New(nil))
	serving.Store(must(url.Parse(f.a.console)))
	const password = "date palms by the channel"
	form := url.Values{"name": {"owner"}, "new_password": {password}, "repeat_password": {password}}
	must(f.b.client.PostForm(balancer+f.a.await(`(/setup/\S+)\n`), form)).Body.Close()
	serving.Store(must(url.Parse(f.b.console)))
	if page := f.b.fetch("GET", balancer+"/replicas"); !strings.Contains(page.body, "Healthy replicas") {
		t.Errorf("a session from a gets %d on b: %.300s", page.status, page.body)
	}

	eventually(t, "the metric counts two", func() bool {
		return strings.Contains(f.a.fetch("GET", f.a.console+"/metrics").body, "\nfalaj_replicas 2\n")
	})
	f.a.stop(syscall.SIGTERM)
	eventually(t, "b leads alone", func() bool {
		s := f.b.standing()
		return s.healths() == "b healthy, a left" && s.Replicas[0].Leads
	})
}

func TestChangesReachTheOtherReplica(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]bool{"notified": false, "with notifications lost": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			postgres := servertest.PostgresURL(t)
			if lose {
				servertest.RunSQL(t, postgres, `CREATE TABLE public.lost (channel text);
					CREATE FUNCTION public.pg_notify(text, text) RETURNS void LANGUAGE sql AS 'INSERT INTO public.lost VALUES ($1)'`)
				postgres += "&search_path=public,pg_catalog"
				defer servertest.RunSQL(t, postgres, "SELECT 1 / count(*) FROM public.lost") // Some were.
			}
			changesReach(t, postgres)
		})
	}
}

func changesReach(t *testing.T, postgres string) {
	const classes = "  reads: {routes: [GET /items], limits: {tenant: {rate: %d/s}}, plans: {pro: {tenant: {rate: 9000/s}}}}\nplans: {free: {}, pro: {}}"
	api := upstream(t, ok)
	f := newFleet(t, postgres, api, fmt.Sprintf(classes, 1000))
	reaches := func(what, key, header, want string) {
		t.Helper()
		began := time.Now()
		eventually(t, what+" reaches b", func() bool {
			return strings.Contains(f.b.fetch("GET", f.b.gateway+"/items", "X-API-Key", key).header.Get(header), want)
		})
		t.Logf("%s took %v", what, time.Since(began))
	}
	f.a.write(api, fmt.Sprintf(classes, 2000))
	f.a.signal(syscall.SIGHUP)
	reaches("a policy", keyOf(0), "RateLimit-Policy", "q=2000")
	f.a.api("PUT /tenants/t0", `{"plan": "pro", "force": true}`)
	reaches("a plan", keyOf(0), "RateLimit-Policy", "q=9000")
	var key struct{ ID, Secret string }
	check(t, json.Unmarshal([]byte(f.a.api("POST /tenants/t0/keys", `{"name": "new"}`)), &key))
	reaches("a new key", key.Secret, "RateLimit-Policy", "q=9000")
	f.a.api("DELETE /tenants/t0/keys/"+key.ID, "")
	reaches("a revocation", key.Secret, "Falaj-Reason", "unauthenticated")
	f.await("both report the version", func(s standing) bool { return s.Replicas[0].PolicyVersion == 2 && s.Replicas[1].PolicyVersion == 2 })
}

func TestMoneyAndQuotasHoldAcrossReplicasAndAFlush(t *testing.T) {
	t.Parallel()
	var seen sync.Map
	var sent atomic.Int64
	api := upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		if id := r.Header.Get("Idempotency-Key"); id != "" {
			if _, again := seen.LoadOrStore(id, true); again {
				t.Errorf("%s was sent twice", id)
			}
			sent.Add(1)
		}
	})
	f := newFleet(t, servertest.PostgresURL(t), api, fortyReads+paidSMS+"plans: {free: {}, small: {quota: 10/month}}")
	f.a.api("PUT /tenants/t1", `{"plan": "small", "force": true}`)
	f.b.api("PUT /tenants/t1", `{"name": "Caught up"}`)
	pay := func(tries int, id func(int) any, wantSent int64) {
		t.Helper()
		if f.race(tries, func(d *deployment, try int) answer { return d.pay(0, id(try)) }); sent.Load() != wantSent {
			t.Fatalf("%d operations were dispatched, want %d", sent.Load(), wantSent)
		}
	}
	same := func(int) any { return "same" }
	pay(30, same, 1)
	pay(18, func(try int) any { return try / 2 }, 10)
	f.admits(6, 6, 1, "/items")

	f.redis.Flush()
	f.awaitWriteBack()
	pay(30, same, 10)
	pay(60, func(try int) any { return try }, 20)
	refusedFor(t, f.b.pay(0, "over"), "capacity_exhausted")
	f.admits(4, 20, 1, "/items")
	refusedFor(t, f.a.call(1, "GET", "/items"), "quota_exhausted")
}

func TestAKilledReplicaFreesItsSlotsAndLeavesItsOperationUncertain(t *testing.T) {
	t.Parallel()
	var held atomic.Int64
	api := upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("hold") || r.Method == "POST" {
			held.Add(1)
			<-r.Context().Done()
		}
	})
	f := newFleet(t, servertest.PostgresURL(t), api, paidSMS+"  slow: {routes: [GET /slow], limits: {tenant: {concurrency: 2}}}")
	go f.a.call(0, "GET", "/slow?hold")
	go f.a.call(0, "GET", "/slow?hold")
	go f.a.pay(0, "cut")
	eventually(t, "a has three requests at the upstream", func() bool { return held.Load() == 3 })
	refusedFor(t, f.b.call(0, "GET", "/slow"), "concurrency_limited")
	refusedFor(t, f.b.pay(0, "cut"), "operation_in_progress")

	f.a.stop(syscall.SIGKILL)
	killed := time.Now()
	eventually(t, "the slots are free", func() bool {
		time.Sleep(100 * time.Millisecond)
		asked := time.Now()
		free := f.b.call(0, "GET", "/slow").status == http.StatusOK
		if !free && asked.Sub(killed) > 15*time.Second {
			t.Fatal("the slots are still held after 15 s")
		}
		return free
	})
	eventually(t, "a is found lost", func() bool { return f.b.standing().healths() == "b healthy, a lost" })
	eventually(t, "the operation is uncertain", func() bool {
		time.Sleep(100 * time.Millisecond)
		return f.b.operation(0, "cut").State == "uncertain"
	})
	t.Logf("it was uncertain %v after the kill", time.Since(killed))
	if refusedFor(t, f.b.pay(0, "cut"), "operation_uncertain"); held.Load() != 3 {
		t.Error("the operation was sent again")
	}
}

func TestReplicasThroughASilentRedisAndAnEmptyOne(t *testing.T) {
	t.Parallel()
	f := newFleet(t, servertest.PostgresURL(t), upstream(t, ok), fortyReads+`
  capped: {routes: [GET /capped], limits: {tenant: {rate: 30/day}}, outage: {action: fallback, ceiling: 10/day}}
  strict: {routes: [GET /strict], limits: {tenant: {rate: 5/day}}, outage: {action: reject}}`, "--store-timeout", "2s")
	f.admits(30, 30, 0, "/items")
	f.admits(2, 2, 0, "/capped")

	f.redis.Pause()
	f.admits(0, 2, 0, "/strict")
	f.admits(10, 60, 0, "/capped")
	f.await("both report the outage", func(s standing) bool { return s.healths() == "a counters_down, b counters_down" })
	f.redis.Resume()
	f.await("Redis is back", func(s standing) bool { return s.Redis.Up })
	f.admits(5, 20, 0, "/strict")
	f.admits(18, 60, 0, "/capped")

	f.redis.Restart()
	f.awaitWriteBack()
	f.admits(0, 20, 0, "/capped")
	f.admits(10, 60, 0, "/items")
}

func TestAShareOfAQuotaIsNotTheQuota(t *testing.T) {
	t.Parallel()
	f := newFleet(t, servertest.PostgresURL(t), upstream(t, ok), fortyReads+"plans: {free: {}, small: {quota: 10/month}}")
	f.a.api("PUT /tenants/t0", `{"plan": "small", "force": true}`)
	f.a.api("PUT /tenants/t1", `{"plan": "small", "force": true}`)
	f.b.api("PUT /tenants/t1", `{"name": "Caught up"}`)
	f.a.admits(10, 10, 0, "GET", "/items")
	f.redis.Kill()
	f.await("both have lost Redis", func(s standing) bool { return !s.Redis.Up })
	refusedFor(t, f.a.call(0, "GET", "/items"), "quota_exhausted")
	f.a.admits(5, 8, 1, "GET", "/items")
	refusedFor(t, f.a.call(1, "GET", "/items"), "admission_unavailable")
	f.b.admits(5, 8, 1, "GET", "/items")
}

func TestReplicasWithoutPostgresServeReadsAndRefusePaidWork(t *testing.T) {
	t.Parallel()
	postgres := servertest.StartPostgres(t)
	f := newFleet(t, postgres.URL(), upstream(t, ok), fortyReads+paidSMS)
	postgres.Kill()
	f.admits(40, 60, 0, "/items")
	refusedFor(t, f.a.pay(0, "first"), "admission_unavailable")
	refusedFor(t, f.b.pay(0, "first"), "admission_unavailable")
	if s := f.a.standing(); s.Postgres.Up || !s.Redis.Up {
		t.Errorf("the stores are reported as %+v", s)
	}
	if got := f.a.fetch("GET", f.a.console+"/api/v1/tenants", "Authorization", "Bearer "+adminToken); !strings.Contains(got.body, "store_unreachable") {
		t.Errorf("the API answers %d %s", got.status, got.body)
	}

	postgres.Restart(t)
	for _, d := range []*deployment{f.a, f.b} {
		eventually(t, "paid work is taken again", func() bool {
			time.Sleep(50 * time.Millisecond)
			return d.pay(0, "first").status == http.StatusOK
		})
	}
	f.await("both are healthy", func(s standing) bool { return s.Postgres.Up && s.healths() == "a healthy, b healthy" })
}

func TestTwoSingleBinariesShareOnlyWhatIsCountedGlobally(t *testing.T) {
	t.Parallel()
	const global = "  shared: {routes: [GET /shared], limits: {tenant: {rate: 40/day, counted: global}}}"
	api, redis := upstream(t, ok), servertest.StartRedis(t)
	deploy := func() *deployment {
		return withToken(newDeployment(t, api, fortyReads+global)).serve("--global-redis", redis.URL)
	}
	f := &fleet{t: t, a: deploy(), b: deploy()}
	f.admits(40, 200, 0, "/shared")
	f.admits(80, 200, 0, "/items")

	f.a.api("PUT /tenants/t1/overrides/reads", `{"limits": {"tenant": {"rate": "9/day", "counted": "global"}}}`)
	f.a.stop(syscall.SIGTERM)
	f.a.launch().refusesToStart(`classes.shared.*--global-redis`)
	f.a.write(api, fortyReads)
	f.a.serve("--global-redis", redis.URL).stop(syscall.SIGTERM)
	f.a.launch().refusesToStart(`tenants.t1.overrides.reads.*--global-redis`)
}

func TestSplitSetupsDoNotStartOrDoNotCount(t *testing.T) {
	t.Parallel()
	const strict = "  reads: {routes: [GET /items], limits: {tenant: {rate: 40/day}}, outage: {action: reject}}"
	api, postgres, other, late := upstream(t, ok), servertest.PostgresURL(t), servertest.StartRedis(t), servertest.StartRedis(t)
	f := newFleet(t, postgres, api, strict)
	late.Kill()
	stray := f.launch("stray", api, strict, "--redis", late.URL)
	for fix, d := range map[string]*deployment{
		"add --postgres":          f.launch("c", api, strict, "--postgres", ""),
		"add --redis":             f.launch("d", api, strict, "--redis", ""),
		"the same --redis":        f.launch("e", api, strict, "--redis", other.URL),
		"the same --global-redis": f.launch("f", api, strict, "--global-redis", other.URL),
		"the same --postgres":     f.launch("g", api, strict, "--postgres", servertest.PostgresURL(t)),
	} {
		d.refusesToStart(fix)
	}

	// One whose Redis was down at its start finds out later, and stays in its outage.
	stray.awaitPorts()
	late.Start()
	eventually(t, "the stray replica knows its Redis", func() bool { return strings.Contains(stray.standing().Redis.Cause, "the same --redis") })
	refusedFor(t, stray.call(0, "GET", "/items"), "admission_unavailable")
	f.admits(40, 60, 0, "/items")

	f.a.stop(syscall.SIGTERM)
	f.a.launch().refusesToStart("give --postgres and --redis again")
}

func TestAReplicaThatStartsWithoutRedisJoinsOnlyItsOwnDeployment(t *testing.T) {
	t.Parallel()
	api := upstream(t, ok)
	f := newFleet(t, servertest.PostgresURL(t), api, fortyReads)
	f.admits(30, 30, 0, "/items")
	f.redis.Kill()
	late, foreign := f.launch("late", api, fortyReads), f.launch("foreign", api, fortyReads, "--postgres", servertest.PostgresURL(t))
	late.awaitPorts()
	foreign.awaitPorts()
	foreign.signal(syscall.SIGSTOP) // An empty Redis belongs to whoever marks it first.
	f.redis.Start()
	f.awaitWriteBack()
	foreign.signal(syscall.SIGCONT)
	f.b = late
	f.await("the late replica counts in Redis", func(s standing) bool { return s.Redis.Up })
	eventually(t, "the foreign one does not", func() bool { return strings.Contains(foreign.standing().Redis.Cause, "the same --postgres") })
	f.admits(10, 60, 0, "/items")
}

func TestReplicasStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	api, redis, postgres := upstream(t, ok), servertest.StartRedis(t), servertest.PostgresURL(t)
	var all []*deployment
	for range 4 {
		d := newDeployment(t, api, "")
		d.process, all = d.launch("--upstream", api, "--redis", redis.URL, "--postgres", postgres), append(all, d)
	}
	for _, d := range all {
		if version := d.await(`policy version (\d+)`); version != "1" {
			t.Errorf("a replica starts on version %s", version)
		}
	}
}
