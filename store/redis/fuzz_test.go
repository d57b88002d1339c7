package redis

import (
	"errors"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// FuzzValue holds that a value which reads is safe to age, and reads the same once it is written back.
func FuzzValue(f *testing.F) {
	for algorithm := limit.TokenBucket; algorithm <= limit.LeakyBucket; algorithm++ {
		rule := &limit.Rule{Algorithm: algorithm, Units: 5, PeriodMicros: 60e6, Burst: 5, Zone: time.UTC}
		f.Add(encodeValue(&limit.Entry{Rule: rule, Balance: limit.Balance{At: 18e14, Used: 1, Marks: []limit.Mark{{Until: 18e14 + 9, Units: 1}}}}))
	}
	f.Fuzz(func(t *testing.T, value string) {
		var entry, again limit.Entry
		if err := new(decoder).entry(field{}, value, &entry); errors.Is(err, errGarbled) {
			return
		}
		entry.IdleAt(18e14 + 30e6)
		written := encodeValue(&entry)
		if err := new(decoder).entry(field{}, written, &again); err != nil || again.Balance.Used != entry.Balance.Used || again.Rule.Units != entry.Rule.Units {
			t.Fatalf("%+v comes back as %+v, %v", entry, again, err)
		}
	})
}
