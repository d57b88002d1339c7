package node_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const turnsPolicy = `
deployment: {upstream: "http://127.0.0.1:9"}
classes:
  reads: {routes: [GET /items], limits: {deployment: {rate: 40/s}}}
  exports: {routes: [GET /export], limits: {tenant: {concurrency: 1}}, queue: {wait: 1m}}
  jobs: {background: true, limits: {tenant: {concurrency: 1}}}
`

func askFor(t *testing.T, r *nodetest.Rig, class string) gateway.Admission {
	t.Helper()
	got, err := r.Gateway.Admit(t.Context(), &gateway.Work{
		Tenant: r.Tenants.Tenant("acme"), Work: enforce.Work{Class: class, Units: 1}, Term: time.Hour, Language: locales.English,
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never: " + what)
		}
	}
}

func TestALeaseKeepsItsSlotThroughARestart(t *testing.T) {
	r := nodetest.Open(t, turnsPolicy)
	r.AddTenant("acme", "")
	held := askFor(t, r, "jobs").Lease
	r.Restart()
	if got := askFor(t, r, "jobs").Reason; got != enforce.ConcurrencyLimited {
		t.Errorf("a second worker gets %q", got)
	}
	if err := r.Leases.Release(t.Context(), "acme", held.ID); err != nil || askFor(t, r, "jobs").Lease == nil {
		t.Errorf("the slot was not freed: %v", err)
	}
}

func TestReplicasShareQueuedSlotsAndLeases(t *testing.T) {
	shared := sharing(t)
	one, other := nodetest.Open(t, turnsPolicy, shared), nodetest.Open(t, turnsPolicy, shared)
	key := one.AddTenant("acme", "")
	until(t, "the other replica knows the key", func() bool { return other.Call(key, "GET", "/").Code == http.StatusOK })

	// A request waits at one replica for a slot that a lease holds at the other, and is released at the first.
	held := askFor(t, one, "exports").Lease
	var waiter sync.WaitGroup
	waiter.Go(func() {
		if got := other.Call(key, "GET", "/export").Code; got != http.StatusOK {
			t.Errorf("the request that waited got %d", got)
		}
	})
	until(t, "it waits", func() bool { return other.Gate.Queues().Tally("exports").Waiting == 1 })
	if _, err := other.Leases.Renew(t.Context(), "acme", held.ID); err != nil {
		t.Error(err)
	}
	if err := other.Leases.Release(t.Context(), "acme", held.ID); err != nil {
		t.Error(err)
	}
	waiter.Wait()

	askFor(t, one, "jobs")
	if err := one.Close(); err != nil {
		t.Fatal(err)
	}
	until(t, "the lease is taken on", func() bool { return other.Leases.Held() == 1 })
	if got := askFor(t, other, "jobs").Reason; got != enforce.ConcurrencyLimited {
		t.Errorf("a second worker gets %q", got)
	}
}

func TestReplicasKeepRoomForAQuietTenant(t *testing.T) {
	shared := sharing(t)
	onItsClock := func(options *node.Options) {
		clock := options.Clock
		shared(options)
		options.Clock, options.TestClock = clock, true
	}
	replicas := []*nodetest.Rig{nodetest.Open(t, turnsPolicy, onItsClock), nodetest.Open(t, turnsPolicy, onItsClock)}
	keys := []string{replicas[0].AddTenant("flooder", ""), replicas[0].AddTenant("second", ""), replicas[0].AddTenant("acme", "")}
	replicas[1].AddKey("acme", "") // A change of its own brings it up to date.
	admitted := 0
	for step := range 120 { // Six seconds, of 240 requests each.
		for _, r := range replicas {
			r.Time.Advance(50 * time.Millisecond)
		}
		for i := range 12 {
			if replicas[i%2].Call(keys[i/2%2], "GET", "/items").Code == http.StatusOK {
				admitted++
			}
		}
		if step >= 40 && step%9 == 0 {
			if got := replicas[step%2].Call(keys[2], "GET", "/items").Code; got != http.StatusOK {
				t.Errorf("the quiet tenant got %d at step %d", got, step)
			}
		}
	}
	if admitted < 240 || admitted > 280 {
		t.Errorf("the flood got %d", admitted)
	}
}
