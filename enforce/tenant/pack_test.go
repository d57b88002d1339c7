package tenant_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// packedFixture has tenants t0, t1 and so on, with the keys of secretOf, in a directory that packs all it can.
func packedFixture(t *testing.T, tenants int) *fixture {
	f := newFixture(t)
	f.store.SkipSync(true)
	entries := make([]policyrecord.TenantEntry, tenants)
	for i := range entries {
		entries[i] = policyrecord.TenantEntry{ID: fmt.Sprint("t", i), Name: strings.Repeat("ش", i%100), Plan: []string{"", "free", "pro"}[i%3]}
		for key := range i % 6 {
			entries[i].Keys = append(entries[i].Keys, policyrecord.KeyEntry{Name: fmt.Sprint("k", key), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(secretOf(i, key))))})
		}
	}
	f.load(entries)
	f.Close()
	var err error
	f.feed = records.NewFeed(failingStore{f.store, &f.diskFails})
	f.Directory, err = tenant.OpenKeepingLoose(t.Context(), f.feed, f.clock, f.policyIn, 0)
	f.ok(err)
	return f
}

func secretOf(tenant, key int) string { return fmt.Sprintf("a-long-enough-secret-%d-%d", tenant, key) }

// reloadAll commits more changes than a notice can name, which makes every follower load afresh.
func (f *fixture) reloadAll() {
	f.ok(f.feed.Update(f.t.Context(), admin, f.clock.Now(), func(c *records.Change) error {
		for i := range 20_001 {
			c.Announce(fmt.Sprint(i))
		}
		return nil
	}))
}

func TestPackedTenantsAreThoseOfALooseDirectory(t *testing.T) {
	const tenants = 1500 // They fill more than one page.
	f, random := packedFixture(t, tenants), rand.New(rand.NewPCG(1, 0))
	loose, ctx := f.follow(f.feed), t.Context()
	defer loose.Close()
	var heard [2][]string
	for i, d := range []*tenant.Directory{f.Directory, loose} {
		d.OnChange(func(changed []*tenant.Tenant) {
			for _, each := range changed {
				heard[i] = append(heard[i], each.ID)
			}
		})
	}
	for round := range 4 {
		if f.Packed() < tenants/2 || loose.Packed() != 0 {
			t.Fatalf("round %d: %d and %d are packed", round, f.Packed(), loose.Packed())
		}
		for range 20 {
			id := fmt.Sprint("t", random.IntN(tenants))
			switch keys, _ := f.Keys(ctx, id); random.IntN(5) {
			case 0:
				f.ok(f.Suspend(ctx, admin, id, "unpaid"))
			case 1:
				f.put(tenant.Profile{ID: id, Name: "Renamed", Plan: "pro", Language: "ar", BillingDay: 7})
			case 2:
				_, _, err := f.IssueKey(ctx, admin, id, tenant.KeySpec{Name: "tests", Test: true})
				f.ok(err)
			case 3:
				f.put(tenant.Profile{ID: id + "-service", Service: true})
			case 4:
				if len(keys) > 0 {
					f.ok(f.RevokeKey(ctx, admin, id, keys[0].ID))
				}
			}
		}
		if round%2 == 1 {
			f.reloadAll()
		}
		expectSameTenants(t, f, loose, tenants)
	}
	if slices.Sort(heard[0]); !slices.Equal(heard[0], slices.Sorted(slices.Values(heard[1]))) || len(heard[0]) == 0 {
		t.Errorf("the hooks heard of %v and of %v", heard[0], heard[1])
	}
}

func expectSameTenants(t *testing.T, f *fixture, loose *tenant.Directory, tenants int) {
	t.Helper()
	all, glanced := slices.Collect(f.All()), 0
	for each := range f.Glance() {
		if want := loose.Tenant(each.ID); each.Name != want.Name || each.Plan != want.Plan || each.Hash != want.Hash {
			t.Fatalf("glanced %+v, want %+v", each, want)
		}
		glanced++
	}
	if f.Len() != loose.Len() || len(all) != loose.Len() || glanced != loose.Len() || f.Tenant("nobody") != nil || f.Tenant("") != nil {
		t.Fatalf("%d tenants, %d listed and %d glanced; want %d", f.Len(), len(all), glanced, loose.Len())
	}
	for _, each := range all {
		if want := loose.Tenant(each.ID); !tenant.Equal(each, want) || !tenant.Equal(f.Tenant(each.ID), want) || !tenant.Equal(f.ByHash(each.Hash), want) {
			t.Fatalf("got %+v, want %+v", each, want)
		}
	}
	for i := range tenants * 6 {
		got, works := f.Resolve(secretOf(i/6, i%6), f.clock.Now())
		want, should := loose.Resolve(secretOf(i/6, i%6), f.clock.Now())
		if works != should || works && (!tenant.Equal(got.Tenant, want.Tenant) || got.Key != want.Key || got.KeyHash != want.KeyHash) {
			t.Fatalf("%s is %+v, want %+v", secretOf(i/6, i%6), got, want)
		}
	}
}

func TestAPackedKeyIsNeverMissingAndItsUseIsKept(t *testing.T) {
	f := packedFixture(t, 60)
	began := f.clock.Now()
	ctx, stop := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	for i := 1; i < 60; i += 6 {
		f.Resolve(secretOf(i, 0), began)
	}
	reader.Go(func() {
		for i := 1; ctx.Err() == nil; i = (i + 6) % 60 {
			if _, works := f.Resolve(secretOf(i, 0), began); !works || f.Tenant(fmt.Sprint("t", i)) == nil {
				t.Errorf("t%d or its key was missing", i)
			}
			runtime.Gosched()
		}
	})
	for i := 1; i < 30; i += 6 {
		f.put(tenant.Profile{ID: fmt.Sprint("t", i), Name: "Changed"})
	}
	f.reloadAll()
	stop()
	reader.Wait()
	// One use is noted before a change, one before a reload, and one is left on its packed key.
	want := map[int]time.Time{1: began, 31: began.Add(time.Hour), 37: began.Add(2 * time.Hour), 43: began.Add(3 * time.Hour), 2: {}}
	f.Resolve(secretOf(31, 0), want[31])
	f.put(tenant.Profile{ID: "t31", Name: "Changed"})
	f.Resolve(secretOf(37, 0), want[37])
	f.reloadAll()
	f.Resolve(secretOf(43, 0), want[43])
	for range 2 {
		for i, at := range want {
			if keys, err := f.Keys(t.Context(), fmt.Sprint("t", i)); err != nil || !keys[0].LastUsed.Equal(at) {
				t.Errorf("t%d's keys are %+v, error %v; want a last use at %v", i, keys, err, at)
			}
		}
		f.ok(f.Flush(t.Context()))
		f.reopen()
	}
}

func TestAReloadKeepsWhatTheLookupSaidOfAPackedTenant(t *testing.T) {
	f := packedFixture(t, 3)
	f.diskFails.Store(true)
	f.Admit(t.Context(), seen("t2", "free"), "free")
	f.Admit(t.Context(), seen("new", ""), "free")
	other := &fixture{t: t, clock: f.clock, feed: records.NewFeed(f.store)}
	other.reloadAll()
	f.ok(f.feed.CatchUp(t.Context()))
	if got := f.Tenant("t2"); got.Plan != "free" || f.Tenant("new") == nil || f.Len() != 4 {
		t.Errorf("t2 is %+v, among %d tenants", got, f.Len())
	}
}

func TestAForgottenKeyLeavesNoUse(t *testing.T) {
	f := withTenants(t, "acme")
	f.store.SkipSync(true)
	for range 110 {
		key, secret := f.issueToAcme()
		f.Resolve(secret, f.clock.Now())
		f.ok(f.RevokeKey(t.Context(), admin, "acme", key.ID))
		f.clock.Advance(time.Second)
	}
	f.ok(f.Flush(t.Context()))
	bytes := map[string]int{}
	f.ok(f.store.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{Prefix: "key-"}, func(key string, value []byte) (bool, error) {
			if kind, _, _ := strings.Cut(key, "/"); kind == "key-used" || kind == "key-forgotten" {
				bytes[kind] += len(value)
			}
			return true, nil
		})
	}))
	if len(bytes) != 1 || bytes["key-used"] != 100*12 {
		t.Errorf("got %v, want twelve bytes for each of the hundred keys that are listed", bytes)
	}
}
