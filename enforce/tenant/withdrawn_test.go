package tenant_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
)

func TestOnlyEndedKeysAreWithdrawnEvenWithTheStoreDown(t *testing.T) {
	f := newFixture(t)
	f.store.SkipSync(true)
	f.put(tenant.Profile{ID: "acme"})
	var ended []string
	for n := range 103 { // More than a record lists.
		ended = append(ended, fmt.Sprintf("an-imported-key-%020d", n))
		key, err := f.importKey("acme", ended[n])
		f.ok(err)
		f.ok(f.RevokeKey(t.Context(), admin, "acme", key.ID))
	}
	key, rotated := f.issueToAcme()
	_, working, err := f.RotateKey(t.Context(), admin, "acme", key.ID, time.Minute)
	f.ok(err)
	f.clock.Advance(time.Hour)
	for _, step := range []func(){func() {}, f.reopen, func() { f.ok(f.store.Close()) }} {
		step()
		for _, secret := range append(ended, rotated) {
			if !f.Withdrawn(t.Context(), secret) {
				t.Fatalf("%s is not withdrawn", secret)
			}
		}
		if f.Withdrawn(t.Context(), working) || f.Withdrawn(t.Context(), "one of the API's own tokens") {
			t.Fatal("a credential that never ended is withdrawn")
		}
	}
}
