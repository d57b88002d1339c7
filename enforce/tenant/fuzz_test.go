package tenant

import (
	"bytes"
	"testing"
	"time"
)

// FuzzRecord holds that a record which reads can be stored, and then reads the same.
func FuzzRecord(f *testing.F) {
	at := time.Unix(1_800_000_000, 0)
	seed, err := (&record{Profile: Profile{Name: "أكمي", Plan: "pro"}, created: at, pending: &PlanChange{At: at}, keys: []Key{{ID: "k", Created: at}}}).encode()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Add([]byte("\x00\x00\x00\x00\x00\x00\x04[{}]"))
	restore := func(value []byte) ([]byte, error) {
		r, err := decodeRecord(tenantPrefix+"acme", value)
		if err != nil {
			return nil, err
		}
		return r.encode()
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		if once, err := restore(value); err == nil {
			if twice, err := restore(once); err != nil || !bytes.Equal(once, twice) {
				t.Fatalf("%q is stored as %q, and then as %q, %v", value, once, twice, err)
			}
		}
	})
}
