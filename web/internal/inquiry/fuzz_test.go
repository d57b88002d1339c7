package inquiry

import (
	"testing"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// FuzzAnswer holds that only a settlement has a cost, and that it is one which the ledger can book.
func FuzzAnswer(f *testing.F) {
	for _, text := range []string{`{"state": "settled", "cost": "0.30", "currency": "sar"}`, `{"state": "released", "cost": 1e-9}`, `{"State": "running"}`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		state, cost, err := read(body, "SAR")
		if cost < 0 || cost > policyrecord.MaxMoney || cost != 0 && state != ledger.Settled || err != nil && state != "" {
			t.Fatalf("%q gives %s, %d, %v", body, state, cost, err)
		}
	})
}
