package tenant_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func withTenants(t *testing.T, ids ...string) *fixture {
	t.Helper()
	f := newFixture(t)
	for _, id := range ids {
		f.put(tenant.Profile{ID: id})
	}
	return f
}

func keyEntry(secret string) policyrecord.KeyEntry {
	return policyrecord.KeyEntry{Name: "backend", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))}
}

func TestIssuedKeyResolvesAndIsNotStored(t *testing.T) {
	f := withTenants(t, "acme")
	key, secret, err := f.IssueKey(t.Context(), admin, "acme", tenant.KeySpec{Name: "backend", User: "u1"})
	if err != nil || !regexp.MustCompile(`^flj_[0-9A-Za-z]{43}$`).MatchString(secret) {
		t.Fatalf("IssueKey = %q, %v", secret, err)
	}
	f.reopen()
	want := tenant.Caller{Tenant: f.Tenant("acme"), Key: key.ID, User: "u1", KeyHash: tenant.Hash(key.ID), UserHash: tenant.Hash("u1")}
	if got, _ := f.Resolve(secret, f.clock.Now()); got != want {
		t.Fatalf("Resolve = %+v, want %+v", got, want)
	}
	for _, wrong := range []string{"", key.ID, secret[:len(secret)-1], secret + " ", keyEntry(secret).SHA256, strings.Repeat(secret, 100)} {
		f.expectOwner(wrong, "")
	}
	if file, err := os.ReadFile(f.path); err != nil || bytes.Contains(file, []byte(secret[4:20])) {
		t.Fatalf("the secret is in the file, or %v", err)
	}
	found, err := f.FindKey(t.Context(), " "+key.ID)
	if err != nil || found.Tenant != "acme" || found.Source != tenant.Issued {
		t.Fatalf("FindKey = %+v, %v", found, err)
	}
	_, err = f.FindKey(t.Context(), secret)
	f.refused(err, "key_not_found")
	_, _, err = f.IssueKey(t.Context(), admin, "acme", tenant.KeySpec{User: "two words"})
	f.refused(err, "user_id")
}

func TestFindingAllocatesNothing(t *testing.T) {
	f := withTenants(t, "acme")
	_, secret := f.issueToAcme()
	long, now := strings.Repeat("x", tenant.MaxSecretBytes), f.clock.Now()
	allocations := testing.AllocsPerRun(100, func() {
		now = now.Add(time.Minute)
		caller, _ := f.Resolve(secret, now)
		if _, ok := f.Resolve(long, now); ok || f.Tenant("acme") != f.ByHash(caller.Tenant.Hash) {
			t.Fatal("wrong answer")
		}
	})
	if allocations > 0 {
		t.Fatalf("%v allocations", allocations)
	}
}

func TestImportedKeyBelongsToOneTenantAndStaysRevoked(t *testing.T) {
	f := withTenants(t, "acme", "other")
	key, err := f.importKey("acme", "\u200e legacy-key-1\r\n")
	f.ok(err)
	f.expectOwner("legacy-key-1", "acme")
	digest, err := tenant.ParseDigest(strings.ToUpper(keyEntry("legacy-key-1").SHA256) + "\n")
	f.ok(err)
	if again, err := f.ImportKey(t.Context(), admin, "acme", tenant.KeySpec{}, digest); err != nil || again != key {
		t.Fatalf("a second import = %+v, %v; want the same key", again, err)
	}
	f.refused(f.RevokeKey(t.Context(), admin, "other", key.ID), "key_not_found")
	f.ok(f.RevokeKey(t.Context(), admin, "acme", key.ID))
	f.ok(f.RevokeKey(t.Context(), admin, "acme", key.ID))
	f.expectOwner("legacy-key-1", "")
	for _, c := range []struct{ id, secret, code string }{
		{"acme", "legacy-key-1", "key_revoked"},
		{"other", "legacy-key-1", "key_taken"},
		{"acme", "short", "key_length"},
		{"acme", "Bearer legacy-key-2", "key_characters"},
	} {
		_, err := f.importKey(c.id, c.secret)
		f.refused(err, c.code)
	}
	for text, code := range map[string]string{"abcd": "key_digest", keyEntry("").SHA256: "key_digest_empty"} {
		_, err := tenant.ParseDigest(text)
		f.refused(err, code)
	}
	f.expectAudit("acme", "tenant_created", "key_imported", "key_revoked")
}

func TestRotationOverlaps(t *testing.T) {
	f := withTenants(t, "acme")
	old, oldSecret := f.issueToAcme()
	_, _, err := f.RotateKey(t.Context(), admin, "acme", old.ID, -time.Hour)
	f.refused(err, "key_overlap")
	next, nextSecret, err := f.RotateKey(t.Context(), admin, "acme", old.ID, time.Hour)
	f.ok(err)
	_, _, err = f.RotateKey(t.Context(), admin, "acme", old.ID, 2*time.Hour)
	f.refused(err, "key_already_ended")
	f.reopen()
	f.clock.Advance(time.Hour - time.Nanosecond)
	f.expectOwner(oldSecret, "acme")
	f.clock.Advance(time.Nanosecond)
	f.expectOwner(oldSecret, "")
	f.expectOwner(nextSecret, "acme")

	last, _, err := f.RotateKey(t.Context(), admin, "acme", next.ID, 0)
	f.ok(err)
	f.clock.Advance(-time.Second)
	f.expectOwner(nextSecret, "")
	if keys, err := f.Keys(t.Context(), "acme"); err != nil || len(keys) != 3 || keys[0].ID != last.ID || keys[0].Name != old.Name {
		t.Fatalf("Keys = %+v, %v", keys, err)
	}
	f.expectAudit("acme", "tenant_created", "key_issued", "key_rotated", "key_issued", "key_rotated", "key_issued")
}

func TestKeysAreBounded(t *testing.T) {
	f := newFixture(t)
	entry := policyrecord.TenantEntry{ID: "acme"}
	for i := range tenant.MaxKeys {
		entry.Keys = append(entry.Keys, keyEntry(fmt.Sprint("legacy-key-", i)))
	}
	f.load([]policyrecord.TenantEntry{entry})
	_, err := f.importKey("acme", "one-too-many")
	f.refused(err, "too_many_keys")
	first, _ := f.Resolve("legacy-key-0", f.clock.Now())
	_, secret, err := f.RotateKey(t.Context(), admin, "acme", first.Key, 0)
	f.ok(err)

	f.clock.Advance(time.Hour)
	f.load(nil)
	if keys, err := f.Keys(t.Context(), "acme"); err != nil || len(keys) != 101 {
		t.Fatalf("%d keys are listed, error %v; want one working and a hundred ended", len(keys), err)
	}
	f.expectOwner(secret, "acme")
	_, err = f.FindKey(t.Context(), first.Key)
	f.refused(err, "key_not_found")
	_, err = f.importKey("acme", "legacy-key-0")
	f.refused(err, "key_revoked")
}

func TestLastUseSurvivesRevocationAndRestart(t *testing.T) {
	f := withTenants(t, "acme")
	kept, keptSecret := f.issueToAcme()
	leaked, leakedSecret := f.issueToAcme()
	idle, _ := f.issueToAcme()
	start := f.clock.Now()
	f.Resolve(keptSecret, start.Add(10*time.Second))
	f.ok(f.Flush(t.Context()))
	f.Resolve(leakedSecret, start.Add(5*time.Minute+time.Second))
	f.ok(f.RevokeKey(t.Context(), admin, "acme", leaked.ID))
	f.Resolve(keptSecret, start.Add(9*time.Minute))
	f.Resolve(keptSecret, start.Add(time.Minute))
	for range 2 {
		for id, want := range map[string]time.Time{kept.ID: start.Add(9 * time.Minute), leaked.ID: start.Add(5 * time.Minute), idle.ID: {}} {
			if key, err := f.FindKey(t.Context(), id); err != nil || !key.LastUsed.Equal(want) {
				t.Fatalf("last used %v, error %v; want %v", key.LastUsed, err, want)
			}
		}
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		_ = f.Flush(gone) // What a failed flush held must reach the next.
		f.ok(f.Flush(t.Context()))
		f.reopen()
	}
}

func TestWorkingKeyIsNeverMissingDuringChanges(t *testing.T) {
	f := withTenants(t, "acme")
	_, secret := f.issueToAcme()
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	readers.Go(func() {
		for ctx.Err() == nil {
			if _, ok := f.Resolve(secret, f.clock.Now()); !ok || f.Tenant("acme") == nil {
				t.Error("the key or its tenant was missing")
				return
			}
			runtime.Gosched()
		}
	})
	for i := range 30 {
		passing, passingSecret := f.issueToAcme()
		f.put(tenant.Profile{ID: fmt.Sprint("t", i)})
		f.ok(f.RevokeKey(t.Context(), admin, "acme", passing.ID))
		f.expectOwner(passingSecret, "")
	}
}

func TestAnotherInstanceHearsOnlyOfWhatChanged(t *testing.T) {
	f := withTenants(t, "acme", "idle")
	key, secret := f.issueToAcme()
	feed := records.NewFeed(f.store)
	replica := f.follow(feed)
	var heard []string
	replica.OnChange(func(changed []*tenant.Tenant) {
		for _, t := range changed {
			heard = append(heard, t.ID)
		}
	})
	f.ok(f.RevokeKey(t.Context(), admin, "acme", key.ID))
	// Losing the notice makes the replica reload everything.
	f.ok(f.store.Update(t.Context(), nil, func(tx records.Tx) error { return tx.Delete(records.Numbered("feed/", 4)) }))
	f.ok(feed.CatchUp(t.Context()))
	if _, ok := replica.Resolve(secret, f.clock.Now()); ok || fmt.Sprint(heard) != "[acme]" || replica.Len() != 2 {
		t.Fatalf("the revoked key works: %t; the hook heard of %v", ok, heard)
	}
}

func TestTestKeys(t *testing.T) {
	f := newFixture(t)
	f.put(tenant.Profile{ID: "acme"})
	isTest := func(secret string) bool {
		t.Helper()
		caller, ok := f.Resolve(secret, f.clock.Now())
		if !ok {
			t.Fatal("the key does not work")
		}
		return caller.Test
	}
	_, production := f.issueToAcme()
	key, issued, err := f.IssueKey(t.Context(), admin, "acme", tenant.KeySpec{Test: true})
	f.ok(err)
	_, rotated, err := f.RotateKey(t.Context(), admin, "acme", key.ID, time.Hour)
	f.ok(err)
	f.reopen()
	if isTest(production) || !isTest(issued) || !isTest(rotated) || !strings.HasPrefix(rotated, "flj_test_") {
		t.Fatal("want one production key and two test keys")
	}
	digest, _ := tenant.DigestOf(production)
	_, err = f.ImportKey(t.Context(), admin, "acme", tenant.KeySpec{Test: true}, digest)
	f.refused(err, "key_not_test")

	entry := keyEntry("sk_test_0001")
	for _, entry.Test = range []bool{true, false, true} {
		f.load([]policyrecord.TenantEntry{{ID: "acme", Keys: []policyrecord.KeyEntry{entry}}})
		if isTest("sk_test_0001") != entry.Test {
			t.Fatalf("the file's test: %t was not applied", entry.Test)
		}
	}
	f.expectAudit("acme", "tenant_created", "key_issued", "test_key_issued", "key_rotated", "test_key_issued",
		"test_key_imported", "key_made_production", "key_made_test")
}
