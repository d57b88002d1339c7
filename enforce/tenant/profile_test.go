package tenant_test

import (
	"encoding/binary"
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

func TestHashNeverChanges(t *testing.T) {
	if got := tenant.Hash("abc"); got != 0xba7816bf8f01cfea { // The first SHA-256 example of FIPS 180.
		t.Fatalf("Hash = %x", got)
	}
}

func TestProfileAndSuspensionLast(t *testing.T) {
	f := newFixtureWith(t, plansPolicy)
	var seen []*tenant.Tenant
	f.OnChange(func(changed []*tenant.Tenant) { seen = append(seen, changed...) })
	first, created, err := f.Put(t.Context(), admin, tenant.Profile{ID: "\u200facme ", Name: " شركة\u00a0 أكمي\n", Plan: "free", Language: "AR"})
	if err != nil || !created || first.ID != "acme" || first.Name != "شركة أكمي" || first.Language != "ar" {
		t.Fatalf("Put = %+v, %t, %v", first, created, err)
	}
	_, secret := f.issueToAcme()
	for range 2 { // The second time changes nothing.
		f.put(tenant.Profile{ID: "acme", Name: "Acme", Plan: "pro"})
		f.ok(f.Suspend(t.Context(), admin, "acme", "Unpaid invoice"))
	}
	if len(seen) != 4 || seen[3] != f.Tenant("acme") || first.Plan != "free" || first.Suspended {
		t.Fatalf("hooks saw %d tenants, and the first value is now %+v", len(seen), first)
	}
	f.expectOwner(secret, "acme")

	f.reopen()
	details, err := f.Details(t.Context(), "acme")
	if got := f.ByHash(tenant.Hash("acme")); got.Plan != "pro" || !got.Suspended || err != nil ||
		details != (tenant.Details{Created: f.clock.Now(), SuspensionReason: "Unpaid invoice"}) {
		t.Fatalf("after a restart: %+v, %+v, %v", got, details, err)
	}
	f.ok(f.Resume(t.Context(), admin, "acme"))
	f.ok(f.Resume(t.Context(), admin, "acme"))
	if f.Tenant("acme").Suspended || f.Tenant("Acme") != nil || f.Len() != 1 {
		t.Fatal("want one tenant, resumed")
	}
	f.expectAudit("acme", "tenant_created", "key_issued", "tenant_changed", "tenant_suspended", "tenant_resumed")
}

func TestBadProfilesAreRefused(t *testing.T) {
	f := newFixture(t)
	f.put(tenant.Profile{ID: "acme"})
	for profile, code := range map[tenant.Profile]string{
		{}:           "tenant_id",
		{ID: "a/b"}:  "tenant_id",
		{ID: "أكمي"}: "tenant_id",
		{ID: "acme"}: "tenant_exists",
		{ID: "b", Name: strings.Repeat("ش", tenant.MaxNameLength+1)}: "name_invalid",
		{ID: "b", Name: "\xd4\xd1\xdf\xc9"}:                          "name_invalid",
		{ID: "b", Name: "a\x1b[2J"}:                                  "name_invalid",
		{ID: "b", Plan: "gold"}:                                      "unknown_plan",
		{ID: "b", Language: "fr"}:                                    "tenant_language",
		{ID: "b", BillingDay: 32}:                                    "billing_day",
		{ID: "b", BillingDay: 3, Service: true}:                      "service_billing_day",
	} {
		_, err := f.Create(t.Context(), admin, profile)
		f.refused(err, code)
	}
	f.refused(f.Suspend(t.Context(), admin, "b", ""), "tenant_not_found")
	f.refused(f.Suspend(t.Context(), admin, "acme", "\x00"), "reason_invalid")
	f.policy = nil
	_, err := f.Create(t.Context(), admin, tenant.Profile{ID: "b", Plan: "free"})
	f.refused(err, "no_plans")
	f.expectAudit("b")
}

// storedRecord spells out format 1, so that a change which would orphan stored tenants fails here.
func storedRecord(t *testing.T) []byte {
	t.Helper()
	field := func(text string) string { return string([]byte{byte(len(text))}) + text }
	digest, err := hex.DecodeString("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
	if err != nil {
		t.Fatal(err)
	}
	key := field("key_1") + field(string(digest)) + field("backend") + field("u1") + field("issued") + field("\x02") + field("") + field("") + field("1")
	return []byte(field("Acme") + field("pro") + field("ar") + field("\x04") + field("1") + field("why") +
		field(`[{"class":"reads","limits":{"tenant":{"rate":"9/min"}}}]`) + field(field(key)) +
		field("") + field("15") + field("free") + field(string(binary.AppendVarint(nil, 1<<62))) + field("pro"))
}

func TestStoredFormat(t *testing.T) {
	f := newFixture(t)
	store := func(value []byte) {
		f.ok(f.store.Update(t.Context(), nil, func(tx records.Tx) error { return tx.Put("tenant/acme", value) }))
	}
	store(append(storedRecord(t), "\x05later"...))
	f.reopen()
	caller, ok := f.Resolve("abc", f.clock.Now())
	if !ok || caller.Key != "key_1" || caller.User != "u1" || !caller.Test {
		t.Fatalf("Resolve = %+v, %t", caller, ok)
	}
	details, err := f.Details(t.Context(), "acme")
	if got := caller.Tenant; got.Name != "Acme" || got.Plan != "pro" || got.Language != "ar" || !got.Suspended || err != nil ||
		got.Service || got.BillingDay != 15 || got.Pending.Plan != "free" || got.Pending.At.UnixNano() != 1<<62 ||
		got.Override("reads", f.clock.Now())["tenant"].Rate.Units != 9 || !details.Created.Equal(time.Unix(0, 2)) {
		t.Fatalf("tenant %+v, %+v, %v", got, details, err)
	}

	whole := storedRecord(t)
	store(whole[:len(whole)-3])
	if _, err := tenant.Open(t.Context(), records.NewFeed(f.store), f.clock, f.policyIn); err == nil || !strings.Contains(err.Error(), "tenant/acme") {
		t.Fatalf("a record cut short gave %v", err)
	}
}
