package enforce_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// toldBooks counts how often it is told of each tenant.
type toldBooks struct {
	enforce.Books
	mu      sync.Mutex
	told    map[string]int
	crowded atomic.Bool
}

func (b *toldBooks) Crowded() bool { return b.crowded.Load() }

func (b *toldBooks) Follow(_ time.Time, tenants []*tenant.Tenant) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, each := range tenants {
		b.told[each.ID]++
	}
}

func TestTheBooksAreToldOfManyTenantsInSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		check := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		store, err := bolt.OpenRecords(filepath.Join(t.TempDir(), "records.db"))
		check(err)
		defer store.Close()
		file, problems := policyrecord.Parse("policy.yaml", []byte(`deployment: {upstream: "http://127.0.0.1:9000"}`))
		check(problems.Err())
		version, err := enforce.Prepare(1, file.Policy)
		check(err)
		clock := clockwork.NewFakeClock()
		tenants, err := tenant.Open(t.Context(), records.NewFeed(store), clock, func(records.Reader) (*policyrecord.Policy, error) { return file.Policy, nil })
		check(err)
		tenants.Close() // Those whom it admits then stay in memory alone.
		const followStep, count = 20_000, 40_001
		for i := range count {
			id := fmt.Sprint("t", i)
			clock.Advance(10 * time.Millisecond)
			tenants.Admit(t.Context(), tenant.Seen{ID: id, Hash: tenant.Hash(id)}, "")
		}
		counters, err := bolt.OpenCounters(filepath.Join(t.TempDir(), "counters.db"), bolt.CounterOptions{Clock: clock, Log: slog.New(slog.DiscardHandler)})
		check(err)
		defer counters.Close()
		g, books := enforce.NewGate(counters, tenants, clock, version), &toldBooks{told: map[string]int{}}
		g.FollowBooks(t.Context(), books, slog.New(slog.DiscardHandler))
		defer g.Close()
		for second, want := range []int{followStep, followStep, followStep, 2 * followStep, count, count} {
			synctest.Wait()
			if len(books.told) != want {
				t.Fatalf("the books know of %d tenants, want %d", len(books.told), want)
			}
			books.crowded.Store(second < 2)
			clock.Advance(time.Second)
		}
	})
}
